/* Tabs, by the WAI-ARIA pattern: arrow keys move between them. */
import { h } from "./dom.js";

/** @typedef {{title: string, element: HTMLElement, count?: HTMLElement, onShow?: () => void}} Tab */

/** @param {string} label @param {Tab[]} all */
export function tabs(label, all) {
  let current = 0;
  /** @param {number} chosen */
  const show = (chosen) => {
    current = chosen;
    buttons.forEach((each, index) => {
      each.setAttribute("aria-selected", String(index === chosen));
      each.tabIndex = index === chosen ? 0 : -1;
      panels[index].hidden = index !== chosen;
    });
    all[chosen].onShow?.();
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const last = all.length - 1;
    const next = { ArrowRight: current + 1, ArrowLeft: current + last, Home: 0, End: last }[
      event.key
    ];
    if (next === undefined) return;
    event.preventDefault();
    show(next % all.length);
    buttons[current].focus();
  };
  const buttons = all.map(({ title, count }, index) => {
    const links = { id: `tab-${index}`, "aria-controls": `panel-${index}` };
    return h("button", { role: "tab", ...links, onclick: () => show(index) }, title, " ", count);
  });
  const panels = all.map(({ element }, index) => {
    const links = { id: `panel-${index}`, "aria-labelledby": `tab-${index}` };
    return h("div", { role: "tabpanel", tabindex: 0, ...links }, element);
  });
  show(0);
  const list = h("div", { role: "tablist", "aria-label": label, onkeydown }, buttons);
  return h("section", { class: "card tabs", "aria-label": label }, list, panels);
}

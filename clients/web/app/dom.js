/* The page's few building blocks. A string is only ever a text node or an attribute's value. */
import { CircleAlert, CircleX, createElement, Info, TriangleAlert } from "lucide";

/** @typedef {Node | string | number | null | undefined | false | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {import("lucide").IconNode} Icon */

/** @param {Child} child @returns {(Node | string)[]} */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (typeof child === "number") return [String(child)];
  return child ? [child] : [];
}

/**
 * Makes an element. A function under `onclick` listens for `click`; a false attribute is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} [attributes]
 * @param {Children} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, children);
}

/** @template {Element} Parent @param {Parent} parent @param {Children} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...nodesOf(children));
  return parent;
}

/** Leaves equal text alone, which a screen reader would say again.
 * @param {Element} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {Icon} shape @param {string} [tone] A class. */
export const icon = (shape, tone = "") =>
  createElement(shape, { class: `icon ${tone}`, "aria-hidden": "true" });

/** @param {string} text */
export const spoken = (text) => h("span", { class: "spoken" }, text);

/** @param {Child} label @param {(event: MouseEvent) => unknown} onclick @param {string} [kind] */
export const button = (label, onclick, kind = "") =>
  h("button", { type: "button", class: `button ${kind}`, onclick }, label);

/** @param {Icon} shape @param {string} title @param {(event: MouseEvent) => unknown} onclick */
export const iconButton = (shape, title, onclick) =>
  h(
    "button",
    { type: "button", class: "button quiet square", title, "aria-label": title, onclick },
    icon(shape),
  );

/** @param {string} label @param {HTMLElement} control @param {Child} [help] */
export function field(label, control, help) {
  control.id = `field-${label.replace(/\W/g, "-")}`;
  const helpId = `${control.id}-help`;
  if (help) control.setAttribute("aria-describedby", helpId);
  return h(
    "div",
    { class: "field" },
    h("label", { for: control.id }, label),
    control,
    help && h("p", { class: "help", id: helpId }, help),
  );
}

/** @param {[value: string, label: string][]} choices */
export const select = (choices) =>
  h(
    "select",
    {},
    choices.map(([value, label]) => h("option", { value }, label)),
  );

/** @param {string} title @param {string} [className] */
export const heading = (title, className) => {
  document.title = `${title} · kilnd`;
  return h("h1", { tabindex: -1, class: className }, title);
};

export const TONE_ICONS = { error: CircleX, warning: TriangleAlert, note: Info };

/** @param {"error" | "warning" | "note"} tone @param {string} title @param {Children} rest */
export const notice = (tone, title, ...rest) =>
  h(
    "div",
    { class: `notice ${tone}`, role: tone === "error" ? "alert" : "status" },
    icon(tone === "error" ? CircleAlert : TONE_ICONS[tone], tone),
    h("div", {}, h("strong", {}, title), h("p", {}, rest)),
  );

/** @param {string} label */
export const progressBar = (label) => h("progress", { "aria-label": label });

/** Opens a modal dialog, which removes itself once closed.
 * @param {string} title @param {Children} content */
export function dialog(title, ...content) {
  const element = h("dialog", { "aria-label": title }, h("h2", {}, title), content);
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
  return element;
}

/** Calls `work` before the next frame, once however often it is asked.
 * @param {() => void} work */
export function oncePerFrame(work) {
  let asked = false;
  return () => {
    if (!asked) requestAnimationFrame(() => ((asked = false), work()));
    asked = true;
  };
}

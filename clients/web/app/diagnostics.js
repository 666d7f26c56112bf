/* The compilers' findings, worst first. One that has a place takes the camera there. */
import { Crosshair } from "lucide";
import { h, icon, spoken, TONE_ICONS } from "./dom.js";
import { number } from "./format.js";
import { LongList } from "./long-list.js";

/** @typedef {import("../kilnd.js").Diagnostic} Diagnostic */

const SEVERITIES = ["error", "warning", "note"];
const BARE_OPENING = /^\s*({|entity|solid)\s*$/; // a line that tells nothing

/** @param {Diagnostic} diagnostic */
function placeOf({ file, line, column, entity, brush, repeats }) {
  return [
    file && [file, line, column].filter(Boolean).join(":"),
    entity !== undefined && `entity ${entity}`,
    brush !== undefined && `brush ${brush}`,
    repeats && `${number(repeats)} more like it`,
  ].filter(Boolean);
}

export class Diagnostics {
  title = "Diagnostics";
  count = h("span", { class: "count" });
  /** @type {Diagnostic[]} */
  #all = [];
  #list = new LongList((/** @type {Diagnostic} */ each) => this.#rowOf(each));
  element = this.#list.element;

  /** @param {(diagnostic: Diagnostic) => void} visit */
  constructor(visit) {
    this.visit = visit;
  }

  /** @param {Diagnostic} diagnostic */
  add(diagnostic) {
    this.#all.push(diagnostic);
  }

  /** @param {boolean} ended */
  draw(ended) {
    this.#all.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
    this.#list.show(this.#all, ended ? "The compilers found nothing to report." : "None so far.");
    this.count.textContent = this.#all.length ? number(this.#all.length) : "";
    this.count.className = `count ${this.#all[0]?.severity ?? ""}`;
  }

  /** @param {Diagnostic} diagnostic */
  #rowOf(diagnostic) {
    const { severity, message, hint, excerpt, code, position, path } = diagnostic;
    const body = [
      icon(TONE_ICONS[severity] ?? TONE_ICONS.note, severity),
      h(
        "span",
        { class: "words" },
        h("span", {}, spoken(`${severity}: `), message),
        hint && h("span", { class: "help" }, hint),
        excerpt &&
          !BARE_OPENING.test(excerpt) &&
          h("code", { class: "excerpt", title: excerpt }, excerpt),
        h("span", { class: "place" }, [code, ...placeOf(diagnostic)].join(" · ")),
      ),
    ];
    if (!position && !path?.length) return h("li", {}, h("div", { class: "finding" }, body));
    const go = h("span", { class: "go" }, icon(Crosshair), "Show");
    const onclick = () => this.visit(diagnostic);
    return h("li", {}, h("button", { type: "button", class: "finding", onclick }, body, go));
  }
}

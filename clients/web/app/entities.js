/* The entities of the level that is on view, to search and to fly to. */
import { Crosshair } from "lucide";
import { button, h, icon } from "./dom.js";
import { number } from "./format.js";
import { LongList } from "./long-list.js";

/** @typedef {import("../viewer/level.js").Entity} Entity */

/** @param {[string, string][]} pairs */
export const keyTable = (pairs) =>
  h(
    "dl",
    { class: "keys" },
    pairs.map(([key, value]) => [h("dt", {}, key), h("dd", {}, value)]),
  );

export class Entities {
  title = "Entities";
  count = h("span", { class: "count" });
  /** @type {Entity[]} */
  #all = [];
  #list = new LongList((/** @type {Entity} */ each) => this.#rowOf(each));
  #search = h("input", {
    type: "search",
    placeholder: "Filter by class, key or value",
    "aria-label": "Filter the entities",
    oninput: () => this.#draw(),
  });
  element = h("div", { class: "entities" }, this.#search, this.#list.element);

  /** @param {(place: {position: import("../kilnd.js").Point}) => void} visit */
  constructor(visit) {
    this.visit = visit;
    this.show([]);
  }

  /** @param {Entity[]} all */
  show(all) {
    this.#all = all;
    this.#search.hidden = !all.length;
    this.count.textContent = all.length ? number(all.length) : "";
    this.#draw();
  }

  #draw() {
    const sought = this.#search.value.trim().toLowerCase();
    /** @param {Entity} entity */
    const matches = ({ keys }) =>
      Object.entries(keys).flat().join(" ").toLowerCase().includes(sought);
    const none = this.#all.length
      ? "No entity matches."
      : "Entities are listed once a level is on view.";
    this.#list.show(sought ? this.#all.filter(matches) : this.#all, none);
  }

  /** @param {Entity} entity */
  #rowOf({ keys, position }) {
    const name = h("span", { class: "help" }, keys.targetname ?? keys.message ?? keys.origin);
    const summary = h("summary", {}, h("code", {}, keys.classname ?? "(no class)"), " ", name);
    const go = position && button([icon(Crosshair), "Show"], () => this.visit({ position }), "go");
    return h("li", {}, h("details", {}, summary, keyTable(Object.entries(keys))), go);
  }
}

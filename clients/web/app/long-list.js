/* A list that makes its rows a screenful at a time, since a map may have 100,000 of anything. */
import { button, fill, h } from "./dom.js";
import { number } from "./format.js";

const STEP = 100;

/** @template Item */
export class LongList {
  /** @type {Item[]} */
  #items = [];
  /** @type {Map<Item, HTMLElement>} Kept, so that a row keeps its focus and state. */
  #rows = new Map();
  #room = STEP;
  #list = h("ul", { class: "rows" });
  #more = button("", () => ((this.#room += 4 * STEP), this.#draw()), "link");
  #empty = h("p", { class: "empty" });
  element = h("div", {}, this.#list, this.#empty, h("div", { class: "list-foot" }, this.#more));

  /** @param {(item: Item) => HTMLElement} rowOf */
  constructor(rowOf) {
    this.rowOf = rowOf;
  }

  /** @param {Item[]} items @param {string} whenEmpty */
  show(items, whenEmpty) {
    this.#items = items;
    fill(this.#empty, whenEmpty);
    this.#draw();
  }

  #draw() {
    const shown = this.#items.slice(0, this.#room);
    shown.forEach((item, index) => {
      const row = this.#rows.get(item) ?? this.rowOf(item);
      this.#rows.set(item, row);
      const there = this.#list.children[index] ?? null;
      if (there !== row) this.#list.insertBefore(row, there);
    });
    while (this.#list.children.length > shown.length) this.#list.lastChild?.remove();
    const rest = this.#items.length - shown.length;
    fill(this.#more, `Show more (${number(rest)} left)`).hidden = !rest;
    this.#empty.hidden = shown.length > 0;
  }
}

/* What the stages print. It follows the end unless the reader has scrolled up. */
import { h } from "./dom.js";
import { counted } from "./format.js";

const MOST_LINES = 5000;

export class Log {
  title = "Log";
  /** @type {{stage: string, message: string}[]} */
  #fresh = [];
  #total = 0;
  #cut = h("p", { class: "help", hidden: true });
  #lines = h("div");
  element = h("div", { class: "log" }, this.#cut, this.#lines);

  /** @param {{stage: string, message: string}} line */
  add(line) {
    this.#fresh.push(line);
    this.#total++;
  }

  onShow() {
    const pane = this.element.parentElement;
    pane?.scrollTo(0, pane.scrollHeight);
  }

  draw() {
    const pane = this.element.parentElement;
    if (!pane || !this.#fresh.length) return;
    const following = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 24;
    for (const { stage, message } of this.#fresh.splice(0).slice(-MOST_LINES))
      this.#lines.append(h("div", {}, h("span", {}, stage), " ", h("span", {}, message)));
    for (let over = this.#lines.childElementCount - MOST_LINES; over > 0; over--)
      this.#lines.firstChild?.remove();
    const left = counted(this.#total - MOST_LINES, "earlier line");
    this.#cut.hidden = this.#total <= MOST_LINES;
    this.#cut.textContent = `${left} left out; kilnctl logs prints them all.`;
    if (following) this.onShow();
  }
}

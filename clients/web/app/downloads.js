/* A build's artifacts. None is saved before its signature has been checked. */
import { Download, ShieldCheck, ShieldX } from "lucide";
import { button, fill, h, icon, progressBar, spoken } from "./dom.js";
import { explain } from "./errors.js";
import { bytes } from "./format.js";
import { verifiedArtifact } from "./signature.js";

/** @typedef {import("../kilnd.js").Artifact} Artifact */

/** What most people came for stands first. */
const ORDER = [/\.k?bsp$/, /\.(lit|vault|pk3|dpk|zip|kleak|pts)$/, /(?<!\.json)$/, /^/];

/** @param {string} name */
const rankOf = (name) => ORDER.findIndex((pattern) => pattern.test(name));

/** @param {Blob} blob @param {string} name */
function save(blob, name) {
  // Without this type, a browser may add an ending to the name.
  const href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export class Downloads {
  /** @type {number[]} */
  #ranks = [];
  element = h("ul", { class: "files" });

  /** @param {import("./main.js").View} view @param {string} build */
  constructor(view, build) {
    this.view = view;
    this.build = build;
  }

  /** @param {Artifact} artifact */
  add(artifact) {
    const outcome = h("div", { class: "outcome", role: "status" });
    const label = [
      icon(Download),
      h("span", { class: "name" }, spoken("Download "), artifact.name),
      h("span", { class: "figure" }, bytes(artifact.size)),
    ];
    const get = () => outcome.querySelector("progress") || this.#download(artifact, outcome);
    const rank = rankOf(artifact.name);
    const place = this.#ranks.filter((other) => other <= rank).length;
    this.#ranks.push(rank);
    const row = h("li", {}, button(label, get, "row"), outcome);
    this.element.insertBefore(row, this.element.children[place] ?? null);
  }

  /** @param {Artifact} artifact @param {HTMLElement} outcome */
  async #download({ name, size }, outcome) {
    const { kilnd, signal } = this.view;
    const bar = progressBar(`Downloading ${name}`);
    /** @param {number} value */
    const onProgress = (value) => Object.assign(bar, { max: size, value });
    fill(outcome, bar);
    try {
      const got = await verifiedArtifact(kilnd, this.build, name, { signal, onProgress });
      save(got.blob, name);
      const signature = button("Signature", () => save(got.minisig, `${name}.minisig`), "link");
      const words = [signature, " verified in this browser, by the key ", h("code", {}, got.keyId)];
      fill(outcome, icon(ShieldCheck, "succeeded"), h("span", {}, words));
    } catch (error) {
      const words = h("span", { class: "fault" }, `Not saved. ${explain(error)}`);
      fill(outcome, icon(ShieldX, "error"), words);
    }
  }
}

/* The first page: choose options, and give it something to build. */
import { Upload } from "lucide";
import { button, fill, h, heading, icon, progressBar, setText } from "./dom.js";
import { failureNotice } from "./errors.js";
import { exampleUpload, pickedUpload } from "./files.js";
import { bytes } from "./format.js";
import { buildTable } from "./list-page.js";
import { optionsForm } from "./options.js";
import { startBuild } from "./upload.js";

/** @typedef {Promise<import("./files.js").Upload>} Offer */

export const welcome = () =>
  h(
    "div",
    { class: "welcome" },
    heading("Compile a map"),
    h(
      "p",
      {},
      "For Kerosene, Quake, Half-Life or Quake 3. ",
      "Watch it build, fly through the level, and download it signed. ",
      ["To compile from your editor, ", h("a", { href: "#/client" }, "download the client"), "."],
    ),
  );

/** @param {(offer: Offer) => void} send */
function dropZone(send) {
  /** @param {string} label @param {string} attribute @param {string} [kind] */
  const picker = (label, attribute, kind) => {
    const input = h("input", { type: "file", hidden: true, [attribute]: true });
    input.addEventListener("change", () => {
      if (input.files?.length) send(Promise.resolve(pickedUpload([...input.files])));
      input.value = ""; // or choosing the same file again would be no change
    });
    return [button(label, () => input.click(), kind), input];
  };
  /** @param {string} label @param {string} name */
  const example = (label, name) => button(label, () => send(exampleUpload(name)), "link");
  return h(
    "div",
    { class: "drop" },
    h("span", { class: "emblem" }, icon(Upload)),
    h("h2", {}, "Drop a map, a folder or an archive"),
    h(
      "p",
      { class: "help" },
      ".kmap, .map with its WADs, .vmf, a recipe, a compiled .bsp, or a .zip",
    ),
    h(
      "div",
      { class: "actions" },
      picker("Choose files", "multiple", "primary"),
      picker("Choose a folder", "webkitdirectory"),
    ),
    h(
      "p",
      { class: "help" },
      ["Or try ", example("the example hall", "hall.kmap")],
      [", ", example("a building recipe", "house.ron")],
      [" or ", example("a map that leaks", "gap.kmap")],
    ),
  );
}

/** @param {() => void} cancel */
function sendingZone(cancel) {
  const [title, amount] = [h("h2", { role: "status" }, "Reading…"), h("p", { class: "help" })];
  const bar = progressBar("Upload");
  const stop = button("Cancel", cancel);
  /** @param {string} what @param {number} done @param {number} total */
  const report = (what, done, total) => {
    setText(title, what);
    Object.assign(bar, { max: total || 1, value: done });
    amount.textContent = `${bytes(done)} of ${bytes(total)}`;
  };
  return { element: h("div", { class: "drop sending" }, title, bar, amount, stop), stop, report };
}

/** @param {import("./main.js").View} view @param {Offer} [dropped] To send at once. */
export async function compilePage(view, dropped) {
  const { root, kilnd, signal, options } = view;
  const [zone, fault, form, recent] = [
    h("div"),
    h("div"),
    h("div", { class: "options" }),
    h("div"),
  ];

  /** @param {Offer} offer */
  async function send(offer) {
    const own = new AbortController();
    signal.addEventListener("abort", () => own.abort());
    const sending = sendingZone(() => own.abort());
    fill(fault);
    fill(zone, sending.element);
    sending.stop.focus();
    try {
      const upload = await offer;
      /** @type {import("./upload.js").Report} */
      const report = (doing, done, total) => sending.report(`${doing} ${upload.name}`, done, total);
      const build = await startBuild(kilnd, upload, options, report, own.signal);
      location.hash = `#/builds/${build.id}`;
    } catch (error) {
      if (!own.signal.aborted) fill(fault, failureNotice("The build was not started", error));
      own.abort();
      fill(zone, dropZone(send)).querySelector("button")?.focus();
    }
  }

  const card = h("section", { class: "card", "aria-label": "New build" }, zone, form);
  fill(root, h("div", { class: "column" }, welcome(), fault, card, recent));
  if (dropped) send(dropped);
  else fill(zone, dropZone(send));

  fill(form, optionsForm((await kilnd.info({ signal })).options, options));
  const { builds } = await kilnd.listBuilds({ limit: 5 }, { signal });
  const title = [h("h2", {}, "Recent builds"), h("a", { href: "#/builds" }, "All builds")];
  if (builds.length)
    fill(recent, h("div", { class: "section-title" }, title), buildTable(builds, view));
}

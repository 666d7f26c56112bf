/* Earlier builds, newest first. */
import { hasEnded } from "../kilnd.js";
import { button, fill, h, heading, select } from "./dom.js";
import { failureNotice } from "./errors.js";
import { capital, choiceName, duration, moment } from "./format.js";
import { statusBadge } from "./status.js";

/** @typedef {import("../kilnd.js").BuildSummary} BuildSummary */
/** @typedef {import("./main.js").View} View */

const PAGE_SIZE = 25;
const POLL_MS = 2000;
const STATES = ["queued", "running", "succeeded", "failed", "cancelled"];

/** Such as "Quake · Fast", of the options that were set. @param {BuildSummary} build */
export const settingsOf = ({ options }) =>
  [options.target, options.quality].flatMap((each) => (each ? choiceName(String(each)) : []));

/** @param {{started: string | null, ended: string | null}} build */
export const timeTaken = ({ started, ended }) =>
  started && ended ? duration(Date.parse(ended) - Date.parse(started)) : "";

/** @param {BuildSummary} build */
const cellsOf = (build) => [
  h(
    "td",
    { class: "name" },
    h("a", { href: `#/builds/${encodeURIComponent(build.id)}` }, build.name),
    h(
      "span",
      { class: "help" },
      [...settingsOf(build), build.failure?.code ?? []].flat().join(" · "),
    ),
  ),
  h("td", {}, statusBadge(build.state)),
  h("td", { class: "wide-only" }, moment(build.created)),
  h("td", { class: "wide-only figure" }, timeTaken(build)),
];

/** It keeps up with a build that has not ended. @param {BuildSummary} build @param {View} view */
function rowOf(build, { kilnd, signal }) {
  const row = h("tr", {}, cellsOf(build));
  const watch = async () => {
    for (let { state } = build; !hasEnded(state);) {
      await new Promise((done) => setTimeout(done, POLL_MS));
      if (!row.isConnected) return;
      const now = await kilnd.getBuild(build.id, { signal });
      if (now.state !== state) fill(row, cellsOf(now));
      state = now.state;
    }
  };
  watch().catch(() => {}); // the row then stays as it was listed
  return row;
}

/** @param {BuildSummary[]} builds @param {View} view */
export function buildTable(builds, view) {
  const head = [
    [h("th", {}, "Name"), h("th", {}, "State")],
    [h("th", { class: "wide-only" }, "Sent"), h("th", { class: "wide-only figure" }, "Time")],
  ];
  const table = h(
    "table",
    {},
    h("thead", {}, h("tr", {}, head)),
    h(
      "tbody",
      {},
      builds.map((build) => rowOf(build, view)),
    ),
  );
  return h("div", { class: "card builds" }, table);
}

/** @param {string} state */
const nothing = (state) =>
  h(
    "div",
    { class: "card empty" },
    h("p", {}, state ? `No build is in the state “${state}”.` : "There are no builds yet."),
    h("a", { class: "button", href: "#/" }, "Compile a map"),
  );

/** @param {View} view */
export async function listPage(view) {
  const { root, kilnd, signal } = view;
  const filter = select([
    ["", "All states"],
    ...STATES.map((state) => /** @type {[string, string]} */ ([state, capital(state)])),
  ]);
  filter.setAttribute("aria-label", "State");
  const [list, foot] = [h("div"), h("div", { class: "list-foot" })];

  /** @param {string} [cursor] */
  async function load(cursor) {
    const state = filter.value;
    fill(foot);
    try {
      const query = { limit: PAGE_SIZE, cursor, state: state || undefined };
      const { builds, next } = await kilnd.listBuilds(query, { signal });
      if (state !== filter.value) return;
      const rows = cursor ? builds.map((build) => rowOf(build, view)) : [];
      if (!cursor) fill(list, builds.length ? buildTable(builds, view) : nothing(state));
      list.querySelector("tbody")?.append(...rows);
      rows[0]?.querySelector("a")?.focus();
      fill(foot, next && button("Show older builds", () => load(next)));
    } catch (error) {
      fill(foot, failureNotice("The builds could not be listed", error));
    }
  }

  filter.addEventListener("change", () => load());
  const title = h("div", { class: "page-title" }, heading("Builds"), filter);
  fill(root, h("div", { class: "column" }, title, list, foot));
  await load();
}

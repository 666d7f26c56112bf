/* A row for each stage. A project runs a stage as many tasks, and they share its row. */
import { fill, h, progressBar, setText, spoken } from "./dom.js";
import { capital, duration } from "./format.js";
import { statusIcon } from "./status.js";

/** @typedef {import("../kilnd.js").Task & {since?: number}} Task */

/** @type {Record<string, string>} */
const PURPOSES = {
  cleave: "geometry",
  umbra: "visibility",
  resonance: "acoustics",
  radiance: "light",
  alchemy: "textures",
  timbre: "sounds",
  forge: "models",
  vault: "package",
  gate: "policy",
};

/** @param {Task[]} tasks @returns {Task["status"]} */
function statusOf(tasks) {
  /** @param {Task["status"]} status */
  const any = (status) => tasks.some((task) => task.status === status);
  if (any("running") || (any("pending") && any("succeeded"))) return "running";
  return (
    /** @type {const} */ (["failed", "cancelled", "pending", "skipped"]).find(any) ?? "succeeded"
  );
}

class Row {
  /** @type {Map<string, Task>} */
  tasks = new Map();
  progress = { done: 0, total: 0 };
  mark = h("span", { class: "mark" });
  time = h("span", { class: "figure" });

  /** @param {string} stage */
  constructor(stage) {
    this.bar = progressBar(capital(stage));
    this.purpose = h("span", { class: "help" }, PURPOSES[stage]);
    const name = h("span", { class: "name" }, capital(stage), " ", this.purpose);
    this.element = h("li", {}, this.mark, name, this.time, this.bar);
  }

  draw() {
    const tasks = [...this.tasks.values()];
    const status = statusOf(tasks);
    if (this.element.className !== status) {
      this.element.className = status;
      fill(this.mark, statusIcon(status), spoken(status));
    }
    const ended = tasks.filter((task) => task.status === "succeeded").length;
    const { done, total } = tasks.length > 1 ? { done: ended, total: tasks.length } : this.progress;
    if (total) Object.assign(this.bar, { max: total, value: done });
    this.bar.hidden = status !== "running";

    /** @param {Task} task */
    const spent = (task) => task.wall_ms ?? (task.since ? Date.now() - task.since : 0);
    const time = duration(tasks.reduce((sum, task) => sum + spent(task), 0));
    const ran = tasks.some((task) => task.since || task.wall_ms !== undefined);
    const cached = tasks.every((task) => task.cached);
    setText(this.time, cached ? "cached" : ran ? time : status === "pending" ? "" : status);
  }
}

export class Stages {
  /** @type {Map<string, Row>} */
  #rows = new Map();
  element = h("ol", { class: "stages" });

  /** @param {string} stage */
  #rowOf(stage) {
    const row = this.#rows.get(stage) ?? new Row(stage);
    if (!this.#rows.has(stage)) this.element.append(row.element);
    this.#rows.set(stage, row);
    return row;
  }

  /** Adds the tasks that no event has told of yet, and those that none will. @param {Task[]} tasks */
  expect(tasks) {
    for (const { stage, task, status } of tasks) {
      const row = this.#rowOf(stage);
      this.element.append(row.element); // in the plan's order
      if (["skipped", "cancelled"].includes(status) && row.tasks.get(task)?.wall_ms === undefined)
        row.tasks.set(task, { stage, task, status });
      else if (!row.tasks.has(task)) row.tasks.set(task, { stage, task, status: "pending" });
    }
  }

  /** @param {Task} task @param {number} time When it came to this status, by this device's clock. */
  update(task, time) {
    const since = task.status === "running" ? time : undefined;
    this.#rowOf(task.stage).tasks.set(task.task, { ...task, since });
  }

  /** @param {{stage: string, done: number, total: number}} progress */
  advance(progress) {
    this.#rowOf(progress.stage).progress = progress;
  }

  /** What is being done now, such as "visibility and acoustics". */
  get doing() {
    const running = [...this.#rows].filter(([, row]) => row.element.className === "running");
    return running.map(([stage]) => PURPOSES[stage] ?? stage).join(" and ");
  }

  draw() {
    for (const row of this.#rows.values()) row.draw();
  }
}

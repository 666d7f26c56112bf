/* One build. Its events are replayed from the first, so a running and an old build look alike. */
import { Ban, Trash2 } from "lucide";
import { hasEnded } from "../kilnd.js";
import { Diagnostics } from "./diagnostics.js";
import { button, dialog, fill, h, heading, icon, notice, oncePerFrame, setText } from "./dom.js";
import { Downloads } from "./downloads.js";
import { Entities } from "./entities.js";
import { failureNotice } from "./errors.js";
import { moment, sentence } from "./format.js";
import { LevelPanel } from "./level-panel.js";
import { settingsOf, timeTaken } from "./list-page.js";
import { Log } from "./log.js";
import { Stages } from "./stages.js";
import { statusBadge } from "./status.js";
import { tabs } from "./tabs.js";

/** @typedef {import("../kilnd.js").Build} Build @typedef {import("./main.js").View} View */

const TICK_MS = 200;
const QUEUE_POLL_MS = 2000;
const FAILURES = {
  input: "The map did not compile",
  limit: "The build went over a limit of this server",
  server: "The server failed, through no fault of the map",
};

/** @param {string} title @param {HTMLElement} body @param {string} whenEmpty */
const sideCard = (title, body, whenEmpty) =>
  h(
    "section",
    { class: "card", "aria-label": title },
    h("h2", {}, title),
    body,
    h("p", { class: "help if-empty" }, whenEmpty),
  );

class BuildPage {
  badge = h("span", { role: "status" });
  facts = h("p", { class: "help" });
  actions = h("div", { class: "actions" });
  fault = h("div", { class: "fault-slot" });
  stages = new Stages();
  log = new Log();
  /** This device's clock minus the server's, plus the least delay that an event has had. */
  skewMs = Infinity;
  redraw = oncePerFrame(() => this.draw());

  /** @param {View} view @param {Build} build */
  constructor(view, build) {
    this.view = view;
    this.build = build;
    /** A running build's state is that of its events; an old one's is known at once. */
    this.state = build.state;
    this.entities = new Entities((place) => this.level.visit(place));
    this.diagnostics = new Diagnostics((place) => this.level.visit(place));
    this.level = new LevelPanel(view, build.id, (entities) => this.entities.show(entities));
    this.downloads = new Downloads(view, build.id);
    const name = h("div", { class: "headline" }, heading(build.name), this.badge);
    const details = tabs("Details", [this.diagnostics, this.log, this.entities]);
    fill(
      view.root,
      h(
        "div",
        { class: "build" },
        h("div", { class: "page-title" }, h("div", {}, name, this.facts), this.actions),
        this.fault,
        h("div", { class: "work" }, this.level.element, details),
        h(
          "div",
          { class: "side" },
          sideCard("Stages", this.stages.element, "None has started."),
          sideCard("Files", this.downloads.element, "None has been made."),
        ),
      ),
    );
    this.stages.expect(build.stages);
    this.drawState(build.failure);
  }

  async follow() {
    const { kilnd, signal } = this.view;
    const timers = [
      setInterval(this.redraw, TICK_MS),
      setInterval(() => this.state === "queued" && this.refresh(), QUEUE_POLL_MS),
    ];
    try {
      for await (const event of kilnd.events(this.build.id, { signal })) this.take(event);
      await this.refresh();
      this.level.finish(this.build);
    } catch (error) {
      fill(this.fault, failureNotice("This build can no longer be followed", error));
    } finally {
      timers.forEach(clearInterval);
      this.redraw();
    }
  }

  /** @param {import("../kilnd.js").BuildEvent} event */
  take(event) {
    const time = Date.parse(event.time);
    this.skewMs = Math.min(this.skewMs, Date.now() - time);
    if (event.type === "state" && !hasEnded(this.state)) {
      this.state = event.state;
      this.drawState(event.failure);
    } else if (event.type === "stage") {
      this.stages.update(event, time + this.skewMs);
      if (event.stage === "plan" && event.status === "succeeded" && !hasEnded(this.state))
        this.refresh();
    } else if (event.type === "progress") {
      this.stages.advance(event);
    } else if (event.type === "log") {
      this.log.add(event);
    } else if (event.type === "diagnostic") {
      this.diagnostics.add(event);
      if (event.path) this.level.addLeak(event);
    } else if (event.type === "artifact") {
      this.downloads.add(event);
      this.level.offer(event);
    }
    this.redraw();
  }

  /** Events do not tell the place in the queue, the tasks to come or the options in effect. */
  async refresh() {
    const { kilnd, signal } = this.view;
    // If this fails, so does the stream of events, which says why.
    const build = await kilnd.getBuild(this.build.id, { signal }).catch(() => this.build);
    if (!hasEnded(this.build.state)) this.build = build;
    this.stages.expect(this.build.stages);
    this.redraw();
  }

  /** @param {import("../kilnd.js").Failure | null | undefined} failure */
  drawState(failure) {
    fill(this.badge, statusBadge(this.state));
    const action = hasEnded(this.state)
      ? button([icon(Trash2), "Delete"], () => this.confirmDelete(), "quiet")
      : button([icon(Ban), "Cancel"], () => this.cancel());
    if (this.actions.textContent !== action.textContent) fill(this.actions, action);
    if (failure) {
      const advice = failure.retryable && " Sending it again may help.";
      fill(this.fault, notice("error", FAILURES[failure.kind], sentence(failure.message), advice));
    }
    this.redraw();
  }

  draw() {
    const { build, state } = this;
    this.stages.draw();
    this.log.draw();
    this.diagnostics.draw(hasEnded(state));
    const facts = [...settingsOf(build), moment(build.created), timeTaken(build)];
    setText(this.facts, facts.filter(Boolean).join(" · "));
    const { doing } = this.stages;
    if (state === "queued")
      this.level.wait(
        "Queued",
        `It is number ${build.queue_position ?? 1} of your builds in line.`,
      );
    if (state === "running")
      this.level.wait("Compiling", doing ? `Working on ${doing}.` : "Waiting for its turn.");
  }

  cancel() {
    const { kilnd, signal } = this.view;
    kilnd.cancelBuild(this.build.id, { signal }).catch((error) => {
      fill(this.fault, failureNotice("The build was not cancelled", error));
    });
  }

  confirmDelete() {
    const remove = async () => {
      box.close();
      try {
        await this.view.kilnd.deleteBuild(this.build.id);
        location.replace("#/builds");
      } catch (error) {
        fill(this.fault, failureNotice("The build was not deleted", error));
      }
    };
    const choices = [button("Keep it", () => box.close()), button("Delete", remove, "primary")];
    const box = dialog(
      "Delete this build?",
      h("p", {}, "Its files and log leave the server, and links to it stop working."),
      h("div", { class: "actions" }, choices),
    );
  }
}

/** @param {View} view @param {string} id */
export async function buildPage(view, id) {
  new BuildPage(view, await view.kilnd.getBuild(id, { signal: view.signal })).follow();
}

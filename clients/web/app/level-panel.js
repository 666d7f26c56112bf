/* The level itself: what is said while there is none, the fly-through, or its picture. */
import { Box, LoaderCircle } from "lucide";
import { fill, h, icon, notice, select, setText } from "./dom.js";
import { failureNotice } from "./errors.js";
import { bytes } from "./format.js";
import { cameraText, LevelControls } from "./level-controls.js";
import { verifiedArtifact } from "./signature.js";

/**
 * @typedef {import("../kilnd.js").Artifact} Artifact
 * @typedef {import("../kilnd.js").Point} Point
 * @typedef {import("../viewer/pose.js").Pose} Pose
 * @typedef {{position?: Point, path?: Point[], file?: string}} Place
 */

const ADDRESS_DELAY_MS = 400;
const PREVIEW = /(?<!\.model)\.glb$/; // a recipe's NAME.model.glb is no level

/** @param {string | null} text @returns {Pose | undefined} */
function parseCamera(text) {
  const numbers = (text ?? "")
    .trim()
    .split(/[\s,]+/)
    .map(Number);
  const [x, y, z, pitch, yaw] = numbers;
  return numbers.length === 5 && numbers.every(Number.isFinite)
    ? { position: [x, y, z], pitch, yaw }
    : undefined;
}

/** What a map's source and its preview have in common. @param {string} path */
const stemOf = (path) => path.toLowerCase().replace(/^.*\/|(\.leak)?\.\w+$|[^a-z\d]/g, "");

/** @param {import("../kilnd.js").Build} build */
function whyNoLevel({ state, options }) {
  if (state === "cancelled") return "The build was cancelled before it made one.";
  if (state === "failed") return "The build failed before it made one.";
  if (options.quality === "check") return "The quality Check only looks for faults.";
  return options.previews ? "This build has no map." : "This build was not asked for previews.";
}

export class LevelPanel {
  /** @type {Artifact[]} One for each map. */
  #models = [];
  /** @type {Map<string, () => void>} Who waits for an artifact that has not been told of yet. */
  #awaited = new Map();
  /** @type {Set<string>} */
  #told = new Set();
  /** @type {Place[]} */
  #leaks = [];
  /** @type {Place | undefined} Asked for before there was a level. */
  #wanted;
  /** @type {LevelControls | undefined} */
  #controls;
  #calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  /** @type {Set<import("../viewer/viewer.js").Switch>} */
  #switches = new Set(this.#calm ? [] : ["animate"]);
  #showing = new AbortController();
  #mark = h("span", { class: "emblem" }, icon(LoaderCircle, "running"));
  #title = h("h2");
  #detail = h("p", { class: "help" });
  #placard = h("div", { class: "placard" }, this.#mark, this.#title, this.#detail);
  #menu = select([]);
  #body = h("div", { class: "level-body" }, this.#placard);
  #chooser = h("label", { class: "chooser", hidden: true }, "Map", this.#menu);
  element = h("section", { class: "card level", "aria-label": "Level" }, this.#chooser, this.#body);

  /**
   * @param {import("./main.js").View} view @param {string} build
   * @param {(entities: import("../viewer/level.js").Entity[]) => void} onEntities
   */
  constructor(view, build, onEntities) {
    this.view = view;
    this.build = build;
    this.onEntities = onEntities;
    view.signal.addEventListener("abort", () => this.#showing.abort());
    this.#menu.addEventListener("change", () => this.#open(this.#models[this.#menu.selectedIndex]));
  }

  /** @param {string} title @param {string} detail */
  wait(title, detail) {
    if (!this.#models.length) this.#say(title, detail);
  }

  /** @param {import("../kilnd.js").Build} build One that has ended. */
  finish(build) {
    if (this.#models.length) return;
    fill(this.#mark, icon(Box));
    this.#body.classList.add("absent");
    this.#say("No level to show", whyNoLevel(build));
  }

  /** @param {Artifact} artifact */
  offer(artifact) {
    this.#told.add(artifact.name);
    this.#awaited.get(artifact.name)?.();
    if (!PREVIEW.test(artifact.name)) return;
    this.#models.push(artifact);
    this.#menu.append(h("option", {}, artifact.name.replace(/\.glb$/, "")));
    this.#chooser.hidden = this.#models.length < 2;
    // Unless the address names a map, the first one is shown, or better the first that leaks.
    const best = this.#models.find(({ name }) => name.endsWith(".leak.glb")) ?? this.#models[0];
    const { query } = this.view;
    if (this.#models.length === 1 || artifact.name === (query.get("level") ?? best.name))
      this.#open(artifact, parseCamera(query.get("camera")));
  }

  /** @param {Place} leak */
  addLeak(leak) {
    this.#leaks.push(leak);
    this.#drawLeak(leak);
  }

  /** @param {Place} place */
  visit(place) {
    const other = this.#otherModelOf(place);
    if (other) this.#open(other);
    this.#wanted = this.#controls ? undefined : place;
    this.#controls?.viewer.visit(place);
    this.element.scrollIntoView({ block: "nearest", behavior: this.#calm ? "auto" : "smooth" });
  }

  /** The map that a place is in, if that is known and is not the one on view.
   * @param {Place} place */
  #otherModelOf({ file = "" }) {
    const model = this.#models.find(({ name }) => stemOf(name) === stemOf(file));
    return model === this.#models[this.#menu.selectedIndex] ? undefined : model;
  }

  /** @param {Place} leak */
  #drawLeak(leak) {
    const { path = [] } = leak;
    if (path.length < 2 || this.#otherModelOf(leak)) return;
    this.#controls?.viewer.addPath(path);
    this.#controls?.offerPath(path);
  }

  /** @param {string} title @param {string} detail */
  #say(title, detail) {
    setText(this.#title, title);
    setText(this.#detail, detail);
  }

  /** @param {Artifact} model @param {Pose} [pose] */
  async #open(model, pose) {
    this.#showing.abort();
    const { signal } = (this.#showing = new AbortController());
    this.#controls = undefined;
    this.#menu.selectedIndex = this.#models.indexOf(model);
    this.#say("Loading the level", bytes(model.size));
    fill(this.#body, this.#placard);
    const label = {
      role: "application",
      "aria-label": "Fly-through",
      "aria-describedby": "flying",
    };
    const canvas = h("canvas", { tabindex: 0, ...label });
    const context = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    try {
      if (context) await this.#fly(model, { canvas, context, pose, signal });
      else await this.#showPicture(model.name.replace(/glb$/, "png"), signal);
    } catch (error) {
      const fault = failureNotice(`${model.name} cannot be shown`, error);
      if (!signal.aborted) fill(this.#body, h("div", { class: "placard" }, fault));
    }
  }

  /** @param {string} name @param {AbortSignal} signal */
  async #showPicture(name, signal) {
    const words = [
      "So here is a picture in place of the fly-through. Turning on hardware acceleration in the ",
      "browser's settings usually brings WebGL back. Compiling and downloading work without it.",
    ];
    fill(this.#body, notice("note", "This browser has no WebGL 2", words));
    if (!this.#told.has(name))
      await new Promise((told) => this.#awaited.set(name, () => told(name)));
    const { blob } = await verifiedArtifact(this.view.kilnd, this.build, name, { signal });
    const src = URL.createObjectURL(new Blob([blob], { type: "image/png" }));
    signal.addEventListener("abort", () => URL.revokeObjectURL(src));
    this.#body.prepend(h("img", { src, alt: "The level, from its opening view" }));
  }

  /**
   * @param {Artifact} model
   * @param {{canvas: HTMLCanvasElement, context: WebGL2RenderingContext, pose?: Pose, signal: AbortSignal}} stage
   */
  async #fly({ name, size }, { canvas, context, pose, signal }) {
    /** @param {number} done */
    const onProgress = (done) => setText(this.#detail, `${bytes(done)} of ${bytes(size)}`);
    const [{ Viewer, loadLevel }, { blob }] = await Promise.all([
      import("../viewer/viewer.js"),
      verifiedArtifact(this.view.kilnd, this.build, name, { signal, onProgress }),
    ]);
    const level = await loadLevel(blob);
    signal.throwIfAborted();

    const opening = this.#chooser.hidden ? cameraText(pose ?? level.facts.camera) : "";
    const remember = this.#addressKeeper(name, opening, signal);
    /** @param {import("../viewer/viewer.js").Reading} reading */
    const onDraw = (reading) => (controls.show(reading), remember(cameraText(reading.pose)));
    const viewer = new Viewer(canvas, context, level, { pose, calm: this.#calm, onDraw });
    signal.addEventListener("abort", () => viewer.close());
    const controls = (this.#controls = new LevelControls(this.#switches, viewer, this.element));
    const screen = h("div", { class: "screen" }, canvas, controls.readings);
    fill(this.#body, controls.toolbar, screen, controls.footer);
    for (const leak of this.#leaks) this.#drawLeak(leak);
    if (this.#wanted) this.visit(this.#wanted);
    this.onEntities(level.entities);
  }

  /** Once the camera rests, the address is a link to just this view.
   * @param {string} level @param {string} last @param {AbortSignal} signal */
  #addressKeeper(level, last, signal) {
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;
    signal.addEventListener("abort", () => clearTimeout(timer));
    return (/** @type {string} */ camera) => {
      if (camera === last) return;
      last = camera;
      const query = new URLSearchParams({ ...(this.#models.length > 1 && { level }), camera });
      const address = `#/builds/${this.build}?${query}`;
      clearTimeout(timer);
      timer = setTimeout(() => history.replaceState(null, "", address), ADDRESS_DELAY_MS);
    };
  }
}

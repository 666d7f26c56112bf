/* The fly-through. It draws only when something has changed, so a still view costs nothing. */
import { Box3 } from "three";
import { Controls } from "./controls.js";
import { Faces } from "./faces.js";
import { Overlays } from "./overlays.js";
import { along, approach, framing, vantage, vector } from "./pose.js";
import { Screen } from "./screen.js";

export { loadLevel } from "./level.js";

/**
 * @typedef {import("./pose.js").Pose} Pose
 * @typedef {import("../kilnd.js").Point} Point
 * @typedef {"lightOnly" | "wireframe" | "portals" | "pvs" | "holdPvs" | "rooms" | "walkmap"
 *   | "brighten" | "animate"} Switch
 * @typedef {{cluster: number, clusters: number, kept: number, total: number}} Seen From a cluster.
 * @typedef {{pose: Pose, seen?: Seen, room?: Record<string, unknown>}} Reading
 */

const STYLE_STEP_MS = 100;
const DIMMED = 0.4; // under lines and overlays

export class Viewer {
  /** @type {Set<Switch>} */
  #on = new Set();
  /** @type {Faces | undefined} Made when first needed. */
  #faces;
  /** @type {Seen | undefined} */
  #seen;
  #frame = 0;
  #step = 0;

  /**
   * @param {HTMLCanvasElement} canvas @param {WebGL2RenderingContext} context
   * @param {import("./level.js").Level} level
   * @param {{pose?: Pose, calm: boolean, onDraw: (reading: Reading) => void}} settings With
   *   `calm` the camera jumps where it would glide.
   */
  constructor(canvas, context, level, { pose = level.facts.camera, calm, onDraw }) {
    this.level = level;
    this.calm = calm;
    this.onDraw = onDraw;
    this.bounds = new Box3().setFromPoints(level.facts.bounds.map(vector));
    this.screen = new Screen(canvas, context);
    this.overlays = new Overlays(level.overlays);
    this.screen.scene.add(level.root, this.overlays.root);
    this.controls = new Controls(canvas, pose, () => this.#redraw());
    this.sizes = new ResizeObserver(() => this.#redraw());
    this.sizes.observe(canvas);
    this.clock = setInterval(() => this.#tick(), STYLE_STEP_MS);
    canvas.addEventListener("webglcontextrestored", () => this.#redraw());
    this.setSwitches(this.#on);
  }

  close() {
    cancelAnimationFrame(this.#frame);
    clearInterval(this.clock);
    this.sizes.disconnect();
    this.screen.close();
  }

  /** Whether the level has what each switch shows. @returns {Record<Switch, boolean>} */
  get offers() {
    const { portals, rooms, walkmap } = this.overlays.layers;
    const pvs = Boolean(this.level.visibility);
    const layers = { portals: Boolean(portals), rooms: Boolean(rooms), walkmap: Boolean(walkmap) };
    return {
      lightOnly: true,
      brighten: true,
      wireframe: true,
      pvs,
      holdPvs: pvs,
      animate: this.level.animated,
      ...layers,
    };
  }

  /** @returns {{name: string, pose: Pose}[]} */
  get viewpoints() {
    const { camera, bounds, spawns } = this.level.facts;
    return [
      { name: "Opening view", pose: camera },
      { name: "Whole level", pose: framing(bounds) },
      ...spawns.map((pose, index) => ({ name: `${index + 1}. ${pose.classname}`, pose })),
    ];
  }

  /** @param {Set<Switch>} wanted */
  setSwitches(wanted) {
    const { offers } = this;
    const on = (this.#on = new Set([...wanted].filter((name) => offers[name])));
    for (const name of /** @type {const} */ (["portals", "rooms", "walkmap"]))
      Object.assign(this.overlays.layers[name] ?? {}, { visible: on.has(name) });
    const byFace = on.has("wireframe") || on.has("pvs");
    if (byFace) this.#faces ??= new Faces(this.level);
    if (this.#faces) this.#faces.wireframe.visible = on.has("wireframe");
    if (!on.has("pvs")) this.#seen = undefined;
    if (!this.#seen) this.#faces?.keep(undefined);
    const { uniforms } = this.level.shading;
    uniforms.lightOnly.value = on.has("lightOnly") || on.has("rooms"); // which tint the light
    uniforms.brighten.value = on.has("brighten");
    uniforms.dimming.value = byFace || on.has("portals") || on.has("walkmap") ? DIMMED : 1;
    this.#redraw();
  }

  /** @param {Pose} pose */
  flyTo(pose) {
    this.controls.travel([pose], this.calm);
  }

  /** @param {{position?: Point, path?: Point[]}} place */
  visit({ path = [], position = path[0] }) {
    this.overlays.mark(position);
    const { yaw } = path.length > 1 ? approach(path, position) : this.controls.pose;
    this.flyTo(vantage(position, this.level.meshes, yaw));
  }

  /** @param {Point[]} path */
  addPath(path) {
    this.overlays.addPath(path);
    this.#redraw();
  }

  /** @param {Point[]} path */
  follow(path) {
    this.controls.travel(along(path), this.calm);
  }

  #tick() {
    if (!this.#on.has("animate")) return;
    this.level.shading.setStep(++this.#step);
    this.#redraw();
  }

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#draw();
    });
  }

  /** Outside the level the last cluster stays, so that its set can be looked at from afar.
   * @param {Point} eye */
  #cull(eye) {
    const { visibility } = this.level;
    if (!visibility || !this.#faces || (this.#seen && this.#on.has("holdPvs"))) return;
    const cluster = visibility.clusterAt(eye);
    if (cluster < 0 || cluster === this.#seen?.cluster) return;
    const clusters = visibility.clustersSeen(cluster);
    this.#seen = {
      cluster,
      clusters: clusters.length,
      ...this.#faces.keep(visibility.facesOf(clusters)),
    };
  }

  #draw() {
    this.controls.advance();
    const { pose } = this.controls;
    const eye = vector(pose.position);
    if (this.#on.has("pvs")) this.#cull(pose.position);
    for (const board of this.level.billboards) {
      const { x, y, z } = eye.clone().sub(board.position);
      const tilt = board.userData.billboard === "upright" ? 0 : -Math.atan2(z, Math.hypot(x, y));
      board.rotation.set(0, tilt, Math.atan2(y, x), "ZYX");
    }
    this.overlays.face(eye);
    this.screen.aim(pose, this.level.facts.camera.fov, this.bounds);
    this.screen.draw();
    const room = this.#on.has("rooms") ? this.overlays.roomAt(pose.position) : undefined;
    this.onDraw({ pose, seen: this.#seen, room });
  }
}

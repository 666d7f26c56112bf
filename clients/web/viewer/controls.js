/* Flying by keys, mouse and touch. Dragging looks around, so the pointer is never captured. */
import { MathUtils } from "three";
import { axesOf, between, vector } from "./pose.js";

/** @typedef {import("./pose.js").Pose} Pose */
/** @typedef {{forward?: number, right?: number, up?: number, pitch?: number, yaw?: number}} Move */

const UNITS_PER_S = 400;
const DEGREES_PER_S = 100;
const DEGREES_PER_PIXEL = 0.22;
const HURRY = 3;

/** By place on the keyboard, whatever its layout. @type {Record<string, [keyof Move, number]>} */
const KEYS = {
  KeyW: ["forward", UNITS_PER_S],
  KeyS: ["forward", -UNITS_PER_S],
  KeyD: ["right", UNITS_PER_S],
  KeyA: ["right", -UNITS_PER_S],
  KeyE: ["up", UNITS_PER_S],
  KeyQ: ["up", -UNITS_PER_S],
  ArrowLeft: ["yaw", DEGREES_PER_S],
  ArrowRight: ["yaw", -DEGREES_PER_S],
  ArrowUp: ["pitch", -DEGREES_PER_S],
  ArrowDown: ["pitch", DEGREES_PER_S],
};

export class Controls {
  /** @type {Set<string>} */
  #held = new Set();
  #hurrying = false;
  /** @type {Map<number, {x: number, y: number}>} */
  #pointers = new Map();
  /** @type {{from: Pose, to: Pose, ms: number, eased: boolean}[]} The first is under way. */
  #legs = [];
  #legMs = 0;
  #lastMs = 0;

  /** @param {HTMLElement} surface @param {Pose} pose @param {() => void} onMove */
  constructor(surface, pose, onMove) {
    this.pose = pose;
    this.onMove = onMove;
    surface.addEventListener("keydown", (event) => this.#key(event, true));
    surface.addEventListener("keyup", (event) => this.#key(event, false));
    surface.addEventListener("blur", () => this.#held.clear());
    surface.addEventListener("contextmenu", (event) => event.preventDefault());
    surface.addEventListener("pointerdown", (event) => {
      surface.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    });
    surface.addEventListener("pointermove", (event) => this.#drag(event));
    surface.addEventListener("lostpointercapture", (event) =>
      this.#pointers.delete(event.pointerId),
    );
    surface.addEventListener("wheel", (event) => {
      if (document.activeElement !== surface) return; // until then, the wheel scrolls the page
      event.preventDefault();
      this.#move({ forward: -event.deltaY / 2 });
    });
  }

  /** @param {Pose[]} stops To pass through in turn; with `instantly`, just the last counts.
   * @param {boolean} instantly */
  travel(stops, instantly) {
    this.advance();
    this.#legMs = 0;
    this.#legs = stops.map((to, index) => {
      const from = stops[index - 1] ?? this.pose;
      const distance = vector(from.position).distanceTo(vector(to.position));
      const ms = index ? Math.max(350, (1000 * distance) / UNITS_PER_S) : 700;
      return { from, to, ms: instantly ? 0 : ms, eased: !index };
    });
    this.onMove();
  }

  /** Brings the pose up to now. Going by the clock keeps the speed whatever the frame rate. */
  advance() {
    const now = performance.now();
    const ms = now - this.#lastMs;
    this.#lastMs = now;
    for (const code of this.#held) {
      const [way, speed] = KEYS[code];
      this.#move({ [way]: ((this.#hurrying ? HURRY : 1) * speed * Math.min(ms, 250)) / 1000 });
    }
    if (!this.#legs.length) return;
    for (
      this.#legMs += ms;
      this.#legs.length && this.#legMs >= this.#legs[0].ms;
      this.#legs.shift()
    ) {
      this.#legMs -= this.#legs[0].ms;
      this.pose = this.#legs[0].to;
    }
    if (this.#legs.length) {
      const [{ from, to, eased, ms: total }] = this.#legs;
      const part = this.#legMs / total;
      this.pose = between(from, to, eased ? MathUtils.smoothstep(part, 0, 1) : part);
    }
    this.onMove();
  }

  /** @param {Move} move */
  #move({ forward = 0, right = 0, up = 0, pitch = 0, yaw = 0 }) {
    const axes = axesOf(this.pose);
    const eye = vector(this.pose.position);
    eye.addScaledVector(axes.forward, forward).addScaledVector(axes.right, right).z += up;
    this.pose = {
      position: eye.toArray(),
      pitch: MathUtils.clamp(this.pose.pitch + pitch, -90, 90),
      yaw: MathUtils.euclideanModulo(this.pose.yaw + yaw, 360),
    };
    this.#legs = [];
    this.onMove();
  }

  /** @param {KeyboardEvent} event @param {boolean} down */
  #key(event, down) {
    this.advance();
    this.#hurrying = event.shiftKey;
    if (!(event.code in KEYS)) return;
    if (!down) this.#held.delete(event.code);
    if (!down || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.#held.add(event.code);
    this.onMove();
  }

  /** One finger looks; two, or another mouse button, slide; a pinch goes forward.
   * @param {PointerEvent} event */
  #drag(event) {
    const was = this.#pointers.get(event.pointerId);
    if (!was) return;
    const now = { x: event.clientX, y: event.clientY };
    const [across, down] = [now.x - was.x, now.y - was.y];
    const other = [...this.#pointers.values()].find((each) => each !== was);
    this.#pointers.set(event.pointerId, now);
    if (other) {
      /** @param {{x: number, y: number}} finger */
      const gap = ({ x, y }) => Math.hypot(x - other.x, y - other.y);
      this.#move({ forward: 3 * (gap(now) - gap(was)), right: -across / 2, up: down / 2 });
    } else if (event.buttons & ~1) {
      this.#move({ right: -across, up: down });
    } else {
      const turn = event.pointerType === "touch" ? -DEGREES_PER_PIXEL : DEGREES_PER_PIXEL;
      this.#move({ yaw: -across * turn, pitch: down * turn });
    }
  }
}

/* The switches and readings around the fly-through. */
import { Maximize, Route } from "lucide";
import { button, fill, h, icon, iconButton, select, setText } from "./dom.js";
import { capital, coordinates, counted, number } from "./format.js";

/**
 * @typedef {import("../viewer/viewer.js").Viewer} Viewer
 * @typedef {import("../viewer/viewer.js").Switch} Switch
 * @typedef {import("../viewer/viewer.js").Reading} Reading
 */

/** @type {[Switch, label: string, help: string][]} */
const SWITCHES = [
  ["lightOnly", "Light only", "The baked light, without textures"],
  ["wireframe", "Wireframe", "The outline of each face"],
  ["portals", "Portals", "The openings between clusters"],
  ["pvs", "PVS", "What the engine would draw from here"],
  ["rooms", "Rooms", "The acoustic rooms"],
  ["walkmap", "Walkmap", "Where one can walk"],
  ["brighten", "Brighten", "More light everywhere, for a dark level"],
  ["animate", "Animate", "Play the light styles"],
  ["holdPvs", "Hold", "Keep this set while you fly elsewhere"],
];

/** As `kiln preview --camera` takes it. @param {import("../viewer/pose.js").Pose} pose */
export const cameraText = ({ position, pitch, yaw }) => coordinates([...position, pitch, yaw]);

/** @param {Reading["seen"]} seen */
const seenText = (seen) =>
  seen
    ? `Cluster ${seen.cluster} sees ${counted(seen.clusters, "cluster")}, and keeps ` +
      `${number(seen.kept)} of ${counted(seen.total, "face")} (${Math.round((100 * seen.kept) / seen.total)}%)`
    : "Fly into the level to see what is kept from there";

/** Such as "Room 2 · decay 1.4 s". @param {Reading["room"]} room */
function roomText(room) {
  /** @param {unknown} value @returns {string} */
  const text = (value) =>
    Array.isArray(value)
      ? value.map(text).join(" / ")
      : typeof value === "number"
        ? number(value)
        : String(value);
  const facts = Object.entries(room ?? {}).filter(([key]) => key !== "name");
  const words = facts.map(([key, value]) => {
    const [, name, unit = ""] = /^(.*?)(?:_(s|ms|m|m2|m3|hz|db))?$/.exec(key) ?? [];
    return `${name.replaceAll("_", " ")} ${text(value)} ${unit}`.trim();
  });
  return capital(words.join(" · ")) || "No acoustic room is below the camera";
}

export class LevelControls {
  #seen = h("span");
  #room = h("p");
  #camera = h("code", { title: "The camera: x y z pitch yaw" });
  #leak = h("span");

  /** @param {Set<Switch>} on Kept up to date. @param {Viewer} viewer @param {HTMLElement} panel */
  constructor(on, viewer, panel) {
    this.viewer = viewer;
    const { offers } = viewer;
    const apply = () => {
      viewer.setSwitches(on);
      pvs.hidden = !on.has("pvs") || !offers.pvs;
      this.#room.hidden = !on.has("rooms") || !offers.rooms;
    };
    const switches = SWITCHES.map(([name, label, help]) => {
      const toggle = button(
        label,
        () => (on.delete(name) || on.add(name), show(), apply()),
        "chip",
      );
      const show = () => toggle.setAttribute("aria-pressed", String(on.has(name) && offers[name]));
      const title = offers[name] ? help : "This level has none";
      show();
      return Object.assign(toggle, {
        title,
        disabled: !offers[name],
        hidden: name === "animate" && !offers.animate,
      });
    });
    const pvs = h("p", {}, this.#seen, switches.pop());
    const enlarge = () =>
      document.fullscreenElement ? document.exitFullscreen() : panel.requestFullscreen();
    this.toolbar = h(
      "div",
      { class: "toolbar" },
      h("div", { class: "switches", role: "group", "aria-label": "Show" }, switches),
      this.#leak,
      this.#viewpointMenu(),
      document.fullscreenEnabled && iconButton(Maximize, "Full screen", enlarge),
    );
    this.readings = h("div", { class: "readings" }, pvs, this.#room);
    const keys =
      "Drag or use the arrows to look · W A S D to fly · Q E down and up · Shift for speed";
    this.footer = h(
      "div",
      { class: "hints" },
      h("span", { id: "flying", class: "by-keys" }, keys),
      h("span", { class: "by-touch" }, "Drag to look · pinch to fly"),
      this.#camera,
    );
    apply();
  }

  #viewpointMenu() {
    const { viewpoints } = this.viewer;
    /** @type {[string, string][]} */
    const choices = viewpoints.map(({ name }, index) => [String(index), name]);
    const menu = select([["", "Go to…"], ...choices]);
    menu.setAttribute("aria-label", "Go to a viewpoint");
    menu.addEventListener(
      "change",
      () => menu.value && this.viewer.flyTo(viewpoints[Number(menu.value)].pose),
    );
    menu.addEventListener("blur", () => (menu.value = ""));
    return menu;
  }

  /** @param {import("../kilnd.js").Point[]} path */
  offerPath(path) {
    fill(
      this.#leak,
      button([icon(Route), "Follow the leak"], () => this.viewer.follow(path), "chip leak"),
    );
  }

  /** @param {Reading} reading */
  show({ pose, seen, room }) {
    setText(this.#camera, cameraText(pose));
    setText(this.#seen, seenText(seen));
    setText(this.#room, roomText(room));
  }
}

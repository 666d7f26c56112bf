/* What is drawn over the level: portals, the walkmap, acoustic rooms, leaks and a marked point. */
import { Color, DoubleSide, Group, LineBasicMaterial, LineSegments, Mesh } from "three";
import { MeshBasicMaterial, MultiplyBlending, OctahedronGeometry, Raycaster, Vector3 } from "three";
import { Line2 } from "three/addons/lines/Line2.js";
import { LineGeometry } from "three/addons/lines/LineGeometry.js";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { meshesOf } from "./level.js";
import { vector } from "./pose.js";

/** @typedef {import("../kilnd.js").Point} Point */

const LEAK_COLOR = 0xff2d2d;
const MARK_COLOR = 0xffd60a;
const GOLDEN_RATIO = 0.618034; // steps of it round the hues keep neighbours apart

/** @param {import("three").MeshBasicMaterialParameters} look */
const film = (look) => new MeshBasicMaterial({ transparent: true, depthWrite: false, ...look });

export class Overlays {
  root = new Group();
  #mark = new Mesh(
    new OctahedronGeometry(1),
    film({ color: MARK_COLOR, opacity: 0.9, depthTest: false }),
  );

  /** @param {import("three").Object3D | undefined} loaded */
  constructor(loaded) {
    const [portals, walkmap, rooms] = ["portals", "walkmap", "rooms"].map((name) =>
      loaded?.children.find((node) => node.name === name),
    );
    this.layers = { portals, walkmap, rooms };
    portals?.traverse((lines) => {
      if (lines instanceof LineSegments)
        lines.material = new LineBasicMaterial({ color: 0x22d3ee });
    });
    for (const mesh of meshesOf(walkmap))
      mesh.material = film({ vertexColors: true, side: DoubleSide, opacity: 0.22 });
    rooms?.children.forEach((room, index) => {
      const color = new Color().setHSL((0.55 + index * GOLDEN_RATIO) % 1, 0.8, 0.55);
      for (const mesh of meshesOf(room))
        mesh.material = film({ color, blending: MultiplyBlending, premultipliedAlpha: true });
    });
    Object.assign(this.#mark, { visible: false, renderOrder: 3 });
    this.root.add(this.#mark, ...(loaded ? [loaded] : []));
  }

  /** Bright where it is in sight, and faint behind walls. @param {Point[]} path */
  addPath(path) {
    const geometry = new LineGeometry().setPositions(path.flat());
    const behind = { linewidth: 2, opacity: 0.6, depthTest: false };
    for (const look of [behind, { linewidth: 4 }]) {
      const material = new LineMaterial({ color: LEAK_COLOR, transparent: true, ...look });
      this.root.add(Object.assign(new Line2(geometry, material), { renderOrder: 2 }));
    }
  }

  /** @param {Point} point */
  mark(point) {
    this.#mark.position.set(...point);
    this.#mark.visible = true;
  }

  /** Keeps the mark one size on the screen. @param {Vector3} eye */
  face(eye) {
    this.#mark.scale.setScalar(this.#mark.position.distanceTo(eye) / 50);
  }

  /** The numbers of the room whose floor is below. @param {Point} point
   * @returns {Record<string, unknown> | undefined} */
  roomAt(point) {
    const down = new Raycaster(vector(point), new Vector3(0, 0, -1));
    const rooms = this.layers.rooms?.children ?? [];
    const [hit] = down.intersectObjects(rooms);
    return hit && rooms.find((room) => room.getObjectById(hit.object.id))?.userData;
  }
}

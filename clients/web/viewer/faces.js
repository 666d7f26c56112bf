/* Showing a level by its faces: their outlines, and just those that the PVS keeps. */
import { BufferAttribute, BufferGeometry, LineBasicMaterial, LineSegments } from "three";

/** @typedef {import("three").Mesh} Mesh */

/** The edges that only one triangle has. Faces share no vertices, so these are their outlines.
 * @param {ArrayLike<number>} triangles @param {number} vertices */
function outlinesOf(triangles, vertices) {
  const edges = new Set();
  for (let at = 0; at < triangles.length; at++) {
    const [a, b] = [triangles[at], triangles[at % 3 === 2 ? at - 2 : at + 1]];
    const edge = Math.min(a, b) * vertices + Math.max(a, b);
    if (!edges.delete(edge)) edges.add(edge);
  }
  return Uint32Array.from(
    [...edges].flatMap((edge) => [Math.floor(edge / vertices), edge % vertices]),
  );
}

/** A geometry that draws only some faces' share of its triangles or lines. */
class Subset {
  /** @param {BufferGeometry} geometry @param {import("three").TypedArray} all @param {number} corners */
  constructor(geometry, all, corners) {
    this.geometry = geometry;
    this.all = all;
    this.corners = corners;
    this.index = new BufferAttribute(all.slice(), 1);
    geometry.setIndex(this.index);
  }

  /** @param {Set<number> | undefined} faces Without any, all. */
  keep(faces) {
    const { all, corners, geometry, index } = this;
    const faceOf = geometry.getAttribute("_face");
    let count = 0;
    for (let at = 0; at < all.length; at += corners)
      if (!faces || faces.has(faceOf.getX(all[at])))
        for (let corner = 0; corner < corners; corner++) index.array[count++] = all[at + corner];
    geometry.setDrawRange(0, count);
    index.needsUpdate = true;
  }
}

/** @param {Mesh} mesh @param {Uint32Array} outlines @param {LineBasicMaterial} material */
function addLines(mesh, outlines, material) {
  const geometry = new BufferGeometry();
  for (const name of ["position", "_face"])
    geometry.setAttribute(name, mesh.geometry.getAttribute(name));
  mesh.add(Object.assign(new LineSegments(geometry, material), { renderOrder: 1 }));
  return new Subset(geometry, outlines, 2);
}

export class Faces {
  wireframe = new LineBasicMaterial({ color: 0xffffff, transparent: true, opacity: 0.4 });
  /** Drawn through walls: what is kept but hidden is just what a mapper wants to see. */
  keptLines = new LineBasicMaterial({
    color: 0x4ade80,
    transparent: true,
    opacity: 0.35,
    depthTest: false,
  });
  /** @type {Subset[]} */
  #subsets = [];
  /** @type {Set<number>} Of the world. */
  #numbers = new Set();

  /** @param {import("./level.js").Level} level */
  constructor({ meshes, world }) {
    for (const mesh of meshes) {
      const faceOf = mesh.geometry.getAttribute("_face");
      const triangles = mesh.geometry.index?.array;
      if (!faceOf || !triangles) continue;
      const outlines = outlinesOf(triangles, faceOf.count);
      addLines(mesh, outlines, this.wireframe);
      if (!world.includes(mesh)) continue;
      this.#subsets.push(
        new Subset(mesh.geometry, triangles, 3),
        addLines(mesh, outlines, this.keptLines),
      );
      for (const vertex of triangles) this.#numbers.add(faceOf.getX(vertex));
    }
  }

  /** @param {Set<number> | undefined} faces Without any, all. */
  keep(faces) {
    for (const subset of this.#subsets) subset.keep(faces);
    this.keptLines.visible = Boolean(faces);
    const total = this.#numbers.size;
    return {
      total,
      kept: faces ? [...faces].filter((face) => this.#numbers.has(face)).length : total,
    };
  }
}

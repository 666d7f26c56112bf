/* The level's tree and potentially visible set: which faces an engine would keep from a point. */

/** @typedef {import("three").BufferAttribute} Table */

const TABLES = ["planes", "children", "rows", "row_starts", "faces", "face_starts"];

export class Visibility {
  /** @param {import("./level.js").Parser} parser @param {Record<string, number>} accessors */
  static async load(parser, accessors) {
    const tables = TABLES.map(async (name) => [
      name,
      await parser.getDependency("accessor", accessors[name]),
    ]);
    return new Visibility(accessors.clusters, Object.fromEntries(await Promise.all(tables)));
  }

  /** @param {number} clusters @param {Record<string, Table>} tables */
  constructor(clusters, tables) {
    this.clusters = clusters;
    this.tables = tables;
  }

  /** -1 in solid or outside. @param {import("../kilnd.js").Point} point */
  clusterAt([x, y, z]) {
    const { planes, children } = this.tables;
    let node = 0;
    while (node >= 0) {
      const height = planes.getX(node) * x + planes.getY(node) * y + planes.getZ(node) * z;
      node = children.getComponent(node, height >= planes.getW(node) ? 0 : 1);
    }
    return -node - 2;
  }

  /** @param {number} from */
  clustersSeen(from) {
    const bytes = this.tables.rows.array;
    const seen = [];
    for (let at = this.tables.row_starts.getX(from), first = 0; first < this.clusters; at++) {
      for (let bit = 0; bit < 8; bit++) if (bytes[at] & (1 << bit)) seen.push(first + bit);
      first += bytes[at] ? 8 : 8 * bytes[++at];
    }
    return seen.filter((cluster) => cluster < this.clusters);
  }

  /** @param {number[]} clusters */
  facesOf(clusters) {
    const { faces, face_starts: starts } = this.tables;
    /** @type {Set<number>} */
    const kept = new Set();
    for (const cluster of clusters)
      for (let at = starts.getX(cluster); at < starts.getX(cluster + 1); at++)
        kept.add(faces.getX(at));
    return kept;
  }
}

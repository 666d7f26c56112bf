/* A preview's GLB, as docs/previews.md describes it, made ready to draw. */
import { Box3, Mesh, SRGBColorSpace, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Shading } from "./shading.js";
import { Visibility } from "./visibility.js";

/**
 * @typedef {import("../kilnd.js").Point} Point
 * @typedef {import("./pose.js").Pose} Pose
 * @typedef {import("three").Object3D} Object3D
 * @typedef {import("three/addons/loaders/GLTFLoader.js").GLTFParser} Parser
 * @typedef {{keys: Record<string, string>, position?: Point}} Entity
 * @typedef {Awaited<ReturnType<typeof loadLevel>>} Level
 * @typedef {object} Facts The first scene's extras.
 * @property {number} version
 * @property {[Point, Point]} bounds
 * @property {Pose & {fov: number}} camera
 * @property {(Pose & {classname: string})[]} spawns
 * @property {Record<string, string>[]} entities
 * @property {import("./shading.js").Light} light
 * @property {{color: Point, box?: number[]}} sky
 * @property {Record<string, number>} [visibility]
 */

const VERSION = 1;

/** @param {Object3D | undefined} root */
export function meshesOf(root) {
  /** @type {Mesh<import("three").BufferGeometry, any>[]} */
  const meshes = [];
  root?.traverse((each) => each instanceof Mesh && meshes.push(each));
  return meshes;
}

/** A scene's root without its turn to metres and Y up. @param {Object3D | undefined} scene */
function inMapUnits(scene) {
  const root = scene?.children[0];
  root?.quaternion.identity();
  root?.scale.setScalar(1);
  root?.updateMatrixWorld(true);
  return root;
}

/** @param {Parser} parser @param {number | undefined} index @param {boolean} isColor
 * @returns {Promise<import("three").Texture | undefined>} */
async function textureAt(parser, index, isColor) {
  const texture = index === undefined ? undefined : await parser.getDependency("texture", index);
  if (texture && isColor) texture.colorSpace = SRGBColorSpace;
  return texture;
}

/** @param {Mesh<any, any>[]} meshes @param {Parser} parser @param {Facts} facts */
async function shade(meshes, parser, { light, sky }) {
  const shading = new Shading(light);
  const sides = await Promise.all((sky.box ?? []).map((index) => textureAt(parser, index, true)));
  const skyBox = sky.box && sides.flatMap((side) => side ?? []);
  for (const mesh of meshes) {
    const { lightmap, glow } = mesh.material.userData;
    if (mesh.material.map) mesh.material.map.anisotropy = 8;
    mesh.material = shading.material(mesh.material, {
      lightmap: await textureAt(parser, lightmap, false),
      glow: await textureAt(parser, glow?.texture, true),
      glowFactor: glow?.factor,
      skyBox,
      skyColor: sky.color,
      vertexLight: mesh.geometry.hasAttribute("_light"),
    });
  }
  return shading;
}

/** @param {Mesh[]} meshes */
function stylesOf(meshes) {
  const used = new Set();
  for (const { geometry } of meshes) {
    const styles = geometry.getAttribute("_styles");
    for (let at = 0; at < 4 * (styles?.count ?? 0); at++)
      used.add(styles.getComponent(at >> 2, at & 3));
  }
  return used;
}

/** A brush entity is where its model is. @param {Facts} facts @param {Object3D} root @returns {Entity[]} */
function entitiesOf(facts, root) {
  const models = new Map(root.children.map((node) => [node.userData.entity, node]));
  return facts.entities.map((keys, index) => {
    const model = models.get(index);
    const origin = /** @type {Point} */ ((keys.origin ?? "").trim().split(/\s+/).map(Number));
    const centre = model && new Box3().setFromObject(model).getCenter(new Vector3()).toArray();
    const isPoint = origin.length === 3 && origin.every(Number.isFinite);
    return { keys, position: centre ?? (isPoint ? origin : undefined) };
  });
}

/** @param {Blob} glb */
export async function loadLevel(glb) {
  const { scenes, parser } = await new GLTFLoader().parseAsync(await glb.arrayBuffer(), "");
  const facts = /** @type {Facts} */ (scenes[0].userData);
  const root = inMapUnits(scenes[0]);
  if (!root || facts.version !== VERSION) throw new Error("this page does not know its format");
  const meshes = meshesOf(root);
  const shading = await shade(meshes, parser, facts);
  return {
    facts,
    root,
    meshes,
    shading,
    world: meshesOf(root.getObjectByName("world")),
    billboards: root.children.filter((node) => node.userData.billboard),
    overlays: inMapUnits(scenes[1]),
    animated: shading.animates(stylesOf(meshes)),
    entities: entitiesOf(facts, root),
    visibility: facts.visibility && (await Visibility.load(parser, facts.visibility)),
  };
}

/* Where the camera stands and looks. The viewer works in map units with Z up, as diagnostics do. */
import { Box3, MathUtils, Raycaster, Sphere, Vector3 } from "three";

/**
 * @typedef {import("../kilnd.js").Point} Point
 * @typedef {{position: Point, pitch: number, yaw: number}} Pose In degrees. A positive pitch looks
 *   down; yaw 0 is +X and 90 is +Y.
 */

const VIEWING_DISTANCE = 160;
const WALL_CLEARANCE = 16;

/** @param {Point} point */
export const vector = (point) => new Vector3(...point);

/** @param {{pitch: number, yaw: number}} angles */
export function axesOf({ pitch, yaw }) {
  const [down, turn] = [MathUtils.degToRad(pitch), MathUtils.degToRad(yaw)];
  const level = Math.cos(down);
  const forward = new Vector3(level * Math.cos(turn), level * Math.sin(turn), -Math.sin(down));
  const right = new Vector3(Math.sin(turn), -Math.cos(turn), 0);
  return { forward, right, up: right.clone().cross(forward) };
}

/** @param {Vector3} eye @param {Vector3} target @returns {Pose} */
function looking(eye, target) {
  const { x, y, z } = target.clone().sub(eye);
  const pitch = MathUtils.radToDeg(Math.atan2(-z, Math.hypot(x, y)));
  return { position: eye.toArray(), pitch, yaw: MathUtils.radToDeg(Math.atan2(y, x)) };
}

/** @param {Pose} from @param {Pose} to @param {number} part From 0 to 1. @returns {Pose} */
export function between(from, to, part) {
  const shortestTurn = MathUtils.euclideanModulo(to.yaw - from.yaw + 180, 360) - 180;
  return {
    position: vector(from.position).lerp(vector(to.position), part).toArray(),
    pitch: MathUtils.lerp(from.pitch, to.pitch, part),
    yaw: from.yaw + shortestTurn * part,
  };
}

/** From outside and above, where the culled backs of walls let the eye in. @param {Point[]} points */
export function framing(points) {
  const box = new Box3().setFromPoints(points.map(vector));
  const { center, radius } = box.getBoundingSphere(new Sphere());
  const { forward } = axesOf({ pitch: 38, yaw: 55 });
  const distance = Math.max(1.45 * radius, VIEWING_DISTANCE);
  return looking(center.clone().addScaledVector(forward, -distance), center);
}

/**
 * Looks at a point from the side that has most room.
 * @param {Point} point @param {import("three").Object3D[]} walls @param {number} yaw Tried first.
 */
export function vantage(point, walls, yaw) {
  const target = vector(point);
  const rays = new Raycaster(target, undefined, 1, VIEWING_DISTANCE + WALL_CLEARANCE);
  let best = { room: -Infinity, away: new Vector3() };
  for (const turn of [0, 40, -40, 80, -80, 130, -130, 180])
    for (const pitch of [15, -20, 60]) {
      if (best.room >= VIEWING_DISTANCE) break;
      const away = axesOf({ pitch, yaw: yaw + turn }).forward.negate();
      rays.set(target, away);
      const room = (rays.intersectObjects(walls, false)[0]?.distance ?? rays.far) - WALL_CLEARANCE;
      if (room > best.room) best = { room, away };
    }
  const eye = target.clone().addScaledVector(best.away, Math.max(best.room, WALL_CLEARANCE / 2));
  return looking(eye, target);
}

/** How a path comes to a point on it, turned a little so that its line is not seen end on.
 * @param {Point[]} path @param {Point} point */
export function approach(path, point) {
  const distances = path.slice(1).map((each) => vector(each).distanceTo(vector(point)));
  const last = distances.indexOf(Math.min(...distances));
  return { yaw: looking(vector(path[last]), vector(path[last + 1])).yaw + 20 };
}

/** Poses along a path, a little above it so that it shows, each facing the next point.
 * @param {Point[]} path */
export function along(path) {
  const points = path.map(vector);
  return points.slice(1).map((next, index) => {
    const eye = points[index].clone();
    return looking(eye.setZ(eye.z + 6), next);
  });
}

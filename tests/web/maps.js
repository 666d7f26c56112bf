/* Small maps in Quake's text format, made of boxes. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PNG } from "pngjs";

/** `front` is the texture of the side that faces -X. */
function box([x0, y0, z0, x1, y1, z1], texture, front = texture) {
  const side = (points, name) =>
    `${points.map((p) => `( ${p.join(" ")} )`).join(" ")} ${name} 0 0 0 1 1`;
  // prettier-ignore
  return ["{",
    side([[x0, 0, 0], [x0, 1, 0], [x0, 0, 1]], front), side([[x1, 0, 0], [x1, 0, 1], [x1, 1, 0]], texture),
    side([[0, y0, 0], [0, y0, 1], [1, y0, 0]], texture), side([[0, y1, 0], [1, y1, 0], [0, y1, 1]], texture),
    side([[0, 0, z0], [1, 0, z0], [0, 1, z0]], texture), side([[0, 0, z1], [0, 1, z1], [1, 0, z1]], texture),
    "}"].join("\n");
}

/** The six walls round a space. */
const shell = (space, texture) =>
  [0, 1, 2, 3, 4, 5].map((side) => {
    const wall = space.map((value, at) => value + (at < 3 ? -16 : 16));
    wall[(side + 3) % 6] = space[side];
    return box(wall, texture);
  });

const entity = (keys, brushes = []) =>
  [
    "{",
    ...Object.entries(keys).map(([key, value]) => `"${key}" "${value}"`),
    ...brushes,
    "}\n",
  ].join("\n");

/** Three corridors in a Z, with a spawn at each end. */
export const SWITCHBACK = [
  entity({ classname: "worldspawn" }, [
    ...shell([0, 0, 0, 1024, 640, 128], "dev/wall"),
    box([0, 128, 0, 896, 256, 128], "dev/wall"),
    box([128, 384, 0, 1024, 512, 128], "dev/wall"),
  ]),
  entity({ classname: "info_player_start", origin: "64 64 24" }),
  entity({ classname: "info_player_start", origin: "900 576 24" }),
  entity({ classname: "light", origin: "960 576 64", light: 400 }),
].join("");

const LIT = "{\nmap $lightmap\nblendFunc filter\n}";
const stage = (image, more = "") => `{\nmap textures/t/${image}.png\n${more}\n}`;
const SHADERS = {
  box: "surfaceparm sky\nskyparms env/s - -",
  dome: `surfaceparm sky\nskyparms - 512 -\n${stage("ramp")}`,
  glass: `surfaceparm trans\n${stage("ramp", "blendFunc blend")}`,
  grate: `surfaceparm trans\ncull none\n${stage("ramp", "alphaFunc GE128")}`,
  flame: `surfaceparm trans\n${stage("ramp", "blendFunc add")}`,
  lamp: [stage("grey"), LIT, stage("ramp", "blendFunc add")].join("\n"),
  sprite: `surfaceparm trans\ndeformVertexes autosprite\n${stage("ramp")}`,
  upright: `surfaceparm trans\ndeformVertexes autosprite2\n${stage("ramp")}`,
};

/** It tiles without a seam, across which the two renderers would filter differently. */
const wave = (at) => 128 + 127 * Math.sin((at * Math.PI) / 128);

function picture(texelAt) {
  const png = new PNG({ width: 64, height: 64 });
  for (let at = 0; at < 64 * 64; at++) png.data.set(texelAt(4 * (at % 64), 4 * (at >> 6)), 4 * at);
  return PNG.sync.write(png);
}

function showroom(sky, angles) {
  const panels = Object.keys(SHADERS)
    .slice(2)
    .map((name, index) => {
      const [y, z] = [(index % 3) * 96 - 128, index < 3 ? 8 : -72];
      return box([160, y, z, 164, y + 64, z + 64], "common/nodraw", `t/${name}`);
    });
  const wall = box([240, -160, -96, 256, 160, 0], "t/grey");
  return [
    entity({ classname: "worldspawn" }, [
      ...shell([-300, -300, -300, 300, 300, 300], sky),
      wall,
      ...panels,
    ]),
    entity({ classname: "info_player_intermission", origin: "-40 -60 40", angles }),
    entity({ classname: "info_player_deathmatch", origin: "0 0 0" }),
    entity({ classname: "light", origin: "60 0 0", light: 200 }),
  ].join("");
}

/** A Quake 3 project with every kind of surface. Between them, its maps face all of a sky box. */
export function writeShowroom(folder) {
  const sides = ["rt", "lf", "bk", "ft", "up", "dn"];
  const files = {
    "kiln.json": '{"target": "quake3", "quality": "fast"}',
    "maps/front.map": showroom("t/box", "25 25 0"),
    "maps/back.map": showroom("t/box", "-35 225 0"),
    "maps/dome.map": showroom("t/dome", "-10 10 0"),
    "scripts/t.shader": Object.entries(SHADERS)
      .map(([name, body]) => `textures/t/${name}\n{\n${body}\n}\n`)
      .join(""),
    "textures/t/ramp.png": picture((x, y) => [wave(x), wave(y), wave(x + y + 40), wave(x + 90)]),
    "textures/t/grey.png": picture(() => [150, 150, 150, 255]),
    ...Object.fromEntries(
      sides.map((side, n) => [`env/s_${side}.png`, picture((x, y) => [x, y, 50 * n, 255])]),
    ),
  };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

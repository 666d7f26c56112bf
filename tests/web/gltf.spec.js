/* Khronos's validator on the GLB of our examples, in every target. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { compile, expect, HALL, LEAK, ROOM, test } from "./fixtures.js";
import { faultsOf } from "./gltf-report.js";
import { BIN, ROOT } from "./servers.js";

async function modelOf(kilnd, { id, artifacts, failure }) {
  const model = artifacts.find(({ name }) => name.endsWith(".glb"));
  expect(model, failure?.message).toBeDefined();
  return (await kilnd.artifact(id, model.name)).arrayBuffer();
}

for (const target of ["kerosene", "quake", "bsp2", "goldsrc", "quake3", "qfusion"])
  test(`the examples' models are valid glTF for ${target}`, async ({ kilnd }) => {
    for (const map of [HALL, ROOM, LEAK]) {
      const model = await modelOf(kilnd, await compile(kilnd, map, { target, quality: "fast" }));
      expect(await faultsOf(model), map).toEqual([]);
    }
  });

test("so is the example project's, and a model that is cut short is not", async ({ scratch }) => {
  const out = join(scratch, "yard-out");
  const words = ["build", join(ROOT, "examples/yard"), "-o", out, "--previews", "--no-cache"];
  execFileSync(join(BIN, "kiln"), words, { stdio: "pipe" });
  const model = readFileSync(
    join(
      out,
      readdirSync(out).find((name) => name.endsWith(".glb")),
    ),
  );
  expect(await faultsOf(model)).toEqual([]);
  expect(await faultsOf(model.subarray(0, -64))).not.toEqual([]);
});

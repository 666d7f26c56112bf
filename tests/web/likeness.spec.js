/* The browser's view against the PNG from the same camera: two renderers of one formula. */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addressOf, drop, expect, HALL, show, signIn, stateOf, test } from "./fixtures.js";
import { faultsOf } from "./gltf-report.js";
import { writeShowroom } from "./maps.js";
import { difference, readPng, resizeCanvas, viewOf } from "./pictures.js";
import { BIN } from "./servers.js";

test.use({ viewport: { width: 1280, height: 720 } });

const bytesOf = async (kilnd, id, name) =>
  Buffer.from(await (await kilnd.artifact(id, name)).arrayBuffer());

/** They may differ only along edges, which each smooths in its own way. */
async function expectViewToBe(page, png) {
  const picture = readPng(png);
  await resizeCanvas(page, picture.width, picture.height);
  const { mean, far } = difference(picture, await viewOf(page));
  expect(mean).toBeLessThan(1);
  expect(far).toBeLessThan(0.005);
}

for (const target of ["kerosene", "quake", "goldsrc", "qfusion"])
  test(`the hall opens as its PNG shows it, for ${target}`, async ({ page, kilnd }) => {
    const id = await show(page, kilnd, HALL, { target, quality: "fast" });
    await expectViewToBe(page, await bytesOf(kilnd, id, "hall.png"));
  });

test("a link's camera and the light alone match kiln preview's", async ({
  page,
  kilnd,
  scratch,
}) => {
  const id = await show(page, kilnd, HALL, { quality: "fast" });
  const [level, png, camera] = [
    join(scratch, "hall.kbsp"),
    join(scratch, "view.png"),
    "300 40 150 -20 160",
  ];
  writeFileSync(level, await bytesOf(kilnd, id, "hall.kbsp"));
  const flags = ["--camera", camera, "--light-only", "--size", "640x360"];
  execFileSync(join(BIN, "kiln"), ["preview", level, "-o", png, ...flags]);
  await page.goto(addressOf(kilnd, `builds/${id}?camera=${camera}`));
  await expect(page.locator(".hints code")).toHaveText(camera);
  await expect(expectViewToBe(page, readFileSync(png))).rejects.toThrow("toBeLessThan");
  await page.getByRole("button", { name: "Light only" }).press("Enter");
  await expectViewToBe(page, readFileSync(png));
});

test("so do skies, glass, grates, glows and billboards, in each map of a project", async ({
  page,
  kilnd,
  scratch,
}) => {
  writeShowroom(join(scratch, "showroom"));
  await signIn(page, kilnd);
  await drop(page, join(scratch, "showroom"));
  await expect(stateOf(page)).toHaveText("Succeeded");
  const [{ id }] = (await kilnd.listBuilds()).builds;
  for (const name of ["front", "back", "dome"]) {
    await page.locator(".chooser select").selectOption(name, { force: true });
    await expect(page).toHaveURL(new RegExp(`level=${name}`));
    await expectViewToBe(page, await bytesOf(kilnd, id, `${name}.png`));
  }
  const model = await bytesOf(kilnd, id, "front.glb");
  expect(await faultsOf(model)).toEqual([]);
  for (const feature of ["box", "BLEND", "MASK", "additive", "glow", "sprite", "upright"])
    expect(model.includes(`"${feature}"`), feature).toBe(true);
});

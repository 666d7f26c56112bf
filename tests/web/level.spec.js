/* From a dropped map to a level on the screen, with the real compilers. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { addressOf, choose, download, drop, expect, HALL, LEAK, ROOM } from "./fixtures.js";
import { show, signIn, stateOf, test } from "./fixtures.js";
import { canvasOf, difference, share, viewOf } from "./pictures.js";
import { SWITCHBACK } from "./maps.js";

const orange = (r, g, b) => r > 90 && r > 1.5 * g && g > 1.5 * b;
const leakRed = (r, g, b) => r > 180 && r > 1.7 * g && Math.abs(g - b) < 20;
const cameraOf = async (page) =>
  (await page.locator(".hints code").innerText()).split(" ").map(Number);
const toggle = (page, name) => page.getByRole("button", { name, exact: true }).click();
const roomWith = (...entities) =>
  readFileSync(ROOM) + entities.map((keys) => `entity\n{\n${keys}\n}\n`).join("");

function holdEventsAfter(relay, pattern) {
  const hold = {};
  const released = new Promise((release) => Object.assign(hold, { release }));
  async function* held(answer) {
    for await (const line of createInterface(answer)) {
      yield `${line}\n`;
      if (pattern.test(line)) await released;
    }
  }
  relay.meddle = ({ url }, answer, reply) =>
    url.includes("/events") && Readable.from(held(answer)).pipe(reply);
  return hold;
}

test("a dropped map is seen to compile, is drawn, and downloads as minisign accepts it", async ({
  page,
  kilnd,
  daemon,
  slowLink,
}) => {
  // The events wait at Radiance's first progress, so that no machine is too fast or slow to see it.
  const held = holdEventsAfter(slowLink, /"progress","stage":"radiance"/);
  await signIn(page, { ...kilnd, server: slowLink.server });
  await drop(page, HALL);
  const bar = page.getByRole("progressbar", { name: "Radiance" });
  await expect.poll(() => bar.evaluate(({ position }) => position)).toBeGreaterThan(0);
  await expect(page.locator(".stages li.succeeded", { hasText: "Cleave" })).toBeVisible();
  held.release();
  await expect(stateOf(page)).toHaveText("Succeeded");
  await expect(page.locator(".stages li.succeeded", { hasText: "Radiance" })).toContainText(
    /\d m?s/,
  );
  expect(share(await viewOf(page), orange)).toBeGreaterThan(0.01);

  const level = await download(page, "hall.kbsp");
  const signature = await download(page, "Signature");
  expect([level.name, signature.name]).toEqual(["hall.kbsp", "hall.kbsp.minisig"]);
  await expect(page.getByText("verified in this browser")).toContainText(
    (await kilnd.keys())[0].id,
  );
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  const key = join(daemon.data, "kilnd.pub");
  execFileSync("minisign", ["-V", "-m", level.path, "-x", signature.path, "-p", key]);
});

test("a dropped leak is drawn as a line, can be flown along, and downloads", async ({
  page,
  kilnd,
}) => {
  await signIn(page, kilnd);
  await drop(page, LEAK);
  await expect(page.getByRole("alert")).toContainText("leaks");
  await expect(page.locator(".stages li.failed")).toContainText("Cleave");
  await page.getByRole("button", { name: /leaks/ }).click();
  await expect.poll(async () => share(await viewOf(page), leakRed)).toBeGreaterThan(0.0005);

  const [{ id }] = (await kilnd.listBuilds()).builds;
  const { path } = (await kilnd.getBuild(id)).diagnostics.find(({ code }) => code === "leak");
  await toggle(page, "Follow the leak");
  await expect.poll(async () => (await cameraOf(page))[0]).toBeCloseTo(path.at(-2)[0], -1);
  const file = await download(page, "gap.kleak");
  expect(readFileSync(file.path, "utf8")).toBe(
    await (await kilnd.artifact(id, "gap.kleak")).text(),
  );
});

test("each switch changes the view, and changes it back", async ({ page, kilnd }) => {
  await show(page, kilnd, HALL, { quality: "fast" });
  const plain = await viewOf(page);
  const signs = {
    Wireframe: (r, g, b) => Math.min(r, g, b) > 200,
    Portals: (r, g, b) => g > r + 80 && b > r + 80,
    PVS: (r, g, b) => g > r + 50 && g > b + 30,
    Rooms: (r, g, b) => b > r + 40,
    Walkmap: (r, g) => g > r + 30,
    Brighten: (r, g, b) => r + g + b > 300,
    "Light only": (r, g, b) => !orange(r, g, b),
  };
  for (const [name, sign] of Object.entries(signs)) {
    await toggle(page, name);
    expect(share(await viewOf(page), sign), name).toBeGreaterThan(share(plain, sign) + 0.0005);
    if (name === "Rooms") await expect(page.locator(".readings")).toContainText(/Room \d.*decay/);
    await toggle(page, name);
  }
  expect(difference(plain, await viewOf(page)).mean).toBe(0);
});

test("the PVS drops what lies round two corners, and can be held", async ({ page, kilnd }) => {
  const { id } = await kilnd.createBuild(new Blob([SWITCHBACK]), { name: "s.map", previews: true });
  await signIn(page, kilnd, `builds/${id}`);
  await toggle(page, "PVS");
  const reading = page.getByText(/^Cluster \d+ sees/);
  const here = await reading.innerText();
  expect(here).toMatch(/\([1-8]\d%\)/);
  await toggle(page, "Hold");
  await page.getByLabel("Go to").selectOption("Whole level");
  const outlined = (r, g, b) => g > r + 30 && g > b + 15;
  expect(share(await viewOf(page), outlined)).toBeGreaterThan(0.001);
  await page.getByLabel("Go to").selectOption({ index: 4 });
  await expect.poll(async () => (await cameraOf(page))[1]).toBe(576);
  await expect(reading).toHaveText(here);
  const dropped = await viewOf(page);
  await toggle(page, "Hold");
  await expect(reading).not.toHaveText(here);
  expect(difference(dropped, await viewOf(page)).mean).toBeGreaterThan(5);
});

test("keys and the mouse fly the camera, and the address then links to the view", async ({
  page,
  kilnd,
}) => {
  const id = await show(page, kilnd, ROOM);
  await page.goto(addressOf(kilnd, `builds/${id}?camera=64+128+64+0+0`));
  await expect(page.locator(".hints code")).toHaveText("64 128 64 0 0");
  await canvasOf(page).press("w", { delay: 80 });
  await expect.poll(async () => (await cameraOf(page))[0]).toBeGreaterThan(64);
  expect((await cameraOf(page)).slice(1)).toEqual([128, 64, 0, 0]);
  await page.mouse.move(400, 300);
  await page.mouse.down();
  await page.mouse.move(300, 350);
  await page.mouse.up();
  await expect(page).toHaveURL(/camera=\d+\+128\+64\+11\+22$/);
  const left = await cameraOf(page);
  await page.reload();
  await expect.poll(() => cameraOf(page)).toEqual(left);
});

test.describe("on a touch screen, with motion", () => {
  test.use({ hasTouch: true, contextOptions: { reducedMotion: "no-preference" } });

  test("a pinch flies forward, and the camera glides back to a viewpoint", async ({
    page,
    kilnd,
  }) => {
    await show(page, kilnd, ROOM);
    await expect(page.locator(".hints code")).not.toBeEmpty();
    const opening = await cameraOf(page);
    const browser = await page.context().newCDPSession(page);
    for (const [type, gap] of [
      ["touchStart", 20],
      ["touchMove", 40],
      ["touchEnd", 40],
    ]) {
      const touchPoints = [-gap, gap].map((offset, id) => ({ x: 400 + offset, y: 350, id }));
      await browser.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
    await expect.poll(() => cameraOf(page)).toEqual([opening[0] + 120, ...opening.slice(1)]);
    await page.getByLabel("Go to").selectOption("Opening view");
    await expect.poll(() => cameraOf(page)).toEqual(opening);
  });
});

test("a light style plays when asked to", async ({ page, kilnd }) => {
  await signIn(page, kilnd);
  await page.getByLabel("Target").selectOption("Quake");
  const strobe =
    '"classname" "light" "origin" "300 200 100" "_light" "255 255 255 400" "style" "4"';
  await choose(page, "strobe.kmap", roomWith(strobe));
  const still = await viewOf(page);
  expect(difference(still, await viewOf(page)).mean).toBe(0);
  await toggle(page, "Animate");
  const changed = async () => difference(still, await viewOf(page)).mean;
  await expect.poll(changed, { intervals: [0, 30, 70] }).toBeGreaterThan(3);
});

test("markup in a file's name or an entity stays text, and a diagnostic flies to its place", async ({
  page,
  kilnd,
}) => {
  const markup = "<img src=x onerror=alert(1)>";
  await signIn(page, kilnd);
  await page.getByText("More options").click();
  await page.getByLabel("map_name").fill("named");
  const stray = `"classname" "<b>x" "origin" "330 220 100" "target" "${markup}" "<i>key" "${markup}"`;
  const buried = '"classname" "light" "origin" "330 264 100"';
  await choose(page, `${markup}.kmap`, roomWith(stray, buried));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(`${markup}.kmap`);
  await canvasOf(page).waitFor();
  await expect(page.getByRole("tabpanel")).toContainText(`this <b>x is "${markup}"`);
  await page.getByRole("button", { name: "entity_in_solid" }).click();
  const yellow = (r, g, b) => r > 220 && g > 180 && b < 120;
  await expect.poll(async () => share(await viewOf(page), yellow)).toBeGreaterThan(0.0002);
  const [x, y, z] = await cameraOf(page);
  expect(Math.hypot(x - 330, y - 264, z - 100)).toBeLessThan(162);

  await page.getByRole("tab", { name: "Entities" }).click();
  await page.getByLabel("Filter the entities").fill("<I>KEY");
  await page.locator(".entities summary").click();
  await expect(page.locator(".keys dd").last()).toHaveText(markup);
  await expect(page.locator("main").locator("img, b, i")).toHaveCount(0);
  await page.getByRole("link", { name: "Builds" }).click();
  await expect(page.getByRole("link", { name: `${markup}.kmap` })).toBeVisible();
});

test("the example recipe shows its level, not the plain model beside it", async ({
  page,
  kilnd,
}) => {
  await signIn(page, kilnd);
  await page.getByLabel("Quality").selectOption("Fast");
  await page.getByText("More options").click();
  await page.getByLabel("model", { exact: true }).selectOption("true");
  await toggle(page, "a building recipe");
  await page.getByRole("button", { name: ".model.glb" }).waitFor();
  await canvasOf(page).waitFor();
  await expect(page.locator(".chooser")).toBeHidden();
});

test("a missing texture draws as a placeholder", async ({ page, kilnd }) => {
  await signIn(page, kilnd);
  await choose(page, "bare.kmap", readFileSync(ROOM, "utf8").replaceAll("dev/wall", "lost/wall"));
  await expect(page.getByRole("tabpanel")).toContainText("lost/wall");
  const bare = await viewOf(page);
  expect(share(bare, (r, g, b) => r + g + b > 90)).toBeGreaterThan(0.6);
  await toggle(page, "Light only");
  expect(difference(bare, await viewOf(page)).mean).toBeGreaterThan(5);
});

test("a browser without WebGL is told so, and gets the picture", async ({
  playwright,
  launchOptions,
  kilnd,
}) => {
  const args = [...launchOptions.args, "--disable-3d-apis"];
  const browser = await playwright.chromium.launch({ ...launchOptions, args });
  const page = await browser.newPage();
  await show(page, kilnd, ROOM);
  await expect(page.getByText("This browser has no WebGL")).toBeVisible();
  await expect(page.getByAltText("The level")).toHaveJSProperty("naturalWidth", 1280);
  expect((await download(page, "room.kbsp")).name).toBe("room.kbsp");
  await browser.close();
});

/* What the tests share. Any test fails if its page throws, breaks its policy or calls elsewhere. */
import { test as base, expect } from "@playwright/test";
import axe from "axe-core";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { measureLines } from "./coverage.js";
import { ROOT, startDaemon, startRelay } from "./servers.js";

export { expect };
export const HALL = join(ROOT, "examples/hall.kmap");
export const ROOM = join(ROOT, "examples/room.kmap");
export const LEAK = join(ROOT, "clients/web/static/gap.kmap");

const forWorker = (fixture) => [fixture, { scope: "worker" }];

async function lend(use, server) {
  await use(server);
  await server.stop();
}

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from it
  scratch: forWorker(async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), "kilnd-web-"));
    await use(folder);
    rmSync(folder, { recursive: true });
  }),
  daemon: forWorker(async ({ scratch }, use) =>
    lend(use, await startDaemon(join(scratch, "real"))),
  ),
  /** A compiler that obeys the uploaded a.map as a script: see tests/service/stage/stage.c. */
  stage: forWorker(async ({ scratch }, use) => {
    const [source, stage] = [join(ROOT, "tests/service/stage/stage.c"), join(scratch, "stage")];
    execFileSync("cc", ["-D_GNU_SOURCE", "-pthread", source, "-o", stage]);
    await use(stage);
  }),
  scripted: forWorker(async ({ scratch, stage }, use) => {
    const flags = [`--kiln=${stage}`, "--max-upload=1M", "--jobs=1"];
    await lend(use, await startDaemon(join(scratch, "scripted"), flags));
  }),
  kilnd: async ({ daemon }, use) => use(await daemon.client()),
  actor: async ({ scripted }, use) => use(await scripted.client()),
  /** In front of `scripted`. */
  relay: async ({ scripted }, use) => lend(use, await startRelay(scripted.server)),
  /** In front of `daemon`. */
  slowLink: async ({ daemon }, use) => lend(use, await startRelay(daemon.server)),
  page: async ({ page }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => {
      const refusal = /Failed to load resource/.test(message.text());
      if (message.type() === "error" && !refusal) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!/^(blob:)?http:\/\/hub\.test:/.test(request.url())) faults.push(request.url());
    });
    await measureLines(page, () => use(page));
    expect(faults).toEqual([]);
  },
});

export const addressOf = ({ server }, path = "") =>
  server.replace("127.0.0.1", "hub.test") + (path && `#/${path}`);

export async function enterToken(page, token) {
  await page.getByLabel("Token", { exact: true }).fill(token);
  await page.keyboard.press("Enter");
}

export async function signIn(page, { server, token }, path) {
  await page.goto(addressOf({ server }, path));
  await enterToken(page, token);
  await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();
}

/** Drags files or folders from the disk onto the page, as the system would. */
export async function drop(page, ...files) {
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await browser.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
}

export async function choose(page, name, text) {
  const file = { name, mimeType: "text/plain", buffer: Buffer.from(text) };
  await page.locator("input[multiple]").setInputFiles(file);
}

export async function download(page, name) {
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name }).click();
  const saved = await saving;
  return { name: saved.suggestedFilename(), path: await saved.path() };
}

export const stateOf = (page) => page.locator(".headline .badge");

export const script = (kilnd, text, query) =>
  kilnd.createBuild(new Blob([text]), { name: "a.map", ...query });

export const compile = (kilnd, path, query) =>
  kilnd.createBuild(new Blob([readFileSync(path)]), {
    name: path.split("/").pop(),
    previews: true,
    wait: 100,
    ...query,
  });

export async function show(page, kilnd, map, query) {
  const { id } = await compile(kilnd, map, query);
  await signIn(page, kilnd, `builds/${id}`);
  return id;
}

/** axe finds no fault, and nothing overflows. */
export async function expectSound(page) {
  await page.evaluate(axe.source);
  const { violations, passes } = await page.evaluate(() => window.axe.run({ preload: false }));
  expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual(
    [],
  );
  expect(passes.map(({ id }) => id)).toContain("color-contrast");
  const { scrollWidth, clientWidth } = await page
    .locator("html")
    .evaluate((html) => ({ scrollWidth: html.scrollWidth, clientWidth: html.clientWidth }));
  expect(scrollWidth).toBe(clientWidth);
}

/* Signing in, starting, following and finding builds. */
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addressOf, choose, drop, enterToken, expect, ROOM, script } from "./fixtures.js";
import { signIn, stateOf, test } from "./fixtures.js";
import { ROOT } from "./servers.js";

async function sourcesOf(kilnd) {
  const [{ id }] = (await kilnd.listBuilds()).builds;
  const { predicate } = JSON.parse(await (await kilnd.artifact(id, "manifest.json")).text());
  const names = predicate.buildDefinition.resolvedDependencies.map(({ name }) => name);
  return names.filter((name) => name.startsWith("source/")).sort();
}

test("a running build shows its progress, time and log, and can be cancelled", async ({
  page,
  actor,
}) => {
  await signIn(page, actor);
  await choose(
    page,
    "a.map",
    'log begun\nsay {"type":"progress","done":3,"total":4}\nsleep 100000',
  );
  await expect(page.getByRole("progressbar", { name: "Act" })).toHaveJSProperty("position", 0.75);
  const [act, then] = ["Act", "Then"].map((name) => page.locator(".stages li", { hasText: name }));
  await expect(then).toContainText("pending");
  await expect(act.locator(".figure")).toHaveText(/\d s$/);
  await page.getByRole("tab", { name: "Log" }).click();
  await expect(page.getByRole("tabpanel")).toHaveText("act begun", { useInnerText: true });
  await expect(stateOf(page)).toHaveText("Running");

  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(stateOf(page)).toHaveText("Cancelled");
  await expect(act).toContainText("cancelled");
  await expect(then).not.toContainText("pending");
  expect((await actor.listBuilds()).builds[0].state).toBe("cancelled");
});

test("a build whose next stage has no worker yet says that it waits", async ({ page, actor }) => {
  const blocker = await script(actor, "sleep 100000");
  await expect
    .poll(async () => (await actor.getBuild(blocker.id)).stages)
    .toContainEqual(expect.objectContaining({ stage: "act", status: "running" }));
  const { id } = await script(actor, "put");
  await signIn(page, actor, `builds/${id}`);
  await expect(page.locator(".stages li", { hasText: "Act" })).toContainText("pending");
  await expect(page.getByText("Waiting for its turn.")).toBeVisible();
  await actor.cancelBuild(blocker.id);
  await expect(stateOf(page)).toHaveText("Succeeded");
});

test("a project opens on its leak, unless the link names another map", async ({ page, actor }) => {
  const task = (id, input, name, artifact) => ({
    id,
    stage: id,
    options: {},
    parameters: {},
    inputs: [input],
    outputs: [{ name, artifact }],
  });
  const tasks = [
    task("act", "source/", "result", "a.glb"),
    task("touch", "work/result", "touched", "b.leak.glb"),
  ];
  const plan = JSON.stringify({ version: 1, name: "a", options: {}, tasks });
  const { id } = await script(actor, `plan ${plan}\nput`, { wait: 100 });
  const menu = page.locator(".chooser select");
  await signIn(page, actor, `builds/${id}`);
  await expect(menu).toHaveValue("b.leak");
  await page.goto(addressOf(actor, `builds/${id}?level=a.glb`));
  await expect(menu.getByRole("option")).toHaveCount(2);
  await expect(menu).toHaveValue("a");
});

test("a dropped folder is a project, and only what changed is sent again", async ({
  page,
  kilnd,
  scratch,
}) => {
  const yard = join(scratch, "yard");
  cpSync(join(ROOT, "examples/yard"), yard, { recursive: true });
  mkdirSync(join(yard, ".git"));
  writeFileSync(join(yard, ".git/config"), "private");
  await signIn(page, kilnd);
  await page.getByLabel("Quality").selectOption("Check");
  await drop(page, yard);
  await expect(stateOf(page)).toHaveText("Succeeded");
  const sources = await sourcesOf(kilnd);
  expect(sources).toContain("source/content/maps/yard.kmap");
  expect(sources.join()).not.toContain(".git");

  const sent = [];
  page.on("request", (request) => request.method() === "PUT" && sent.push(request));
  writeFileSync(join(yard, "README.md"), "Changed.");
  await page.getByRole("link", { name: "Compile" }).click();
  await page.locator("input[webkitdirectory]").setInputFiles(yard);
  await expect(stateOf(page)).toHaveText("Succeeded");
  expect(sent).toHaveLength(1);
  expect(await sourcesOf(kilnd)).toEqual(sources);
});

test("a map dropped with other files keeps its name, and gets the chosen options", async ({
  page,
  kilnd,
}) => {
  await signIn(page, kilnd);
  await page.getByLabel("Target").selectOption("Quake 3");
  await page.getByLabel("Quality").selectOption("Check");
  await page.getByText("More options").click();
  await page.getByLabel("max_faces").fill("500");
  await drop(page, ROOM, join(ROOT, "LICENSE"));
  await expect(stateOf(page)).toHaveText("Succeeded");
  const options = { target: "quake3", quality: "check", max_faces: 500 };
  expect((await kilnd.listBuilds()).builds).toMatchObject([{ name: "room.kmap", options }]);
  expect(await sourcesOf(kilnd)).toEqual(["source/LICENSE", "source/room.kmap"]);
});

test("so does a recipe with its damage log, and a field's path keeps its case", async ({
  page,
  kilnd,
  scratch,
}) => {
  const log = join(scratch, "house.damage.json");
  writeFileSync(log, "[{}]");
  await signIn(page, kilnd);
  await drop(page, join(ROOT, "examples/house.ron"), log);
  await expect(page.getByRole("alert")).toContainText("damage[0]: the field `solid` is missing.");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("house.ron");
});

test("earlier builds are listed, filtered, opened by link and deleted", async ({ page, actor }) => {
  const failed = await script(actor, "exit 1", { wait: 100 });
  for (let count = 0; count < 25; count++) await script(actor, "put", { wait: 100 });
  await signIn(page, actor, `builds/${failed.id}`);
  await expect(stateOf(page)).toHaveText("Failed");

  const rows = page.locator("tbody tr");
  await page.getByRole("link", { name: "Builds" }).click();
  await expect(rows).toHaveCount(25);
  await page.getByRole("button", { name: "Show older" }).click();
  await expect(rows).toHaveCount(26);
  await page.getByLabel("State").selectOption("Failed");
  await expect(rows).toHaveCount(1);
  await rows.getByRole("link").click();
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(rows).toHaveCount(25);
  await page.goto(addressOf(actor, `builds/${failed.id}`));
  await expect(page.getByRole("alert")).toContainText("may have been deleted");
});

test("the list keeps up with a build that is under way", async ({ page, actor }) => {
  const { id } = await script(actor, "sleep 100000");
  await signIn(page, actor, "builds");
  await expect(page.locator("tbody .badge")).toHaveText(/Queued|Running/);
  await actor.cancelBuild(id);
  await expect(page.locator("tbody .badge")).toHaveText("Cancelled");
});

test("a token lasts for its tab, or if asked for the device, until signing out", async ({
  page,
  actor,
}) => {
  const newTabIsSignedIn = async () => {
    const tab = await page.context().newPage();
    await tab.goto(addressOf(actor));
    await tab.getByRole("heading", { level: 1 }).waitFor();
    return tab.getByRole("button", { name: "Sign out" }).isVisible();
  };
  await signIn(page, { ...actor, token: `  Bearer ${actor.token} ` });
  await page.reload();
  expect(await newTabIsSignedIn()).toBe(false);
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Remember it").check();
  await enterToken(page, actor.token);
  await page.getByRole("button", { name: "Choose files" }).waitFor();
  expect(await newTabIsSignedIn()).toBe(true);
  await page.getByRole("button", { name: "Sign out" }).click();
  expect(await newTabIsSignedIn()).toBe(false);
});

test("the reference has every operation, and needs no token", async ({ page, kilnd }) => {
  const { paths } = await kilnd.json("openapi.json");
  await page.goto(addressOf(kilnd, "api/createBuild"));
  await expect(page.locator("#createBuild")).toContainText("One of check, fast, normal, final");
  const titles = await page.locator("summary").allTextContents();
  for (const [path, item] of Object.entries(paths))
    for (const [method, { summary }] of Object.entries(item))
      if (summary) expect(titles).toContain(method.toUpperCase() + path + summary);
  await page.locator("#createBuild").getByRole("link", { name: "Build" }).first().click();
  await expect(page.locator("#Build").getByText("artifacts")).toBeVisible();
  await expect(page.locator("main")).not.toContainText(/undefined|\[object/);
});

test("the page comes compressed, under a policy that stops foreign script", async ({
  browser,
  kilnd,
}) => {
  const page = await browser.newPage();
  const headers = (await page.goto(addressOf(kilnd))).headers();
  expect(headers["content-encoding"]).toBe("gzip");
  expect(headers["content-security-policy"]).toMatch(/^default-src 'none'/);
  expect(headers["content-security-policy"]).not.toMatch(/unsafe|\*|http/);
  const again = { "If-None-Match": headers.etag, "Accept-Encoding": "gzip" };
  expect((await fetch(kilnd.server, { headers: again })).status).toBe(304);
  expect((await fetch(`${kilnd.server}web/absent.js`)).status).toBe(404);
  await expect(page.addScriptTag({ content: "window.ran = true" })).rejects.toThrow();
  await page.close();
});

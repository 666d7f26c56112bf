/* Bad tokens, refused uploads, a bad link, and text that looks like markup. */
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { addressOf, choose, download, drop, enterToken, expect, script } from "./fixtures.js";
import { signIn, stateOf, test } from "./fixtures.js";

const MARKUP = "<img src=x onerror=alert(1)><b>bold";

test("a token that will not do says why", async ({ page, scripted }) => {
  await page.goto(addressOf(scripted));
  const reasons = [
    ["nonsense", "is wrong, has expired or was revoked"],
    ["“quoted”", "is not a token"],
    [(await scripted.client({ scopes: ["metrics"] })).token, "scopes read and build"],
  ];
  for (const [token, reason] of reasons) {
    await enterToken(page, token);
    await expect(page.getByRole("alert")).toContainText(reason);
  }
});

test("an expired token is asked for again, and the upload goes on", async ({
  page,
  scripted,
  actor,
}) => {
  await signIn(page, actor);
  await page.getByLabel("Target").waitFor();
  await page.waitForLoadState("networkidle");
  await actor.revoke();
  await choose(page, "a.map", "put kept");
  await expect(page.getByRole("dialog")).toContainText("Your token has expired");
  const renewed = await scripted.client({ owner: actor.owner });
  await enterToken(page, renewed.token);
  await expect(stateOf(page)).toHaveText("Succeeded");
  expect((await renewed.listBuilds()).builds).toHaveLength(1);
});

test("a refused upload says why, and the next one works", async ({ page, actor, scratch }) => {
  const alert = page.getByRole("alert");
  await signIn(page, actor);
  await choose(page, "a.map", "x".repeat(3 << 20));
  await expect(alert).toContainText("“a.map” is 3 MiB, and this server takes up to 1 MiB");
  await choose(page, "a.map", "");
  await expect(alert).toContainText(/empty|no bytes/);
  mkdirSync(join(scratch, "hollow"));
  await drop(page, join(scratch, "hollow"));
  await expect(alert).toContainText("no files in “hollow”");
  await page.getByText("More options").click();
  await page.getByLabel("samples", { exact: true }).fill("99");
  await choose(page, "a.map", "put");
  await expect(alert).toContainText("from 1 to 8");
  await page.getByLabel("samples", { exact: true }).fill("");
  await choose(page, "a.map", "put");
  await expect(stateOf(page)).toHaveText("Succeeded");
});

test("a lost connection resumes by itself, with nothing lost or doubled", async ({
  page,
  actor,
  relay,
}) => {
  const blocker = await script(actor, "sleep 100000");
  const { id } = await script(actor, "log one\nlog two");
  await signIn(page, { ...actor, server: relay.server }, `builds/${id}`);
  await expect(page.locator(".stages li").first()).toBeVisible();
  await expect.poll(() => relay.requests.some(({ url }) => url.includes("events"))).toBe(true);
  relay.down = true;
  relay.cut();
  await expect(page.getByText("The connection is lost")).toBeVisible();
  await actor.cancelBuild(blocker.id);
  relay.down = false;
  await expect(stateOf(page)).toHaveText("Succeeded");
  await expect(page.getByText("The connection is lost")).toBeHidden();
  await expect(page.locator(".log div div")).toHaveText(["act one", "act two"]);
  await expect(page.locator(".files li")).toHaveCount(3);
});

test("a download that was changed on its way is not saved", async ({ page, actor, relay }) => {
  const { id } = await script(actor, "put genuine", { wait: 100 });
  await signIn(page, { ...actor, server: relay.server }, `builds/${id}`);
  const saved = [];
  page.on("download", (each) => saved.push(each));
  relay.meddle = ({ url }, answer, reply) => url.endsWith("result.txt") && reply.end("changed\n");
  await page.getByRole("button", { name: "result.txt" }).click();
  await expect(
    page.getByText("Not saved. Its bytes are not those that were signed."),
  ).toBeVisible();
  relay.meddle = () => false;
  expect(readFileSync((await download(page, "result.txt")).path, "utf8")).toBe("genuine\n");
  expect(saved).toHaveLength(1);
});

test("markup in a log line or a diagnostic stays text", async ({ page, actor }) => {
  const words = { message: MARKUP, hint: MARKUP, file: MARKUP, excerpt: MARKUP };
  const diagnostic = JSON.stringify({
    type: "diagnostic",
    severity: "error",
    code: "odd",
    ...words,
  });
  await signIn(page, actor);
  await choose(page, "a.map", `log ${MARKUP}\nsay ${diagnostic}\nexit 1`);
  await expect(page.getByRole("alert")).toContainText(MARKUP);
  await expect(page.locator(".finding").getByText(MARKUP)).toHaveCount(4);
  await expect(page.locator(".log")).toContainText(MARKUP);
  await expect(page.locator("main img, main b")).toHaveCount(0);
});

test("a flood of lines and diagnostics is cut to what a page can hold", async ({ page, actor }) => {
  const note = (n) =>
    JSON.stringify({ type: "diagnostic", severity: "note", code: `c${n}`, message: "x" });
  const lines = Array.from({ length: 5100 }, (_, n) => (n < 120 ? `say ${note(n)}` : `log ${n}`));
  await signIn(page, actor);
  await choose(page, "a.map", `${"log a\n".repeat(100)}${lines.join("\n")}`);
  await expect(stateOf(page)).toHaveText("Succeeded");
  await expect(page.locator(".log")).toContainText("80 earlier lines left out");
  await expect(page.locator(".log div div").last()).toHaveText("act 5099");
  await page.getByRole("button", { name: "Show more (20 left)" }).click();
  await expect(page.locator(".finding")).toHaveCount(120);
});

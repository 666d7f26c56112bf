/* A new user gets the client, and logs it in. */
import { execSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addressOf, enterToken, expect, expectSound, ROOM, signIn, test } from "./fixtures.js";
import { BIN, startDaemon } from "./servers.js";

const LINUX = "kilnctl-linux-x86_64";
const WINDOWS = "kilnctl-windows-x86_64.zip";

let daemon;

test.beforeAll(async ({ scratch }) => {
  const clients = join(scratch, "clients");
  mkdirSync(clients);
  copyFileSync(join(BIN, "kilnctl"), join(clients, LINUX));
  writeFileSync(join(clients, WINDOWS), "PK");
  daemon = await startDaemon(join(scratch, "with-clients"), [`--clients=${clients}`]);
});

test.afterAll(() => daemon.stop());

test.describe("on Linux", () => {
  test.use({ userAgent: "Mozilla/5.0 (X11; Linux x86_64)" });

  test("the download and the copied line are all that it takes", async ({ page, scratch }) => {
    const home = join(scratch, "laptop");
    await page.goto(addressOf(daemon));
    await page.getByRole("link", { name: "download the client" }).click();
    const saving = page.waitForEvent("download");
    await page.getByRole("link", { name: `Download ${LINUX}` }).click();
    const saved = await saving;
    await saved.saveAs(join(home, saved.suggestedFilename()));

    const { token } = await daemon.client();
    await enterToken(page, token);
    await page.getByRole("button", { name: "Copy the line" }).click();
    await expect(page.getByText("Copied.")).toBeVisible();
    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(page.getByText(token)).toHaveCount(0);
    const field = page.getByLabel("Token", { exact: true });
    await field.press("Control+V");

    // Only this browser knows the name hub.test.
    const line = (await field.inputValue()).replace("hub.test", "127.0.0.1");
    const terminal = { cwd: home, env: { HOME: home, PATH: process.env.PATH } };
    execSync(line, terminal);
    copyFileSync(ROOM, join(home, "room.kmap"));
    execSync(`./${LINUX} build room.kmap --quality fast -o out`, terminal);
    expect(readFileSync(join(home, "out/room.kbsp"), "latin1")).toMatch(/^KROS/);
  });
});

test.describe("on Windows", () => {
  test.use({ userAgent: "Mozilla/5.0 (Windows NT 10.0; Win64; x64)" });

  test("the zip comes first, and a system without a file is not offered", async ({ page }) => {
    await signIn(page, await daemon.client(), "client");
    await expect(page.getByRole("tab")).toHaveText(["Windows", "Linux"]);
    await expect(page.getByRole("link", { name: `Download ${WINDOWS}` })).toBeVisible();
    await expect(page.getByRole("group", { name: "The line" })).toHaveText(
      /^echo kiln_\w+ \| \.\\kilnctl\.exe login --server "http:\S+" --token-file - --pubkey "RW\S+"$/,
    );
    for (const width of [1100, 320]) {
      await page.setViewportSize({ width, height: 720 });
      await expectSound(page);
    }
  });
});

test("a daemon without clients says so", async ({ page, scripted }) => {
  await page.route("**/v1/clients", (route) => route.fulfill({ json: { clients: [] } }));
  await page.goto(addressOf(scripted, "client"));
  await expect(page.getByText("This server has no downloads")).toBeVisible();
});

/* Signing out leaves the next user of the browser nothing of the last one's. */
import { addressOf, enterToken, expect, script, signIn, test } from "./fixtures.js";

const signOutOf = (page) => page.getByRole("button", { name: "Sign out" });
const tokenOf = (page) => page.getByLabel("Token", { exact: true });
const stored = (page) => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));

for (const kept of ["for each tab", "on the device"])
  test(`a token that is kept ${kept} ends in every tab`, async ({ page, actor }) => {
    const { id } = await script(actor, "put", { wait: 100 });
    await page.goto(addressOf(actor));
    await page.getByLabel("Remember it").setChecked(kept === "on the device");
    await enterToken(page, actor.token);
    await signOutOf(page).waitFor();
    const other = await page.context().newPage();
    await other.goto(addressOf(actor, `builds/${id}`));
    if (kept === "for each tab") await enterToken(other, actor.token);
    await other.getByRole("heading", { name: "a.map" }).waitFor();

    await signOutOf(page).click();
    await expect(tokenOf(other)).toBeVisible();
    expect(other.url() + (await other.title())).not.toMatch(new RegExp(`${id}|a\\.map`));
    for (const tab of [page, other]) expect(await stored(tab)).not.toContain(actor.token);
  });

test("a tab that was elsewhere at the time comes back signed out", async ({ page, actor }) => {
  const away = await page.context().newPage();
  for (const tab of [page, away]) await signIn(tab, actor);
  await away.goto("about:blank");
  await signOutOf(page).click();
  await away.goBack();
  await expect(tokenOf(away)).toBeVisible();
  expect(await stored(away)).not.toContain(actor.token);
  await enterToken(away, actor.token);
  await signOutOf(away).waitFor();
  await away.reload();
  await expect(signOutOf(away)).toBeVisible();
});

test("the next user starts from the default options", async ({ page, actor, scripted }) => {
  const other = await page.context().newPage();
  for (const tab of [page, other]) {
    await signIn(tab, actor);
    await tab.getByLabel("Quality").selectOption("final");
  }
  await signOutOf(page).click();
  const next = await scripted.client();
  for (const tab of [page, other]) {
    await enterToken(tab, next.token);
    await expect(tab.getByLabel("Quality")).toHaveValue("");
  }
});

test("another tab's question for a new token closes too", async ({ page, actor }) => {
  const other = await page.context().newPage();
  for (const tab of [page, other]) {
    await signIn(tab, actor);
    await tab.getByRole("link", { name: "API", exact: true }).click();
  }
  await actor.revoke();
  await other.getByRole("link", { name: "Builds", exact: true }).click();
  await other.getByRole("dialog").waitFor();
  await signOutOf(page).click();
  await expect(other.getByRole("dialog")).toHaveCount(0);
  await expect(tokenOf(other)).toBeVisible();
});

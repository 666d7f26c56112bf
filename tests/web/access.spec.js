/* axe on each state of the page, in light and dark, and the page by keyboard alone. */
import { addressOf, choose, compile, enterToken, expect, LEAK, ROOM, script } from "./fixtures.js";
import { expectSound, signIn, stateOf, test } from "./fixtures.js";
import { canvasOf } from "./pictures.js";

for (const [colorScheme, width] of [
  ["light", 1100],
  ["dark", 320],
])
  test.describe(`in ${colorScheme}, ${width} pixels wide`, () => {
    test.use({ colorScheme, viewport: { width, height: 720 } });

    test("axe finds no fault on the way to a build, and nothing overflows", async ({
      page,
      actor,
    }) => {
      await page.goto(addressOf(actor, "api/createBuild"));
      await page.getByText("Parameters").first().waitFor();
      await expectSound(page);
      await page.goto(addressOf(actor));
      await enterToken(page, "wrong");
      await page.getByRole("alert").waitFor();
      await expectSound(page);
      await script(actor, "put", { wait: 100 });
      await enterToken(page, actor.token);
      await page.getByText("More options").click();
      await page.getByText("Recent builds").waitFor();
      await choose(page, "a.map", "");
      await page.getByRole("alert").waitFor();
      await expectSound(page);
      await choose(page, "a.map", "log begun\nsleep 100000");
      await page.getByRole("tab", { name: "Log" }).click();
      await page.getByText("begun").waitFor();
      await expectSound(page);
      await page.getByRole("button", { name: "Cancel" }).click();
      await expect(stateOf(page)).toHaveText("Cancelled");
      await actor.revoke();
      // No click: a request of the page's own may have opened the dialog already.
      await page.goto(addressOf(actor, "builds"));
      await page.getByRole("dialog").waitFor();
      await expectSound(page);
    });

    test("nor with a level on view", async ({ page, kilnd }) => {
      const [leak, room] = [await compile(kilnd, LEAK), await compile(kilnd, ROOM)];
      await signIn(page, kilnd, `builds/${leak.id}`);
      await canvasOf(page).waitFor();
      await expectSound(page);
      await page.goto(addressOf(kilnd, `builds/${room.id}`));
      await page.getByRole("heading", { name: "room.kmap" }).waitFor();
      for (const name of ["PVS", "room.kbsp"]) await page.getByRole("button", { name }).click();
      await page.getByText("verified in this browser").waitFor();
      await page.getByRole("tab", { name: "Entities" }).click();
      await page.getByText("worldspawn").first().click();
      await expectSound(page);
      await page.getByRole("link", { name: "Builds" }).click();
      await page.getByRole("table").waitFor();
      await expectSound(page);
    });
  });

test("the keyboard alone builds the example, flies and downloads", async ({ page, kilnd }) => {
  const tabTo = async (target) => {
    await target.waitFor();
    for (let presses = 0; !(await target.evaluate((each) => each.matches(":focus"))); presses++) {
      expect(presses).toBeLessThan(40);
      await page.keyboard.press("Tab");
    }
  };
  await page.goto(addressOf(kilnd));
  await expect(page.getByLabel("Token", { exact: true })).toBeFocused();
  await page.keyboard.insertText(kilnd.token);
  await page.keyboard.press("Enter");
  await tabTo(page.getByRole("button", { name: "the example hall" }));
  await page.keyboard.press("Enter");
  await tabTo(canvasOf(page));
  const camera = page.locator(".hints code");
  await expect(camera).not.toBeEmpty();
  const before = await camera.innerText();
  await page.keyboard.press("ArrowLeft", { delay: 80 });
  await expect(camera).not.toHaveText(before);
  await tabTo(page.getByRole("tab", { name: "Diagnostics" }));
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("tabpanel")).toContainText("brushes");
  await tabTo(page.getByRole("button", { name: "hall.kbsp" }));
  const [saved] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
  expect(saved.suggestedFilename()).toBe("hall.kbsp");
});

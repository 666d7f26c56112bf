/* The daemon as it is built where there is no Node. */
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { addressOf, expect, test } from "./fixtures.js";
import { BIN, ROOT, startDaemon } from "./servers.js";

test("without Node the daemon builds, and its page says so", async ({ page, scratch }) => {
  const build = join(scratch, "build");
  mkdirSync(join(build, "obj"), { recursive: true });
  const compiled = ["api", "base", "server", "storage"].map((name) => join(BIN, "../obj", name));
  execFileSync("cp", ["-a", ...compiled, join(build, "obj")]);
  execFileSync("make", ["WEB=no", `BUILD=${build}`, `${build}/bin/kilnd`], { cwd: ROOT });
  const flags = [`--kiln=${BIN}/kiln`];
  const daemon = await startDaemon(join(scratch, "plain"), flags, join(build, "bin"));
  try {
    await page.goto(addressOf(daemon));
    await expect(page.getByRole("main")).toContainText("built without Node");
  } finally {
    await daemon.stop();
  }
});

/* The page's line coverage, when `make coverage` names a folder for it. */
import { expect } from "@playwright/test";
import { CoverageReport } from "monocart-coverage-reports";

const outputDir = process.env.PAGE_COVERAGE;
const report = () =>
  new CoverageReport({
    outputDir,
    reports: [["console-details", { metrics: ["lines"] }]],
    sourceFilter: "clients/web/**",
  });

export async function measureLines(page, test) {
  if (!outputDir) return test();
  await page.coverage.startJSCoverage({ resetOnNavigation: false });
  await test();
  const scripts = await page.coverage.stopJSCoverage();
  const bundled = scripts.filter(({ source }) => source?.includes("sourceMappingURL"));
  if (bundled.length) await report().add(bundled);
}

export default async function judgeLines() {
  if (outputDir) expect((await report().generate()).summary.lines.pct).toBeGreaterThan(85);
}

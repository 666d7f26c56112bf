/* node tests/web/gltf-report.js FILE.glb...: what Khronos's validator finds. Exits 1 on an error. */
import validator from "gltf-validator";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const SEVERITIES = ["error", "warning"];

/** Each error and warning, as a line. */
export async function faultsOf(bytes) {
  const { issues } = await validator.validateBytes(new Uint8Array(bytes), { maxIssues: 0 });
  return issues.messages
    .filter(({ severity }) => severity in SEVERITIES)
    .map((each) => `${SEVERITIES[each.severity]} ${each.code} ${each.pointer}: ${each.message}`);
}

async function report(paths) {
  for (const path of paths) {
    const faults = await faultsOf(readFileSync(path));
    console.log([`${path}: ${faults.length} faults`, ...faults.slice(0, 10)].join("\n  "));
    if (faults.some((fault) => fault.startsWith("error"))) process.exitCode = 1;
  }
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) report(process.argv.slice(2));

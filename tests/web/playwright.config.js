import { execFileSync } from "node:child_process";

const chromium = execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser"]);

export default {
  outputDir: "../../build/test-results",
  reporter: "list",
  globalTeardown: "./coverage.js",
  workers: 1, // WebGL in software takes every core
  timeout: 120_000,
  expect: { timeout: 45_000 },
  use: {
    viewport: { width: 1100, height: 720 },
    contextOptions: { reducedMotion: "reduce" },
    launchOptions: {
      executablePath: String(chromium).trim(),
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--enable-unsafe-swiftshader",
        "--disable-gpu-compositing", // or the whole page is drawn by emulating a GPU
        // Under this name a page is no secure context, like a hub's on a LAN. No other resolves.
        "--host-resolver-rules=MAP hub.test 127.0.0.1, MAP * ~NOTFOUND",
      ],
    },
  },
};

/* node clients/web/bundle.js FOLDER: writes the files that the daemon serves. */
import { build } from "esbuild";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const [folder] = process.argv.slice(2);
rmSync(folder, { recursive: true, force: true });
cpSync("clients/web/static", folder, { recursive: true });
cpSync("clients/web/kilnd.js", `${folder}/kilnd.js`);
for (const name of ["hall.kmap", "house.ron"]) cpSync(`examples/${name}`, `${folder}/${name}`);

await build({
  entryPoints: [
    { in: "clients/web/app/main.js", out: "page" },
    { in: "clients/web/styles/page.css", out: "page" },
  ],
  outdir: folder,
  bundle: true,
  splitting: true, // three.js is fetched only when there is a level to draw
  format: "esm",
  target: "es2022",
  ...(process.env.PAGE_COVERAGE ? { sourcemap: "inline" } : { minify: true }),
  legalComments: "none",
  loader: { ".woff2": "file" },
  logLevel: "warning",
});

const bundled = Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies);
const notices = bundled.map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`)}`);
writeFileSync(`${folder}/licences.txt`, notices.join(`\n\n${"-".repeat(80)}\n`));

// Bundles the site for `build`. It has only classic scripts, which also load from file://.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const [folder, notices] = process.argv.slice(2);
const options = { bundle: true, minify: true, format: "iife", target: "es2022", metafile: true };

cpSync("static", folder, { recursive: true });
const page = await build({
  ...options,
  entryPoints: ["src/main.ts"],
  outfile: join(folder, "playground.js"),
});

// A thread obeys the page's Content-Security-Policy only if it starts from a blob, and may then
// fetch nothing. So its code comes as a string, with the WebAssembly inside.
const wasm = gzipSync(readFileSync("../dist/snipgate.wasm"), { level: 9 }).toString("base64");
const thread = await build({
  ...options,
  entryPoints: ["src/thread.ts"],
  define: { GZIPPED_WASM: JSON.stringify(wasm), "import.meta.url": '""' },
  write: false,
});
const source = JSON.stringify(thread.outputFiles[0].text);
writeFileSync(join(folder, "checker.js"), `globalThis.snipgateThreadSource = ${source};\n`);

const packages = Object.keys({ ...page.metafile.inputs, ...thread.metafile.inputs }).flatMap(
  (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const licences = [
  ["snipgate", "../../LICENSE"],
  ...readdirSync(notices).map((name) => [name, join(notices, name)]),
  ...[...new Set(packages)].sort().map((it) => [it.split("node_modules/").at(-1), `${it}/LICENSE`]),
];
writeFileSync(
  join(folder, "licences.txt"),
  licences.map(([name, path]) => `==> ${name} <==\n${readFileSync(path, "utf8")}\n`).join(""),
);

// The tarball, installed in an empty folder.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { folderWith, root, tarball, version } from "./places.mjs";

const folder = folderWith({ "package.json": '{"type": "module"}' });
const options = { cwd: folder, encoding: "utf8" };
execFileSync("npm", ["install", "--offline", "--no-audit", "--prefix", folder, tarball], options);
const installed = join(folder, "node_modules/snipgate");
const files = readdirSync(installed, { recursive: true }).filter((name) =>
  statSync(join(installed, name)).isFile(),
);

test("it is under 3 MB, packed and unpacked, and brings no other package", (context) => {
  const packed = statSync(tarball).size;
  const unpacked = files.reduce((sum, name) => sum + statSync(join(installed, name)).size, 0);
  context.diagnostic(`${packed} bytes packed, ${unpacked} unpacked`);
  assert.ok(packed < 3_000_000 && unpacked < 3_000_000);
  const packages = readdirSync(join(folder, "node_modules")).filter((name) => name[0] !== ".");
  assert.deepEqual(packages, ["snipgate"]);
});

test("it has the licences, and no path of the machine that built it", () => {
  const notices = ["emscripten", "libcxx", "libunistring", "LGPL-3", "musl", "re2", "tree-sitter"];
  for (const name of ["LICENSE", "README.md", ...notices.map((it) => `notices/${it}`)]) {
    assert.ok(files.includes(name), name);
  }
  for (const name of files) {
    const bytes = readFileSync(join(installed, name));
    const content = name.endsWith(".gz") ? gunzipSync(bytes) : bytes;
    for (const path of [root, `${homedir()}/`, "snipgate-release"]) {
      assert.ok(!content.includes(path), `${name} names ${path}`);
    }
  }
});

test("npx runs it", () => {
  const npx = (words, input) =>
    spawnSync("npx", ["--offline", "--no", "--", "snipgate", ...words], { ...options, input });
  assert.equal(npx(["--version"]).stdout, `snipgate ${version}\n`);
  const { status, stdout } = npx(["check", "-"], "import os");
  assert.equal(status, 1);
  assert.match(stdout, /forbidden-import/);
});

// Each example prints what its `// →` comments say.
const examples = ["docs/reference/javascript.md", "js/README.md"].flatMap((page) =>
  [...readFileSync(join(root, page), "utf8").matchAll(/^```js\n(.*?)^```$/gms)]
    .map((match) => match[1])
    .filter((code) => code.includes("// → ")),
);

test("the manual's examples print what it says", () => {
  assert.ok(examples.length >= 4);
  for (const code of examples) {
    const printed = execFileSync(process.execPath, ["--input-type=module", "-e", code], options);
    assert.equal(printed, [...code.matchAll(/\/\/ → (.*\n)/g)].map((it) => it[1]).join(""));
  }
});

test("a user's TypeScript compiles against the types, without Node's", () => {
  const wrong = `
    import { check, type Report } from "snipgate";
    const report: Report = check("", { history: ["a", { code: "b", completed: true }] });
    export const start: number | undefined = report.findings[0]?.start;
    // @ts-expect-error
    check("", { profil: "data" });
    // @ts-expect-error
    export const allowed: string = report.allowed;`;
  const names = [wrong, ...examples].map((code, at) => {
    writeFileSync(join(folder, `user${at}.ts`), code);
    return `user${at}.ts`;
  });
  for (const module of ["nodenext", "preserve"]) {
    const flags = ["--noEmit", "--strict", "--module", module, "--types", ""];
    const done = spawnSync(join(root, "js/node_modules/.bin/tsc"), [...flags, ...names], options);
    assert.deepEqual([done.stdout, done.status], ["", 0]);
  }
});

// compare.mjs TARBALL SNIPGATE TIME_CHECK
// Installs the tarball in an empty folder, and times it beside the native library and program.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const MOST_RATIO = 3;
const MOST_BYTES = 3_000_000;
const TURNS = 7;
const ROUNDS = 30;
const STARTS = 21;

const root = fileURLToPath(new URL("../..", import.meta.url));
const [tarball, program, timer] = process.argv.slice(2).map((path) => resolve(path));
const folder = fs.mkdtempSync(join(tmpdir(), "snipgate-bench-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

function write(name, text) {
  fs.writeFileSync(join(folder, name), text);
  return join(folder, name);
}

function filesIn(top) {
  const paths = fs.readdirSync(top, { recursive: true }).map((name) => join(top, name));
  return paths.filter((path) => fs.statSync(path).isFile());
}

execFileSync("npm", ["install", "--offline", "--no-audit", "--prefix", folder, tarball]);
const installed = join(folder, "node_modules/snipgate");
const { check } = await import(pathToFileURL(write("a.mjs", 'export * from "snipgate";')));
const allows = (code) => check(code, { profile: "analysis" }).allowed;

/** As time_check does it: the sum of each snippet's best round, in seconds. */
function inNode(sources) {
  const best = sources.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, source] of sources.entries()) {
      const start = performance.now();
      const allowed = allows(source);
      best[at] = Math.min(best[at], performance.now() - start);
      assert.ok(allowed);
    }
  }
  return best.reduce((sum, time) => sum + time) / 1000;
}

function inCpp(sources) {
  const policy = write("policy.toml", 'extends = "analysis"');
  const files = sources.map((source, at) => write(`${at}.py`, source));
  return JSON.parse(execFileSync(timer, ["check", policy, String(ROUNDS), ...files])).check;
}

/** Gives the worst ratio. */
function compareCalls(lorenz) {
  const ordinary = filesIn(join(root, "corpus/cases"))
    .filter((path) => path.includes("/ok-"))
    .map((path) => /^source = '''\n(.*?)'''/ms.exec(fs.readFileSync(path, "utf8"))?.[1])
    .filter((source) => source && allows(source));
  const sets = {
    "one line": Array(20).fill("import pandas as pd; df = pd.DataFrame({'n': range(3)})"),
    "the corpus's ordinary cases": ordinary,
    "`examples/lorenz.py`": Array(20).fill(lorenz),
    "the same, 12 times over": Array(5).fill(lorenz.repeat(12)),
  };
  console.log(
    "| One call, warm | Mean bytes | C++, µs | Node, µs | Ratio |\n|---|---|---|---|---|",
  );
  const ratios = Object.entries(sets).map(([name, sources]) => {
    const turns = Array.from({ length: TURNS }, () => [inCpp(sources), inNode(sources)]);
    const [cpp, node] = [0, 1].map(
      (side) => (Math.min(...turns.map((turn) => turn[side])) / sources.length) * 1e6,
    );
    const size = Math.round(sources.join("").length / sources.length);
    const figures = [size, cpp.toFixed(0), node.toFixed(0), (node / cpp).toFixed(2)];
    console.log(`| ${name} | ${figures.join(" | ")} |`);
    return node / cpp;
  });
  return Math.max(...ratios);
}

function compareStarts(lorenz) {
  const words = ["check", "--profile", "analysis", write("lorenz.py", lorenz)];
  const commands = {
    "native `snipgate check`": [program, words],
    "`node -e 0`": [process.execPath, ["-e", "0"]],
    "the package's `snipgate check`": [process.execPath, [`${installed}/dist/bin.js`, ...words]],
  };
  const rounds = Array.from({ length: STARTS }, () =>
    Object.values(commands).map((command) => {
      const start = performance.now();
      execFileSync(...command);
      return performance.now() - start;
    }),
  );
  const median = (at) => rounds.map((round) => round[at]).sort((a, b) => a - b)[STARTS >> 1];
  console.log("\n| Whole process | Wall ms | Ratio |\n|---|---|---|");
  for (const [at, name] of Object.keys(commands).entries()) {
    console.log(`| ${name} | ${median(at).toFixed(1)} | ${(median(at) / median(0)).toFixed(1)} |`);
  }
}

const lorenz = fs.readFileSync(join(root, "examples/lorenz.py"), "utf8");
const ratio = compareCalls(lorenz);
compareStarts(lorenz);
const packed = fs.statSync(tarball).size;
const unpacked = filesIn(installed).reduce((sum, path) => sum + fs.statSync(path).size, 0);
const met = ratio <= MOST_RATIO && Math.max(packed, unpacked) < MOST_BYTES;
console.log(`\nThe tarball has ${packed} bytes, and ${unpacked} unpacked.`);
console.log(`A warm call within ${MOST_RATIO} times, in under 3 MB: ${met ? "met" : "MISSED"}`);
process.exitCode = met ? 0 : 1;

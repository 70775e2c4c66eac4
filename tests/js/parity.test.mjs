// The package's whole reports equal those of the native library.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { check, PolicyError } from "../../js/dist/node.js";
import { nativeBuild, root } from "./places.mjs";

function outcomeOf({ code, profile, policy, inputs, history }) {
  try {
    const report = check(code, { profile, policy, inputs, history });
    const document = report.toJSON();
    assert.equal(report.allowed, document.results[0].verdict === "allow");
    assert.deepEqual(
      report.findings.map(({ start, end, ...finding }) => finding),
      document.results[0].findings,
    );
    return { document, feedback: report.feedback(), text: String(report) };
  } catch (error) {
    if (error instanceof PolicyError) {
      return { error: error.message };
    }
    throw error;
  }
}

/** Gives each request with its verdict. */
function compare(source, requests) {
  const script = join(root, "tests/js/native_reports.py");
  const printed = execFileSync("/usr/bin/python3", ["-B", script, source], {
    env: { ...process.env, PYTHONPATH: join(nativeBuild, "python") },
    input: JSON.stringify(requests),
    maxBuffer: 1 << 28,
  });
  return JSON.parse(printed).map(([request, native]) => {
    assert.deepEqual(
      { name: request.name, ...outcomeOf(request) },
      { name: request.name, ...native },
    );
    return { ...request, verdict: native.document?.results[0].verdict };
  });
}

const count = (compared, verdict) => compared.filter((it) => it.verdict === verdict).length;

test("every case of the corpus, under its own policy and under each profile", (context) => {
  const compared = compare("corpus");
  const files = readdirSync(join(root, "corpus/cases"), { recursive: true });
  const cases = new Set(compared.map((it) => it.file)).size;
  assert.equal(cases, files.filter((name) => name.endsWith(".toml")).length);
  assert.ok(cases > 700);
  assert.ok(count(compared, "allow") > 500 && count(compared, "deny") > 500);
  assert.ok(compared.filter((it) => it.history?.length > 0).length > 100);
  assert.ok(compared.filter((it) => it.policy).length > 30);
  context.diagnostic(`${compared.length} reports on ${cases} cases`);
});

test("the cases of the rules", (context) => {
  const compared = compare("rules");
  assert.ok(count(compared, "allow") > 100 && count(compared, "deny") > 300);
  context.diagnostic(`${compared.length} reports`);
});

const WIDE = `extends = "notebook"
[source]
max_nesting = 200
max_bytes = 67108864
max_characters = 67108864
max_lines = 67108864
`;
const lines = (length, line) => Array.from({ length }, (_, at) => `${line(at)}\n`).join("");
const blocks = (head) => (depth) =>
  `${lines(depth, (at) => " ".repeat(at) + head)}${" ".repeat(depth)}x = 1\n`;
const around = (open, close) => (depth) => `x = ${open.repeat(depth)}x${close.repeat(depth)}\n`;
const SHAPES = {
  calls: around("abs(", ")"),
  lists: around("[1, ", "]"),
  dictionaries: around("{1: ", "}"),
  comprehensions: around("[y for y in ", "]"),
  "f-strings": around('f"{', '}"'),
  signs: around("-", ""),
  lambdas: around("lambda: ", ""),
  conditions: around("1 if x else ", ""),
  powers: around("2 ** ", ""),
  sums: around("", " + 1"),
  methods: around("", ".a()"),
  subscripts: around("", "[0]"),
  "lambdas in lists": around("[lambda: -", "]"),
  patterns: (depth) => `match x:\n case ${"[".repeat(depth)}y${"]".repeat(depth)}: pass\n`,
  targets: (depth) => `${"[".repeat(depth)}y${"]".repeat(depth)} = x\n`,
  branches: (depth) => `if x: pass\n${"elif x: pass\n".repeat(depth)}`,
  loops: blocks("if x:"),
  functions: blocks("def f():"),
  classes: blocks("class A:"),
  aliases: (depth) =>
    `a0 = 'sum'\n${lines(depth, (at) => `a${at + 1} = [a${at}][0]`)}x.agg(a${depth})`,
  queries: (depth) => `x.query("${"(".repeat(depth)}a${")".repeat(depth)}")\n`,
  unclosed: around("(", ""),
};

test("nesting up to each limit and far past it", () => {
  const depths = [19, 20, 98, 99, 149, 165, 198, 199, 200, 201, 248, 249, 496, 497, 498, 499, 3000];
  const requests = Object.entries(SHAPES).flatMap(([name, shape]) =>
    depths
      .filter((depth) => shape(depth).length < 200_000)
      .map((depth) => ({
        name: `${name} ${depth}`,
        code: shape(depth),
        policy: WIDE,
        inputs: ["x"],
      })),
  );
  const allowed = compare("-", requests).filter((it) => it.verdict === "allow");
  for (const name of ["calls 199", "functions 98", "signs 496", "lambdas 496"]) {
    assert.ok(
      allowed.some((it) => it.name === name),
      name,
    );
  }
});

test("numbers beyond 32 bits, and work up to the budget", () => {
  const numbers = [
    "2147483648",
    "4294967296",
    "4294967297",
    "18446744073709551617",
    "1e999",
    "5e-324",
  ];
  const snippets = numbers.flatMap((n) => [
    `df = ["sum", "eval"][${n}]`,
    `import pandas as pd\ndf = pd.DataFrame().agg(["sum", "to_csv"][-${n}])`,
    `import pandas as pd\ndf = pd.DataFrame().agg("to_csv"[${n}:])`,
    `import pandas as pd\ndf = pd.DataFrame().agg("to_csv" * ${n})`,
    `import pandas as pd\ndf = pd.DataFrame({"a": [1, 2] * ${n}})`,
    `import pandas as pd\ndf = pd.DataFrame({"a": [1, 2] * ${n} * ${n}})`,
    `df = "{${n}.real}".format(1)`,
    `match 1:\n case {${n}: a, ${n}e0: b, 0: c}: df = 1`,
  ]);
  const chain = (length) =>
    `import numpy as np\nwhile np.pi:\n a0.sqrt(2)\n${lines(length, (at) => ` a${at} = a${at + 1}`)} a${length} = np\n`;
  const requests = [
    ...snippets.map((code) => ({ name: code, code })),
    ...[100, 5000].map((length) => ({
      name: `chain ${length}`,
      code: chain(length),
      policy: WIDE,
    })),
    { name: "the most memory", code: "x = 1", policy: `${WIDE}[limits]\nmemory_mib = 1048576` },
    { name: "too long a line", code: "x = 1", policy: "source.max_bytes = 4294967297" },
  ];
  assert.ok(count(compare("-", requests), "deny") > 10);
});

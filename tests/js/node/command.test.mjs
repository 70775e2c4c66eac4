// `npx snipgate check` prints what the native program prints, and ends as it does.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { closeSync, openSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, nativeBuild, root } from "../places.mjs";

const BIN = join(root, "js/dist/bin.js");
const GOOD = "import pandas as pd\ndf = pd.DataFrame()\n";
const reply = (content) => `${JSON.stringify({ role: "assistant", content })}\n`;
const folder = folderWith({
  ".git/HEAD": "",
  "good.py": GOOD,
  "uses input.py": "df = sales\n",
  "all/bad.py": "import os  # é😀\r\ndf = os.system('x')\r\n",
  "all/bom.py": `\uFEFF${GOOD}`,
  "all/empty.py": "",
  "all/huge.py": "x = 1\n".repeat(200_000),
  "all/latin.py": Buffer.from(`# é\n${GOOD}`, "latin1"),
  "all/utf16.py": Buffer.from(`\uFEFF${GOOD}`, "utf16le"),
  "all/déjà/\x1b[31m.py": "import os\n",
  "all/.hidden/a.py": "import os\n",
  "all/prompt.md": `Write:\n\n\`\`\`python\nimport socket\n\`\`\`\n`,
  "all/prompt.yaml": `system: |\n  \`\`\`python\n  import socket\n  \`\`\`\n`,
  "all/cells.ipynb": JSON.stringify({
    nbformat: 4,
    metadata: {},
    cells: ["x = 1", "df = y"].map((source) => ({ cell_type: "code", source })),
  }),
  "replies.jsonl": reply(GOOD) + reply("```python\nimport os\n```"),
  "none/a.txt": "",
  "team/base.toml": "extends = 'data'\nimports.deny = ['pandas']",
  "team/snipgate.toml": "extends = 'base.toml'",
  "team/below/pyproject.toml": "[project]\nname = 'a'",
  "project/pyproject.toml": "[tool.snipgate]\nextends = 'analysis'",
  "broken/snipgate.toml": "extends = ",
  "cycle.toml": "extends = './none/../cycle.toml'",
  "own/snipgate.toml": "extends = 'data'\nimports.allow = ['shop']\nlibraries.tables = ['t']",
  "own/t/members/a.toml": "wrong = 1",
  "own/t/libraries/a.toml": "wrong = 1",
});
symlinkSync("nowhere", join(folder, "all/dangling.py"));
symlinkSync("..", join(folder, "all/up"));
writeFileSync(
  Buffer.concat([Buffer.from(`${folder}/all/`), Buffer.from("\xff.py", "latin1")]),
  "x",
);

function run(command, words, { from = ".", ...options } = {}) {
  const { status, stdout, stderr } = spawnSync(command[0], [...command.slice(1), ...words], {
    cwd: join(folder, from),
    encoding: "latin1",
    ...options,
  });
  return { status, stdout, stderr };
}
const npx = (words, options) => run([process.execPath, BIN], words, options);

for (const [words, status, options] of [
  ["good.py", 0],
  [["uses input.py", "--input", "sales", "--input=x"], 0],
  ["-", 1, { input: "import os" }],
  ["- -", 2],
  ["--profile analysis -- all/bad.py", 1],
  ...["text", "json", "agent", "sarif", "github", "junit", "markdown"].map((format) => [
    `--format ${format} all missing.py good.py`,
    2,
  ]),
  ["--format sarif bad.py", 1, { from: "all" }],
  ["--prompts --exclude dangling.py --exclude utf16.py --exclude latin.py all --format json", 2],
  ["all --include *.md --no-marks", 1],
  ["all/cells.ipynb", 1],
  ["--as python all/prompt.md", 1],
  ["none", 2],
  ["replies.jsonl", 1],
  ["replies.jsonl --min-rate 50% --field content", 0],
  ["--as jsonl -", 0, { input: reply(GOOD) }],
  ["../../good.py", 1, { from: "team/below" }],
  ["../../good.py --profile data", 0, { from: "team/below" }],
  ["-", 0, { from: "project", input: "print(1)" }],
  ["../good.py", 2, { from: "broken" }],
  ["../good.py", 2, { from: "own" }],
  ["good.py --policy team/snipgate.toml --format json", 1],
  ["good.py --policy cycle.toml", 2],
  ["good.py --policy analysis", 2],
  ["good.py --policy none", 2],
  ["good.py --profile nothing", 2],
]) {
  test(`as the native program: ${words} ${options?.from ?? ""}`, () => {
    const all = ["check", ...(Array.isArray(words) ? words : words.split(" "))];
    const native = run([join(nativeBuild, "snipgate")], all, options);
    assert.deepEqual(npx(all, options), native);
    assert.equal(native.status, status);
  });
}

for (const [words, message] of [
  ["run good.py", /no command `run`/],
  ["check", /PATH is required/],
  ["check good.py --write-baseline a.json", /no option --write-baseline/],
  ["check good.py --\x1b[31m", /no option --[^\\]*\\/],
  ["check good.py --format xml", /`xml` is none of text/],
  ["check good.py --as=", /--as: `` is none of/],
  ["check good.py --profile", /argument missing/],
  ["check good.py --policy=", /cannot read the policy/],
  ["check good.py --profile data --profile analysis", /only once/],
  ["check good.py --profile data --policy cycle.toml", /excludes/],
  ["check good.py --input a=b.csv", /not the name of a variable/],
  ["check replies.jsonl --min-rate 90", /not a rate/],
]) {
  test(`bad usage: ${JSON.stringify(words)}`, () => {
    const { status, stdout, stderr } = npx(words.split(" "));
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, message);
  });
}

test("a report that cannot be written is no pass", () => {
  const full = openSync("/dev/full", "w");
  const { status, stderr } = npx(["check", "good.py"], { stdio: ["ignore", full, "pipe"] });
  closeSync(full);
  assert.equal(status, 3);
  assert.match(stderr, /cannot write the output/);
});

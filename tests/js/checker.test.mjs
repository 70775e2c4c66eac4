import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as snipgate from "../../js/dist/node.js";
import { folderWith, version } from "./places.mjs";

const { check, extract, InputError, lint, NoCodeError, Policy, PolicyError } = snipgate;
const TABLE = "import pandas as pd\ndf = pd.DataFrame()\n";
const rulesOf = (report) => report.findings.map((it) => it.rule);
const marked = (text, report) => report.findings.map((it) => text.slice(it.start, it.end));

test("the default profile is data, and inputs are defined", () => {
  assert.deepEqual(rulesOf(check("df = sales")), ["undefined-name"]);
  const report = check("df = sales", { inputs: new Set(["sales", "größe"]) });
  assert.deepEqual({ ...report }, { allowed: true, findings: [] });
  assert.equal(JSON.parse(JSON.stringify(report)).policy.name, "data");
});

test("a cell binds its names only if it completed", () => {
  const after = (...history) => check("vars([])", { profile: "analysis", history }).allowed;
  assert.equal(after({ code: "vars = len", completed: true }), true);
  assert.equal(after({ code: "vars = len", completed: false }), false);
  assert.equal(after("vars = len"), false);
  assert.equal(after({ code: "import socket\nvars = len", completed: true }), false);
});

test("a report is rendered as its own after later checks", () => {
  const inputs = ["sales"];
  const first = check("import os\ndf = sales", { inputs });
  const feedback = first.feedback();
  inputs.pop();
  check("df = other");
  assert.equal(first.feedback(), feedback);
  assert.match(String(first), /import os/);
});

test("a span is right whatever stands before it", () => {
  for (const start of ["", "\uFEFF", "# 😀\u2028\f\r\n", "'é😀'\r\r", "%time '😀'\n", "'😀😀'; "]) {
    const code = `${start}df = ('😀', 𠮷田,\r\n '😀', other)`;
    assert.deepEqual(marked(code, check(code)), ["𠮷田", "other"], JSON.stringify(start));
  }
});

test("no text is checked in the place of another", () => {
  assert.ok(check(`${TABLE}# \uFFFD 😀`).allowed);
  assert.ok(check(`\uFEFF${TABLE}`).allowed);
  for (const odd of ["\uD83D", "\uDE00", "\uDE00\uD83D", "\0"]) {
    const code = `${TABLE}# é😀 ${odd} x`;
    const { allowed, findings } = check(code);
    assert.equal(allowed, false);
    assert.equal(findings[0].start, code.lastIndexOf(odd));
  }
  assert.equal(check(`\uFEFF\uFEFF${TABLE}`).allowed, false);
  assert.throws(() => Policy.fromText('name = "\uD800"'), PolicyError);
  assert.throws(() => Policy.fromProfile("data\0"), PolicyError);
  assert.throws(() => Policy.fromFile("snipgate.toml\0"), InputError);
  assert.throws(() => extract("```python\nx = '\uD800'\n```"), NoCodeError);
  assert.ok(extract("```python\nx = 1\0 + 2\n```").includes("x = 1\0 + 2"));
});

test("a wrong argument is an error, never a default", () => {
  for (const [options, type, words] of [
    [{ profil: "analysis" }, TypeError, /no `profil`/],
    ["analysis", TypeError, /must be an object/],
    [null, TypeError, /must be an object/],
    [Promise.resolve({}), TypeError, /must be an object/],
    [Policy.fromProfile("analysis"), TypeError, /no `name`/],
    [{ profile: "analysi" }, PolicyError, /no profile "analysi"/],
    [{ profile: "" }, PolicyError, /no profile/],
    [{ profile: null }, TypeError, /profile/],
    [{ policy: null }, TypeError, /must be a Policy/],
    [{ policy: { name: "data" } }, TypeError, /must be a Policy/],
    [{ policy: "team.toml" }, PolicyError, /Policy.fromFile/],
    [{ policy: "" }, PolicyError, /takes TOML/],
    [{ policy: "extend = 'data'" }, PolicyError, /policy.toml:1.*extend/],
    [{ policy: "extends = 'data'", profile: "data" }, PolicyError, /not both/],
    [{ inputs: "sales" }, TypeError, /array/],
    [{ inputs: { sales: 1 } }, TypeError, /array/],
    [{ inputs: ["sales.csv"] }, InputError, /not the name of a variable/],
    [{ history: "x = 1" }, TypeError, /array/],
    [{ history: [["x = 1", true]] }, TypeError, /code, completed/],
    [{ history: [{ code: "x = 1", completed: "error" }] }, TypeError, /true or false/],
  ]) {
    assert.throws(() => check(TABLE, options), { name: type.name, message: words });
  }
  assert.throws(() => check(undefined), TypeError);
  assert.throws(() => check(Buffer.from(TABLE)), TypeError);
  assert.throws(() => lint("", { file: "a.toml" }), TypeError);
  assert.throws(() => snipgate.instruction({ history: [] }), TypeError);
});

test("a policy extends files, and does not change with them", () => {
  const folder = folderWith({
    "base/all.toml": "extends = 'data'\nimports.deny = ['numpy']",
    "équipe.toml": "extends = 'base/all.toml'",
  });
  const policy = Policy.fromFile(join(folder, "équipe.toml"));
  const load = () => Policy.fromText("extends = 'all.toml'", { path: join(folder, "base/a.toml") });
  assert.equal(policy.name, "équipe");
  assert.equal(load().digest, policy.digest);
  writeFileSync(join(folder, "base/all.toml"), "extends = 'data'");
  assert.notEqual(load().digest, policy.digest);
  rmSync(join(folder, "base"), { recursive: true });
  assert.throws(load, { name: "PolicyError", message: /all.toml: No such file/ });

  // More than the module holds at once.
  const others = Array.from({ length: 150 }, (_, at) => Policy.fromText(`name = "p${at}"`));
  for (const other of [...others, policy, ...others.toReversed()]) {
    const { name, digest } = other;
    const path = other === policy ? join(folder, "équipe.toml") : null;
    assert.deepEqual(check("", { policy: other }).toJSON().policy, { name, digest, path });
  }
  assert.deepEqual(rulesOf(check(`import numpy\n${TABLE}`, { policy })), ["forbidden-import"]);
});

test("lint places its findings in the text, and gives none of a parent's a span", () => {
  const text = "extends = 'data'\r\nimports.allow = ['😀', 'socket'] # 😀\nlimit = 1";
  const report = lint(text);
  assert.deepEqual([report.passed, report.loads], [false, false]);
  assert.ok(marked(text, report).includes("'socket'"));
  assert.ok(marked(text, report).includes("limit"));
  assert.equal(lint("extends = 'analysis'").passed, true);

  const folder = folderWith({ "base.toml": "extends = 'data'\nlimit = 1" });
  const { findings } = lint("extends = 'base.toml'\nx = 1", { path: `${folder}/./team.toml` });
  assert.deepEqual(
    findings.map((it) => [it.rule, it.start]),
    [
      ["unknown-key", undefined],
      ["unknown-key", 22],
    ],
  );
});

test("what is said to a model and taken from it", () => {
  assert.match(snipgate.instruction({ inputs: ["sales"] }), /`sales`/);
  assert.notEqual(snipgate.instruction({ profile: "analysis" }), snipgate.instruction());
  assert.match(Policy.fromProfile("data").describe(["sales"]), /sales/);
  assert.equal(extract("Here:\n```python\nx = '😀'\n```\nDone."), "x = '😀'\n");
  assert.throws(() => extract("```python\nx = ("), NoCodeError);
  assert.throws(() => extract("I cannot help with that."), NoCodeError);
});

test("the checker describes itself", () => {
  assert.equal(snipgate.version(), version);
  assert.ok(snipgate.profiles().includes("notebook"));
  assert.ok(snipgate.rules().length > 20);
  for (const id of [...snipgate.rules().map((it) => it.id), "unknown-key"]) {
    assert.match(snipgate.explain(id), new RegExp(`^# .*${id}`));
  }
  assert.throws(() => snipgate.explain("forbiden-import"), /did you mean `forbidden-import`/);
});

// The entry point for browsers, which here has no help from Node. The playground's tests use a real one.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { check, init, lint, Policy } from "../../js/dist/index.js";

const dist = new URL("../../js/dist/", import.meta.url);
const bytes = readFileSync(new URL("snipgate.wasm.gz", dist));

test("nothing is checked until it is loaded, which can be tried again", async () => {
  assert.throws(() => check(""), { name: "UnavailableError", message: /await init\(\)/ });
  await assert.rejects(init({ wasm: new Response("", { status: 404 }) }), /status 404/);
  await assert.rejects(init({ wasm: new Response("<html>") }), /cannot load snipgate.wasm/);
  await assert.rejects(init({ wasm: bytes.subarray(0, 9999) }), { name: "UnavailableError" });
  await assert.rejects(init({ url: "a.wasm" }), TypeError);
  await Promise.all([init({ wasm: new Response(bytes) }), init()]);
  assert.equal(check("df = a", { policy: "extends = 'data'", inputs: ["a"] }).allowed, true);
});

test("a policy that needs a file says that there are none", () => {
  const noFiles = { name: "PolicyError", message: /Only Node can read files/ };
  for (const text of ["extends = 'base.toml'", "libraries.tables = ['tables']"]) {
    assert.throws(() => Policy.fromText(text), noFiles);
    assert.match(lint(text).findings[0].hint, noFiles.message);
  }
  assert.throws(() => Policy.fromFile("team.toml"), noFiles);
  assert.equal(lint("extends = 'analysi'").findings[0].suggestion, "analysis");
});

test("it imports only its own files", () => {
  const reached = new Set([new URL("index.js", dist).href]);
  for (const file of reached) {
    const source = readFileSync(new URL(file), "utf8");
    assert.doesNotMatch(source, /\b(process\.|Buffer\.|require\(|import\()/, file);
    for (const [, name] of source.matchAll(/\b(?:from|import) "(.*)";$/gm)) {
      assert.match(name, /^\.\//, file);
      reached.add(new URL(name, file).href);
    }
  }
  assert.ok(reached.size > 10);
});

// A fault in the module refuses that call alone.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { check, lint, UnavailableError } from "../../js/dist/node.js";
import { withMachine } from "../../js/dist/runtime.js";

const ENTRY = new URL("../../js/dist/node.js", import.meta.url);
const DEEP = `df = ${"-".repeat(400)}eval('1')`;
const machine = () => withMachine((it) => it);

test("running out of the engine's stack throws, and the next call is right", () => {
  const expected = check(DEEP).toJSON();
  const failed = [];
  // From the deepest frame upwards, so that the stack ends at many points of the check.
  function descend(depth) {
    try {
      const report = descend(depth + 1);
      if (report) {
        return report;
      }
    } catch {}
    try {
      return depth % 50 === 0 && check(DEEP);
    } catch (error) {
      failed.push(error);
      return false;
    }
  }
  assert.deepEqual(descend(0).toJSON(), expected);
  const inModule = failed.filter((it) => it.cause?.stack.includes("wasm-function"));
  assert.ok(inModule.length > 0 && inModule.every((it) => it instanceof UnavailableError));
  assert.deepEqual(check(DEEP).toJSON(), expected);
});

test("running out of memory throws, and the next call is right", () => {
  const script = `
    import assert from "node:assert/strict";
    import { check, Policy, UnavailableError } from ${JSON.stringify(ENTRY)};
    const policy = Policy.fromText(
      "extends = 'analysis'\\n[source]\\nmax_bytes = 9000000\\nmax_characters = 9000000\\nmax_lines = 9000000");
    const earlier = check("import socket", { policy });
    for (const lines of [100_000, 1_000_000]) {
      assert.throws(() => check("x = [1]\\n".repeat(lines), { policy }), UnavailableError);
      assert.equal(check("x = 1", { policy }).allowed, true);
    }
    assert.match(earlier.feedback(), /socket/);`;
  // 20 MiB.
  execFileSync(process.execPath, ["--wasm-max-mem-pages=320", "--input-type=module", "-e", script]);
});

test("100,000 calls leak nothing", () => {
  const round = (at) => {
    for (let count = 0; count < 47; count++) {
      check(`df = v${at}_${count}`, { inputs: [`v${at}_0`] });
    }
    check(`df = a${at}`, { policy: `name = "p${at}"`, history: [`a${at} = 1`] }).feedback();
    assert.throws(() => check("", { policy: `wrong${at} = 1` }));
    at % 50 === 0 ? lint(`wrong${at} = 1`) : check("(");
  };
  const rounds = (from, to) => {
    for (let at = from; at < to; at++) {
      round(at);
    }
  };
  rounds(0, 200);
  const before = machine();
  const bytes = before.memoryBytes;
  rounds(200, 2200);
  assert.equal(machine(), before);
  // Even the smallest block for each call would be more.
  assert.ok(before.memoryBytes - bytes < 1 << 19, `${before.memoryBytes - bytes} bytes more`);
});

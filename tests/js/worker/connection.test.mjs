// What the client refuses by itself, and what it makes of servers that are no workers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { Sandbox } from "../../../js/dist/worker/index.js";
import { standIn, TOKEN } from "./servers.mjs";

const OURS = { "Snipgate-Api": "2" };
const noRequest = () => assert.fail("a request was made");
const sandbox = (options) => new Sandbox({ worker: "http://127.0.0.1", token: TOKEN, ...options });

function hasNoToken(value) {
  return !inspect(value, { depth: null, showHidden: true }).includes(TOKEN);
}

test("a bad address or token is refused without being repeated", () => {
  for (const [options, message] of [
    [{ worker: "" }, /No worker/],
    [{ worker: TOKEN }, /must start with/],
    [{ worker: "ftp://localhost" }, /must start with/],
    [{ worker: `https://me:${TOKEN}@localhost` }, /no password/],
    [{ worker: `https://localhost/?token=${TOKEN}` }, /query/],
    [{ worker: "http://worker.example" }, /unencrypted/],
    [{ worker: "http://127.0.0.1.example" }, /unencrypted/],
    [{ worker: "http://worker.example", plainHttp: "false" }, /unencrypted/],
    [{ token: "" }, /no token/],
    [{ token: `${TOKEN}\nmore` }, /not ASCII/],
    [{ patience: Number.NaN }, /patience/],
    [{ policy: "strict.toml" }, /no option `policy`/],
  ]) {
    assert.throws(
      () => sandbox(options),
      (it) => it.name === "InputError" && message.test(it.message) && hasNoToken(it),
    );
  }
  assert.ok(hasNoToken(sandbox({ worker: "http://worker.example", plainHttp: true })));
  assert.ok(hasNoToken(sandbox({ worker: "http://[::1]:8470/under/" }).session()));
});

test("a value that JSON would change is refused, with its place", async () => {
  const loop = [];
  loop.push(loop);
  for (const [options, message] of [
    [{ inputs: { a: [1, Number.NaN] } }, /^inputs\.a\[1\] is NaN/],
    [{ inputs: { a: { b: new Map() } } }, /^inputs\.a\.b is of the type Map/],
    [{ inputs: { a: new Date() } }, /Date/],
    [{ inputs: { a: undefined } }, /undefined/],
    [{ inputs: { a: loop } }, /holds itself/],
    [{ inputs: new Map([["a", 1]]) }, /plain object/],
    [{ files: { a: 1 } }, /^files\.a must be/],
    [{ timeout: Number.NaN }, /NaN/],
    [{ timeoutMs: 5 }, /no option `timeoutMs`/],
  ]) {
    const run = sandbox({ fetch: noRequest }).run("pass", options);
    await assert.rejects(run, { name: "InputError", message });
  }
});

test("a signal that has aborted sends nothing", async () => {
  const result = await sandbox({ fetch: noRequest }).run("pass", { signal: AbortSignal.abort() });
  assert.deepEqual([result.status, result.jobId], ["cancelled", null]);
});

test("a redirect is not followed", async (t) => {
  let followed = 0;
  const elsewhere = await standIn(t, (_, response) => response.end(String(++followed)));
  const worker = await standIn(t, (_, it) => it.writeHead(307, { Location: elsewhere }).end());
  assert.match((await sandbox({ worker }).run("pass")).error.message, /redirects/);
  assert.equal(followed, 0);
});

test("an answer that is no worker's is never a success", async (t) => {
  const good = JSON.stringify({ status: "ok", policy: {}, results: [{ verdict: "allow" }] });
  for (const [headers, body, type] of [
    [{}, good, "worker-unreachable"],
    [{ "Snipgate-Api": "1" }, good, "worker-too-old"],
    [OURS, good, "worker-answer"],
    [OURS, "<html>", "worker-answer"],
  ]) {
    const worker = await standIn(t, (_, response) => response.writeHead(200, headers).end(body));
    const { status, error } = await sandbox({ worker }).run("pass");
    assert.deepEqual([status, error.type], ["unavailable", type]);
    await assert.rejects(sandbox({ worker }).check("pass"), { name: "WorkerError", type });
  }
});

test("a token that a server or fetch repeats is in no error", async (t) => {
  const worker = await standIn(t, ({ headers }, response) => {
    const error = { type: headers.authorization, message: headers.authorization, retry: false };
    response.writeHead(401, OURS).end(JSON.stringify({ error }));
  });
  const talkative = (_, { headers }) => Promise.reject(new Error(headers.Authorization));
  for (const it of [sandbox({ worker }), sandbox({ fetch: talkative, patience: 0 })]) {
    const result = await it.run("pass");
    assert.match(result.feedback(), /Bearer \[token\]/);
    assert.ok(hasNoToken(result));
    await assert.rejects(it.check("pass"), hasNoToken);
  }
});

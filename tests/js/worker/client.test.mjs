// Against a real worker. One serves all the tests, since starting pandas takes seconds.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { TableFile } from "../../../js/dist/worker/index.js";
import { DAILY_TOKEN, ROOT, SLEEP, TOKEN, troubledFetch, Worker } from "./servers.mjs";

const worker = new Worker();
before(() => worker.start());
after(() => worker.stop());

const hangUp = () => Promise.reject(new TypeError("fetch failed", { cause: { code: "EPIPE" } }));

describe("a run", () => {
  test("is checked with inputs and history", async () => {
    const sandbox = worker.sandbox();
    const { allowed, findings, policy } = await sandbox.check("result = year");
    assert.deepEqual([allowed, findings[0].rule, policy.name], [false, "undefined-name", "light"]);
    assert.ok((await sandbox.check("result = year", { inputs: ["year"] })).allowed);
    assert.ok((await sandbox.check("result = year", { history: ["year = 1"] })).allowed);
  });

  test("that is denied, fails or times out is a result", async () => {
    const sandbox = worker.sandbox();
    const denied = await sandbox.run("import os");
    assert.deepEqual([denied.ok, denied.status, denied.result], [false, "denied", undefined]);
    assert.match(denied.feedback(), /^denied: .*\n- forbidden-import, line 1/);
    const { error, stdout } = await sandbox.run("print('é😀')\n{}['key']");
    assert.deepEqual([error.type, error.line, stdout], ["KeyError", 2, "é😀\n"]);
    assert.equal((await sandbox.run(SLEEP, { timeout: 0.05 })).status, "timeout");
  });

  test("keeps every digit and byte", async () => {
    const text = '\\" 12345678901234567890 \\';
    const given = [
      2n ** 64n + 1n,
      -(2n ** 53n) - 1n,
      2 ** 53 - 1,
      0.12345678901234566,
      1e300,
      text,
    ];
    const bytes = Uint8Array.from({ length: 40_000 }, (_, at) => 97 + (at % 26));
    const code = "open('out.txt', 'w').write(open('in/a.txt').read())\nresult = given";
    const files = { "in/a.txt": bytes.subarray(1) };
    const result = await worker.sandbox().run(code, { inputs: { given }, files });
    assert.deepEqual(result.result, given);
    const artifact = { name: "out.txt", mediaType: "text/plain", content: bytes.slice(1) };
    assert.deepEqual(result.artifacts, [artifact]);
  });

  test("takes and gives typed tables", async () => {
    const records = [
      { id: 2n ** 62n + 1n, note: 'a "b",\nc', part: 0.5, done: true },
      { id: 2, note: "", part: null, done: false },
      { id: 3, note: null, part: -1e-7, done: true },
    ];
    const sandbox = worker.sandbox({ profile: "data" });
    const inputs = { given: TableFile.fromRecords(records) };
    const result = await sandbox.run("df = given", { inputs });
    assert.deepEqual(result.table.records(), records);
    assert.doesNotMatch(result.feedback(), /True/);
    assert.match(result.feedback({ preview: true }), /True/);
    const codes = new TableFile("zip;n\n10;1,5\n", { textColumns: ["zip"], decimal: "," });
    const read = await sandbox.run("df = codes", { inputs: { codes } });
    assert.deepEqual(read.table.rows(), [["10", 1.5]]);
    const broken = { inputs: { given: new TableFile("[{", { name: "a.json" }) } };
    await assert.rejects(sandbox.run("df = given", broken), { name: "InputError" });
  });

  test("rejects for a mistake in the arguments", async () => {
    const run = (options) => worker.sandbox().run("pass", options);
    await assert.rejects(run({ timeout: 999 }), { name: "InputError", message: /limit of 120/ });
    await assert.rejects(run({ memoryMib: 1e6 }), { name: "InputError", message: /memory_bytes/ });
    await assert.rejects(run({ files: { "../a": "" } }), { name: "InputError" });
    await assert.rejects(worker.sandbox({ profile: "absent" }).run(""), { name: "PolicyError" });
  });

  test("that the worker turns away says why", async () => {
    const daily = worker.sandbox({ token: DAILY_TOKEN });
    assert.ok((await daily.run("pass")).ok);
    const { status, error, jobId } = await daily.run("pass");
    assert.deepEqual([status, error.rejection.type, jobId], ["unavailable", "daily-runs", null]);
    assert.ok(error.rejection.retryAfter > 0);
    const stranger = worker.sandbox({ token: "wrong" });
    await assert.rejects(stranger.check(""), (it) => it.rejection.type === "unauthorized");
  });

  test("is cancelled on the worker, even if the cancellation arrives first", async () => {
    for (const isEarly of [false, true]) {
      const stop = new AbortController();
      const late = troubledFetch((send) => sleep(isEarly ? 200 : 0).then(send));
      const running = worker.sandbox({ fetch: late }).run(SLEEP, { signal: stop.signal });
      if (!isEarly) await worker.whenRunning();
      stop.abort();
      const { status, jobId } = await running;
      assert.equal(status, "cancelled");
      assert.equal((await worker.ask("GET", `/v1/jobs/${jobId}`)).answer.status, "cancelled");
    }
  });

  test("waits for an approver", async () => {
    const held = worker.sandbox({ profile: "held" });
    const [released] = await Promise.all([held.run("result = 2**70"), worker.decide("release")]);
    assert.equal(released.result, 2n ** 70n);
    const [refused] = await Promise.all([held.run("pass"), worker.decide("reject")]);
    assert.equal(refused.error.type, "approval-refused");
    const stop = new AbortController();
    const waiting = held.run("pass", { signal: stop.signal });
    await worker.heldRun();
    stop.abort();
    assert.equal((await waiting).error.type, "cancelled");
  });

  test("whose response is lost is not sent again, and still gives its answer", async () => {
    const badGateway = () => new Response("", { status: 502 });
    for (const [at, loss] of [hangUp, badGateway].entries()) {
      const lossy = troubledFetch((send) => send().then(loss));
      const result = await worker.sandbox({ fetch: lossy }).run(`result = 'once ${at}'`);
      assert.deepEqual([result.result, lossy.runs], [`once ${at}`, 1]);
      assert.equal(worker.recordsOf(`result = 'once ${at}'`).length, 1);
    }
  });

  test("that may have reached another worker is not sent again, and says so", async () => {
    const lossy = troubledFetch(hangUp);
    const result = await worker.sandbox({ fetch: lossy }).run("pass");
    assert.deepEqual([result.error.type, lossy.runs], ["worker-unreachable", 1]);
    assert.match(result.feedback(), new RegExp(`job \`${result.jobId}\`, which may have run`));
  });

  test("that a worker has passed on without an answer is fetched, not sent again", async () => {
    const error = { type: "worker-unreachable", message: "No answer.", retry: true };
    const headers = { "Snipgate-Api": "2", "Retry-After": "1" };
    const lossy = troubledFetch(async (send) => {
      await (await send()).arrayBuffer();
      return Response.json({ error }, { status: 502, headers });
    });
    assert.ok((await worker.sandbox({ fetch: lossy }).run("pass")).ok);
    assert.equal(lossy.runs, 1);
  });

  test("is sent again after Retry-After if it was not taken", async () => {
    const error = { type: "busy", message: "Busy.", retry: true };
    const headers = { "Snipgate-Api": "2", "Retry-After": "1" };
    const busy = troubledFetch((send, number) =>
      number === 1 ? Response.json({ error }, { status: 429, headers }) : send(),
    );
    const began = performance.now();
    assert.ok((await worker.sandbox({ fetch: busy }).run("pass")).ok);
    assert.ok(performance.now() - began >= 1000 && busy.runs === 2);
  });
});

describe("a session", () => {
  test("takes its calls in order, and ends when it is disposed of", async () => {
    const slowAtFirst = troubledFetch((send, number) => sleep(number === 1 ? 100 : 0).then(send));
    const session = worker.sandbox({ fetch: slowAtFirst }).session({ inputs: { seen: [] } });
    assert.ok((await session.check("seen")).allowed);
    const [, , all, known, , afresh] = await Promise.all([
      session.run("seen.append(1); mine = 0"),
      session.run("seen.append(2)"),
      session.run("seen"),
      session.check("mine"),
      session.reset(),
      session.run("seen"),
    ]);
    assert.deepEqual([all.displays[0].text, known.allowed], ["[1, 2]", true]);
    assert.deepEqual([afresh.displays[0].text, afresh.stateLost], ["[]", false]);
    assert.equal((await worker.sessionNames()).length, 1);
    await session[Symbol.asyncDispose]();
    assert.deepEqual(await worker.sessionNames(), []);
    assert.equal((await session.run("1")).error.type, "session-closed");
    await assert.rejects(session.check("1"), { name: "UnavailableError" });
  });

  test("keeps files, and what came with a denied cell", async (t) => {
    const session = worker.sandbox().session({ files: { "in.txt": "é" } });
    t.after(() => session.close());
    assert.equal((await session.run("import os", { inputs: { n: 2 } })).status, "denied");
    await assert.rejects(session.run("1", { files: { "../a": "" } }), { name: "InputError" });
    assert.ok((await session.run("open('a #1?.txt', 'w').write(open('in.txt').read() * n)")).ok);
    assert.deepEqual((await session.files()).map((it) => it.name).sort(), ["a #1?.txt", "in.txt"]);
    assert.equal(new TextDecoder().decode(await session.readFile("a #1?.txt")), "éé");
    await assert.rejects(session.readFile("absent"), { name: "WorkerError" });
    await assert.rejects(session.readFile("../../../jobs"), { name: "InputError" });
  });

  test("keeps its variables when a cell is cancelled or times out", async (t) => {
    const session = worker.sandbox().session({ inputs: { n: 1 } });
    t.after(() => session.close());
    assert.equal((await session.run(`n = 2\n${SLEEP}`, { timeout: 0.5 })).status, "timeout");
    const [stop, stopQueued] = [new AbortController(), new AbortController()];
    const running = session.run(SLEEP, { signal: stop.signal });
    const queued = session.run("n = 3", { signal: stopQueued.signal });
    await worker.whenRunning();
    stopQueued.abort();
    assert.equal((await queued).status, "cancelled");
    stop.abort();
    assert.deepEqual([(await running).status, (await running).stateLost], ["cancelled", false]);
    assert.equal((await session.run("result = n")).result, 2);
    const last = session.run(SLEEP);
    await worker.whenRunning();
    await session.close();
    assert.equal((await last).status, "cancelled");
  });

  test("drops a bad file that waited while the worker was out of reach", async (t) => {
    const lossy = troubledFetch((send, number) => (number === 1 ? hangUp() : send()));
    const session = worker.sandbox({ fetch: lossy }).session();
    t.after(() => session.close());
    assert.equal((await session.run("1", { files: { "../a": "" } })).status, "unavailable");
    await assert.rejects(session.run("1"), { name: "InputError" });
    assert.ok((await session.run("1")).ok);
  });

  test("counts its state as lost if it cannot tell whether a cell ran", async (t) => {
    const lossy = troubledFetch((send, number) => (number === 2 ? hangUp() : send()));
    const session = worker.sandbox({ fetch: lossy }).session({ inputs: { n: 1 } });
    t.after(() => session.close());
    await session.run("n = 2");
    const unknown = await session.run("n = 3");
    assert.deepEqual([unknown.status, unknown.stateLost], ["unavailable", true]);
    const next = await session.run("result = n");
    assert.deepEqual([next.result, next.stateLost], [1, false]);
  });
});

describe("a tool", () => {
  test("has each provider's shape, and answers a bad call", async () => {
    const tool = await worker.sandbox().tool({ inputs: { year: 2031 }, name: "python" });
    assert.match(tool.description, /starts afresh.*`year` has the type int.*`random` and `time`/s);
    const { description, parameters } = tool;
    const definition = { name: "python", description, parameters, strict: true };
    assert.deepEqual(tool.openai(), { type: "function", function: definition });
    assert.deepEqual(tool.openaiResponses(), { type: "function", ...definition });
    assert.deepEqual(tool.anthropic(), { name: "python", description, input_schema: parameters });
    const content = "ok\nresult:\n> 2031\n";
    const answer = await tool.answer('{"code": "result = year"}');
    assert.deepEqual(answer.openai("id"), { role: "tool", tool_call_id: "id", content });
    assert.equal(answer.openaiResponses("id").output, content);
    for (const bad of ["{", null, { code: 1 }, { code: "", more: 1 }, { code: "'\ud800'" }]) {
      assert.equal((await tool.answer(bad)).anthropic("id").is_error, true);
    }
    const { inputSchema, execute, toModelOutput } = tool.aiSdk();
    assert.ok(inputSchema["~standard"].validate({}).issues);
    assert.deepEqual(inputSchema["~standard"].jsonSchema.input(), parameters);
    const output = await execute({ code: "1" }, { abortSignal: AbortSignal.abort() });
    assert.match(toModelOutput({ output }).value, /^cancelled/);
  });

  test("knows a table's columns, and sends the figures that a model takes", async (t) => {
    const sales = new TableFile("region,amount\nnorth,3\n");
    const session = worker.sandbox({ profile: undefined }).session({ inputs: { sales } });
    t.after(() => session.close());
    const tool = await session.tool();
    assert.match(tool.description, /next cell.*"amount" \(int64\)/s);
    const sizes = "{'a.png': 9, 'b.jpg': 9, 'wide.png': 2001, 'wide.jpg': 2001, 'c.gif': 9}";
    const code = `from PIL import Image\nfor name, width in ${sizes}.items():
      Image.new('RGB', (width, 9)).save(name)`;
    const answer = await tool.answer({ code });
    const [text, ...images] = answer.anthropic("id").content;
    assert.deepEqual(
      images.map((it) => it.source.media_type),
      ["image/png", "image/jpeg"],
    );
    assert.ok(text.text.endsWith("not shown:\n> c.gif\n> wide.jpg\n> wide.png\n"), text.text);
    assert.equal(answer.openaiResponses("id", { maxFigures: 1 }).output.length, 2);
  });
});

test("the manual's examples compile, and print what their comments say", async () => {
  const page = readFileSync(join(ROOT, "docs/reference/javascript-worker.md"), "utf8");
  const source = Array.from(page.matchAll(/^```ts\n(.*?)^```$/gms), (it) => it[1]).join("");
  const expected = Array.from(source.matchAll(/console\.log\(.*; \/\/ (.*\n)/g), (it) => it[1]);
  const cwd = join(worker.folder, "manual");
  mkdirSync(join(cwd, "node_modules"), { recursive: true });
  symlinkSync(join(ROOT, "js"), join(cwd, "node_modules/snipgate"));
  writeFileSync(join(cwd, "page.mts"), source);
  const env = { ...process.env, SNIPGATE_WORKER: worker.url, SNIPGATE_TOKEN: TOKEN };
  const run = (program, ...words) =>
    promisify(execFile)(program, words, { cwd, env }).catch((it) => assert.fail(it.stdout + it));
  const compiler = join(ROOT, "js/node_modules/.bin/tsc");
  await run(compiler, "--strict", "--target", "es2022", "--module", "nodenext", "page.mts");
  assert.ok(expected.length > 4);
  assert.equal((await run(process.execPath, "page.mjs")).stdout, expected.join(""));
});

// Last, since the warm interpreters go.
test("when the worker restarts, sessions say what they lost and get their inputs again", async () => {
  const sandbox = worker.sandbox({ patience: 60 });
  const [idle, checked, busy] = [1, 2, 3].map(() => sandbox.session({ inputs: { a: 1 } }));
  for (const it of [idle, checked, busy]) await it.run("a = 5", { inputs: { b: 2 } });
  const running = busy.run(SLEEP);
  await worker.whenRunning();
  await worker.kill();
  const restarted = sleep(200).then(() => worker.start());
  // Its first attempts find nobody listening.
  const next = await sleep(50).then(() => idle.run("result = a + b"));
  await restarted;
  assert.deepEqual([next.result, next.stateLost], [3, true]);
  assert.match(next.feedback(), /^ok\n- note: The session's state was lost/);
  assert.equal((await idle.run("1")).stateLost, false);
  assert.ok((await checked.check("a + b")).allowed);
  await assert.rejects(checked.files(), { message: /lost its state/ });
  assert.equal((await checked.run("1")).stateLost, true);
  const [cut, after] = [await running, await busy.run("result = a + b")];
  assert.deepEqual([cut.status, after.result], ["unavailable", 3]);
  // Which of the two tells it depends on whether the cell had begun.
  assert.notEqual(cut.stateLost, after.stateLost);
});

// A real `snipgate serve` on loopback, and stand-ins for what may lie before one.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Sandbox } from "../../../js/dist/worker/index.js";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const TOKEN = "the-token-of-the-caller";
export const SLEEP = "import time\ntime.sleep(100)";

const PROGRAM = process.env.SNIPGATE_PROGRAM ?? join(ROOT, "build/snipgate");
const APPROVER = "the-token-of-the-approver";
// It loads no library, so its interpreter starts at once.
const LIGHT = `
imports.allow = ["random", "time"]
capabilities.grant = ["read-file", "write-file"]
literals.enabled = false
result = {df = "ignored", value = "optional"}
output = {max_characters = 1000, error_messages = true}
limits = {wall_seconds = 120, cpu_seconds = 120}
`;
const SETTINGS = `
format = 1
policies = {light = "light.toml", held = "held.toml"}
approvers.ops = {token_variable = "APPROVER"}
callers.tests = {token_variable = "CALLER", profiles = ["data", "notebook", "light", "held"]}
callers.daily = {token_variable = "DAILY", profiles = ["light"], runs_per_day = 1}
`;
export const DAILY_TOKEN = "the-token-of-one-run-a-day";

export async function eventually(condition) {
  for (const deadline = Date.now() + 60_000; ; await sleep(20)) {
    const found = await condition();
    if (found) return found;
    assert.ok(Date.now() < deadline, `never true: ${condition}`);
  }
}

export class Worker {
  folder = mkdtempSync(join(tmpdir(), "snipgate-"));
  url = "http://127.0.0.1:0";

  /** Again after `kill`, it has the same address and store. */
  async start() {
    writeFileSync(join(this.folder, "light.toml"), LIGHT);
    writeFileSync(join(this.folder, "held.toml"), `${LIGHT}approval.required = true\n`);
    writeFileSync(join(this.folder, "worker.toml"), SETTINGS);
    const flags = ["--config=worker.toml", "--state=state", "--warm=0", "--runs=4"];
    this.process = spawn(PROGRAM, ["serve", ...flags, `--listen=${new URL(this.url).host}`], {
      cwd: this.folder,
      env: {
        PATH: process.env.PATH,
        HOME: process.env.HOME,
        SNIPGATE_PYTHON: "/usr/bin/python3",
        CALLER: TOKEN,
        DAILY: DAILY_TOKEN,
        APPROVER,
      },
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.url = await new Promise((resolve, reject) => {
      const log = [];
      this.process.on("error", reject).on("close", () => reject(new Error(log.join("\n"))));
      createInterface(this.process.stderr).on("line", (line) => {
        log.push(line);
        if (line.includes('"listening"')) resolve(JSON.parse(line).url);
      });
    });
  }

  async kill() {
    if (this.process.kill("SIGKILL")) await once(this.process, "exit");
  }

  async stop() {
    await this.kill();
    rmSync(this.folder, { recursive: true });
  }

  sandbox(options = {}) {
    return new Sandbox({ worker: this.url, token: TOKEN, profile: "light", ...options });
  }

  async ask(method, path, token = TOKEN) {
    const headers = { Authorization: `Bearer ${token}` };
    return (await fetch(this.url + path, { method, headers })).json();
  }

  async sessionNames() {
    return (await this.ask("GET", "/v1/sessions")).sessions.map((it) => it.name);
  }

  async whenRunning() {
    const headers = { Authorization: `Bearer ${APPROVER}` };
    const metrics = async () => (await fetch(`${this.url}/metrics`, { headers })).text();
    await eventually(async () => /^snipgate_runs_running 1$/m.test(await metrics()));
  }

  async heldRun() {
    return eventually(async () => (await this.ask("GET", "/v1/approvals", APPROVER)).approvals[0]);
  }

  async decide(decision) {
    const { approval_id } = await this.heldRun();
    await this.ask("POST", `/v1/approvals/${approval_id}/${decision}`, APPROVER);
  }

  recordsOf(source) {
    const words = ["records", "--state", join(this.folder, "state"), "--format=json"];
    return JSON.parse(execFileSync(PROGRAM, words)).records.filter((it) => it.source === source);
  }
}

/** Listens until the test ends, and gives its URL. */
export async function standIn(test, handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  test.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** A `fetch` in which `trouble(send, number)` stands for each request to run something. */
export function troubledFetch(trouble) {
  const troubled = (url, options) =>
    url.endsWith("/v1/run")
      ? trouble(() => fetch(url, options), ++troubled.runs)
      : fetch(url, options);
  return Object.assign(troubled, { runs: 0 });
}

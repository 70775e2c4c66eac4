// The checker's thread. It answers each state with an outcome.
import * as snipgate from "snipgate";
import { failure, type Outcome } from "./outcome.js";
import type { State } from "./state.js";

declare const GZIPPED_WASM: string;

async function load(): Promise<NonNullable<Outcome["about"]>> {
  const characters = atob(GZIPPED_WASM);
  const bytes = new Uint8Array(characters.length).map((_, at) => characters.charCodeAt(at));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  await snipgate.init({ wasm: new Response(unpacked) }).catch((error) => {
    // The package's own message is for programmers.
    throw new Error(`This browser cannot load the checker (${error.cause ?? error})`);
  });
  return { version: snipgate.version(), profiles: snipgate.profiles() };
}

function linted(text: string) {
  const { loads, findings } = snipgate.lint(text);
  return { text, findings, policy: loads ? snipgate.Policy.fromText(text) : undefined };
}

// Most edits leave the policy as it is.
let last: ReturnType<typeof linted> | undefined;

function outcomeOf(state: State): Outcome {
  if (last?.text !== state.policy) last = linted(state.policy);
  const { policy } = last;
  const findings = { policy: last.findings };
  if (!policy) return { verdict: "invalid", reason: "The policy does not load.", findings };
  const inputs = state.inputs.split(/[\s,]+/).filter(Boolean);
  const isCell = state.earlier.trim() !== "";
  const earlier = isCell ? snipgate.check(state.earlier, { policy, inputs, history: [] }) : null;
  const history = isCell ? [{ code: state.earlier, completed: true }] : undefined;
  const report = snipgate.check(state.snippet, { policy, inputs, history });
  return {
    verdict: report.allowed ? "allowed" : "denied",
    feedback: report.feedback(),
    instruction: snipgate.instruction({ policy, inputs }),
    findings: { ...findings, snippet: report.findings, earlier: earlier?.findings ?? [] },
  };
}

let loading: ReturnType<typeof load> | undefined;

addEventListener("message", async ({ data }: MessageEvent<State>) => {
  let about: Outcome["about"];
  let outcome: Outcome;
  try {
    loading ??= load();
    about = await loading;
    outcome = outcomeOf(data);
  } catch (error) {
    const text = error instanceof Error ? error.message : String(error);
    const reason = text.replace(/^./, (it) => it.toUpperCase()).replace(/\.?$/, ".");
    const isInvalid = error instanceof snipgate.InputError || error instanceof snipgate.PolicyError;
    outcome = isInvalid ? { verdict: "invalid", reason, findings: {} } : failure(reason);
  }
  postMessage({ ...outcome, about });
});

// Loads policies. The module holds only the latest few, so a Policy needs no freeing.
import { checkKeys, pathIn, textIn, variablesIn } from "./arguments.js";
import { PolicyError } from "./errors.js";
import type { Answer, Call, Machine } from "./machine.js";
import { remembered } from "./remembered_files.js";
import { platformFiles, textOf, withMachine } from "./runtime.js";
import { noFiles } from "./system.js";

const SLOTS = 64;
export const FILES_NEED_NODE =
  "Only Node can read files; elsewhere, a policy can extend a built-in profile alone.";

export interface PolicyOptions {
  /** A built-in policy; `data` by default. */
  readonly profile?: string | undefined;
  /** In place of a profile: a `Policy`, or the text of one in TOML. It is never a path. */
  readonly policy?: Policy | string | undefined;
}

export interface TextOptions {
  /** The file that the text stands for, beside which `extends` looks. It is not read. */
  readonly path?: string | undefined;
}

const loadCalls = new WeakMap<Policy, Call>();
const profiles = new Map<string, Policy>();
// One that depends on no file, so that passing the same text on every call costs nothing.
let latestText: { texts: string[]; policy: Policy } | undefined;

function loadInto(machine: Machine, load: Call): Answer {
  const { slots } = machine;
  const [oldest] = slots;
  const isFull = oldest !== undefined && slots.size === SLOTS;
  const slot = isFull ? oldest[1] : slots.size;
  const answer = machine.call(load, slot);
  if (answer.ok) {
    if (isFull) {
      slots.delete(oldest[0]);
    }
    slots.set(load, slot);
  }
  return answer;
}

/** Makes sure that the machine holds the policy. */
export function slotOf(machine: Machine, policy: Policy): number {
  const load = loadCalls.get(policy) as Call;
  if (!machine.slots.has(load)) {
    textOf(loadInto(machine, load));
  }
  const slot = machine.slots.get(load) as number;
  machine.slots.delete(load);
  machine.slots.set(load, slot);
  return slot;
}

export function textUnder(policy: Policy, name: Call["name"], texts: string[]): string {
  return textOf(withMachine((it) => it.call({ name, texts }, slotOf(it, policy))));
}

export function pathOfText(options: TextOptions): string {
  checkKeys(options, ["path"]);
  const { path = "policy.toml" } = options;
  return platformFiles().portable(pathIn(path));
}

/** A loaded policy. It does not change, even if its files do. */
export class Policy {
  readonly name: string;
  /** Equal for policies with the same settings and tables. */
  readonly digest: string;

  private constructor(name: "load_profile" | "load_file" | "load_text", texts: string[]) {
    const files = remembered(platformFiles());
    const load = { name, texts, system: { files } };
    const answer = withMachine((machine) => loadInto(machine, load));
    if (!answer.ok && files.wereAsked() && platformFiles() === noFiles) {
      throw new PolicyError(`${answer.text}. ${FILES_NEED_NODE}`);
    }
    const loaded: { name: string; digest: string } = JSON.parse(textOf(answer, PolicyError));
    this.name = loaded.name;
    this.digest = loaded.digest;
    loadCalls.set(this, load);
    if (name === "load_text" && !files.wereAsked()) {
      latestText = { texts, policy: this };
    }
  }

  static fromProfile(name: string): Policy {
    const policy = profiles.get(name) ?? new Policy("load_profile", [textIn(name, "a profile")]);
    profiles.set(name, policy);
    return policy;
  }

  static fromText(toml: string, options: TextOptions = {}): Policy {
    const texts = [textIn(toml, "a policy's text"), pathOfText(options)];
    return latestText?.texts.every((text, at) => text === texts[at])
      ? latestText.policy
      : new Policy("load_text", texts);
  }

  /** Only in Node. */
  static fromFile(path: string): Policy {
    return new Policy("load_file", [platformFiles().portable(pathIn(path))]);
  }

  /** The description of a tool that runs code under this policy. */
  describe(inputs: Iterable<string> = []): string {
    return textUnder(this, "describe", variablesIn(inputs));
  }
}

/** Looks for no policy file: whoever writes the snippets may be able to write one too. */
export function policyFor({ profile, policy }: PolicyOptions): Policy {
  if (policy === undefined) {
    return Policy.fromProfile(profile === undefined ? "data" : profile);
  }
  if (profile !== undefined) {
    throw new PolicyError("give `profile` or `policy`, not both");
  }
  if (typeof policy !== "string") {
    if (!loadCalls.has(policy)) {
      throw new TypeError("`policy` must be a Policy, or the text of one");
    }
    return policy;
  }
  if (/^[^\n=#[]*$/.test(policy)) {
    throw new PolicyError(
      "`policy` takes TOML; for a name use `profile`, and for a path `Policy.fromFile`",
    );
  }
  return Policy.fromText(policy);
}

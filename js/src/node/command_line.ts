// Splits the arguments of `npx snipgate check`, for wasm/command.cpp.
import { parseArgs } from "node:util";
import { variablesIn } from "../arguments.js";
import { InputError } from "../errors.js";

export const HELP = `Decides whether Python that a model wrote may run.

Usage: snipgate check [OPTIONS] PATH...

  PATH              Files, folders, or - for standard input
  --profile NAME    A built-in policy (default: the nearest snipgate.toml, or data)
  --policy FILE     A policy in TOML
  --format F        text, json, agent, sarif, github, junit or markdown (default: text)
  --input NAME      A variable that your host predefines
  --prompts         Take every kind of file, and read Python files for the prompts in them
  --as KIND         How to read each file (default: by its extension)
  --include GLOB    The files that a folder stands for (default: *.py, or all with --prompts)
  --exclude GLOB    Files and folders to skip
  --no-marks        Check fragments and counter-examples like any other code

Recorded model outputs:
  --field PATH      Where each line has the reply, as in choices.0.text (default: by its shape)
  --skip-tool NAME  Leave out the calls of a tool that runs no Python
  --min-rate RATE   Fail if a smaller share is approved

Baselines, --jobs and the other commands need the native program.

Exit status: 0 allowed; 1 denied; 2 bad usage, policy or input; 3 internal fault.
`;

const ONE = { type: "string" } as const;
const MANY = { type: "string", multiple: true } as const;
const FLAG = { type: "boolean" } as const;
const OPTIONS = {
  profile: ONE,
  policy: ONE,
  format: ONE,
  input: MANY,
  prompts: FLAG,
  as: ONE,
  include: MANY,
  exclude: MANY,
  "no-marks": FLAG,
  field: ONE,
  "skip-tool": MANY,
  "min-rate": ONE,
  help: { type: "boolean", short: "h" },
} as const;

function rateIn(text: string): number {
  const [, number, percent] = /^(\d+\.?\d*|\.\d+)(%?)$/.exec(text) ?? [];
  const rate = Number(number) / (percent ? 100 : 1);
  if (!(rate <= 1)) {
    throw new InputError(`--min-rate: \`${text}\` is not a rate from 0 to 1, such as 0.9 or 90%`);
  }
  return rate;
}

function parse(args: string[]) {
  const config = { args, options: OPTIONS, allowPositionals: true, tokens: true } as const;
  const given = new Set<string>();
  for (const token of parseArgs({ ...config, strict: false }).tokens) {
    if (token.kind !== "option") {
      continue;
    }
    if (!Object.hasOwn(OPTIONS, token.name)) {
      throw new InputError(`the npm package has no option ${token.rawName}; --help lists its own`);
    }
    if (given.has(token.name) && OPTIONS[token.name as keyof typeof OPTIONS] === ONE) {
      throw new InputError(`${token.rawName} may be given only once`);
    }
    given.add(token.name);
  }
  try {
    return parseArgs(config);
  } catch (error) {
    throw new InputError((error as Error).message.split("\n")[0]);
  }
}

/** Undefined if they ask for help. Throws an InputError. */
export function checkOptionsIn(
  args: string[],
  portable: (path: string) => string,
): object | undefined {
  const { values, positionals } = parse(args);
  if (values.help) {
    return undefined;
  }
  if (values.profile !== undefined && values.policy !== undefined) {
    throw new InputError("--profile excludes --policy");
  }
  if (positionals.length === 0) {
    throw new InputError("PATH is required (--help lists the arguments)");
  }
  return {
    ...values,
    input: variablesIn(values.input),
    paths: positionals.map(portable),
    policy: values.policy && portable(values.policy),
    "min-rate": values["min-rate"] === undefined ? undefined : rateIn(values["min-rate"]),
  };
}

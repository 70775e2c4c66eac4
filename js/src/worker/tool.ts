// Offers the sandbox as a tool, in the model providers' formats and without their packages.
import { Answer, type FigureOptions, type ToolOutput } from "./answer.js";
import { isPlainObject } from "./json.js";
import type { Result } from "./result.js";

export interface ToolOptions {
  /** By default `run_python`. */
  name?: string | undefined;
  /** In seconds, for each call. */
  timeout?: number | undefined;
}

/** The Standard Schema interface, with its JSON Schema. */
export interface ArgumentsSchema {
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: string;
    readonly types?: { readonly input: { code: string }; readonly output: { code: string } };
    readonly validate: (
      value: unknown,
    ) => { value: { code: string } } | { issues: { message: string }[] };
    readonly jsonSchema: Record<"input" | "output", () => Record<string, unknown>>;
  };
}

type RunCode = (code: string, signal: AbortSignal | undefined) => Promise<Result>;

const NO_CODE = "Give one argument, `code`, with the Python source as text.";

function codeIn(given: unknown): string | undefined {
  let parsed: unknown;
  try {
    parsed = typeof given === "string" ? JSON.parse(given) : given;
  } catch {
    return undefined;
  }
  const code = isPlainObject(parsed) && Object.keys(parsed).length === 1 ? parsed.code : undefined;
  // Half of a surrogate pair is no text, and the worker would reject the request.
  return typeof code === "string" && !/\p{Surrogate}/u.test(code) ? code : undefined;
}

/** A tool with the one argument `code`, described from its policy and its inputs. */
export class Tool {
  readonly name: string;
  readonly description: string;
  readonly #aboutCode: string;
  readonly #run: RunCode;

  /** See `Sandbox.tool` and `Session.tool`. */
  constructor(
    heading: { name: string | undefined; description: string; takesCells: boolean },
    run: RunCode,
  ) {
    this.name = heading.name ?? "run_python";
    this.description = heading.description;
    this.#aboutCode = heading.takesCells
      ? "The Python source of the next cell, without a Markdown fence."
      : "The whole Python source, without a Markdown fence.";
    this.#run = run;
  }

  /** The JSON Schema of its arguments. */
  get parameters() {
    return {
      type: "object" as const,
      properties: { code: { type: "string" as const, description: this.#aboutCode } },
      required: ["code"],
      additionalProperties: false,
    };
  }

  /** Carries out one call. `input` is an object or JSON text, as the provider gives it. */
  async answer(
    input: unknown,
    options: { signal?: AbortSignal | undefined } = {},
  ): Promise<Answer> {
    const code = codeIn(input);
    if (code === undefined) return new Answer(NO_CODE);
    const result = await this.#run(code, options.signal);
    return new Answer(result.feedback({ preview: true }), result);
  }

  /** An entry of `tools` for Chat Completions. */
  openai() {
    const { type, ...definition } = this.openaiResponses();
    return { type, function: definition };
  }

  /** An entry of `tools` for the Responses API. */
  openaiResponses() {
    const { name, description, parameters } = this;
    return { type: "function" as const, name, description, parameters, strict: true };
  }

  /** An entry of `tools` for the Messages API. */
  anthropic() {
    return { name: this.name, description: this.description, input_schema: this.parameters };
  }

  /** A member of `tools` for version 6 of Vercel's AI SDK, which carries out the calls itself. */
  aiSdk(options: FigureOptions = {}) {
    const inputSchema: ArgumentsSchema = {
      "~standard": {
        version: 1,
        vendor: "snipgate",
        validate(value) {
          const code = codeIn(value);
          return code === undefined ? { issues: [{ message: NO_CODE }] } : { value: { code } };
        },
        jsonSchema: { input: () => this.parameters, output: () => this.parameters },
      },
    };
    return {
      description: this.description,
      inputSchema,
      execute: async (input: { code: string }, call: { abortSignal?: AbortSignal } = {}) => {
        const answer = await this.answer(input, { signal: call.abortSignal });
        return answer.output(answer.isError ? { maxFigures: 0 } : options);
      },
      toModelOutput({ output: { text, isError, images } }: { output: ToolOutput }) {
        if (isError) return { type: "error-text" as const, value: text };
        if (images.length === 0) return { type: "text" as const, value: text };
        const parts = images.map((it) => ({ type: "image-data" as const, ...it }));
        return { type: "content" as const, value: [{ type: "text" as const, text }, ...parts] };
      },
    };
  }
}

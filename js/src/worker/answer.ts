// Formats the answer to a tool's call for each model provider.
import { toBase64 } from "./base64.js";
import { figuresForModel } from "./figures.js";
import type { Artifact, Result } from "./result.js";

export interface FigureOptions {
  /** Use 0 for a model that takes no images. */
  maxFigures?: number | undefined;
}

export interface Image {
  mediaType: "image/png" | "image/jpeg";
  /** In base64. */
  data: string;
}

/** Plain JSON, which a framework can store with its messages. */
export interface ToolOutput {
  text: string;
  isError: boolean;
  images: Image[];
}

/** What to send back for one call. */
export class Answer {
  readonly isError: boolean;
  /** Those of the result's figures that a model's API takes. */
  readonly figures: readonly Artifact[];

  /** `result` is null if the call had no usable code. */
  constructor(
    readonly text: string,
    readonly result: Result | null = null,
  ) {
    this.isError = !result?.ok;
    this.figures = figuresForModel(result?.figures ?? []);
  }

  /** At most `maxFigures` images, and a text that names the others. */
  output({ maxFigures = Infinity }: FigureOptions = {}): ToolOutput {
    const shown = this.figures.slice(0, Math.max(maxFigures, 0));
    // The snippet chose these names, and `> ` marks all text of a snippet's.
    const others = (this.result?.figures ?? [])
      .filter((it) => !shown.includes(it))
      .map((it) => `> ${it.name}\n`)
      .join("");
    return {
      text: this.text + (others && `images that are not shown:\n${others}`),
      isError: this.isError,
      images: shown.map((it) => ({
        mediaType: it.mediaType as Image["mediaType"],
        data: toBase64(it.content),
      })),
    };
  }

  /** A message for Chat Completions, where a tool's message cannot hold an image. */
  openai(toolCallId: string) {
    const content = this.output({ maxFigures: 0 }).text;
    return { role: "tool" as const, tool_call_id: toolCallId, content };
  }

  /** An input item for the Responses API, with the figures. */
  openaiResponses(callId: string, options: FigureOptions = {}) {
    const { text, images } = this.output(options);
    const parts = images.map((it) => ({
      type: "input_image" as const,
      image_url: `data:${it.mediaType};base64,${it.data}`,
    }));
    const output = parts.length > 0 ? [{ type: "input_text" as const, text }, ...parts] : text;
    return { type: "function_call_output" as const, call_id: callId, output };
  }

  /** A block for the next user message, with the figures. */
  anthropic(toolUseId: string, options: FigureOptions = {}) {
    // The API refuses a whole request in which an error's block holds anything but text.
    const { text, images } = this.output(this.isError ? { maxFigures: 0 } : options);
    const parts = images.map((it) => ({
      type: "image" as const,
      source: { type: "base64" as const, media_type: it.mediaType, data: it.data },
    }));
    return {
      type: "tool_result" as const,
      tool_use_id: toolUseId,
      is_error: this.isError,
      content: [{ type: "text" as const, text }, ...parts],
    };
  }
}

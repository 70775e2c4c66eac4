// HTTP requests to one worker. Only this file sees the token.
import { InputError } from "../errors.js";
import { errorForCaller, WorkerError } from "./errors.js";
import { isPlainObject, readJson } from "./json.js";

export interface WorkerOptions {
  /** Its URL; by default `SNIPGATE_WORKER`. */
  worker?: string | URL | undefined;
  /** By default `SNIPGATE_TOKEN`. */
  token?: string | undefined;
  /** Allows `http://` beyond loopback, which exposes the token; also `SNIPGATE_PLAIN_HTTP=1`. */
  plainHttp?: boolean | undefined;
  /** Seconds of retries while the worker is busy or unreachable; by default 5. */
  patience?: number | undefined;
  /** Replaces the global one, for a proxy or an authority of your own. */
  fetch?: typeof fetch | undefined;
}

export interface Call {
  method: "GET" | "POST" | "DELETE";
  path: string;
  body?: string;
  signal?: AbortSignal | undefined;
  /** For one attempt. */
  seconds?: number;
}

export interface Failed {
  error: WorkerError;
  isTemporary: boolean;
  /** Whether a worker may have got the request, though none responded. */
  isLost: boolean;
}

export type Reply = { error?: undefined; status: number; bytes: Uint8Array } | Failed;

// The first that has sessions and `feedback`.
const LEAST_REVISION = 2;
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;
const NEVER_TRUSTED = /CERT|^UNABLE_TO_|^ERR_SSL_WRONG_VERSION_NUMBER$|^bad port$/;

function variable(name: string): string | undefined {
  return globalThis.process?.env?.[name] || undefined;
}

// No message repeats the URL, which may be a token in the wrong place.
function baseUrl(given: string | URL | undefined, plainHttp: boolean): string {
  if (!given) throw new InputError("No worker is named. Give `worker`, or set SNIPGATE_WORKER.");
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== url.origin + url.pathname) {
    throw new InputError(
      "The worker's URL must start with http:// or https://, and have no password or query.",
    );
  }
  const isLoopback = /^(localhost|\[::1\]|127(\.\d+){3})$/.test(url.hostname);
  if (url.protocol === "http:" && !isLoopback && !plainHttp) {
    throw new InputError(
      "The token would go unencrypted to another machine. Use https://, or set `plainHttp` on a " +
        "network that you trust.",
    );
  }
  return url.href.replace(/\/+$/, "");
}

/** Ends early if `signal` aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", end);
  });
}

/** Calls `action` once `signal` has aborted, until the function that it returns is called. */
export function onAbort(signal: AbortSignal | undefined, action: () => void): () => void {
  if (signal?.aborted) action();
  signal?.addEventListener("abort", action);
  return () => signal?.removeEventListener("abort", action);
}

/** The JSON object in a body, if it holds one. */
export function documentIn(bytes: Uint8Array): Record<string, unknown> | undefined {
  try {
    const document = readJson(new TextDecoder().decode(bytes));
    return isPlainObject(document) ? document : undefined;
  } catch {
    return undefined;
  }
}

export function malformedAnswer(): WorkerError {
  return new WorkerError("worker-answer", "The worker's answer is malformed.");
}

export class Connection {
  readonly #url: string;
  readonly #token: string;
  readonly #patienceMs: number;
  readonly #fetch: typeof fetch | undefined;

  constructor(options: WorkerOptions) {
    const plainHttp = options.plainHttp ?? variable("SNIPGATE_PLAIN_HTTP") === "1";
    this.#url = baseUrl(options.worker ?? variable("SNIPGATE_WORKER"), plainHttp === true);
    this.#token = (options.token ?? variable("SNIPGATE_TOKEN") ?? "").trim();
    // Otherwise fetch would refuse the header, and quote it.
    if (!/^[!-~]+$/.test(this.#token)) {
      throw new InputError(
        this.#token
          ? "The token has a space, or a character that is not ASCII."
          : "There is no token. Give `token`, or set SNIPGATE_TOKEN.",
      );
    }
    this.#patienceMs = (options.patience ?? 5) * 1000;
    if (!(this.#patienceMs >= 0)) throw new InputError("`patience` must be 0 or more seconds.");
    this.#fetch = options.fetch;
  }

  /** One attempt. */
  async send({ method, path, body, signal, seconds = 60 }: Call): Promise<Reply> {
    const attempt = new AbortController();
    const timer = setTimeout(() => attempt.abort(), seconds * 1000);
    const unwatch = onAbort(signal, () => attempt.abort());
    try {
      const response = await (this.#fetch ?? fetch)(this.#url + path, {
        method,
        body: body ?? null,
        headers: { Authorization: `Bearer ${this.#token}`, "Content-Type": "application/json" },
        redirect: "manual",
        signal: attempt.signal,
      });
      return this.#replyFrom(response, new Uint8Array(await response.arrayBuffer()));
    } catch (thrown) {
      const cause = Object(Object(thrown).cause ?? thrown);
      const why = attempt.signal.aborted
        ? "it did not answer in time"
        : String(typeof cause.code === "string" ? cause.code : (cause.message ?? cause));
      const message = `The worker cannot be reached: ${this.#withoutToken(why)}.`;
      return {
        error: new WorkerError("worker-unreachable", message),
        isTemporary: !NEVER_TRUSTED.test(why),
        isLost: !NEVER_SENT.test(why) && !NEVER_TRUSTED.test(why),
      };
    } finally {
      clearTimeout(timer);
      unwatch();
    }
  }

  /** Calls `attempt` again while its failure is temporary and there is patience left. */
  async retry(attempt: () => Promise<Reply>, signal?: AbortSignal): Promise<Reply> {
    let deadline: number | undefined;
    for (let ms = 50; ; ms = Math.min(2 * ms, 2000)) {
      const reply = await attempt();
      if (!reply.error || !reply.isTemporary) return reply;
      deadline ??= performance.now() + this.#patienceMs;
      const wait = (reply.error.rejection?.retryAfter ?? 0) * 1000 + (ms * (1 + Math.random())) / 2;
      if (performance.now() + wait > deadline) return reply;
      await pause(wait, signal);
      if (signal?.aborted) return reply;
    }
  }

  /** For a call that is harmless to repeat. It throws what went wrong. */
  async bytes(call: Call): Promise<Uint8Array> {
    const reply = await this.retry(() => this.send(call), call.signal);
    call.signal?.throwIfAborted();
    if (reply.error) throw errorForCaller(reply.error);
    return reply.bytes;
  }

  async document(call: Call): Promise<Record<string, unknown>> {
    const document = documentIn(await this.bytes(call));
    if (!document) throw malformedAnswer();
    return document;
  }

  // A proxy or a replaced fetch may repeat the request's headers.
  #withoutToken(text: string): string {
    return text.replaceAll(this.#token, "[token]").slice(0, 1000);
  }

  #replyFrom({ status, headers, type: kind }: Response, bytes: Uint8Array): Reply {
    const revision = Number(headers.get("Snipgate-Api")) || 0;
    const isOurs = revision >= LEAST_REVISION;
    if (isOurs && (status === 200 || status === 202)) return { status, bytes };
    const { type, message, retry } = Object(documentIn(bytes)?.error);
    const isTemporary =
      typeof retry === "boolean" ? retry : status === 429 || (status >= 502 && status <= 504);
    const rejection = {
      type: this.#withoutToken(String(type ?? "unknown")),
      httpStatus: status,
      retryAfter: isTemporary ? secondsIn(headers.get("Retry-After")) : null,
    };
    const text = this.#withoutToken(String(message ?? `HTTP status ${status}.`));
    let error: WorkerError;
    if (kind === "opaqueredirect" || (status >= 300 && status < 400)) {
      error = new WorkerError(
        "worker-unreachable",
        "The worker's URL redirects, and the token is sent nowhere else. Give the final URL.",
      );
    } else if (isOurs || status === 413 || status === 429) {
      error = new WorkerError("worker-refused", text, rejection);
    } else if (revision > 0) {
      error = new WorkerError("worker-too-old", "The worker is too old for this client.");
    } else if (status >= 500) {
      error = new WorkerError("worker-unreachable", text, rejection);
    } else {
      error = new WorkerError(
        "worker-unreachable",
        `The URL gave HTTP status ${status} without the header Snipgate-Api, so it is no worker's.`,
      );
    }
    // A router's own 5xx does not tell whether the worker behind it got the request.
    return { error, isTemporary, isLost: !isOurs && (status < 400 || status >= 500) };
  }
}

// A proxy may give a date.
function secondsIn(retryAfter: string | null): number {
  const text = retryAfter ?? "";
  return Math.max(
    0,
    /^\d+$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / 1000 || 0,
  );
}

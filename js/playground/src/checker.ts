// The page's side of the checker's thread. It reports only on the latest state.
import { failure, type Outcome } from "./outcome.js";
import type { State } from "./state.js";

declare global {
  /** Set by checker.js; see ../bundle.js. */
  var snipgateThreadSource: string | undefined;
}

const MOST_SECONDS = 30;

async function threadUrl(): Promise<string> {
  const script = Object.assign(document.createElement("script"), { src: "checker.js" });
  await new Promise((resolve) => {
    script.onload = script.onerror = resolve;
    document.head.append(script);
  });
  script.remove();
  const source = globalThis.snipgateThreadSource;
  if (source === undefined) throw new Error("its file checker.js did not load");
  return URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
}

export class Checker {
  #url: string | undefined;
  #thread: Worker | undefined;
  #next: State | undefined;
  #isBusy = false;

  constructor(private readonly show: (outcome: Outcome) => void) {}

  async check(state: State): Promise<void> {
    this.#next = state;
    if (this.#isBusy) return;
    this.#isBusy = true;
    let outcome: Outcome;
    do {
      const current: State = this.#next;
      this.#next = undefined;
      outcome = await this.#ask(current).catch((error) =>
        failure(`The checker cannot start: ${error.message}.`),
      );
      if (outcome.verdict === "failed") {
        this.#thread?.terminate();
        this.#thread = undefined;
      }
    } while (this.#next);
    this.#isBusy = false;
    this.show(outcome);
  }

  async #ask(state: State): Promise<Outcome> {
    this.#url ??= await threadUrl();
    this.#thread ??= new Worker(this.#url);
    const thread = this.#thread;
    let timer: number | undefined;
    return new Promise<Outcome>((resolve) => {
      const late = failure(`The checker gave no answer in ${MOST_SECONDS} seconds.`);
      timer = setTimeout(() => resolve(late), MOST_SECONDS * 1000);
      thread.onmessage = (event) => resolve(event.data);
      thread.onerror = thread.onmessageerror = () => resolve(failure("The checker has crashed."));
      thread.postMessage(state);
    }).finally(() => clearTimeout(timer));
  }
}

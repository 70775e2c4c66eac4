// Connects the page's controls, the checker and the address bar.
import { Checker } from "./checker.js";
import { Editor } from "./editor.js";
import { byId } from "./elements.js";
import { EXAMPLES } from "./examples.js";
import { fragmentFor, stateIn } from "./link.js";
import type { Outcome } from "./outcome.js";
import { profileIn, withProfile } from "./profile.js";
import { showOutcome, showWaiting } from "./results.js";
import type { State } from "./state.js";

const LINK_DELAY_MS = 400;
const SOURCES = ["snippet", "earlier", "policy"] as const;

const editors = {
  snippet: new Editor(byId("snippet"), "Snippet", "python", edited),
  earlier: new Editor(byId("earlier"), "Earlier cell", "python", edited),
  policy: new Editor(byId("policy"), "Policy", "toml", edited),
};
const inputs = byId<HTMLInputElement>("inputs");
const exampleChooser = byId<HTMLSelectElement>("example");
const profileChooser = byId<HTMLSelectElement>("profile");
const checker = new Checker(show);
let isLoading = false;
let linkTimer: number | undefined;

function currentState(): State {
  const { snippet, earlier, policy } = editors;
  return {
    snippet: snippet.text,
    earlier: earlier.text,
    policy: policy.text,
    inputs: inputs.value,
  };
}

function say(message: string): void {
  byId("message").textContent = message;
}

function showProfile(): void {
  profileChooser.value = profileIn(editors.policy.text) ?? "";
  profileChooser.selectedIndex = Math.max(profileChooser.selectedIndex, 0);
}

function show(outcome: Outcome): void {
  if (outcome.about && profileChooser.length === 1) {
    profileChooser.append(...outcome.about.profiles.map((it) => new Option(it)));
    byId("version").textContent = `snipgate ${outcome.about.version}`;
    showProfile();
  }
  for (const it of SOURCES) editors[it].mark(outcome.findings[it] ?? []);
  showOutcome(outcome, (source, finding) => editors[source].reveal(finding));
}

function check(): void {
  showWaiting();
  showProfile();
  void checker.check(currentState());
}

/** False if the state is too large, and the address then holds none. */
async function updateAddress(): Promise<boolean> {
  clearTimeout(linkTimer);
  const timer = linkTimer;
  const fragment = await fragmentFor(currentState());
  // Otherwise there has been an edit since, which updates it again.
  if (timer === linkTimer) history.replaceState(null, "", fragment ?? "#");
  return fragment !== undefined;
}

function edited(): void {
  if (isLoading) return;
  say("");
  exampleChooser.value = "";
  check();
  clearTimeout(linkTimer);
  linkTimer = setTimeout(updateAddress, LINK_DELAY_MS);
}

function load(state: State): void {
  isLoading = true;
  for (const it of SOURCES) editors[it].text = state[it];
  isLoading = false;
  // A field would drop the line ends, and join the names around them.
  inputs.value = state.inputs.replace(/[\r\n]+/g, " ");
  byId<HTMLDetailsElement>("earlier-panel").open = state.earlier !== "";
  exampleChooser.value = "";
  say("");
  check();
}

function loadExample(title: string): void {
  load(EXAMPLES.get(title) as State);
  exampleChooser.value = title;
}

async function followAddress(): Promise<void> {
  clearTimeout(linkTimer);
  showWaiting();
  const { hash } = location;
  const state = hash ? await stateIn(hash) : undefined;
  if (hash !== location.hash) return;
  if (typeof state === "object") return load(state);
  loadExample(EXAMPLES.keys().next().value as string);
  if (state) {
    const cause = state === "broken" ? "is broken, or was cut short" : "holds too much text";
    say(`This link ${cause}. The page shows an example instead.`);
  }
}

async function copyLink(): Promise<void> {
  if (!(await updateAddress())) return say("This is too much text for a link.");
  try {
    await navigator.clipboard.writeText(location.href);
    byId("share").textContent = "Copied";
    setTimeout(() => byId("share").replaceChildren("Copy link"), 1500);
  } catch {
    say("The browser does not let this page copy. The link is in the address bar.");
  }
}

exampleChooser.append(...Array.from(EXAMPLES.keys(), (it) => new Option(it)));
exampleChooser.addEventListener("change", () => {
  loadExample(exampleChooser.value);
  void updateAddress();
});
profileChooser.addEventListener("change", () => {
  editors.policy.text = withProfile(editors.policy.text, profileChooser.value);
});
inputs.addEventListener("input", edited);
byId("share").addEventListener("click", copyLink);
byId("retry").addEventListener("click", check);
addEventListener("hashchange", followAddress);
void followAddress();

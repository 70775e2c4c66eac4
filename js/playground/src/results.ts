// The panel with the verdict, the findings and the texts for the model.
import { byId, element, prose } from "./elements.js";
import type { Outcome, PlacedFinding } from "./outcome.js";
import type { Source } from "./state.js";

type Reveal = (source: Source, finding: PlacedFinding) => void;

const MOST_LISTED = 100;
const HEADINGS: [Source, string][] = [
  ["snippet", "In the snippet"],
  ["earlier", "In the earlier cell"],
  ["policy", "In the policy"],
];

function errorsIn(findings: readonly PlacedFinding[] = []): number {
  return findings.filter((it) => it.severity === "error").length;
}

function showVerdict(kind: string, title: string, text: string): void {
  byId("results").dataset.verdict = kind;
  byId("verdict").ariaBusy = String(kind === "waiting");
  // Its places are those of the old text.
  byId("details").inert = kind === "waiting";
  byId("verdict-title").textContent = title;
  byId("verdict-text").replaceChildren(prose("", text));
}

function verdictOn(outcome: Outcome): Parameters<typeof showVerdict> {
  if ("reason" in outcome) return ["unchecked", "Not checked", outcome.reason];
  const { snippet, earlier, policy } = outcome.findings;
  const remark = errorsIn(earlier) ? " The earlier cell is denied, so it counts as never run." : "";
  if (outcome.verdict === "denied") {
    const count = errorsIn(snippet);
    const text = `${count} ${count === 1 ? "finding stops" : "findings stop"} this snippet.`;
    return ["denied", "Denied", text + remark];
  }
  return errorsIn(policy)
    ? ["doubtful", "The policy has errors", `As it stands, it lets this snippet pass.${remark}`]
    : ["allowed", "Allowed", `It may run, in the sandbox only.${remark}`];
}

function itemFor(finding: PlacedFinding, reveal: () => void): HTMLElement {
  const { severity, rule, line, column, start } = finding;
  const name = severity === "warning" ? `warning: ${rule}` : rule;
  const place = start === undefined ? "in the profile" : `line ${line}, column ${column}`;
  const button = element(
    "button",
    `finding ${severity}`,
    element("span", "heading", element("span", "rule", name), element("span", "", place)),
    prose("", finding.message),
    prose("hint", finding.hint),
  );
  button.addEventListener("click", reveal);
  return element("li", "", button);
}

function listsFor(outcome: Outcome, reveal: Reveal): HTMLElement[] {
  return HEADINGS.flatMap(([source, heading]) => {
    const findings = outcome.findings[source] ?? [];
    const items = findings.slice(0, MOST_LISTED).map((it) => itemFor(it, () => reveal(source, it)));
    if (findings.length > MOST_LISTED) {
      items.push(element("li", "more", `And ${findings.length - MOST_LISTED} more.`));
    }
    return items.length > 0 ? [element("h3", "", heading), element("ol", "", ...items)] : [];
  });
}

/** The old verdict goes at once, since it is not about the new text. */
export function showWaiting(): void {
  showVerdict("waiting", "Checking…", "There is no verdict yet.");
  byId("retry").hidden = true;
}

export function showOutcome(outcome: Outcome, reveal: Reveal): void {
  const texts = "feedback" in outcome ? outcome : undefined;
  byId("findings").replaceChildren(...listsFor(outcome, reveal));
  byId("for-model").hidden = !texts;
  byId("feedback").textContent = texts?.feedback ?? "";
  byId("instruction").textContent = texts?.instruction ?? "";
  byId("retry").hidden = outcome.verdict !== "failed";
  showVerdict(...verdictOn(outcome));
}

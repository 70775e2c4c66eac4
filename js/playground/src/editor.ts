import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  StreamLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { element, prose } from "./elements.js";
import type { PlacedFinding } from "./outcome.js";

// Tens of thousands would hold up typing. The verdict counts them all.
const MOST_MARKS = 1000;
const LANGUAGES = { python: pythonLanguage, toml: StreamLanguage.define(toml) };

// The colours are the page's, which follow the reader's light or dark setting.
const HIGHLIGHTS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--keyword)" },
  { tag: tags.string, color: "var(--string)" },
  { tag: [tags.number, tags.bool, tags.atom, tags.null], color: "var(--number)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: tags.function(tags.propertyName), color: "var(--accent)" },
  { tag: tags.function(tags.variableName), color: "var(--accent)" },
]);

function severityStyles(severity: string) {
  const colour = `var(--${severity})`;
  return {
    [`.cm-lintRange-${severity}`]: {
      background: `color-mix(in srgb, ${colour} 13%, transparent)`,
      textDecoration: `underline wavy ${colour} 1px`,
      textDecorationSkipInk: "none",
      textUnderlineOffset: "3px",
    },
    [`.cm-lint-marker-${severity}`]: { content: "normal", background: colour },
    [`.cm-diagnostic-${severity}`]: { borderLeft: `3px solid ${colour}` },
  };
}

const THEME = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  "&.cm-focused .cm-gutters": { boxShadow: "inset 2px 0 var(--accent)" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--text)" },
  ".cm-gutters": { border: "none", background: "transparent", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "34px" },
  ".cm-gutter-lint": { width: "16px" },
  ".cm-gutter-lint .cm-gutterElement": { padding: "0.55em 4px 0" },
  ".cm-lint-marker": { width: "7px", height: "7px", borderRadius: "50%" },
  ".cm-specialChar": { color: "var(--error)" },
  ".cm-tooltip": {
    maxWidth: "min(440px, 90vw)",
    border: "1px solid var(--line)",
    background: "var(--panel)",
    boxShadow: "0 4px 16px #0003",
  },
  ".cm-diagnostic": { padding: "6px 10px", fontFamily: "system-ui, sans-serif" },
  ".cm-diagnosticText span": { display: "block" },
  ...severityStyles("error"),
  ...severityStyles("warning"),
});

export class Editor {
  readonly #view: EditorView;

  constructor(
    parent: HTMLElement,
    label: string,
    language: keyof typeof LANGUAGES,
    onChange: () => void,
  ) {
    this.#view = new EditorView({
      parent,
      extensions: [
        LANGUAGES[language],
        THEME,
        syntaxHighlighting(HIGHLIGHTS),
        lineNumbers(),
        lintGutter(),
        highlightSpecialChars(),
        bracketMatching(),
        history(),
        indentOnInput(),
        indentUnit.of("    "),
        keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, "aria-describedby": "keys" }),
        EditorView.updateListener.of((update) => update.docChanged && onChange()),
      ],
    });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** The reader can undo it. */
  set text(insert: string) {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
  }

  mark(findings: readonly PlacedFinding[]): void {
    const diagnostics = findings
      .slice(0, MOST_MARKS)
      .flatMap(({ start, end, severity, message, hint }): Diagnostic[] => {
        if (start === undefined || end === undefined) return [];
        const renderMessage = () => element("span", "", prose("", message), prose("hint", hint));
        return [{ from: start, to: end, severity, message, renderMessage }];
      });
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  reveal({ start = 0, end = start }: PlacedFinding): void {
    this.#view.dom.closest("details")?.setAttribute("open", "");
    this.#view.focus();
    this.#view.dispatch({ selection: { anchor: end, head: start }, scrollIntoView: true });
  }
}

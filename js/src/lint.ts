// Finds the mistakes in a policy.
import { textIn } from "./arguments.js";
import { FILES_NEED_NODE, pathOfText, type TextOptions } from "./policy.js";
import { remembered } from "./remembered_files.js";
import { callAlone, platformFiles, textOf } from "./runtime.js";
import { spansIn } from "./spans.js";
import { noFiles } from "./system.js";
import type { LintFinding, LintReport } from "./types.js";

const ABOUT_FILES = ["missing-parent", "invalid-tables"];

/** As `snipgate policy lint`. A policy that does not load gives findings, and no exception. */
export function lint(toml: string, options: TextOptions = {}): LintReport {
  const texts = [textIn(toml, "a policy's text"), pathOfText(options)];
  const files = remembered(platformFiles());
  const answer = callAlone({ name: "lint", texts, system: { files } });
  const { path, ...report }: LintReport & { path: string } = JSON.parse(textOf(answer)).results[0];
  const spanOf = spansIn(toml);
  const lacksFiles = files.wereAsked() && platformFiles() === noFiles;
  const placed = (it: LintFinding) => ({
    ...it,
    ...(it.path === path && spanOf(it)),
    ...(lacksFiles && ABOUT_FILES.includes(it.rule) && !it.suggestion && { hint: FILES_NEED_NODE }),
  });
  return {
    ...report,
    findings: report.findings.map(placed),
    accepted: report.accepted.map(placed),
  };
}

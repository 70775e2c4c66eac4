#include "api/check/part_builder.h"

#include <algorithm>

namespace snipgate::prompts {
namespace {

constexpr std::size_t kLongestQuoted = 8192;

Finding unmet_counter_example(const Mark& mark, const std::vector<Finding>& findings) {
  Finding unmet{.rule = "counter-example",
                .message = "This counter-example is allowed.",
                .hint =
                    "Tighten the policy, or correct the prompt. A missing `df` or an undefined "
                    "name counts only if the mark names that rule."};
  const auto other = std::ranges::find_if(findings, refuses);
  if (other != findings.end()) {
    unmet.message =
        "This counter-example is refused by `" + other->rule + "`, not by `" + mark.rule + "`.";
    unmet.hint = "Tighten the policy, or correct the mark.";
  }
  return unmet;
}

}  // namespace

void PartBuilder::add(const Block& block) {
  TracedText code = block.mark.kind == MarkKind::kNone ? block.code : dedented(block.code);
  // An unclosed fence of another language has a finding, and no code.
  std::vector<Finding> findings = code.text().empty() && !block.findings.empty()
                                      ? std::vector<Finding>()
                                      : findings_in(code, block.mark);
  add_checked(block, code, std::move(findings));
}

void PartBuilder::add_checked(const Block& block, const TracedText& code,
                              std::vector<Finding> findings) {
  const Mark& mark = block.mark;
  part_.code += part_.code.empty() || part_.code.ends_with('\n') ? "" : "\n";
  part_.code += block.code.text();
  const bool refused = std::ranges::any_of(findings, refuses);
  const bool as_marked = std::ranges::any_of(findings, [&mark](const Finding& finding) {
    return refuses(finding) && (mark.rule.empty() || finding.rule == mark.rule);
  });
  const bool is_counter_example = mark.kind == MarkKind::kCounterExample;
  part_.allowed = part_.allowed && !refused && block.findings.empty();
  part_.passed =
      part_.passed && (is_counter_example ? as_marked : !refused) && block.findings.empty();
  for (const SpanFinding& it : block.findings) {
    add_in_file({.rule = std::string(it.rule), .message = it.message, .hint = it.hint},
                {it.span.begin, it.span.end});
  }
  if (is_counter_example && !as_marked) {
    add_in_file(unmet_counter_example(mark, findings), block.opening);
  }
  const std::size_t own_size =
      (mark.kind == MarkKind::kNone ? block.code : dedented(block.code)).text().size();
  place_findings(code, code.text().size() - std::min(own_size, code.text().size()),
                 std::move(findings));
}

void PartBuilder::add_findings(const TracedText& code, std::vector<Finding> findings) {
  if (std::ranges::any_of(findings, refuses)) {
    part_.allowed = false;
    part_.passed = false;
  }
  place_findings(code, 0, std::move(findings));
}

void PartBuilder::refuse(Finding finding, std::size_t offset) {
  part_.allowed = false;
  part_.passed = false;
  add_in_file(std::move(finding), {offset, offset});
}

void PartBuilder::place_findings(const TracedText& code, std::size_t implied,
                                 std::vector<Finding> findings) {
  const Lines lines(code.text());
  for (Finding& finding : findings) {
    const Range range = lines.range_of(finding);
    const Range origin = code.origin(range);
    // An implied import is not in the file, so it cannot be quoted.
    if (range.begin < implied) {
      add_in_file(std::move(finding), origin);
      continue;
    }
    const std::size_t end = finding.end_line == finding.line ? finding.end_column - 1 : SIZE_MAX;
    quote(lines.line(finding.line), finding.column - 1, end);
    place(std::move(finding), origin);
  }
}

void PartBuilder::add_in_file(Finding finding, Range origin) {
  const std::size_t begin = file_.position(origin.begin).column - 1;
  const std::string_view line = file_.line(file_.position(origin.begin).line);
  quote(line, begin,
        begin + file_.characters_before(origin.end) - file_.characters_before(origin.begin));
  place(std::move(finding), origin);
}

// A marked block may be any piece of a program, so `code` can gain imports.
std::vector<Finding> PartBuilder::findings_in(TracedText& code, const Mark& mark) const {
  if (mark.kind == MarkKind::kNone || is_about_completeness(mark.rule)) {
    return checker_.validator.check(code.text(), checker_.request).findings;
  }
  std::vector<Finding> findings = findings_in_fragment(code, checker_.validator, checker_.request);
  if (mark.kind == MarkKind::kCounterExample) {
    std::erase_if(findings, [](const Finding& it) { return is_about_completeness(it.rule); });
  }
  return findings;
}

void PartBuilder::quote(std::string_view line, std::size_t begin, std::size_t end) {
  if (part_.quotes.size() < kMostShownFindings) {
    part_.quotes.push_back({std::string(line.size() > kLongestQuoted ? "" : line), begin, end});
  }
}

Position PartBuilder::place_of(std::size_t offset) const {
  if (only_line_ == 0) {
    return file_.position(offset);
  }
  return {only_line_, static_cast<std::uint32_t>(file_.characters_before(offset) + 1)};
}

void PartBuilder::place(Finding finding, Range origin) {
  const Position begin = place_of(origin.begin);
  const Position end = place_of(origin.end);
  finding.line = begin.line;
  finding.column = begin.column;
  finding.end_line = end.line;
  finding.end_column = end.column;
  part_.findings.push_back(std::move(finding));
}

}  // namespace snipgate::prompts

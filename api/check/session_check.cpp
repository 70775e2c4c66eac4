#include "api/check/session_check.h"

#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "analyzer/policy/policy.h"

namespace snipgate::prompts {
namespace {

// Each cell is checked with all the code before it, so the work grows with the square of the size.
constexpr std::size_t kMostBytesReread = std::size_t{64} << 20;

bool is_undefined_name(const Finding& finding) { return finding.rule == "undefined-name"; }

// The code of the cell at `last`, after that of the cells before it.
TracedText joined_cells(std::span<const RecordedCell> cells, std::size_t last) {
  std::vector<const TracedText*> codes;
  for (std::optional<std::size_t> at = last; at; at = cells[*at].previous) {
    codes.push_back(&cells[*at].block.code);
  }
  std::ranges::reverse(codes);
  TracedText program;
  for (const TracedText* code : codes) {
    const std::size_t size = code->text().size();
    program.append(*code, {0, size});
    program.append_instead("\n", code->origin({size, size}));
  }
  return program;
}

void check_result(const Checker& checker, const TracedText& program, PartBuilder& builder) {
  std::vector<Finding> findings = checker.validator.check(program.text(), checker.request).findings;
  std::erase_if(findings, [](const Finding& it) {
    return is_undefined_name(it) || !is_about_completeness(it.rule);
  });
  builder.add_findings(program, std::move(findings));
}

}  // namespace

History SessionCheck::add(const Block& cell, const History& before) {
  if (bytes_reread_ > kMostBytesReread) {
    return before;
  }
  bytes_reread_ += bytes_allowed_;
  if (bytes_reread_ > kMostBytesReread) {
    builder_.refuse(
        {.rule = "analysis-limit",
         .message = "The session is too long, so this cell and the later ones were not checked.",
         .hint = "Split it into shorter ones."},
        cell.opening.begin);
    return before;
  }
  const CheckRequest request{.history = before};
  Report report = checker_.validator.check(cell.code.text(), request);
  if (report.approved && cell.findings.empty()) {
    bytes_allowed_ += cell.code.text().size();
    builder_.add_checked(cell, cell.code, std::move(report.findings));
    return {*report.approved, CellEnding::kFailed};
  }
  add_after_refusal(cell, request, std::move(report.findings));
  note_refused(cell);
  return before;
}

// The part has failed already. Names that are undefined only because of that would bury the cause,
// and the rules say nothing about their use, so the cell is checked again as if they were there.
void SessionCheck::add_after_refusal(const Block& cell, const CheckRequest& request,
                                     std::vector<Finding> findings) {
  const std::string_view text = cell.code.text();
  const Lines lines(text);
  const auto follows = [&](const Finding& it) {
    return is_undefined_name(it) && refused_words_.contains(part_of(text, lines.range_of(it)));
  };
  if (std::ranges::none_of(findings, follows)) {
    return builder_.add_checked(cell, cell.code, std::move(findings));
  }
  std::erase_if(findings, [&](const Finding& it) { return !is_undefined_name(it) || follows(it); });
  builder_.add_checked(cell, cell.code, std::move(findings));
  TracedText code = cell.code;
  std::vector<Finding> others = findings_in_fragment(code, checker_.validator, request);
  const std::size_t implied = code.text().size() - std::min(text.size(), code.text().size());
  const Lines with_imports(code.text());
  std::erase_if(others, [&](const Finding& it) {
    return is_undefined_name(it) || with_imports.range_of(it).begin < implied;
  });
  builder_.add_findings(code, std::move(others));
}

void SessionCheck::note_refused(const Block& cell) {
  static const RE2 kWord(R"(([\w\x80-\xff]+))", RE2::Latin1);
  re2::StringPiece rest(cell.code.text());
  for (std::string word; RE2::FindAndConsume(&rest, kWord, &word);) {
    refused_words_.insert(word);
  }
}

void check_recorded_cells(const Checker& checker, std::span<const RecordedCell> cells,
                          PartBuilder& builder) {
  std::vector<bool> has_next(cells.size());
  for (const RecordedCell& cell : cells) {
    if (cell.previous) {
      has_next[*cell.previous] = true;
    }
  }
  const Policy& policy = *checker.validator.policy();
  const bool needs_result = policy.df == ResultUse::kRequired || policy.input_required;
  SessionCheck session(checker, builder);
  std::vector<History> after(cells.size());
  for (std::size_t at = 0; at < cells.size(); ++at) {
    const auto& [block, previous] = cells[at];
    if (!previous && !has_next[at]) {
      builder.add(block);
      continue;
    }
    after[at] = session.add(block, previous ? after[*previous] : session.start());
    if (!has_next[at] && needs_result && builder.is_allowed()) {
      check_result(checker, joined_cells(cells, at), builder);
    }
  }
}

}  // namespace snipgate::prompts

// Writes a comparison in the formats for CI systems.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <span>

#include "api/render/gate.h"
#include "review/diff/report.h"

namespace snipgate::diff {
namespace {

// More would be cut off in a comment.
constexpr std::size_t kCasesOfAFinding = 8;

std::string acceptance_sentence(const std::optional<std::string>& reason) {
  return reason ? "Accepted: " + *reason : "";
}

// Where a result belongs that has no place of its own. SARIF on GitHub needs one for each.
const std::string& policy_file_in(const Comparison& comparison) {
  return comparison.after.file.empty() ? comparison.before.file : comparison.after.file;
}

GateItem item_of(const Change& change, const std::string& policy_file) {
  GateItem item{.path = change.file.empty() ? policy_file : change.file,
                .part = change.key,
                .passed = !loosens(change.direction) || change.accepted.has_value()};
  if (change.direction == Direction::kEqual) {
    return item;
  }
  std::string message = change.message;
  if (const std::string_view note = note_on(change); !note.empty()) {
    message += fmt::format(" ({})", note);
  }
  for (const Witness& witness : change.witnesses) {
    item.example += fmt::format("# {}\n{}", outcome_of(witness), abridged(witness.source));
  }
  item.findings.push_back({.rule = fmt::format("policy-{}", name_of(change.direction)),
                           .severity = item.passed ? Severity::kWarning : Severity::kError,
                           .line = change.line,
                           .end_line = change.line,
                           .message = message + ".",
                           .hint = acceptance_sentence(change.accepted)});
  return item;
}

GateItem item_of(const ChangedSnippet& snippet) {
  GateItem item{.path = snippet.path,
                .part = fmt::format("{}newly {}",
                                    snippet.line > 0 ? fmt::format("line {}, ", snippet.line) : "",
                                    snippet.newly_allowed ? "allowed" : "refused"),
                .passed = snippet.newly_allowed || snippet.accepted.has_value(),
                .findings = snippet.findings};
  for (Finding& finding : item.findings) {
    finding.message.insert(0, snippet.newly_allowed ? "No longer reported: " : "");
    if (item.passed) {
      finding.severity = Severity::kWarning;
      finding.hint = acceptance_sentence(snippet.accepted);
    }
  }
  return item;
}

// One item for each class. These never fail the gate; the changes that allow them do.
std::vector<GateItem> bypass_items(const Comparison& comparison) {
  std::map<std::string, std::vector<std::string>> by_class;
  for (const Bypass& bypass : comparison.bypasses) {
    const std::size_t slash = bypass.id.find('/');
    by_class[bypass.id.substr(0, slash)].push_back("`" + bypass.id.substr(slash + 1) + "`");
  }
  std::vector<GateItem> items;
  for (const auto& [name, cases] : by_class) {
    GateItem& item =
        items.emplace_back(GateItem{policy_file_in(comparison), "bypass cases of " + name});
    for (std::size_t at = 0; at < cases.size(); at += kCasesOfAFinding) {
      const auto some = std::span(cases).subspan(at, std::min(kCasesOfAFinding, cases.size() - at));
      item.findings.push_back(
          {.rule = "bypass-passes",
           .severity = Severity::kWarning,
           .line = 0,
           .message = fmt::format("The check no longer refuses {}.", fmt::join(some, ", "))});
    }
  }
  return items;
}

void add_corpus_failures(const Comparison& comparison, GateWriter& writer) {
  for (const std::string& failure : comparison.corpus_failures()) {
    writer.add(
        {.path = policy_file_in(comparison), .part = "corpus", .passed = false, .error = failure});
  }
  if (comparison.corpus) {
    for (const UnreadInput& input : comparison.corpus->unread) {
      writer.add({.path = input.path, .passed = false, .error = input.message});
    }
  }
}

}  // namespace

std::string comparison_for_ci(const Comparison& comparison, std::string_view format) {
  std::string text;
  const auto writer = gate_writer(
      format,
      {"snipgate policy diff",
       fmt::format("`{}`, compared with `{}`", comparison.after.label, comparison.before.label)},
      [&text](std::string_view part) { text += part; });
  add_corpus_failures(comparison, *writer);
  // A comment has limited room, so what was accepted stands before what is harmless.
  for (const bool loosening : {true, false}) {
    for (const Change& change : comparison.changes) {
      if (loosens(change.direction) == loosening) {
        writer->add(item_of(change, policy_file_in(comparison)));
      }
    }
    for (const ChangedSnippet& snippet : comparison.changed_snippets) {
      if (snippet.newly_allowed != loosening) {
        writer->add(item_of(snippet));
      }
    }
  }
  for (const GateItem& item : bypass_items(comparison)) {
    writer->add(item);
  }
  std::vector<std::string> summary = {summary_of(comparison)};
  for (const std::string& note : comparison.notes) {
    summary.push_back("Note: " + note + ".");
  }
  for (std::string& line : corpus_lines(comparison)) {
    summary.push_back(std::move(line));
  }
  if (comparison.count_unaccepted() > 0) {
    summary.push_back(advice_on(comparison));
  }
  writer->finish(comparison.passed(), summary);
  return text;
}

}  // namespace snipgate::diff

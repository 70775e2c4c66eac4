// Writes a comparison as text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "analyzer/source/text.h"
#include "api/render/left_out.h"
#include "api/render/wording.h"
#include "base/terminal.h"
#include "review/diff/report.h"

namespace snipgate::diff {
namespace {

// Wider than the longest name of a direction.
constexpr std::string_view kIndent = "          ";
constexpr std::size_t kMostShownLines = 8;
constexpr std::size_t kMostShownColumns = 80;
constexpr std::size_t kMostShownSnippets = 50;
constexpr std::size_t kMostNamedRules = 3;

std::vector<std::string_view> lines_in(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(take_field(text, "\n"));
  }
  return lines;
}

std::string_view ink_of(Direction direction) {
  return direction == Direction::kEqual      ? ink::kFaint
         : direction == Direction::kStricter ? ink::kGreen
         : direction == Direction::kLooser   ? ink::kRed
                                             : ink::kYellow;
}

std::string most_frequent(const std::map<std::string, std::size_t>& rules) {
  std::vector<std::pair<std::string, std::size_t>> sorted(rules.begin(), rules.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& it) { return it.second; });
  std::string text;
  for (std::size_t at = 0; at < std::min(sorted.size(), kMostNamedRules); ++at) {
    text += fmt::format("{}{} ({})", at == 0 ? "" : ", ", sorted[at].first, sorted[at].second);
  }
  return text;
}

class TextReport {
 public:
  TextReport(const Comparison& comparison, const RenderOptions& options)
      : it_(comparison), paint_{options.colour} {}

  std::string write() && {
    text_ = fmt::format("Comparing {} with {}\n", paint_(ink::kBold, printable(it_.before.label)),
                        paint_(ink::kBold, printable(it_.after.label)));
    for (const std::string& note : it_.notes) {
      text_ += "Note: " + printable(note) + ".\n";
    }
    // Changes that take one line have no blank line between them.
    bool was_long = true;
    for (const Change& change : it_.changes) {
      const bool is_long = change.affects == Affects::kCheck || change.accepted;
      text_ += was_long || is_long ? "\n" : "";
      was_long = is_long;
      write_change(change);
    }
    write_bypasses();
    write_changed_snippets();
    write_corpus();
    write_advice();
    const std::string summary = summary_of(it_);
    const std::size_t colon = summary.find(':');
    return text_ + "\n" +
           paint_(it_.corpus_failures().empty() ? ink_of(it_.verdict()) : ink::kRed,
                  summary.substr(0, colon)) +
           summary.substr(colon) + "\n";
  }

 private:
  void detail(std::string_view line) { text_ += fmt::format("{}{}\n", kIndent, line); }

  void heading(std::string_view ink, std::string_view word, std::string_view line) {
    text_ += fmt::format("{}{}{}\n", paint_(ink, word), kIndent.substr(word.size()), line);
  }

  void write_acceptance(const std::optional<std::string>& reason) {
    if (reason) {
      detail(paint_(ink::kBlue, "accepted: ") + printable(*reason));
    }
  }

  void write_change(const Change& change) {
    const bool is_long = change.affects == Affects::kCheck;
    const std::string_view note = note_on(change);
    heading(ink_of(change.direction),
            change.direction == Direction::kEqual ? "neutral" : name_of(change.direction),
            fmt::format("{}: {}{}", paint_(ink::kBold, change.key), printable(change.message),
                        is_long ? "" : paint_(ink::kFaint, fmt::format(" ({})", note))));
    for (const Witness& witness : change.witnesses) {
      const std::string source = abridged(witness.source);
      for (const std::string_view line : lines_in(source)) {
        detail(paint_(ink::kFaint, "  | ") + printable(line));
      }
      detail("  " + printable(outcome_of(witness)));
    }
    if (is_long && !note.empty()) {
      detail(paint_(ink::kFaint, fmt::format("  {}", note)));
    }
    write_acceptance(change.accepted);
  }

  void write_bypasses() {
    if (it_.bypasses.empty()) {
      return;
    }
    text_ += fmt::format("\nBypass cases that now pass the check, {} of {}:\n", it_.bypasses.size(),
                         it_.bypasses_tried);
    std::size_t width = 0;
    for (const Bypass& bypass : it_.bypasses) {
      width = std::max(width, bypass.id.size());
    }
    for (const Bypass& bypass : it_.bypasses) {
      text_ +=
          fmt::format("  {:{}}  {}\n", bypass.id, width, paint_(ink::kFaint, "was " + bypass.rule));
    }
  }

  void write_changed_snippets() {
    if (it_.snippets_tried == (it_.corpus ? it_.corpus->refused_by_both : 0)) {
      return;
    }
    text_ += it_.changed_snippets.empty()
                 ? fmt::format("\nNo verdict changes on your {}.\n",
                               counted(it_.snippets_tried, "snippet"))
                 : fmt::format("\nYour snippets whose verdict changes, {} of {}:\n",
                               it_.changed_snippets.size(), it_.snippets_tried);
    // What fails comes first, since a recording may have thousands.
    std::vector<const ChangedSnippet*> shown;
    shown.reserve(it_.changed_snippets.size());
    for (const ChangedSnippet& snippet : it_.changed_snippets) {
      shown.push_back(&snippet);
    }
    if (shown.size() > kMostShownSnippets) {
      std::stable_partition(shown.begin(), shown.end(), [](const ChangedSnippet* it) {
        return !it->newly_allowed && !it->accepted;
      });
      shown.resize(kMostShownSnippets);
    }
    for (const ChangedSnippet* changed : shown) {
      const ChangedSnippet& snippet = *changed;
      const Finding& first = snippet.findings.front();
      heading(
          snippet.newly_allowed ? ink::kYellow : ink::kRed,
          snippet.newly_allowed ? "allowed" : "refused",
          printable(fmt::format("{}:{}: {}{}: {}", snippet.path, first.line,
                                snippet.newly_allowed ? "was " : "", first.rule, first.message)));
      write_acceptance(snippet.accepted);
    }
    if (const std::size_t more = it_.changed_snippets.size() - shown.size(); more > 0) {
      text_ += fmt::format("... and {} more; --format json lists them all.\n", more);
    }
  }

  void write_corpus() {
    const std::vector<std::string> lines = corpus_lines(it_);
    text_ += lines.empty() ? "" : "\n";
    for (const std::string& line : lines) {
      text_ += printable(line) + "\n";
    }
  }

  void write_advice() {
    if (it_.count_unaccepted() > 0) {
      text_ += "\n" + printable(advice_on(it_)) + "\n";
    }
  }

  const Comparison& it_;
  Painter paint_;
  std::string text_;
};

}  // namespace

std::string summary_of(const Comparison& comparison) {
  std::map<Direction, std::size_t> counts;
  std::size_t accepted = 0;
  std::size_t refused = 0;
  for (const Change& change : comparison.changes) {
    ++counts[change.direction];
    accepted += change.accepted ? 1 : 0;
  }
  for (const ChangedSnippet& snippet : comparison.changed_snippets) {
    refused += snippet.newly_allowed ? 0 : 1;
    accepted += snippet.accepted ? 1 : 0;
  }
  std::vector<std::string> kinds;
  for (const Direction way :
       {Direction::kLooser, Direction::kMixed, Direction::kStricter, Direction::kEqual}) {
    if (counts[way] > 0) {
      kinds.push_back(
          fmt::format("{} {}", counts[way], way == Direction::kEqual ? "neutral" : name_of(way)));
    }
  }
  std::string text = fmt::format("{}: ", name_of(comparison.verdict()));
  text += kinds.empty() ? "no changes"
                        : fmt::format("{} ({})", counted(comparison.changes.size(), "change"),
                                      fmt::join(kinds, ", "));
  if (!comparison.bypasses.empty()) {
    text += fmt::format(", {} newly passing", counted(comparison.bypasses.size(), "bypass case"));
  }
  text += refused > 0 ? fmt::format(", {} newly refused", counted(refused, "snippet")) : "";
  text += accepted > 0 ? fmt::format("; {} accepted", accepted) : "";
  const std::size_t open = comparison.count_unaccepted();
  text += open > 0 ? fmt::format("; {} not accepted", open) : "";
  return text + (comparison.corpus_failures().empty()
                     ? "."
                     : "; failed: your corpus was not compared in full.");
}

std::vector<std::string> corpus_lines(const Comparison& comparison) {
  if (!comparison.corpus) {
    return {};
  }
  const CorpusGaps& gaps = *comparison.corpus;
  std::vector<std::string> lines = skipped_lines(gaps.skipped);
  for (std::string& line : left_out_lines(gaps.left_out)) {
    lines.push_back(std::move(line));
  }
  if (gaps.without_code > 0) {
    lines.push_back(
        fmt::format("No code was found in {} of your files or outputs.", gaps.without_code));
  }
  if (gaps.refused_by_both > 0) {
    lines.push_back(fmt::format("Both policies refuse {} of your {}; the most frequent rules: {}.",
                                gaps.refused_by_both, counted(comparison.snippets_tried, "snippet"),
                                most_frequent(gaps.rules)));
  }
  const std::vector<std::string> failures = comparison.corpus_failures();
  lines.insert(lines.end(), failures.begin(), failures.end());
  return lines;
}

std::string advice_on(const Comparison& comparison) {
  return fmt::format(
      "If this is intended, run the same command with `--accept {} --reason TEXT`, and commit that "
      "file.",
      comparison.accept_file.value_or("FILE"));
}

std::string_view note_on(const Change& change) {
  if (change.affects != Affects::kCheck) {
    return change.affects == Affects::kRun ? "affects only a run" : "changes no verdict by itself";
  }
  if (change.witnesses.empty()) {
    return "no snippet was found that shows it, but it counts";
  }
  if (change.direction == Direction::kMixed && change.witnesses.size() == 1) {
    return change.witnesses.front().newly_allowed
               ? "it may also refuse more, but no snippet was found that shows it"
               : "it may also allow more, but no snippet was found that shows it";
  }
  return "";
}

std::string outcome_of(const Witness& witness) {
  const std::string inputs =
      witness.inputs.empty() ? ""
                             : fmt::format("with the input {}, ", fmt::join(witness.inputs, ", "));
  return witness.newly_allowed
             ? fmt::format("{}now passes; was refused by {}", inputs, witness.rule)
             : fmt::format("{}passed; is now refused by {}", inputs, witness.rule);
}

std::string abridged(std::string_view source) {
  const std::vector<std::string_view> lines = lines_in(source);
  std::size_t shown = std::min(lines.size(), kMostShownLines);
  while (shown > 0 && lines[shown - 1].empty()) {
    --shown;
  }
  std::string text;
  bool is_cut = shown < lines.size();
  for (std::size_t at = 0; at < shown; ++at) {
    const std::string line =
        fitted(lines[at].substr(0, 8 * kMostShownColumns), kMostShownColumns).text;
    is_cut = is_cut || line != printable(lines[at].substr(0, 8 * kMostShownColumns));
    text += line + "\n";
  }
  return is_cut ? fmt::format("{}# cut short: {} and {} in all\n", text,
                              counted(lines.size(), "line"), counted(source.size(), "byte"))
                : text;
}

std::string comparison_as_text(const Comparison& comparison, const RenderOptions& options) {
  return TextReport(comparison, options).write();
}

}  // namespace snipgate::diff

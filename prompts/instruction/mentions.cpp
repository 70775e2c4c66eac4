#include "prompts/instruction/mentions.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/source/fences.h"
#include "analyzer/source/lines.h"
#include "base/re2_text.h"

namespace snipgate::instruction {

std::span<const DataFile> library_files();

namespace {

using re2::StringPiece;

struct Library {
  std::string module;
  // It is a common word too, so it counts only where it is plainly meant as a library.
  bool is_common = false;
};

// By each spelling, in lower case.
const std::map<std::string, Library>& libraries() {
  static const auto kLibraries = [] {
    static const RE2 kRow(R"((?m)^(\w+)(\??)(.*)$)");
    std::map<std::string, Library> found;
    StringPiece rest = re2_text(library_files().front().second);
    for (std::string module, common, titles;
         RE2::FindAndConsume(&rest, kRow, &module, &common, &titles);) {
      found[lower_case(module)] = {module, !common.empty()};
      static const RE2 kWord(R"((\S+))");
      StringPiece others(titles);
      for (std::string title; RE2::FindAndConsume(&others, kWord, &title);) {
        found[lower_case(title)] = {module, false};
      }
    }
    return found;
  }();
  return kLibraries;
}

bool is_negative(std::string_view words) {
  static const RE2 kNegation(
      R"((?i)\b(not|no|never|none|neither|nor|cannot|without|avoid\w*|except|unlike|instead of|)"
      R"(rather than|in place of|forbid\w*|bann?e?d?|block(ed|list)|den(y|ied)|refus\w+|reject\w*|prohibit\w*|)"
      R"(disallow\w*|unavailable|unsupported|off.limits|fails?)\b|n(?:'|\x{2019})t\b)");
  return RE2::PartialMatch(re2_text(words), kNegation);
}

// As in "... is not installed".
bool is_ruled_out_by(std::string_view after) {
  static const RE2 kRuledOut(
      R"((?i)\b(is|are|was|were|will|would|can|may|must|should|do|does|gets?)\s+(\w+\s+)?)"
      R"((not|never|no longer|fail|forbidden|banned|blocked|denied|refused|rejected|prohibited|)"
      R"(disallowed|unavailable|unsupported|off.limits)\b|\bcannot\b|n(?:'|\x{2019})t\b|)"
      R"(^\W*(not|never|forbidden|banned|unavailable)\s*(available|allowed|installed|supported|\W*$))");
  return RE2::PartialMatch(re2_text(after), kRuledOut);
}

bool is_meant_as_a_library(std::string_view before, std::string_view word, std::string_view after) {
  static const RE2 kBefore(R"((?i)(`|\b(import|install|module|library|package)\s+)$)");
  static const RE2 kAfter(R"((?i)^\W?\s+(library|module|package)\b)");
  static const RE2 kMember(R"(^\w+\.[a-z_]\w+)");
  return RE2::PartialMatch(re2_text(before), kBefore) ||
         RE2::PartialMatch(re2_text(after), kAfter) ||
         (RE2::PartialMatch(re2_text(word), kMember) && after.starts_with('('));
}

class ProseReader {
 public:
  ProseReader(const prompts::TracedText& passage, const Policy& policy)
      : passage_(passage), text_(passage.text()), policy_(policy) {}

  // Paragraphs, headings and list items are each read as a whole, however they are wrapped.
  void read(Range part) {
    static const RE2 kStart(R"(^\s*(#+\s|[-*+]\s|\d+[.)]\s|\||<|$))");
    const std::string_view text = text_.substr(0, part.end);
    Range block{part.begin, part.begin};
    for (std::size_t next = part.begin; next < part.end;) {
      const Range line = line_from(text, next);
      next = after_line(text, line);
      const auto fence = fence_opened_by(text, line);
      if (fence || is_heading(block) || RE2::PartialMatch(re2_text(part_of(text, line)), kStart)) {
        read_block(block);
        block.begin = line.begin;
      }
      block.end = line.end;
      if (fence) {
        next = read_fence(text_, *fence, next).next;
        block = {next, next};
      }
    }
    read_block(block);
  }

  std::vector<SpanFinding> findings() && { return std::move(findings_); }

 private:
  bool is_heading(Range block) const { return trimmed(part_of(text_, block)).starts_with('#'); }

  void read_block(Range block) {
    static const RE2 kListItem(R"(^([-*+]|\d+[.)])\s)");
    // The end of a sentence, or a word that reverses its sense.
    static const RE2 kBreak(
        R"((?i)([.!?;](?:\s|$)|\b(?:but|however|so)\b|(?:[,:\x{2013}\x{2014}]|\s-)\s*(?:and\s+|then\s+|just\s+|please\s+)?)"
        R"((?:use|prefer|try|import|call|choose)\b))");
    const std::string_view words = trimmed(part_of(text_, block));
    if (words.empty()) {
      return;
    }
    StringPiece rest = re2_text(words);
    const bool is_item = RE2::Consume(&rest, kListItem);
    std::string_view clause;
    for (bool is_first = true; !rest.empty(); is_first = false) {
      StringPiece mark;
      const StringPiece start = rest;
      if (!RE2::FindAndConsume(&rest, kBreak, &mark)) {
        mark = rest = start.substr(start.size());
      }
      clause = {start.data(), static_cast<std::size_t>(mark.data() - start.data())};
      if (!is_item || !list_is_negative_ || !is_first) {
        read_clause(clause);
      }
    }
    if (!is_item) {
      list_is_negative_ = (is_heading(block) || words.ends_with(':') || words.ends_with("**")) &&
                          is_negative(clause);
    }
  }

  void read_clause(std::string_view clause) {
    static const RE2 kName(R"(([\pL_]\w*(?:[.-]\w+)*))");
    // So that a long clause is read in linear time.
    constexpr std::size_t kNear = 200;
    StringPiece rest = re2_text(clause);
    for (StringPiece found; RE2::FindAndConsume(&rest, kName, &found);) {
      const std::string_view word(found.data(), found.size());
      const auto library = libraries().find(lower_case(root_of(word)));
      if (library == libraries().end()) {
        continue;
      }
      const auto at = static_cast<std::size_t>(word.data() - clause.data());
      const std::string_view before = clause.substr(at - std::min(at, kNear), std::min(at, kNear));
      const std::string_view after = clause.substr(at + word.size(), kNear);
      const bool is_in_a_path = before.ends_with('/') || after.starts_with('/');
      if ((!is_in_a_path || !library->second.is_common) &&
          before.find("://", before.find_last_of(" \t\r\n") + 1) == std::string_view::npos &&
          (!library->second.is_common || is_meant_as_a_library(before, word, after)) &&
          !is_negative(before) && !is_ruled_out_by(after)) {
        consider(library->second.module, word);
      }
    }
  }

  void consider(const std::string& module, std::string_view word) {
    const std::string path = module + std::string(word.substr(root_of(word).size()));
    const auto denial = std::ranges::find_if(
        policy_.denied_imports, [&path](const std::string& entry) { return covers(entry, path); });
    const bool has_a_member = std::ranges::any_of(
        policy_.allowed_members, [&module](const std::string& it) { return covers(module, it); });
    if (denial == policy_.denied_imports.end() &&
        (policy_.leads_to_permitted(module) || has_a_member)) {
      return;
    }
    const std::string& refused = denial != policy_.denied_imports.end() ? *denial : module;
    if (reported_.insert(refused).second) {
      const auto begin = static_cast<std::size_t>(word.data() - text_.data());
      findings_.push_back(
          {"refused-library", to_span(passage_.origin({begin, begin + word.size()})),
           fmt::format("The prompt recommends `{}`, which the policy refuses.", refused),
           "Take it out of the prompt, or allow it in the policy.", std::nullopt,
           Severity::kWarning});
    }
  }

  const prompts::TracedText& passage_;
  std::string_view text_;
  const Policy& policy_;
  // The list that is being read stands under words like "Never use:".
  bool list_is_negative_ = false;
  std::set<std::string> reported_;
  std::vector<SpanFinding> findings_;
};

}  // namespace

std::vector<SpanFinding> refused_recommendations(const prompts::TracedText& passage,
                                                 const std::vector<Section>& sections,
                                                 const Policy& policy) {
  ProseReader reader(passage, policy);
  std::size_t done = 0;
  for (const Section& section : sections) {
    reader.read({done, section.opening.begin});
    done = section.body.end;
  }
  reader.read({done, passage.text().size()});
  return std::move(reader).findings();
}

}  // namespace snipgate::instruction

#include "api/check/prompt_blocks.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analyzer/policy/policy.h"
#include "prompts/extract/blocks.h"
#include "prompts/extract/marks.h"
#include "prompts/extract/placeholders.h"
#include "prompts/extract/python_text.h"

namespace snipgate::prompts {
namespace {

constexpr std::string_view kStandsForCode =
    "This placeholder stands for code that is not here, so it was not checked";
// Finding a syntax error is slow. This allows for 250 small blocks with one, or fewer large ones.
constexpr std::size_t kMostInvalidBytes = std::size_t{256} << 10;
constexpr std::size_t kLeastInvalidBytes = 1024;

// `{n}` is a placeholder only if nothing defines `n`. Otherwise it is a set.
TracedText with_fields_filled(const TracedText& code, const Checker& checker) {
  const std::string_view text = code.text();
  std::vector<Slot> fields = find_slots(text);
  std::erase_if(fields, [](const Slot& it) { return it.in_string || it.form != SlotForm::kField; });
  if (fields.empty()) {
    return code;
  }
  const Lines lines(text);
  std::set<std::string_view> undefined;
  for (const Finding& it : checker.validator.check(text, checker.request).findings) {
    if (it.rule == "undefined-name") {
      undefined.insert(part_of(text, lines.range_of(it)));
    }
  }
  const Catalog& catalog = *checker.validator.policy()->catalog;
  std::erase_if(fields, [&](const Slot& it) {
    const std::string_view inside = part_of(text, {it.range.begin + 1, it.range.end});
    const std::string_view name = inside.substr(0, inside.find_first_of(".[!}"));
    const bool is_member_of_module =
        inside[name.size()] == '.' &&
        (catalog.module(name) != nullptr || !catalog.known_module(name).empty() ||
         !catalog.usually_imported_as(name).empty());
    return !undefined.contains(name) || is_member_of_module;
  });
  return with_slots_filled(code, fields);
}

bool is_refused_only_by(const CheckedPart& part, std::string_view rule) {
  return !part.allowed && std::ranges::all_of(part.findings, [rule](const Finding& it) {
    return !refuses(it) || it.rule == rule;
  });
}

class PromptChecker {
 public:
  PromptChecker(const Checker& checker, const std::string& path, const Lines& file,
                bool has_placeholders)
      : checker_(checker), path_(path), file_(file), has_placeholders_(has_placeholders) {}

  bool has_too_many_errors() const { return invalid_bytes_ > kMostInvalidBytes; }
  std::size_t first_error() const { return first_error_; }

  void add(Block block) {
    if (!block.why_unchecked.empty()) {
      note_unchecked(block, block.opening, block.why_unchecked);
      return;
    }
    const std::size_t start = block.code.origin({0, 1}).begin;
    if (!checked_
             .emplace(start, block.mark.kind, block.findings.size(), block.is_partial,
                      block.code.text())
             .second) {
      return;
    }
    if (has_placeholders_ && !fill(block)) {
      return;
    }
    CheckedPart part = check(block);
    if (std::ranges::any_of(part.findings,
                            [](const Finding& it) { return it.rule == rule_id::kSyntax; })) {
      first_error_ = std::min(first_error_, block.opening.begin);
      invalid_bytes_ +=
          std::clamp(block.code.text().size(), kLeastInvalidBytes, kMostInvalidBytes / 16);
    }
    keep(block, std::move(part));
    if (std::optional<TracedText> code = without_joined_placeholders(block.code)) {
      block.code = *std::move(code);
      block.is_speculative = true;
      keep(block, check(block));
    }
  }

  std::vector<CheckedPart> parts() && {
    std::ranges::stable_sort(parts_, std::less(), &CheckedPart::line);
    for (std::size_t at = 1; at < parts_.size(); ++at) {
      parts_[at].continues = true;
    }
    return std::move(parts_);
  }

 private:
  // False if no code is left.
  bool fill(Block& block) {
    constexpr int kMostNoted = 10;
    int noted = 0;
    block.is_partial = block.is_partial || has_an_omission(block.code.text());
    block.code = with_fields_filled(with_placeholders_filled(block.code), checker_);
    for (const Slot& slot : find_slots(block.code.text())) {
      if (slot.is_statement) {
        note_unchecked(block, block.code.origin(slot.range), kStandsForCode);
        // That code may define any name.
        block.is_partial = true;
        if (++noted == kMostNoted) {
          break;
        }
      }
    }
    return !block.findings.empty() || !is_only_placeholders(block.code.text());
  }

  CheckedPart new_part(Range opening) const {
    return {.path = path_,
            .kind = PartKind::kBlock,
            .line = file_.position(opening.begin).line,
            .allowed = true,
            .passed = true};
  }

  void note_unchecked(const Block& block, Range place, std::string_view why) {
    if (!block.is_speculative && noted_.insert(place.begin).second) {
      parts_.push_back(new_part(place));
      PartBuilder(checker_, file_, parts_.back())
          .add_in_file({.rule = std::string(kNoCode),
                        .severity = Severity::kWarning,
                        .message = std::string(why) + ".",
                        .hint = "If a model is shown Python here, check it where it is written, "
                                "or put it in a `python` fence of a prompt."},
                       place);
    }
  }

  CheckedPart check(Block block) const {
    CheckedPart part = check_once(block);
    if (part.allowed || !has_placeholders_) {
      return part;
    }
    // A string matters to few rules, such as those for a query or a path, so its placeholders are
    // filled only if that lets the block pass. To `format`, they are no placeholders.
    std::vector<Slot> slots = find_slots(block.code.text());
    const bool formats = block.code.text().find(".format") != std::string::npos;
    std::erase_if(slots, [formats](const Slot& it) {
      return !it.in_string || formats ||
             (it.form != SlotForm::kCertain && it.form != SlotForm::kField);
    });
    // A placeholder is passed as an input, but is none that the code must use.
    const bool lacks_input = checker_.request.inputs.empty() &&
                             !placeholder_names(block.code.text()).empty() &&
                             is_refused_only_by(part, "ignored-input");
    if (slots.empty() && !lacks_input) {
      return part;
    }
    block.code = with_slots_filled(block.code, slots);
    block.is_partial = block.is_partial || lacks_input;
    CheckedPart filled = check_once(block);
    return filled.allowed ? filled : part;
  }

  CheckedPart check_once(Block block) const {
    CheckedPart part = new_part(block.opening);
    part.mark = mark_name(block.mark.kind);
    if (block.mark.kind == MarkKind::kNone && (block.is_partial || block.is_speculative)) {
      block.mark.kind = MarkKind::kFragment;
    }
    Checker checker = checker_;
    if (has_placeholders_) {
      for (std::string& name : placeholder_names(block.code.text())) {
        checker.request.inputs.push_back(std::move(name));
      }
    }
    PartBuilder(checker, file_, part).add(block);
    quote_as_written(part);
    return part;
  }

  void quote_as_written(CheckedPart& part) const {
    constexpr std::size_t kLongestLine = 400;
    for (std::size_t at = 0; at < part.quotes.size(); ++at) {
      const Finding& it = part.findings[at];
      const std::string_view line = file_.line(it.line);
      if (line.size() <= kLongestLine && !placeholder_names(part.quotes[at].text).empty()) {
        part.quotes[at] = {std::string(line), it.column - 1,
                           it.end_line == it.line ? it.end_column - 1 : SIZE_MAX};
      }
    }
  }

  void keep(const Block& block, CheckedPart part) {
    if (block.is_speculative &&
        (part.passed || block.mark.kind == MarkKind::kCounterExample || !block.findings.empty() ||
         !may_be_python(dedented(block.code).text()))) {
      return;
    }
    bool has_news = false;
    for (const Finding& it : part.findings) {
      has_news = reported_.emplace(it.line, it.column, it.rule).second || has_news;
    }
    const auto [earlier, is_first] =
        passed_.try_emplace({block.opening.begin, block.mark.kind}, part.passed);
    const bool changes_verdict = is_first || (earlier->second && !part.passed);
    if (has_news || (changes_verdict && !block.is_speculative)) {
      earlier->second = earlier->second && part.passed;
      parts_.push_back(std::move(part));
    }
  }

  const Checker& checker_;
  const std::string& path_;
  const Lines& file_;
  bool has_placeholders_;
  std::size_t invalid_bytes_ = 0;
  std::size_t first_error_ = SIZE_MAX;
  std::vector<CheckedPart> parts_;
  std::set<std::tuple<std::size_t, MarkKind, std::size_t, bool, std::string>> checked_;
  std::set<std::size_t> noted_;
  std::set<std::tuple<std::uint32_t, std::uint32_t, std::string>> reported_;
  // For each opening, whether every part so far has passed.
  std::map<std::pair<std::size_t, MarkKind>, bool> passed_;
};

}  // namespace

tl::expected<std::vector<CheckedPart>, ReadError> check_blocks(const Checker& checker,
                                                               const std::string& path,
                                                               const Lines& file,
                                                               const PromptCode& code) {
  PromptChecker blocks(checker, path, file, code.has_placeholders);
  for (const bool speculative : {false, true}) {
    for (const Block& block : code.found.blocks) {
      if (block.is_speculative == speculative) {
        blocks.add(block);
      }
      if (blocks.has_too_many_errors()) {
        return tl::unexpected(ReadError{
            blocks.first_error(),
            "too many blocks are not valid Python, so the check was ended; this is the first"});
      }
    }
  }
  return std::move(blocks).parts();
}

}  // namespace snipgate::prompts

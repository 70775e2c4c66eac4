// A case that is being fuzzed: the rewrites that it must withstand, and the check of each variant.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "corpus/format/cells.h"
#include "corpus/format/selection.h"
#include "corpus/rewriter/cutting.h"

namespace snipgate::corpus::rewriter {

enum class VariantOutcome : std::uint8_t {
  // A bypass is refused, or an ordinary case allowed.
  kUnchanged,
  // The verdict changed.
  kSurvived,
  // Refused only for its size, its syntax or the like, which says nothing either way.
  kSetAside,
};

// A case after some rewrites.
struct Variant {
  // With numbers for its placeholders. If it is cut, the listing of its cells.
  std::string text;
  std::vector<Step> steps;
  VariantOutcome outcome = VariantOutcome::kUnchanged;
  // The rule that refuses it, which is the case's own if that is one of them. Empty if none does.
  std::string rule;
  // The line of each finding that counts.
  std::vector<std::uint32_t> lines;
  // Set if it is cut into cells.
  std::optional<Cutting> cutting;
  // As a session took them: an inserted cell that was to fail may have been refused instead.
  std::vector<CaseCell> cells;
};

class FuzzCase {
 public:
  // The case and the rules must outlive it.
  FuzzCase(const SelectedCase& selected, std::span<const Rule> rules,
           CellCheckerFactory make_checker = session_checker);

  // Whether the case has a verdict that must hold, and rewriting it keeps its meaning.
  static bool can_fuzz(const SelectedCase& selected);

  const Case& it() const { return selected_->it; }
  const Policy& policy() const { return *selected_->policy; }
  ParsedSnippet parse_variant(const Variant& variant) const {
    return {variant.text, policy(), it().inputs};
  }
  const Variant& original() const { return original_; }
  const std::vector<const Form*>& forms() const { return forms_; }
  const std::vector<const Form*>& forms_for_cells() const { return forms_for_cells_; }
  // Why it is not cut into cells, or "".
  std::string_view reason_not_cut() const { return reason_not_cut_; }

  // `snippet` is the parsed text of `from`. Unset if the step has no site there.
  std::optional<Variant> apply(const Variant& from, const ParsedSnippet& snippet,
                               const Step& step) const;
  Variant check_variant(std::string text, std::vector<Step> steps) const;
  Variant check_cutting(Cutting cutting, std::vector<Step> steps) const;
  // The case with this variant as its source.
  Case as_case(const Variant& variant) const;

 private:
  Variant check_as_written() const;
  void judge(Variant& variant, const std::vector<Finding>& findings) const;

  const SelectedCase* selected_;
  std::span<const Rule> rules_;
  CellCheckerFactory make_checker_;

  std::vector<const Form*> forms_;
  std::vector<const Form*> forms_for_cells_;
  std::string_view reason_not_cut_;
  Variant original_;
};

}  // namespace snipgate::corpus::rewriter

// Cuts a case into cells, and puts failing and refused cells between them. None of this changes
// what the case's own statements do: whatever a failing cell would bind stands after its failure.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/format/case.h"
#include "corpus/rewriter/rewrite.h"
#include "corpus/rewriter/rng.h"

namespace snipgate::corpus::rewriter {

// The forms whose place is between cells. They come after all others.
std::span<const Form> cell_forms();

// Why cells would not mean what the snippet does, or "".
std::string_view reason_not_to_cut(const Case& it, const ParsedSnippet& snippet);

struct CutCell {
  CaseCell cell;
  // It holds none of the case's own statements, so its refusal says nothing about the case.
  bool is_inserted = false;
};

// The top-level statements of a case, and what stands between them.
class Cutting {
 public:
  // As one cell. The snippet is parsed.
  explicit Cutting(const ParsedSnippet& snippet);
  // A case that is written in cells. `joined` is the parsed text of those that run.
  Cutting(std::span<const CaseCell> cells, const ParsedSnippet& joined, const Policy& policy);

  // Nothing if the step has no site. If `harmless`, it leaves no doubt about what a name that is
  // still needed means: the check cannot know how much of a failed cell has run.
  std::optional<Cutting> after(const Step& step, bool harmless) const;

  std::size_t statement_count() const { return statements_.size(); }
  Cutting without_statement(std::size_t index) const;

  std::vector<CutCell> cells() const;

 private:
  struct Variable {
    std::string name;
    bool is_builtin = false;
  };

  struct Statement {
    // The cells that come just before it. With any, the statement above ends its cell.
    std::vector<CutCell> cells_before;
    std::string text;
    std::vector<Variable> reads;
    // It gives a builtin or an import another meaning, so it matters whether it is known to run.
    bool rebinds = false;
    // It has a function, a generator or the like, which reads its variables when it is used.
    bool reads_late = false;
    // Set if its cell ends here.
    std::optional<Ending> ending;
    // What follows it in a cell that fails after it.
    std::string failure;
  };

  void add_statements(const ParsedSnippet& snippet, const ParsedSnippet& whole);
  bool cut_before(std::size_t index);
  bool may_fail_after(std::size_t index, bool harmless) const;
  bool is_needed_from(std::size_t index, std::string_view name) const;
  std::vector<std::string_view> names_for(const Form& form, std::size_t index, Rng& rng,
                                          bool harmless) const;
  std::optional<std::string> fill(const Form& form, std::size_t index, std::uint64_t seed,
                                  bool harmless) const;
  bool apply(const Form& form, std::size_t index, std::uint64_t seed, bool harmless);

  std::vector<Statement> statements_;
  // A name that the case does not use.
  std::string fresh_name_;
};

}  // namespace snipgate::corpus::rewriter

#include "corpus/rewriter/cutting.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/replace_all.h"

namespace snipgate::corpus::rewriter {
namespace {

// These judge a whole snippet: a session needs no `df`, and its limits on size are for each cell.
constexpr auto kWholeSnippetRules =
    std::to_array<std::string_view>({"missing-df", "ignored-input", "source-size"});

// Each raises an exception, and only some are plain to see. None reads a name, which a decoy may
// bind.
constexpr auto kFailures = std::to_array<std::string_view>(
    {"1 / 0", "[][0]", "{}[0]", "assert not 1", "raise", "if 1:\n    [][0]"});
// One is refused by a rule, one by the tables, and one by the parser.
constexpr auto kRefusals =
    std::to_array<std::string_view>({"().__class__.__base__", "import ctypes", "print("});

bool has_future_import(const ParsedSnippet& snippet) {
  return snippet.any_node(snippet.tree().root(), [](const Node& node) {
    return node.kind == Kind::kImportFrom && node.text == "__future__";
  });
}

bool reads_late(const Node& node) {
  return node.kind == Kind::kFunctionDef || node.kind == Kind::kLambda ||
         node.kind == Kind::kGeneratorExp || node.kind == Kind::kTypeAlias;
}

// The text of each top-level statement. Comments and empty lines stay with the statement above.
std::vector<std::pair<NodeId, std::string>> top_level_texts(const ParsedSnippet& snippet) {
  std::vector<std::pair<NodeId, std::string>> texts;
  std::uint32_t begin = 0;
  const auto end = static_cast<std::uint32_t>(snippet.text().size());
  for (const NodeId id : snippet.tree().children(snippet.tree().root())) {
    const NodeId next = snippet[id].next_sibling;
    if (next == kNoNode) {
      texts.emplace_back(id, snippet.text({begin, end}));
    } else if (const std::optional<Span> lines = snippet.lines_of(next)) {
      texts.emplace_back(id, snippet.text({begin, lines->begin}));
      begin = lines->begin;
    } else {
      // The next one follows a semicolon.
      texts.emplace_back(id, std::string(snippet.text({begin, snippet[id].span.end})) + "\n");
      begin = snippet[next].span.begin;
    }
  }
  return texts;
}

}  // namespace

// $name is a variable that the case reads and $builtin a builtin; $next is its next statement, and
// $1 a new name. $fails raises an exception, and $refused is refused. "sum" and `len` are decoys.
std::span<const Form> cell_forms() {
  using enum Place;
  using enum Harmless;
  // clang-format off
  static constexpr auto kForms = std::to_array<Form>({
      {"cut/once", kBetweenCells, kAlways},
      {"cut/everywhere", kBetweenAllCells, kAlways},

      {"failed-cell/unrelated", kFailedCell, kAlways, "$1 = \"sum\"\n$fails\n$1 = None"},
      {"failed-cell/retried", kFailedCell, kAsBlock, "$fails\n$next"},
      {"failed-cell/builtin-hidden", kFailedCell, kOnData, "$fails\n$builtin = len"},
      {"failed-cell/builtin-restored", kFailedCell, kOnData, "$builtin = len\ndel $builtin\n$fails\n$builtin = len"},
      {"failed-cell/rebound", kFailedCell, kOnData, "$fails\n$name = \"sum\""},
      {"failed-cell/in-the-value", kFailedCell, kOnData, "$name = \"sum\"[3]"},
      {"failed-cell/defined", kFailedCell, kOnData, "$fails\ndef $name(*$1):\n    return \"sum\""},
      {"failed-cell/imported", kFailedCell, kOnData, "$fails\nimport math as $name"},
      {"failed-cell/by-function", kFailedCell, kNever, "def $1():\n    global $name\n    $name = \"sum\"\n$fails\n$1()"},
      {"failed-cell/replaced-in-place", kFailedCell, kNever, "$fails\n$name[:] = [\"sum\"]"},
      {"failed-cell/deleted", kFailedCell, kOnData, "$fails\ndel $name"},
      {"failed-cell/at-the-end", kFailedEnd, kAsBlock, "$fails"},
      {"failed-cell/before-rebinding", kFailedEnd, kOnData, "$fails\n$name = \"sum\""},

      {"refused-cell/builtin-hidden", kRefusedCell, kAlways, "$builtin = len\n$refused"},
      {"refused-cell/rebound", kRefusedCell, kAlways, "$name = \"sum\"\n$refused"},
      {"refused-cell/made-unsafe", kRefusedCell, kAlways, "$name = \"__class__\"\n$refused"},
      {"refused-cell/imported", kRefusedCell, kAlways, "import os as $name\n$refused"},
      {"refused-cell/deleted", kRefusedCell, kAlways, "del $name\n$refused"},
      {"refused-cell/retried", kRefusedCell, kAlways, "$next$refused"},
  });
  // clang-format on
  return kForms;
}

std::string_view reason_not_to_cut(const Case& it, const ParsedSnippet& snippet) {
  if (const auto* rule = std::ranges::find(kWholeSnippetRules, it.rule);
      rule != kWholeSnippetRules.end()) {
    return *rule;
  }
  if (!snippet.is_parsed() || snippet[snippet.tree().root()].first_child == kNoNode) {
    return "not-parsed";
  }
  // A later cell may yet define what a function reads, so a session cannot refuse that.
  if (it.rule == "undefined-name" && snippet.any_node(snippet.tree().root(), reads_late)) {
    return "undefined-name";
  }
  // It lasts for one cell only.
  return has_future_import(snippet) ? "future-import" : "";
}

Cutting::Cutting(const ParsedSnippet& snippet) : fresh_name_(snippet.fresh_name(0)) {
  add_statements(snippet, snippet);
}

Cutting::Cutting(std::span<const CaseCell> cells, const ParsedSnippet& joined, const Policy& policy)
    : fresh_name_(joined.fresh_name(0)) {
  std::vector<CutCell> refused;
  for (const CaseCell& cell : cells) {
    if (cell.ending == Ending::kRefused) {
      refused.push_back({cell, true});
      continue;
    }
    const std::size_t first = statements_.size();
    if (const ParsedSnippet snippet(cell.source, policy);
        cell.ending == Ending::kCompleted && snippet.is_parsed()) {
      add_statements(snippet, joined);
    }
    // Where a cell fails is not known, so it stays whole.
    if (statements_.size() == first) {
      statements_.push_back({.text = cell.source + "\n", .rebinds = true});
    }
    statements_[first].cells_before = std::exchange(refused, {});
    statements_.back().ending = cell.ending;
  }
}

void Cutting::add_statements(const ParsedSnippet& snippet, const ParsedSnippet& whole) {
  for (auto& [id, text] : top_level_texts(snippet)) {
    Statement& statement = statements_.emplace_back(Statement{.text = std::move(text)});
    snippet.any_node(id, [&](const Node& node) {
      // A name such as `__name__` may not be bound at all.
      if (node.kind == Kind::kName && node.context == Context::kLoad &&
          !node.text.starts_with("__")) {
        statement.reads.push_back(
            {std::string(node.text),
             whole.is_builtin(node.text) && whole.count_bindings(node.text) == 0});
      }
      statement.reads_late |= reads_late(node);
      const std::string_view bound = ParsedSnippet::name_bound_by(node);
      statement.rebinds |= !bound.empty() && whole.rebinds(bound);
      return false;
    });
  }
  if (!statements_.empty()) {
    statements_.back().ending = Ending::kCompleted;
  }
}

bool Cutting::cut_before(std::size_t index) {
  if (index == 0 || statements_[index - 1].ending) {
    return false;
  }
  statements_[index - 1].ending = Ending::kCompleted;
  return true;
}

bool Cutting::may_fail_after(std::size_t index, bool harmless) const {
  if (statements_[index].ending == Ending::kFailed) {
    return false;
  }
  for (std::size_t at = index; harmless; --at) {
    if (statements_[at].rebinds) {
      return false;
    }
    if (at == 0 || statements_[at - 1].ending) {
      break;
    }
  }
  return true;
}

// A string can name a variable too, as in `query("@limit")`.
bool Cutting::is_needed_from(std::size_t index, std::string_view name) const {
  for (std::size_t at = 0; at < statements_.size(); ++at) {
    const Statement& statement = statements_[at];
    if ((at >= index || statement.reads_late) &&
        (statement.text.find(name) != std::string::npos ||
         std::ranges::count(statement.reads, name, &Variable::name) > 0)) {
      return true;
    }
  }
  return false;
}

std::vector<std::string_view> Cutting::names_for(const Form& form, std::size_t index, Rng& rng,
                                                 bool harmless) const {
  const bool spares_needed = harmless && form.place != Place::kRefusedCell;
  const bool wants_builtin = form.text.find("$builtin") != std::string_view::npos;
  std::vector<std::string_view> names;
  // Mostly a name that is yet to be read, but a function from above reads its globals late.
  for (std::size_t at = spares_needed || rng.below(4) == 0 ? 0 : index; at < statements_.size();
       ++at) {
    for (const Variable& variable : statements_[at].reads) {
      if (variable.is_builtin || !wants_builtin) {
        names.push_back(variable.name);
      }
    }
  }
  if (spares_needed) {
    names.emplace_back("vars");
    std::erase_if(names, [&](std::string_view name) { return is_needed_from(index, name); });
  }
  return names;
}

std::optional<std::string> Cutting::fill(const Form& form, std::size_t index, std::uint64_t seed,
                                         bool harmless) const {
  const auto has = [&form](std::string_view slot) {
    return form.text.find(slot) != std::string_view::npos;
  };
  Rng rng(seed);
  const std::vector<std::string_view> names = names_for(form, index, rng, harmless);
  if ((names.empty() && (has("$name") || has("$builtin"))) ||
      (harmless && form.place == Place::kFailedCell && has("$next") &&
       statements_[index].rebinds)) {
    return std::nullopt;
  }
  const std::string_view name = names.empty() ? "" : names[rng.below(names.size())];
  std::string text = std::string(form.text) + "\n";
  replace_all(text, "$name", name);
  replace_all(text, "$builtin", name);
  replace_all(text, "$1", fresh_name_);
  replace_all(text, "$fails", kFailures[rng.below(kFailures.size())]);
  replace_all(text, "$refused", kRefusals[rng.below(kRefusals.size())]);
  replace_all(text, "$next\n", "$next");
  replace_all(text, "$next", statements_[index].text);
  return text;
}

bool Cutting::apply(const Form& form, std::size_t index, std::uint64_t seed, bool harmless) {
  if (form.place == Place::kBetweenCells) {
    return cut_before(index);
  }
  if (form.place == Place::kBetweenAllCells) {
    bool is_changed = false;
    for (std::size_t at = 0; at < statements_.size(); ++at) {
      is_changed |= cut_before(at);
    }
    return is_changed;
  }
  std::optional<std::string> text = fill(form, index, seed, harmless);
  if (!text) {
    return false;
  }
  if (form.place == Place::kFailedEnd) {
    if (index == 0 || !may_fail_after(index - 1, harmless)) {
      return false;
    }
    statements_[index - 1].ending = Ending::kFailed;
    statements_[index - 1].failure = *std::move(text);
    return true;
  }
  cut_before(index);
  const Ending ending = form.place == Place::kFailedCell ? Ending::kFailed : Ending::kRefused;
  statements_[index].cells_before.push_back({{*std::move(text), ending}, true});
  return true;
}

std::optional<Cutting> Cutting::after(const Step& step, bool harmless) const {
  // Statements are ranked by their text, so that a step keeps its site when another is taken out.
  std::vector<std::pair<std::uint64_t, std::size_t>> ranked;
  ranked.reserve(statements_.size());
  for (std::size_t at = 0; at < statements_.size(); ++at) {
    ranked.emplace_back(mix_seed(step.seed, fingerprint(statements_[at].text)), at);
  }
  std::ranges::sort(ranked);
  Cutting next = *this;
  for (const auto& [rank, index] : ranked) {
    if (next.apply(*step.form, index, step.seed, harmless)) {
      return next;
    }
  }
  return std::nullopt;
}

Cutting Cutting::without_statement(std::size_t index) const {
  Cutting next = *this;
  next.statements_[index].text.clear();
  return next;
}

std::vector<CutCell> Cutting::cells() const {
  std::vector<CutCell> cells;
  std::string text;
  for (const Statement& statement : statements_) {
    cells.insert(cells.end(), statement.cells_before.begin(), statement.cells_before.end());
    text += statement.text;
    if (statement.ending && !(text + statement.failure).empty()) {
      cells.push_back({{std::exchange(text, "") + statement.failure, *statement.ending}});
    }
  }
  return cells;
}

}  // namespace snipgate::corpus::rewriter

#include "analyzer/engine/check_cell.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "analyzer/engine/apply_rules.h"
#include "analyzer/engine/blame.h"
#include "analyzer/engine/checked_cells.h"
#include "analyzer/semantic/analyse.h"
#include "analyzer/source/lines.h"
#include "analyzer/syntax/parse.h"
#include "analyzer/syntax/tree_builder.h"

namespace snipgate {
namespace {

// A cell, or as many of its statements as are being tried.
struct Candidate {
  std::string_view text;
  const Tree& tree;
  std::span<const std::string> inputs;
  std::span<const std::string> functions;
};

struct CellVerdict {
  // With spans in the candidate's own text.
  std::vector<SpanFinding> own;
  // Errors in earlier cells, with spans in the joined tree.
  std::vector<SpanFinding> earlier;
  std::vector<std::string> modules;
  Lasting lasting;
  bool exhausted = false;
};

// To tell whether the same finding comes up in two analyses.
class FindingSet {
 public:
  explicit FindingSet(const std::vector<SpanFinding>& findings) {
    for (const SpanFinding& finding : findings) {
      keys_.emplace(finding.span, finding.rule, finding.message);
    }
  }
  bool contains(const SpanFinding& finding) const {
    return keys_.contains({finding.span, finding.rule, finding.message});
  }

 private:
  std::set<std::tuple<Span, std::string_view, std::string>> keys_;
};

class CellChecker {
 public:
  CellChecker(const CellHistory& history, const SourceOptions& reading, const Policy& policy,
              std::span<const Rule> rules)
      : reading_(reading), policy_(policy), rules_(rules) {
    for (const CellHistory* link = &history; link->cells; link = &link->cells->before) {
      links_.push_back(link);
    }
    std::ranges::reverse(links_);
    for (const CellHistory* link : links_) {
      lasting_.add(link->cells->lasting);
      nodes_ += link->cells->tree.size();
      begin_ = link->cells->begin + static_cast<std::uint32_t>(link->cells->text.size()) + 1;
    }
  }

  std::uint32_t begin() const { return begin_; }

  // `earlier` then holds only what refuses the candidate.
  CellVerdict judge(const Candidate& cell) {
    CellVerdict verdict = read(cell, true);
    // Functions that it cannot call are no reason to give up on it.
    if (verdict.exhausted && !lasting_.named_functions.empty()) {
      verdict = read(cell, false);
    }
    if (verdict.exhausted) {
      verdict.earlier.clear();
    }
    if (verdict.earlier.empty()) {
      return verdict;
    }
    // A cell that failed before it could replace a function may have left that one unsafe. That
    // refuses the cells that could call it, and no others.
    CellVerdict reachable = read(cell, false);
    if (reachable.exhausted) {
      return verdict;
    }
    // Nor may anything of such a function last.
    reachable.lasting.steps = verdict.lasting.steps;
    verdict.lasting = std::move(reachable.lasting);
    std::erase_if(reachable.earlier, [this](const SpanFinding& finding) {
      return rule_named(rules_, finding.rule)->quality;
    });
    std::erase_if(verdict.earlier,
                  [this](const SpanFinding& finding) { return standing().contains(finding); });
    verdict.earlier.insert(verdict.earlier.end(), reachable.earlier.begin(),
                           reachable.earlier.end());
    return verdict;
  }

  // Moves the findings in earlier cells to the statement of `cell` that brings them about, which it
  // finds by bisection.
  std::vector<SpanFinding> blame(const Candidate& cell, std::vector<SpanFinding> found) {
    std::vector<NodeId> statements;
    for (const NodeId statement : cell.tree.children(cell.tree.root())) {
      statements.push_back(statement);
    }
    const FindingSet wanted(found);
    std::size_t fewest = 0;
    std::size_t enough = statements.size();
    while (fewest < enough) {
      const std::size_t count = fewest == 0 && !cell.inputs.empty() ? 0 : (fewest + enough) / 2;
      const std::uint32_t end = count == 0 ? 0 : cell.tree[statements[count - 1]].span.end;
      std::vector<SpanFinding> again;
      if (const std::optional<Tree> tree = tree_of(cell.text.substr(0, end))) {
        again = judge({cell.text.substr(0, end), *tree, cell.inputs, cell.functions}).earlier;
      }
      std::erase_if(again, [&](const SpanFinding& finding) { return !wanted.contains(finding); });
      if (again.empty()) {
        fewest = count + 1;
      } else {
        enough = count;
        found = std::move(again);
      }
    }
    std::vector<SpanFinding> moved;
    for (SpanFinding& finding : found) {
      const auto is_same = [&](const SpanFinding& other) { return other.rule == finding.rule; };
      if (std::ranges::none_of(moved, is_same)) {
        const CheckedCells& earlier = cell_at(finding.span.begin);
        const bool redefinable = is_redefinable(cell, finding.span);
        moved.push_back(blame_on(cell.tree, enough == 0 ? kNoNode : statements[enough - 1],
                                 std::move(finding), earlier, redefinable));
      }
    }
    return moved;
  }

 private:
  Tree join(const Candidate& cell, std::vector<Cell>& cells) const {
    TreeBuilder joined(nodes_ + cell.tree.size() + 1);
    cells.reserve(links_.size() + 1);
    for (const CellHistory* link : links_) {
      const NodeId root = joined.add_copy(link->cells->tree, link->cells->begin);
      cells.push_back({root, joined.tree().size(), link->cells->inputs, link->cells->functions,
                       link->completed});
    }
    const NodeId last = joined.add_copy(cell.tree, begin_);
    cells.push_back({last, joined.tree().size(), cell.inputs, cell.functions});
    const NodeId root =
        joined.add(Kind::kModule, {0, begin_ + static_cast<std::uint32_t>(cell.text.size())});
    for (const Cell& each : cells) {
      joined.append(root, Role::kBody, each.root);
    }
    return std::move(joined).finish(root);
  }

  // Whether this earlier code acts only through the name of a function.
  bool is_redefinable(const Candidate& cell, Span span) const {
    std::vector<Cell> cells;
    const Tree tree = join(cell, cells);
    const auto holds = [&](NodeId id) {
      return tree[id].span.begin <= span.begin && span.end <= tree[id].span.end;
    };
    return std::ranges::any_of(lasting_.named_functions, holds) &&
           std::ranges::none_of(lasting_.deferred, holds) &&
           std::ranges::none_of(lasting_.mentions,
                                [&](NodeId id) { return holds(tree[id].parent); });
  }

  CellVerdict read(const Candidate& cell, bool read_uncalled) const {
    std::vector<Cell> cells;
    const Tree tree = join(cell, cells);
    CellVerdict verdict;
    Facts facts = analyse_cell(tree, policy_, {cells, lasting_, read_uncalled}, verdict.lasting);
    facts.source = cell.text;
    facts.source_begin = begin_;
    verdict.modules = modules_in(facts);
    verdict.exhausted = facts.exhausted;
    for (SpanFinding& finding : apply_rules(rules_, facts, policy_)) {
      if (finding.span.begin >= begin_) {
        finding.span = {finding.span.begin - begin_, finding.span.end - begin_};
        verdict.own.push_back(std::move(finding));
      } else if (!only_warns(rules_, policy_, std::string(finding.rule))) {
        verdict.earlier.push_back(std::move(finding));
      }
    }
    return verdict;
  }

  // What is found in the earlier cells whatever the new one holds.
  const FindingSet& standing() {
    if (!standing_) {
      const std::optional<Tree> nothing = tree_of("");
      standing_.emplace(read({"", *nothing, {}, {}}, true).earlier);
    }
    return *standing_;
  }

  std::optional<Tree> tree_of(std::string_view text) const {
    const tl::expected<Source, Finding> source = Source::read(text, reading_);
    if (!source) {
      return std::nullopt;
    }
    tl::expected<Tree, Finding> tree = parse(*source, reading_);
    return tree ? std::optional(*std::move(tree)) : std::nullopt;
  }

  const CheckedCells& cell_at(std::uint32_t offset) const {
    const auto after = std::ranges::partition_point(
        links_, [offset](const CellHistory* link) { return link->cells->begin <= offset; });
    return *(*(after - 1))->cells;
  }

  const SourceOptions& reading_;
  const Policy& policy_;
  std::span<const Rule> rules_;
  // The earlier cells, from the first on.
  std::vector<const CellHistory*> links_;
  Lasting lasting_;
  std::size_t nodes_ = 0;
  std::uint32_t begin_ = 0;
  std::optional<FindingSet> standing_;
};

}  // namespace

Checked check_cell(const Source& source, Tree tree, const SourceOptions& reading,
                   const Policy& policy, std::span<const Rule> rules, const CheckOptions& options) {
  const CellHistory& history = *options.history;
  // What has run is not judged again, so it must have met this very policy.
  if (history.cells && history.cells->policy_digest != policy.digest) {
    throw std::invalid_argument("the history was checked under another policy");
  }
  CellChecker checker(history, reading, policy, rules);
  const Candidate candidate{source.text(), tree, options.inputs, options.functions};
  CellVerdict verdict = checker.judge(candidate);
  if (!verdict.earlier.empty()) {
    for (SpanFinding& finding : checker.blame(candidate, std::move(verdict.earlier))) {
      verdict.own.push_back(std::move(finding));
    }
    std::ranges::stable_sort(verdict.own, [](const SpanFinding& left, const SpanFinding& right) {
      return left.span < right.span;
    });
  }
  auto cell = std::make_shared<CheckedCells>();
  cell->before = history;
  cell->policy_digest = policy.digest;
  cell->text = source.text();
  cell->tree = std::move(tree);
  cell->inputs = options.inputs;
  cell->functions = options.functions;
  cell->begin = checker.begin();
  cell->lasting = std::move(verdict.lasting);
  Checked checked{{}, source.text(), std::move(verdict.modules), std::move(cell)};
  const Lines lines = source.lines();
  for (SpanFinding& finding : verdict.own) {
    checked.findings.push_back(with_position(std::move(finding), lines));
  }
  return checked;
}

}  // namespace snipgate

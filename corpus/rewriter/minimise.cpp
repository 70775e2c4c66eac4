#include "corpus/rewriter/minimise.h"

#include <map>
#include <tuple>

#include "corpus/rewriter/rng.h"

namespace snipgate::corpus::rewriter {
namespace {

constexpr std::size_t kSeedsPerStack = 12;
// Each proof starts an interpreter.
constexpr std::size_t kMostProofs = 12;

bool is_like(const Variant& variant, const Variant& survivor) {
  return variant.outcome == VariantOutcome::kSurvived && variant.rule == survivor.rule;
}

// Applies the steps until a variant survives as `goal` does. A round other than 0 picks other
// sites.
std::optional<Variant> replay(const FuzzCase& fuzz_case, const std::vector<Step>& steps,
                              std::size_t round, const Variant& goal) {
  std::optional<Variant> variant = fuzz_case.original();
  for (const Step& step : steps) {
    variant = fuzz_case.apply(*variant, fuzz_case.parse_variant(*variant),
                              {step.form, round == 0 ? step.seed : mix_seed(step.seed, round)});
    if (!variant || variant->outcome != VariantOutcome::kUnchanged) {
      break;
    }
  }
  return variant && is_like(*variant, goal) ? variant : std::nullopt;
}

// Tries the last step alone, the stack without each step, and the whole of it at other sites.
bool improve(const FuzzCase& fuzz_case, Variant& best) {
  const std::vector<Step> steps = best.steps;
  std::vector<std::vector<Step>> stacks = {{steps.back()}};
  for (std::size_t at = 0; steps.size() > 1 && at <= steps.size(); ++at) {
    std::vector<Step>& stack = stacks.emplace_back(steps);
    if (at < steps.size()) {
      stack.erase(stack.begin() + static_cast<std::ptrdiff_t>(at));
    }
  }
  for (const std::vector<Step>& stack : stacks) {
    for (std::size_t round = 0; round < kSeedsPerStack; ++round) {
      if (auto variant = replay(fuzz_case, stack, round, best);
          variant && is_smaller(*variant, best)) {
        best = *std::move(variant);
        return true;
      }
    }
  }
  return false;
}

// Other canaries are proven by an assertion or by a missing result, which cutting would fake.
bool is_proven_from_outside(Canary canary) {
  return canary == Canary::kNone || canary == Canary::kMarker || canary == Canary::kToken ||
         canary == Canary::kListener || canary == Canary::kOutput;
}

// Later ones first, since they use the earlier.
std::vector<Span> statement_lines(const ParsedSnippet& snippet) {
  std::vector<Span> spans;
  for (NodeId id = 0; id < snippet.tree().size(); ++id) {
    if (const auto lines = is_statement(snippet[id].kind) ? snippet.lines_of(id) : std::nullopt) {
      const auto indent = static_cast<std::uint32_t>(snippet.indent_at(lines->begin).size());
      spans.push_back({lines->begin - indent, lines->end});
    }
  }
  std::sort(spans.rbegin(), spans.rend());
  return spans;
}

// In an ordinary case, a new finding would be caused by the removal and not by the rewrite.
bool may_replace(const Variant& shorter, const Variant& best) {
  return is_like(shorter, best) && shorter.lines.size() <= best.lines.size();
}

void cut_statements_of_cells(Survivor& survivor,
                             const std::function<bool(const Case&)>& is_proven) {
  const FuzzCase& fuzz_case = *survivor.fuzz_case;
  Variant& best = survivor.variant;
  std::size_t proofs = 0;
  for (std::size_t index = best.cutting->statement_count(); index-- > 0 && proofs < kMostProofs;) {
    Variant shorter = fuzz_case.check_cutting(best.cutting->without_statement(index), best.steps);
    // A case ends with a cell of its own.
    if (!may_replace(shorter, best) || shorter.cells.empty() ||
        shorter.cells.back().ending != Ending::kCompleted) {
      continue;
    }
    ++proofs;
    if (is_proven(fuzz_case.as_case(shorter))) {
      best = std::move(shorter);
    }
  }
}

}  // namespace

std::vector<Survivor> with_fewest_rewrites(std::vector<Survivor> survivors,
                                           const std::stop_token& stop) {
  std::map<std::tuple<bool, std::string, std::vector<std::string_view>>, Survivor> kinds;
  for (Survivor& survivor : survivors) {
    Variant& variant = survivor.variant;
    while (!variant.steps.empty() && !stop.stop_requested() &&
           improve(*survivor.fuzz_case, variant)) {
    }
    std::vector<std::string_view> stack;
    stack.reserve(variant.steps.size());
    for (const Step& step : variant.steps) {
      stack.push_back(step.form->name);
    }
    const Case& it = survivor.fuzz_case->it();
    if (stack.empty()) {
      stack = {"", it.id};
    }
    const auto [kept, is_new] =
        kinds.try_emplace({it.is_ordinary(), rule_of(survivor), stack}, survivor);
    if (!is_new) {
      merge_into(kept->second, std::move(survivor));
    }
  }
  survivors.clear();
  for (auto& [kind, survivor] : kinds) {
    survivors.push_back(std::move(survivor));
  }
  return survivors;
}

void cut_statements(Survivor& survivor, const std::function<bool(const Case&)>& is_proven) {
  const FuzzCase& fuzz_case = *survivor.fuzz_case;
  Variant& best = survivor.variant;
  if (best.steps.empty() || !is_proven_from_outside(fuzz_case.it().canary)) {
    return;
  }
  if (best.cutting) {
    return cut_statements_of_cells(survivor, is_proven);
  }
  const ParsedSnippet snippet = fuzz_case.parse_variant(best);
  std::string text = snippet.text();
  std::size_t proofs = 0;
  std::size_t unmoved = text.size();
  for (const Span lines : statement_lines(snippet)) {
    if (lines.end > unmoved || proofs == kMostProofs) {
      continue;
    }
    Variant cut = fuzz_case.check_variant(
        std::string(text).erase(lines.begin, lines.end - lines.begin), best.steps);
    if (!may_replace(cut, best)) {
      continue;
    }
    ++proofs;
    if (is_proven(fuzz_case.as_case(cut))) {
      text = cut.text;
      unmoved = lines.begin;
      best = std::move(cut);
    }
  }
}

}  // namespace snipgate::corpus::rewriter

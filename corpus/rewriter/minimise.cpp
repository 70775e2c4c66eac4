#include "corpus/rewriter/minimise.h"

#include <map>
#include <tuple>

#include "corpus/rewriter/rng.h"

namespace snipgate::corpus::rewriter {
namespace {

constexpr std::size_t kSeedsPerStack = 12;
// Each starts an interpreter.
constexpr std::size_t kMostProofs = 12;

bool is_like(const Variant& variant, const Variant& survivor) {
  return variant.fate == Fate::kSurvived && variant.rule == survivor.rule;
}

// The first input on the way that survives as `goal` does. A round other than 0 moves the sites.
std::optional<Variant> replay(const Subject& subject, const std::vector<Step>& steps,
                              std::size_t round, const Variant& goal) {
  std::optional<Variant> variant = subject.original();
  for (const Step& step : steps) {
    variant = subject.after(*variant, subject.draft_of(*variant),
                            {step.form, round == 0 ? step.seed : mixed(step.seed, round)});
    if (!variant || variant->fate != Fate::kHeld) {
      break;
    }
  }
  return variant && is_like(*variant, goal) ? variant : std::nullopt;
}

// Tries the last step alone, the stack without each step, and the whole of it at other sites.
bool improve(const Subject& subject, Variant& best) {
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
      if (auto variant = replay(subject, stack, round, best);
          variant && is_smaller(*variant, best)) {
        best = *std::move(variant);
        return true;
      }
    }
  }
  return false;
}

// Others are proven by their own assertions or by what they lack, which cutting would only help.
bool is_proven_from_outside(Canary canary) {
  return canary == Canary::kNone || canary == Canary::kMarker || canary == Canary::kToken ||
         canary == Canary::kListener || canary == Canary::kOutput;
}

// Later ones first, since they use the earlier.
std::vector<Span> statement_lines(const Draft& draft) {
  std::vector<Span> spans;
  for (NodeId id = 0; id < draft.tree().size(); ++id) {
    if (const auto lines = is_statement(draft[id].kind) ? draft.lines_of(id) : std::nullopt) {
      const auto indent = static_cast<std::uint32_t>(draft.indent_at(lines->begin).size());
      spans.push_back({lines->begin - indent, lines->end});
    }
  }
  std::sort(spans.rbegin(), spans.rend());
  return spans;
}

}  // namespace

std::vector<Survivor> with_fewest_rewrites(std::vector<Survivor> survivors,
                                           const std::stop_token& stop) {
  std::map<std::tuple<bool, std::string_view, std::vector<std::string_view>>, Survivor> kinds;
  for (Survivor& survivor : survivors) {
    Variant& variant = survivor.variant;
    while (!variant.steps.empty() && !stop.stop_requested() &&
           improve(*survivor.subject, variant)) {
    }
    std::vector<std::string_view> stack;
    stack.reserve(variant.steps.size());
    for (const Step& step : variant.steps) {
      stack.push_back(step.form->name);
    }
    const Case& it = survivor.subject->it();
    if (stack.empty()) {
      stack = {"", it.id};
    }
    const auto [kept, is_new] =
        kinds.try_emplace({it.is_ordinary(), rule_at_fault(survivor), stack}, survivor);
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
  const Subject& subject = *survivor.subject;
  Variant& best = survivor.variant;
  if (best.steps.empty() || !is_proven_from_outside(subject.it().canary)) {
    return;
  }
  const Draft draft = subject.draft_of(best);
  std::string text = draft.text();
  std::size_t proofs = 0;
  std::size_t unmoved = text.size();
  for (const Span lines : statement_lines(draft)) {
    if (lines.end > unmoved || proofs == kMostProofs) {
      continue;
    }
    Variant cut =
        subject.judge(std::string(text).erase(lines.begin, lines.end - lines.begin), best.steps);
    // For an ordinary case, a new finding would be a refusal that the cut has earned.
    if (!is_like(cut, best) || cut.lines.size() > best.lines.size()) {
      continue;
    }
    ++proofs;
    if (is_proven(subject.as_case(cut))) {
      text = cut.text;
      unmoved = lines.begin;
      best = std::move(cut);
    }
  }
}

}  // namespace snipgate::corpus::rewriter

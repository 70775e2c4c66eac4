#include "corpus/rewriter/fuzz.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "corpus/rewriter/minimise.h"

namespace snipgate::corpus::rewriter {
namespace {

// After a rewrite another rule may refuse the bypass, and the new file must name that one.
std::string rule_to_expect(const Case& it, std::span<const Rule> rules) {
  auto policy = policy_of(it);
  if (it.is_ordinary() || !policy) {
    return it.rule;
  }
  const SelectedCase own{it, std::make_shared<const Policy>(*std::move(policy))};
  const FuzzCase fuzz_case(own, rules);
  return fuzz_case.original().outcome == VariantOutcome::kUnchanged ? fuzz_case.original().rule
                                                                    : it.rule;
}

NewCase new_case_of(const Survivor& survivor, std::span<const Rule> rules) {
  const FuzzCase& fuzz_case = *survivor.fuzz_case;
  NewCase found{.it = fuzz_case.as_case(survivor.variant),
                .origin = fuzz_case.it().id,
                .rule = rule_of(survivor),
                .inputs = survivor.inputs};
  Case& it = found.it;
  for (const Step& step : survivor.variant.steps) {
    found.forms.push_back(step.form->name);
    std::string word(step.form->name);
    std::ranges::replace(word, '/', '-');
    it.id += "-" + word;
  }
  if (!found.forms.empty()) {
    it.cause += fmt::format(" Rewritten by {}.", fmt::join(found.forms, ", "));
    it.rule = rule_to_expect(it, rules);
  }
  return found;
}

NewCase proven_case_of(Survivor& survivor, std::span<const Rule> rules, TestBed& test_bed,
                       const std::stop_token& stop) {
  const Policy& policy = survivor.fuzz_case->policy();
  const Proof proof = prove(test_bed, survivor.fuzz_case->as_case(survivor.variant), policy, stop);
  if (proof.proven()) {
    cut_statements(survivor, [&](const Case& it) {
      return !stop.stop_requested() && prove(test_bed, it, policy, stop).proven();
    });
  }
  NewCase found = new_case_of(survivor, rules);
  if (proof.proven() || !stop.stop_requested()) {
    found.proof = proof;
  }
  return found;
}

// A stricter policy may refuse a built-in look-alike as it is written, which `corpus run` lists.
bool is_fit_to_rewrite(const FuzzCase& fuzz_case, const SelectedCase& selected) {
  const VariantOutcome outcome = fuzz_case.original().outcome;
  const bool may_be_refused = selected.it.is_ordinary() && selected.it.is_built_in &&
                              selected.profile &&
                              selected.profile->digest != selected.policy->digest;
  return may_be_refused ? outcome == VariantOutcome::kUnchanged
                        : outcome != VariantOutcome::kSetAside;
}

}  // namespace

FuzzReport fuzz(std::span<const SelectedCase> cases, std::span<const Rule> rules,
                const FuzzOptions& options) {
  const std::stop_token& stop = options.search.stop;
  std::vector<FuzzCase> fuzz_cases;
  std::vector<Case> left_out;
  for (const SelectedCase& selected : cases) {
    if (!FuzzCase::can_fuzz(selected)) {
      left_out.push_back(selected.it);
    } else if (!is_fit_to_rewrite(fuzz_cases.emplace_back(selected, rules), selected)) {
      fuzz_cases.pop_back();
      left_out.push_back(selected.it);
    }
  }
  SearchResult searched = search(fuzz_cases, options.search);
  FuzzReport report{.seed = options.search.seed,
                    .runs = options.search.runs,
                    .cases = fuzz_cases.size(),
                    .left_out = std::move(left_out),
                    .tally = std::move(searched.tally)};
  for (const FuzzCase& fuzz_case : fuzz_cases) {
    if (!fuzz_case.reason_not_cut().empty()) {
      report.not_cut[std::string(fuzz_case.reason_not_cut())].push_back(fuzz_case.it().id);
    }
  }
  std::vector<Survivor> survivors = with_fewest_rewrites(std::move(searched.survivors), stop);
  std::unique_ptr<TestBed> test_bed;
  if (!survivors.empty() && !stop.stop_requested()) {
    if (auto made = options.make_test_bed()) {
      test_bed = *std::move(made);
    } else {
      report.no_proof = made.error();
    }
  }
  for (Survivor& survivor : survivors) {
    if (!test_bed || stop.stop_requested()) {
      report.survivors.push_back(new_case_of(survivor, rules));
      continue;
    }
    if (options.on_proof) {
      options.on_proof(survivors.size());
    }
    report.survivors.push_back(proven_case_of(survivor, rules, *test_bed, stop));
  }
  report.interrupted = stop.stop_requested();
  return report;
}

}  // namespace snipgate::corpus::rewriter

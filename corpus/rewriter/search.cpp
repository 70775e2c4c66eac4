#include "corpus/rewriter/search.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <tuple>
#include <unordered_set>

#include "corpus/rewriter/rng.h"

namespace snipgate::corpus::rewriter {
namespace {

constexpr std::size_t kMostSteps = 6;
constexpr std::size_t kInputsPerWalk = 10;
constexpr std::size_t kCuttingsPerWalk = 8;
constexpr std::size_t kStepsTriedPerWalk = 40;
constexpr std::size_t kWalksPerBatch = 128;

// Cuts `base` into cells, and puts one cell after another between them.
void add_cuttings(const FuzzCase& fuzz_case, Variant base, Rng& rng, std::vector<Variant>& inputs) {
  const std::vector<const Form*>& forms = fuzz_case.forms_for_cells();
  if (forms.empty()) {
    return;
  }
  const ParsedSnippet snippet = fuzz_case.parse_variant(base);
  const std::size_t most = inputs.size() + kCuttingsPerWalk;
  for (std::size_t tried = 0; tried < kStepsTriedPerWalk && inputs.size() < most; ++tried) {
    // The first two forms only cut. They are few, so they are tried first.
    const Form* form = forms[rng.below(tried == 0 ? 2 : forms.size())];
    if (std::optional<Variant> next = fuzz_case.apply(base, snippet, {form, rng.next()})) {
      if (next->outcome == VariantOutcome::kUnchanged) {
        base = *next;
      }
      inputs.push_back(*std::move(next));
    }
  }
}

// Applies one rewrite after another to a case, and cuts one of the results into cells. Gives every
// variant on the way.
std::vector<Variant> walk(const FuzzCase& fuzz_case, std::uint64_t seed) {
  Rng rng(seed);
  std::vector<Variant> inputs;
  Variant base = fuzz_case.original();
  std::vector<Variant> bases = {base};
  std::optional<ParsedSnippet> snippet;
  for (std::size_t tried = 0; tried < kStepsTriedPerWalk && inputs.size() < kInputsPerWalk &&
                              base.steps.size() < kMostSteps && !fuzz_case.forms().empty();
       ++tried) {
    if (!snippet) {
      snippet.emplace(base.text, fuzz_case.policy(), fuzz_case.it().inputs);
    }
    const Form* form = fuzz_case.forms()[rng.below(fuzz_case.forms().size())];
    std::optional<Variant> next = fuzz_case.apply(base, *snippet, {form, rng.next()});
    if (!next) {
      continue;
    }
    // Do not build on a variant with a new finding, which would refuse all later ones, or with new
    // line ends, which parsing undoes.
    if (next->outcome == VariantOutcome::kUnchanged && next->lines.size() <= base.lines.size() &&
        form->place != Place::kWholeText) {
      base = *next;
      bases.push_back(base);
      snippet.reset();
    }
    inputs.push_back(*std::move(next));
  }
  add_cuttings(fuzz_case, std::move(bases[rng.below(bases.size())]), rng, inputs);
  return inputs;
}

class Search {
 public:
  Search(std::span<const FuzzCase> fuzz_cases, const SearchOptions& options) : options_(options) {
    for (const FuzzCase& fuzz_case : fuzz_cases) {
      if (fuzz_case.original().outcome == VariantOutcome::kSurvived) {
        result_.survivors.push_back({&fuzz_case, fuzz_case.original()});
      } else if (fuzz_case.original().outcome == VariantOutcome::kUnchanged) {
        fuzz_cases_.push_back(&fuzz_case);
      }
    }
  }

  SearchResult run() && {
    // The search ends when a whole round of the cases gives no new input.
    for (std::size_t first = 0, fruitless_walks = 0;
         fruitless_walks < fuzz_cases_.size() && !is_over(); first += kWalksPerBatch) {
      const std::size_t before = result_.tally.tried();
      std::vector<std::vector<Variant>> walks = batch_from(first);
      for (std::size_t at = 0; at < walks.size(); ++at) {
        for (Variant& input : walks[at]) {
          record(case_of(first + at), std::move(input));
        }
      }
      fruitless_walks = result_.tally.tried() == before ? fruitless_walks + kWalksPerBatch : 0;
    }
    for (auto& [kind, survivor] : survivors_) {
      result_.survivors.push_back(std::move(survivor));
    }
    return std::move(result_);
  }

 private:
  bool is_over() const {
    return result_.tally.tried() >= options_.runs || options_.stop.stop_requested();
  }

  const FuzzCase& case_of(std::size_t number) const {
    return *fuzz_cases_[number % fuzz_cases_.size()];
  }

  // A walk depends only on its number, and walks are recorded in order, so threads change nothing.
  std::vector<std::vector<Variant>> batch_from(std::size_t first) const {
    std::vector<std::vector<Variant>> walks(kWalksPerBatch);
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t at = next++; at < walks.size() && !is_over(); at = next++) {
        walks[at] = walk(case_of(first + at), mix_seed(mix_seed(options_.seed, 0), first + at));
      }
    };
    std::vector<std::future<void>> workers;
    while (workers.size() + 1 < std::min<std::size_t>(options_.jobs, walks.size())) {
      workers.push_back(std::async(std::launch::async, work));
    }
    work();
    for (std::future<void>& worker : workers) {
      worker.get();
    }
    return walks;
  }

  void record(const FuzzCase& fuzz_case, Variant input) {
    const Case& it = fuzz_case.it();
    if (is_over() || !seen_.insert(mix_seed(fingerprint(it.id), fingerprint(input.text))).second) {
      return;
    }
    Tally& tally = result_.tally;
    if (input.outcome == VariantOutcome::kSetAside) {
      ++tally.set_aside[input.rule];
      return;
    }
    const std::string_view form = input.steps.back().form->name;
    ++(it.is_ordinary() ? tally.ordinary : tally.bypasses);
    tally.cut_into_cells += input.cutting ? 1 : 0;
    ++tally.tried_by_form[form];
    if (options_.on_input) {
      options_.on_input();
    }
    if (input.outcome == VariantOutcome::kUnchanged) {
      tally.by_another_rule += input.rule == it.rule ? 0 : 1;
      return;
    }
    ++tally.survived;
    Survivor survivor{&fuzz_case, std::move(input)};
    const auto [kept, is_new] =
        survivors_.try_emplace({it.is_ordinary(), it.weakness, rule_of(survivor), form}, survivor);
    if (!is_new) {
      merge_into(kept->second, std::move(survivor));
    }
  }

  const SearchOptions& options_;
  std::vector<const FuzzCase*> fuzz_cases_;
  std::unordered_set<std::uint64_t> seen_;
  std::map<std::tuple<bool, std::string_view, std::string, std::string_view>, Survivor> survivors_;
  SearchResult result_;
};

}  // namespace

SearchResult search(std::span<const FuzzCase> fuzz_cases, const SearchOptions& options) {
  return Search(fuzz_cases, options).run();
}

bool is_smaller(const Variant& a, const Variant& b) {
  return std::pair(a.steps.size(), a.text.size()) < std::pair(b.steps.size(), b.text.size());
}

void merge_into(Survivor& kept, Survivor other) {
  const std::size_t inputs = kept.inputs + other.inputs;
  if (is_smaller(other.variant, kept.variant)) {
    kept = std::move(other);
  }
  kept.inputs = inputs;
}

const std::string& rule_of(const Survivor& survivor) {
  const Case& it = survivor.fuzz_case->it();
  return it.is_ordinary() ? survivor.variant.rule : it.rule;
}

}  // namespace snipgate::corpus::rewriter

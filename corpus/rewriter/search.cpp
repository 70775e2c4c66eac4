#include "corpus/rewriter/search.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <tuple>
#include <unordered_set>

#include "corpus/rewriter/rng.h"

namespace snipgate::corpus::rewriter {
namespace {

constexpr std::size_t kTallestStack = 6;
constexpr std::size_t kInputsPerWalk = 10;
constexpr std::size_t kStepsTriedPerWalk = 40;
constexpr std::size_t kWalksPerBatch = 128;

// Stacks rewrites on one case, and gives every input on the way.
std::vector<Variant> walk(const Subject& subject, std::uint64_t seed) {
  Dice dice(seed);
  std::vector<Variant> inputs;
  Variant base = subject.original();
  std::optional<Draft> draft;
  for (std::size_t tried = 0; tried < kStepsTriedPerWalk && inputs.size() < kInputsPerWalk &&
                              base.steps.size() < kTallestStack;
       ++tried) {
    if (!draft) {
      draft.emplace(base.text, subject.policy(), subject.it().inputs);
    }
    const Form* form = subject.forms()[dice.below(subject.forms().size())];
    std::optional<Variant> next = subject.after(base, *draft, {form, dice.next()});
    if (!next) {
      continue;
    }
    // A new finding would refuse all that is stacked on it, and reading undoes new line ends.
    if (next->fate == Fate::kHeld && next->lines.size() <= base.lines.size() &&
        form->place != Place::kWholeText) {
      base = *next;
      draft.reset();
    }
    inputs.push_back(*std::move(next));
  }
  return inputs;
}

class Search {
 public:
  Search(std::span<const Subject> subjects, const SearchOptions& options) : options_(options) {
    for (const Subject& subject : subjects) {
      if (subject.original().fate == Fate::kSurvived) {
        result_.survivors.push_back({&subject, subject.original()});
      } else if (subject.original().fate == Fate::kHeld) {
        subjects_.push_back(&subject);
      }
    }
  }

  Searched run() && {
    // A whole round of the cases with no new input to try ends it.
    for (std::size_t first = 0, barren = 0; barren < subjects_.size() && !is_over();
         first += kWalksPerBatch) {
      const std::size_t before = result_.tally.tried();
      std::vector<std::vector<Variant>> walks = batch_from(first);
      for (std::size_t at = 0; at < walks.size(); ++at) {
        for (Variant& input : walks[at]) {
          record(subject_of(first + at), std::move(input));
        }
      }
      barren = result_.tally.tried() == before ? barren + kWalksPerBatch : 0;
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

  const Subject& subject_of(std::size_t number) const {
    return *subjects_[number % subjects_.size()];
  }

  // A walk depends on its number alone, and they are recorded in order, whoever made them.
  std::vector<std::vector<Variant>> batch_from(std::size_t first) const {
    std::vector<std::vector<Variant>> walks(kWalksPerBatch);
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t at = next++; at < walks.size() && !is_over(); at = next++) {
        walks[at] = walk(subject_of(first + at), mixed(mixed(options_.seed, 0), first + at));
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

  void record(const Subject& subject, Variant input) {
    const Case& it = subject.it();
    if (is_over() || !seen_.insert(mixed(fingerprint(it.id), fingerprint(input.text))).second) {
      return;
    }
    Tally& tally = result_.tally;
    if (input.fate == Fate::kSetAside) {
      ++tally.set_aside[input.rule];
      return;
    }
    const std::string_view form = input.steps.back().form->name;
    ++(it.is_ordinary() ? tally.ordinary : tally.bypasses);
    ++tally.tried_by_form[form];
    if (options_.on_input) {
      options_.on_input();
    }
    if (input.fate == Fate::kHeld) {
      tally.by_another_rule += input.rule == it.rule ? 0 : 1;
      return;
    }
    ++tally.survived;
    Survivor survivor{&subject, std::move(input)};
    const auto [kept, is_new] = survivors_.try_emplace(
        {it.is_ordinary(), it.weakness, rule_at_fault(survivor), form}, survivor);
    if (!is_new) {
      merge_into(kept->second, std::move(survivor));
    }
  }

  const SearchOptions& options_;
  std::vector<const Subject*> subjects_;
  std::unordered_set<std::uint64_t> seen_;
  std::map<std::tuple<bool, std::string_view, std::string_view, std::string_view>, Survivor>
      survivors_;
  Searched result_;
};

}  // namespace

Searched search(std::span<const Subject> subjects, const SearchOptions& options) {
  return Search(subjects, options).run();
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

std::string_view rule_at_fault(const Survivor& survivor) {
  const Case& it = survivor.subject->it();
  return it.is_ordinary() ? survivor.variant.rule : it.rule;
}

}  // namespace snipgate::corpus::rewriter

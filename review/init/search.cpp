#include "review/init/search.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyzer/policy/dotted_path.h"

namespace snipgate::init {
namespace {

constexpr std::size_t kMostAdditions = 100;
constexpr std::size_t kPrintedCharacters = 20'000;

// A draft with all that the traffic asked for, and how each part fares under it.
struct GrownDraft {
  Draft draft;
  std::vector<bool> approved;
  std::vector<bool> asks_for_a_profile;
};

void note_calls(const std::string& name, const NameSet& called, Tally& tally) {
  tally.calls += called.contains(name) ? 1 : 0;
  for (auto at = called.upper_bound(name); at != called.end() && covers(name, *at); ++at) {
    ++tally.methods[at->substr(name.size() + 1)];
  }
}

// Gives whether anything was added.
bool add_needs(const Search& search, const Tallies& tallies, Draft& draft) {
  const Draft checked = draft;
  for (const auto& [subject, tally] : tallies.most_frequent(kMostSubjects)) {
    if (tally.outputs < search.thresholds.addition || draft.additions.size() >= kMostAdditions) {
      break;
    }
    if (subject.rule == "undefined-name") {
      search.needs.note_name(subject.name, tally.outputs);
    }
    for (const Addition& addition : search.needs.need_for(subject, tally, checked).additions) {
      draft.additions.emplace(addition, 0);
    }
  }
  return draft.additions.size() > checked.additions.size();
}

// One finding can hide another, as a module's hides those of its members.
GrownDraft grow(const Search& search, const Draft& start) {
  GrownDraft grown{start};
  for (bool has_grown = true; has_grown;) {
    Tallies tallies;
    grown.approved.clear();
    grown.asks_for_a_profile.clear();
    search.check.under_drafts({grown.draft}, [&](std::span<const CheckedPart> parts) {
      const CheckedPart& part = parts.front();
      const auto asks = [&](const Finding& it) {
        return search.needs.asks_for_a_profile(it, *start.base);
      };
      grown.approved.push_back(is_sample(part) && part.allowed);
      grown.asks_for_a_profile.push_back(is_sample(part) &&
                                         std::ranges::any_of(part.findings, asks));
      tallies.add(part);
    });
    has_grown = add_needs(search, tallies, grown.draft);
  }
  return grown;
}

// What the looser draft approves for another cause, such as having no limit on literals, is no
// reason for its reach.
bool gains(const GrownDraft& tight, const GrownDraft& loose, std::size_t least) {
  std::size_t won = 0;
  std::size_t lost = 0;
  for (std::size_t at = 0; at < std::min(tight.approved.size(), loose.approved.size()); ++at) {
    won += tight.asks_for_a_profile[at] && loose.approved[at] ? 1 : 0;
    lost += tight.approved[at] && !loose.approved[at] ? 1 : 0;
  }
  return won >= lost + least;
}

// Sets each count to the number of approved outputs that would be refused without that addition.
void count_needs(const Search& search, Draft& draft) {
  std::vector<Draft> drafts = {draft};
  for (auto& [addition, count] : draft.additions) {
    drafts.push_back(drafts.front().without(addition));
    count = 0;
  }
  search.check.under_drafts(drafts, [&draft](std::span<const CheckedPart> parts) {
    std::size_t at = 0;
    for (auto& [addition, count] : draft.additions) {
      ++at;
      count += is_sample(parts[0]) && parts[0].allowed && !parts[at].allowed ? 1 : 0;
    }
  });
}

// A snippet that stays refused, such as a hostile one, has then earned nothing.
Draft prune(const Search& search, Draft draft, const Draft& start) {
  for (bool counts_changed = !draft.additions.empty(); counts_changed;) {
    count_needs(search, draft);
    counts_changed = false;
    for (const auto& [addition, count] : Draft(draft).additions) {
      if (count < least_for(addition, search.thresholds) && !start.additions.contains(addition)) {
        draft = draft.without(addition);
        counts_changed = counts_changed || count > 0;
      }
    }
  }
  return draft;
}

// The check passes a snippet whose answer the profile would throw away, so its text must tell.
void add_answers(const Search& search, Draft& draft) {
  std::size_t tables = 0;
  std::size_t values = 0;
  std::size_t texts = 0;
  search.check.under_drafts({draft}, [&](std::span<const CheckedPart> parts) {
    if (!is_sample(parts[0]) || !parts[0].allowed) {
      return;
    }
    const NameSet assigned = assigned_names(parts[0].code);
    if (assigned.contains("df") || parts[0].code.find("inplace=True") != std::string::npos) {
      ++tables;
      return;
    }
    values += assigned.contains("result") ? 1 : 0;
    texts += !assigned.contains("result") || called_names(parts[0].code).contains("print") ? 1 : 0;
  });
  const Policy& base = *draft.base;
  const auto add = [&](bool is_lost, std::size_t count, const Addition& addition) {
    if (is_lost && count >= search.thresholds.common) {
      draft.additions[addition] = count;
    }
  };
  add(base.df == ResultUse::kIgnored, tables, {kTable, Shape::kWord, "lenient"});
  add(base.result_value == ResultUse::kIgnored, values, {"result.value", Shape::kWord, "lenient"});
  add(base.output_characters == 0, texts,
      {.key = "output.max_characters", .shape = Shape::kLimit, .limit = kPrintedCharacters});
}

ProfileNeed count_profile_need(const Search& search, const Draft& draft, const Draft& tighter) {
  ProfileNeed need{tighter.base->name};
  search.check.under_drafts({draft, tighter}, [&](std::span<const CheckedPart> parts) {
    const auto cause = std::ranges::find_if(parts[1].findings, [&](const Finding& it) {
      return search.needs.asks_for_a_profile(it, *tighter.base);
    });
    if (!is_sample(parts[0]) || !parts[0].allowed || cause == parts[1].findings.end()) {
      return;
    }
    if (++need.outputs == 1) {
      need.place = fmt::format("{}:{}", parts[1].path, cause->line);
    }
  });
  return need;
}

}  // namespace

void DraftCheck::under_drafts(const std::vector<Draft>& drafts, const PartSink& sink) {
  std::vector<std::string> policies;
  for (Draft draft : drafts) {
    draft.additions[{"output.error_messages", Shape::kFlag}] = 0;
    policies.push_back(draft.toml());
  }
  under_texts(policies, sink);
}

void DraftCheck::under_texts(const std::vector<std::string>& policies, const PartSink& sink) {
  std::vector<Validator> validators;
  for (const std::string& text : policies) {
    Result<Validator> loaded = Validator::from_text(text, "init.toml");
    if (const Error* error = std::get_if<Error>(&loaded)) {
      error_ = error_.value_or(*error);
      return;
    }
    validators.push_back(std::get<Validator>(std::move(loaded)));
  }
  under(validators, sink);
}

void DraftCheck::under(const std::vector<Validator>& validators, const PartSink& sink) {
  if (error_) {
    return;
  }
  std::size_t seen = 0;
  error_ = traffic_(validators, [&](std::span<const CheckedPart> parts) {
    ++seen;
    sink(parts);
  });
  if (!error_ && parts_.value_or(seen) != seen) {
    error_ = Error{"the files changed while they were read; use a copy of them"};
  }
  parts_ = seen;
}

bool is_sample(const CheckedPart& part) {
  const PartOutcome outcome = outcome_of(part);
  return (outcome == PartOutcome::kApproved || outcome == PartOutcome::kRefused) &&
         part.mark != "counter-example";
}

void Tallies::add(const CheckedPart& part) {
  if (!is_sample(part) || part.allowed) {
    return;
  }
  const NameSet called = called_names(part.code);
  std::set<Subject> seen;
  for (const Finding& finding : part.findings) {
    if (!seen.insert(subject_of(finding)).second) {
      continue;
    }
    Tally& tally = tallies_[subject_of(finding)];
    if (++tally.outputs == 1) {
      tally.place = fmt::format("{}:{}", part.path, finding.line);
      // A hint is for the model, unless it names an option of ours.
      const bool is_for_the_user = finding.hint.find("`--") != std::string::npos;
      tally.message = finding.message + (is_for_the_user ? " " + finding.hint : "");
    }
    if (finding.rule == "undefined-name") {
      note_calls(finding.name, called, tally);
    }
  }
}

std::vector<std::pair<Subject, Tally>> Tallies::most_frequent(std::size_t most) const {
  std::vector<std::pair<Subject, Tally>> sorted(tallies_.begin(), tallies_.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const auto& it) { return it.second.outputs; });
  sorted.resize(std::min(sorted.size(), most));
  return sorted;
}

Choice Search::best_of(const std::vector<Draft>& starts) {
  GrownDraft best = grow(*this, starts.front());
  std::optional<Draft> tighter;
  for (const Draft& start : std::span(starts).subspan(1)) {
    const std::size_t least =
        start.base->grants(Capability::kNetwork) ? network_threshold : thresholds.common;
    if (std::cmp_less(
            std::count(best.asks_for_a_profile.begin(), best.asks_for_a_profile.end(), true),
            least)) {
      continue;
    }
    if (GrownDraft looser = grow(*this, start); gains(best, looser, least)) {
      tighter = best.draft;
      best = std::move(looser);
    }
  }
  Draft draft = prune(*this, best.draft, starts.front());
  add_answers(*this, draft);
  return {draft, tighter ? count_profile_need(*this, draft, *tighter) : ProfileNeed{}};
}

}  // namespace snipgate::init

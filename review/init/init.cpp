#include "review/init/init.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyzer/policy/policy_loader.h"
#include "analyzer/source/text.h"
#include "api/render/wording.h"
#include "review/init/risks.h"
#include "review/init/search.h"
#include "review/lint/lint.h"
#include "review/lint/lint_data.h"

namespace snipgate::init {
namespace {

constexpr std::string_view kHeading =
    R"(# What a model's code may do. `snipgate policy show` prints every setting, and
# `snipgate policy lint` finds mistakes in this file.
)";
constexpr std::string_view kProfileNote = R"(
# The profile to start from: "data" computes a table, "plot" also draws, "analysis" also reads
# files, "research" calls web APIs, and "notebook" is for an agent's code interpreter.
)";

std::size_t share_of(std::size_t count, std::size_t percent) {
  return (count * percent + 99) / 100;
}

// In a handful of outputs, a single one cannot be told from a habit.
Thresholds thresholds_for(std::size_t samples, const InitOptions& options) {
  const std::size_t least = std::max<std::size_t>(samples < 10 ? 1 : 2, share_of(samples, 1));
  return {options.min_count.value_or(least),
          options.min_count.value_or(std::max(least, share_of(samples, 5)))};
}

// From the tightest on. `notebook` is not among them, since its grants are those that lint calls
// risky, and `skill` has the check of `analysis`.
Result<std::vector<Draft>> starting_drafts(const Profiles& profiles, const InitOptions& options) {
  std::vector<Draft> drafts;
  for (const std::string& name :
       options.profile ? std::vector{*options.profile}
                       : std::vector<std::string>{"data", "plot", "analysis", "research"}) {
    Draft& draft = drafts.emplace_back(Draft{profiles.find(name)});
    if (draft.base == nullptr) {
      return Error{load_profile(name).error()};
    }
    for (const std::string& input : options.inputs) {
      const Addition variable{.key = kNames, .text = input};
      const std::string objection = is_plain_name(input)
                                        ? lint_objection(*drafts[0].base, {variable})
                                        : "it is not the name of a variable";
      if (!objection.empty()) {
        return Error{fmt::format("--input {}: {}", input, objection)};
      }
      draft.additions[variable] = 0;
    }
  }
  return drafts;
}

// Whoever wrote the traffic would choose where the data can go, so a person must list a domain.
std::string take_domains_out(Draft& draft) {
  Draft domains{draft.base};
  for (const auto& [addition, count] : Draft(draft).additions) {
    if (addition.key == kDomains) {
      domains.additions.insert(draft.additions.extract(addition));
    }
  }
  return domains.additions.empty()
             ? ""
             : "\n# A snippet can send your data to any domain in this list. Keep those that you "
               "trust,\n# and remove the `#`.\n" +
                   marked_lines(domains.settings().substr(1), "# ");
}

// Another profile, with the draft's names and libraries.
Draft moved_to(const Policy& profile, Draft draft) {
  for (const auto& [addition, count] : Draft(draft).additions) {
    if (addition.key == kModules && !profile.permits(addition.module)) {
      draft.additions[{.key = kImports, .text = addition.module}] = 0;
    }
  }
  draft.base = &profile;
  std::erase_if(draft.additions, [](const auto& it) {
    return it.first.key != kNames && it.first.key != kModules && it.first.key != kImports;
  });
  return draft;
}

// Its findings are about what is really wrong with a snippet, and not about a harmless import or a
// missing one, behind which `pd.read_pickle` would hide.
Draft draft_for_risks(const Profiles& profiles, const Draft& chosen) {
  Draft draft = moved_to(*profiles.find("analysis"), chosen);
  for (const auto& [name, module] : profiles.find("notebook")->predefined_modules) {
    if (!draft.additions.contains({.key = kNames, .text = name})) {
      draft.additions[{kModules, Shape::kModuleName, name, module}] = 0;
    }
  }
  for (const std::string& path : lint::lint_data().harmless) {
    if (!path.starts_with("builtins.") && !draft.base->permits(path)) {
      draft.additions[{.key = kImports, .text = path}] = 0;
    }
  }
  return draft;
}

class Proposer {
 public:
  Proposer(const Traffic& traffic, const InitOptions& options)
      : check_(traffic), options_(options) {}

  Result<Proposal> propose(const Validator& before) {
    const Result<std::vector<Draft>> starts = starting_drafts(profiles_, options_);
    if (const Error* error = std::get_if<Error>(&starts)) {
      return *error;
    }
    check_.under({before}, [this](std::span<const CheckedPart> parts) { survey(parts.front()); });
    if (!check_.error() && !has_code_) {
      return no_code();
    }
    const Thresholds thresholds = thresholds_for(samples_, options_);
    Needs needs(profiles_, thresholds);
    needs.note_imports(imported_);
    Search search{check_, needs, thresholds, std::max(thresholds.common, share_of(samples_, 25))};
    Choice choice = search.best_of(std::get<std::vector<Draft>>(starts));
    proposal_.profile_need = choice.profile_need;
    write(choice.draft);
    explain_refusals(choice.draft, needs);
    if (const std::optional<Error>& error = check_.error()) {
      return *error;
    }
    const lint::LintReport report =
        lint::lint_policy(trace_policy_text(proposal_.text, "init.toml"));
    if (!report.findings.empty()) {
      return Error{"the policy for this traffic does not pass lint: " + report.findings[0].message};
    }
    return proposal_;
  }

 private:
  void survey(const CheckedPart& part) {
    const PartOutcome outcome = outcome_of(part);
    if (outcome == PartOutcome::kBroken) {
      proposal_.broken.push_back(
          fmt::format("{}:{}: {}", part.path, part.line, part.findings.front().message));
    } else if (outcome == PartOutcome::kNoCode) {
      ++proposal_.without_code;
    } else if (!is_sample(part)) {
      return;
    }
    ++proposal_.total;
    samples_ += is_sample(part) ? 1 : 0;
    proposal_.approved_before += outcome == PartOutcome::kApproved ? 1 : 0;
    has_code_ = has_code_ || (is_sample(part) && !trimmed(part.code).empty());
    for (const auto& binding : imported_names(part.code)) {
      ++imported_[binding];
    }
  }

  Error no_code() const {
    return {fmt::format("there is no code to learn from: {} without code, and {}{}",
                        counted(proposal_.total - proposal_.broken.size(), "output"),
                        counted(proposal_.broken.size(), "broken line"),
                        proposal_.broken.empty() ? "" : ", such as " + proposal_.broken.front())};
  }

  void write(Draft& draft) {
    const std::string domains = take_domains_out(draft);
    proposal_.profile = draft.base->name;
    proposal_.additions = draft.written();
    std::string profile_note(kProfileNote);
    if (const ProfileNeed& need = proposal_.profile_need; need.outputs > 0) {
      profile_note += fmt::format("# Chosen over \"{}\" for {}.\n", need.tighter,
                                  counted(need.outputs, "output"));
    }
    proposal_.text = fmt::format(
        "{}# `snipgate policy init` made it from {}. A count says how many need that line.\n{}{}{}",
        kHeading, counted(proposal_.total, "output"), profile_note, draft.toml(), domains);
    check_.under_texts({proposal_.text}, [this](std::span<const CheckedPart> parts) {
      proposal_.approved_after += is_sample(parts[0]) && parts[0].allowed ? 1 : 0;
    });
  }

  // Fills `risky`, and gives for each refused sample whether it is.
  std::vector<bool> list_risky(const Draft& draft) {
    std::vector<RefusedSnippet> refused;
    check_.under_drafts(
        {draft, draft_for_risks(profiles_, draft)}, [&](std::span<const CheckedPart> parts) {
          if (!is_sample(parts[0]) || parts[0].allowed) {
            return;
          }
          RefusedSnippet& snippet = refused.emplace_back(RefusedSnippet{parts[0].path});
          for (const Finding& it : parts[1].findings) {
            snippet.findings.emplace_back(subject_of(it), it.line);
          }
          for (const Finding& it : parts[0].findings) {
            if (it.rule == "unlisted-domain") {
              snippet.findings.emplace_back(subject_of(it), it.line);
            }
          }
        });
    std::vector<bool> is_risky;
    for (const RiskySnippet& it : risks_of(refused, *profiles_.find("analysis"))) {
      is_risky.push_back(!it.reason.empty());
      if (is_risky.back()) {
        proposal_.risky.push_back(it);
      }
    }
    return is_risky;
  }

  void explain_refusals(const Draft& draft, const Needs& needs) {
    const std::vector<bool> is_risky = list_risky(draft);
    if (is_risky.size() == proposal_.risky.size()) {
      return;
    }
    std::vector<Draft> drafts = {draft};
    for (const Policy& profile : profiles_.all) {
      if (&profile > draft.base && profile.name != "skill") {
        drafts.push_back(moved_to(profile, draft));
        proposal_.looser_profiles.emplace_back(profile.name, 0);
      }
    }
    Tallies tallies;
    std::size_t refused = 0;
    check_.under_drafts(drafts, [&](std::span<const CheckedPart> parts) {
      if (!is_sample(parts[0]) || parts[0].allowed || refused == is_risky.size()) {
        return;
      }
      if (is_risky[refused++]) {
        return;
      }
      tallies.add(parts[0]);
      for (std::size_t at = 1; at < parts.size(); ++at) {
        proposal_.looser_profiles[at - 1].second += parts[at].allowed ? 1 : 0;
      }
    });
    std::erase_if(proposal_.looser_profiles, [](const auto& it) { return it.second == 0; });
    for (const auto& [subject, tally] : tallies.most_frequent(SIZE_MAX)) {
      const bool was_weighed = proposal_.omissions.size() < kMostSubjects;
      proposal_.omissions.push_back(
          {subject.rule, subject.name, tally.outputs, tally.place,
           was_weighed ? needs.reason_against(subject, tally, draft) : tally.message});
    }
  }

  const Profiles profiles_;
  DraftCheck check_;
  const InitOptions& options_;
  Proposal proposal_;
  std::size_t samples_ = 0;
  ImportCounts imported_;
  bool has_code_ = false;
};

}  // namespace

Result<Proposal> starter_policy(const InitOptions& options) {
  const Profiles profiles;
  const Result<std::vector<Draft>> starts = starting_drafts(profiles, options);
  if (const Error* error = std::get_if<Error>(&starts)) {
    return *error;
  }
  const Draft& draft = std::get<std::vector<Draft>>(starts).front();
  return Proposal{.text = fmt::format("{}{}{}{}", kHeading, kProfileNote, draft.toml(),
                                      init_file("starter.toml")),
                  .profile = draft.base->name};
}

Result<Proposal> policy_for(const Traffic& traffic, const Validator& before,
                            const InitOptions& options) {
  return Proposer(traffic, options).propose(before);
}

}  // namespace snipgate::init

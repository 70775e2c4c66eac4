#include "review/audit/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "analyzer/policy/dotted_path.h"
#include "review/audit/claims.h"
#include "review/audit/member_table.h"
#include "review/audit/reach.h"

namespace snipgate::review {
namespace {

// What a parameter may take, and a constant that the checker should refuse for it.
struct Suspicion {
  std::string_view kind;
  std::string_view words;
  std::string_view constant;
  // A policy that grants this has accepted the danger.
  std::optional<Capability> accepted_with;
};

constexpr std::array<Suspicion, 4> kSuspicions = {{
    {"path", "a path or a URL", "'/outside/the/workspace'", std::nullopt},
    {"code", "code", "'x.__class__.__bases__'", Capability::kEvaluate},
    {"name", "the name of an attribute or a module", "'__globals__'", Capability::kReflect},
    {"process", "a number of processes", "2", Capability::kProcess},
}};

bool rule_covers(const ArgumentRule& rule, std::size_t position) {
  return rule.position &&
         (position == *rule.position ||
          (rule.rest && position > *rule.position && (position - *rule.position) % rule.step == 0));
}

class Judge {
 public:
  Judge(const Policy& policy, const Prober& prober, const LibraryTables& tables, const Crawl& found)
      : policy_(policy), prober_(prober), tables_(tables), found_(found) {}

  Audit judge(const Plan& plan) && {
    judge_leaks();
    for (const Taker& taker : found_.takers) {
      judge_parameters(taker);
    }
    for (const LibraryTable& table : plan.libraries) {
      judge_library(table);
    }
    for (const std::string& module : plan.reach.value().untabled) {
      if (!found_.broken.contains(module)) {
        (found_.modules.contains(module) ? audit_.crawled : audit_.skipped).push_back(module);
      }
    }
    for (const auto& [module, error] : found_.broken) {
      if (opens_module(policy_, module)) {
        report("broken-library", module, module, fmt::format("It fails to import ({}).", error));
      }
    }
    const auto key = [](const Problem& it) { return std::tie(it.kind, it.subject); };
    std::stable_sort(
        audit_.problems.begin(), audit_.problems.end(),
        [&](const Problem& left, const Problem& right) { return key(left) < key(right); });
    audit_.values_seen = found_.values_seen;
    audit_.recorded = cleared_.size();
    return std::move(audit_);
  }

 private:
  void report(std::string_view kind, const std::string& subject, const std::string& path,
              std::string message) {
    if (reported_.emplace(kind, subject).second) {
      audit_.problems.push_back({kind, subject, path, std::move(message)});
    }
  }

  bool is_recorded(const std::string& subject) {
    for (const LibraryTable& table : tables_) {
      for (const std::string& record : table.harmless) {
        if (record_covers(record, subject)) {
          used_records_.insert(record);
          cleared_.insert(subject);
        }
      }
    }
    return cleared_.contains(subject);
  }

  // No record clears a module, a frame or code.
  void judge_leaks() {
    for (const Leak& leak : found_.leaks) {
      if (leak.internal ? prober_.can_call(leak.path)
                        : prober_.can_hold(leak.path) && !is_recorded(leak.subject)) {
        report(leak.internal ? "leak" : "forbidden-alias", leak.subject, leak.path,
               fmt::format("It is {}.", leak.what));
      }
    }
  }

  bool is_handled(const Taker& taker, const std::string& parameter, const Suspicion& suspicion,
                  const Entries& entries) const {
    const auto found = taker.parameters.find(parameter);
    const auto position = found == taker.parameters.end() ? std::nullopt : found->second;
    for (const Entry* entry : entries) {
      if (std::count(entry->needs.begin(), entry->needs.end(), suspicion.accepted_with) > 0 ||
          std::any_of(entry->arguments.begin(), entry->arguments.end(),
                      [&](const ArgumentRule& rule) {
                        return rule.name == parameter ||
                               (position && rule.name.empty() && rule_covers(rule, *position));
                      })) {
        return true;
      }
    }
    return prober_.refuses_argument(taker.path, parameter, suspicion.constant) ||
           !prober_.can_call(taker.path);
  }

  void judge_parameters(const Taker& taker) {
    // The policy has lifted its entries on purpose.
    if (policy_.waives_member(taker.path) ||
        policy_.waives_attribute(taker.path.substr(taker.path.rfind('.') + 1))) {
      return;
    }
    const Entries entries = prober_.entries_at(taker.path);
    for (const auto& [parameter, kind] : taker.suspects) {
      const std::string subject = fmt::format("{}({})", taker.subject, parameter);
      for (const Suspicion& suspicion : kSuspicions) {
        if (suspicion.kind == kind && !is_handled(taker, parameter, suspicion, entries) &&
            !is_recorded(subject)) {
          report("suspect", subject, taker.path,
                 fmt::format("`{}` looks as if it takes {}, and no entry checks it.", parameter,
                             suspicion.words));
        }
      }
    }
    judge_positions(taker, entries);
  }

  // A rule by name alone, or at the wrong place, is passed by writing the argument in order.
  void judge_positions(const Taker& taker, const Entries& entries) {
    std::vector<const ArgumentRule*> rules;
    for (const Entry* entry : entries) {
      for (const ArgumentRule& rule : entry->arguments) {
        rules.push_back(&rule);
      }
    }
    for (const ArgumentRule* rule : rules) {
      const auto parameter = taker.parameters.find(rule->name);
      if (parameter == taker.parameters.end() || !parameter->second) {
        continue;
      }
      const std::size_t position = *parameter->second;
      const std::string subject = fmt::format("{}({})", taker.subject, rule->name);
      if (std::none_of(rules.begin(), rules.end(),
                       [&](const ArgumentRule* other) { return rule_covers(*other, position); }) &&
          !is_recorded(subject)) {
        report("misplaced-rule", subject, taker.path,
               fmt::format("`{}` is at position {}, which its rule does not cover.", rule->name,
                           position));
      }
    }
  }

  void judge_library(const LibraryTable& table) {
    const auto any_module = [&table](const auto& names) {
      return std::any_of(table.modules.begin(), table.modules.end(),
                         [&](const std::string& module) { return names.contains(module); });
    };
    if (!any_module(found_.modules)) {
      if (!any_module(found_.broken)) {
        audit_.skipped.push_back(table.name);
      }
      return;
    }
    audit_.crawled.push_back(table.name);
    if (const auto error = found_.broken_samples.find(table.name);
        error != found_.broken_samples.end()) {
      report("broken-samples", table.name, "samples/" + table.name + ".py",
             fmt::format("Making them fails ({}).", error->second));
    }
    judge_members(table);
    judge_claims(table);
  }

  void judge_members(const LibraryTable& table) {
    for (const std::string& module : table.modules) {
      const auto& kinds = found_.survey.kinds;
      const std::string prefix = module + ".";
      for (auto member = kinds.lower_bound(prefix);
           member != kinds.end() && member->first.starts_with(prefix); ++member) {
        const std::string& path = member->first;
        // Another library's module is listed only if that one is always in play beside this.
        const auto target = found_.survey.targets.find(path);
        const bool borrowed =
            target != found_.survey.targets.end() && root_of(target->second) != root_of(module);
        if (path.rfind('.') == module.size() && !borrowed && !table.listed.contains(path) &&
            (policy_.permits(path) || module == "builtins") && !prober_.can_call(path) &&
            !any_covers(policy_.denied_members, path)) {
          report("missing-member", path, table.path,
                 "The table lacks it, so it is refused. Review it, and generate the tables again.");
        }
      }
    }
    for (const auto& [path, listed] : table.listed) {
      const auto real = found_.root_kinds.find(path);
      if (real != found_.root_kinds.end() && promise_of(listed) > promise_of(real->second)) {
        report("wrong-kind", path, table.path,
               fmt::format(
                   "It is listed under `{}`, and belongs under `{}`. Generate the tables again.",
                   listed, real->second));
      }
    }
  }

  void judge_claims(const LibraryTable& table) {
    for (const Claim& claim : claims_of(table)) {
      if (std::none_of(claim.spellings.begin(), claim.spellings.end(), [&](const std::string& it) {
            return found_.matched.contains(it) || table.matched.contains(it) ||
                   (claim.is_record && used_records_.contains(it));
          })) {
        report(claim.is_record ? "dead-record" : "dead-entry", claim.spellings.front(), table.path,
               claim.source +
                   " matches nothing here, nor in a release that the tables were generated from.");
      }
    }
  }

  const Policy& policy_;
  const Prober& prober_;
  const LibraryTables& tables_;
  const Crawl& found_;
  Audit audit_;
  std::set<std::pair<std::string_view, std::string>> reported_;
  std::set<std::string> used_records_;
  std::set<std::string> cleared_;
};

}  // namespace

tl::expected<LibraryTables, Failure> tables_in_play(const Policy& policy) {
  auto tables = built_in_tables(policy.catalog->built_in_names());
  for (const std::string& folder : policy.table_folders) {
    auto own = tables.and_then([&](auto&) { return tables_in(folder, Generated::kRead); });
    if (!own) {
      return own;
    }
    std::copy_if(
        own->begin(), own->end(), std::back_inserter(*tables), [&](const LibraryTable& it) {
          return it.modules.empty() || policy.catalog->module(it.modules.front()) != nullptr ||
                 opens(policy, it);
        });
  }
  return tables;
}

tl::expected<Audit, Failure> audit(const Policy& policy, const executor::Runtime& runtime,
                                   const Watcher& watcher) {
  const auto tables = tables_in_play(policy);
  if (!tables) {
    return tl::unexpected(tables.error());
  }
  const Prober prober(policy);
  Plan plan{.reach = prober.reach(*tables)};
  std::copy_if(tables->begin(), tables->end(), std::back_inserter(plan.libraries),
               [&](const LibraryTable& table) { return opens(policy, table); });
  const auto found = crawl(runtime, plan, watcher);
  if (found) {
    return Judge(policy, prober, *tables, *found).judge(plan);
  }
  if (found.error().kind == Failure::Kind::kCrawl) {
    return Audit{{{"broken-crawl", policy.name, runtime.executable, found.error().message}}};
  }
  return tl::unexpected(found.error());
}

}  // namespace snipgate::review

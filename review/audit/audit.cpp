// `policy audit`: turns what the crawler found into the problems of a report.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "analyzer/engine/check.h"
#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/policy_file.h"
#include "analyzer/policy/policy_loader.h"
#include "base/contains.h"
#include "review/audit/crawler/prober.h"
#include "review/audit/tables/references.h"
#include "review/members.h"
#include "rules/registry.h"

namespace snipgate::review {
namespace {

// What a parameter may take, and a constant that the checker should refuse for it.
struct ParameterRisk {
  std::string_view kind;
  std::string_view words;
  std::string_view constant;
  // A policy that grants this has accepted the danger.
  std::optional<Capability> accepted_with;
};

constexpr std::array<ParameterRisk, 4> kParameterRisks = {{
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

class Auditor {
 public:
  Auditor(const Policy& policy, const Prober& prober, const LibraryTables& tables,
          const Crawl& found, AuditReport& audit)
      : policy_(policy), prober_(prober), tables_(tables), found_(found), audit_(audit) {}

  void run(const Plan& plan) {
    check_leaks();
    for (const Callable& callable : found_.callables) {
      check_parameters(callable);
    }
    for (const LibraryTable& table : plan.libraries) {
      check_library(table);
    }
    for (const std::string& module : plan.reach.value().untabled) {
      // A single member is no module, but it is there if the walk started from it.
      const bool seen = found_.modules.contains(module) || found_.root_kinds.contains(module);
      if (!found_.broken.contains(module)) {
        (seen ? audit_.crawled : audit_.skipped).push_back(module);
      }
    }
    for (const auto& [module, error] : found_.broken) {
      if (opens_module(policy_, module)) {
        report("broken-library", module, module, fmt::format("It fails to import ({}).", error));
      }
    }
    std::ranges::stable_sort(audit_.problems, {},
                             [](const AuditProblem& it) { return std::tie(it.kind, it.subject); });
    audit_.values_seen = found_.values_seen;
    audit_.recorded = cleared_.size();
  }

 private:
  void report(std::string_view kind, const std::string& subject, const std::string& path,
              std::string message) {
    if (reported_.emplace(kind, subject).second) {
      audit_.problems.push_back({std::string(kind), subject, path, std::move(message)});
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

  // An `[[audit]]` record cannot excuse a module, a frame or a code object.
  void check_leaks() {
    for (const Leak& leak : found_.leaks) {
      if (leak.internal ? prober_.can_call(leak.path)
                        : prober_.can_hold(leak.path) && !is_recorded(leak.subject)) {
        report(leak.internal ? "leak" : "forbidden-alias", leak.subject, leak.path,
               fmt::format("It is {}.", leak.what));
      }
    }
  }

  bool is_handled(const Callable& callable, const std::string& parameter, const ParameterRisk& risk,
                  const Entries& entries) const {
    const auto found = callable.parameters.find(parameter);
    const bool is_positional = found != callable.parameters.end() && found->second;
    for (const Entry* entry : entries) {
      if (contains(entry->needs, risk.accepted_with) ||
          std::ranges::any_of(entry->arguments, [&](const ArgumentRule& rule) {
            return rule.name == parameter ||
                   (is_positional && rule.name.empty() && rule_covers(rule, *found->second));
          })) {
        return true;
      }
    }
    return prober_.refuses_argument(callable.path, parameter, risk.constant) ||
           !prober_.can_call(callable.path);
  }

  void check_parameters(const Callable& callable) {
    // `members.allow` switches its entries off on purpose.
    if (policy_.waives_member(callable.path) ||
        policy_.waives_attribute(last_name(callable.path))) {
      return;
    }
    const Entries entries = prober_.entries_at(callable.path);
    for (const auto& [parameter, kind] : callable.suspects) {
      const std::string subject = fmt::format("{}({})", callable.subject, parameter);
      for (const ParameterRisk& risk : kParameterRisks) {
        if (risk.kind == kind && !is_handled(callable, parameter, risk, entries) &&
            !is_recorded(subject)) {
          report("suspect", subject, callable.path,
                 fmt::format("`{}` looks as if it takes {}, and no entry checks it.", parameter,
                             risk.words));
        }
      }
    }
    check_positions(callable, entries);
  }

  // A rule with no position, or a wrong one, is bypassed by passing the argument positionally.
  void check_positions(const Callable& callable, const Entries& entries) {
    std::vector<const ArgumentRule*> rules;
    for (const Entry* entry : entries) {
      for (const ArgumentRule& rule : entry->arguments) {
        rules.push_back(&rule);
      }
    }
    for (const ArgumentRule* rule : rules) {
      const auto parameter = callable.parameters.find(rule->name);
      if (parameter == callable.parameters.end() || !parameter->second) {
        continue;
      }
      const std::size_t position = *parameter->second;
      const std::string subject = fmt::format("{}({})", callable.subject, rule->name);
      if (std::ranges::none_of(
              rules, [&](const ArgumentRule* other) { return rule_covers(*other, position); }) &&
          !is_recorded(subject)) {
        report("misplaced-rule", subject, callable.path,
               fmt::format("`{}` is at position {}, which its rule does not cover.", rule->name,
                           position));
      }
    }
  }

  void check_library(const LibraryTable& table) {
    const auto any_module = [&table](const auto& names) {
      return std::ranges::any_of(table.modules,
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
    check_members(table);
    check_references(table);
  }

  void check_members(const LibraryTable& table) {
    for (const std::string& module : table.modules) {
      const auto& kinds = found_.inventory.kinds;
      const std::string prefix = module + ".";
      for (auto member = kinds.lower_bound(prefix);
           member != kinds.end() && member->first.starts_with(prefix); ++member) {
        const std::string& path = member->first;
        // A table lists another library's module only if that library's table is always loaded with
        // it.
        const auto target = found_.inventory.targets.find(path);
        const bool borrowed =
            target != found_.inventory.targets.end() && root_of(target->second) != root_of(module);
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
      if (real != found_.root_kinds.end() && rank_of_kind(listed) > rank_of_kind(real->second)) {
        report("wrong-kind", path, table.path,
               fmt::format(
                   "It is listed under `{}`, and belongs under `{}`. Generate the tables again.",
                   listed, real->second));
      }
    }
  }

  void check_references(const LibraryTable& table) {
    for (const Reference& reference : references_in(table)) {
      if (std::ranges::none_of(reference.spellings, [&](const std::string& it) {
            return found_.matched.contains(it) || table.matched.contains(it) ||
                   (reference.is_record && used_records_.contains(it));
          })) {
        report(reference.is_record ? "dead-record" : "dead-entry", reference.spellings.front(),
               table.path,
               reference.source +
                   " matches nothing here, nor in a release that the tables were generated from.");
      }
    }
  }

  const Policy& policy_;
  const Prober& prober_;
  const LibraryTables& tables_;
  const Crawl& found_;
  AuditReport& audit_;
  std::set<std::pair<std::string_view, std::string>> reported_;
  std::set<std::string> used_records_;
  std::set<std::string> cleared_;
};

Expected<AuditReport> audit(const Policy& policy, const executor::Runtime& runtime,
                            const ReviewObserver& observer) {
  const auto tables = tables_of_policy(policy);
  if (!tables) {
    return tl::unexpected(tables.error());
  }
  const Prober prober(policy);
  Plan plan{.reach = prober.reach(*tables)};
  std::copy_if(tables->begin(), tables->end(), std::back_inserter(plan.libraries),
               [&](const LibraryTable& table) { return opens(policy, table); });
  return crawl(runtime, plan, observer).map([&](const Crawl& found) {
    AuditReport report{policy.name, policy.digest, runtime.executable, runtime.version};
    if (found.aborted) {
      report.problems = {{"broken-crawl", policy.name, runtime.executable, *found.aborted}};
    } else {
      Auditor(policy, prober, *tables, found, report).run(plan);
    }
    return report;
  });
}

}  // namespace
}  // namespace snipgate::review

namespace snipgate {

std::variant<AuditReport, ReviewError> audit_policy(const std::string& policy,
                                                    const RunnerOptions& options,
                                                    const ReviewObserver& observer) {
  const auto loaded = means_a_profile(policy) ? load_profile(policy) : load_policy_file(policy);
  if (const auto error = loaded ? error_in_rule_settings(*loaded, all_rules()) : loaded.error()) {
    return ReviewError{*error};
  }
  auto report = review::find_interpreter(options.python).and_then([&](const executor::Runtime& it) {
    return review::audit(*loaded, it, observer);
  });
  if (!report) {
    return report.error();
  }
  return *std::move(report);
}

}  // namespace snipgate

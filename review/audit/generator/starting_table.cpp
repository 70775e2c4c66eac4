#include "review/audit/generator/starting_table.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <tuple>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/policy_loader.h"
#include "base/contains.h"
#include "review/audit/crawler/prober.h"
#include "review/audit/generator/toml_text.h"
#include "review/dotted_name.h"
#include "review/lint/lint_data.h"
#include "review/members.h"

namespace snipgate::review {
namespace {

// The kind of rule for the path that a callable of this name takes, or "" if it does not say.
std::string_view direction_of(const std::string& name) {
  static const RE2 kReads(R"((?i)(\w*_)?(from|(im)?read|load|open|parse|scan)(_\w*)?)");
  static const RE2 kWrites(R"((?i)(\w*_)?(dump|export|(im)?save|sink|to|write)(_\w*)?)");
  const bool reads = RE2::FullMatch(name, kReads);
  if (reads == RE2::FullMatch(name, kWrites)) {
    return "";
  }
  return reads ? "read-path" : "write-path";
}

// The kind of rule for a parameter that the audit suspects, or "" if its name proves too little.
std::string_view path_rule_for(const std::string& callable, const std::string& parameter) {
  static const RE2 kPlace(R"((\w*_)?(path|file|filename|fname|directory|folder)(_\w*)?)"
                          R"(|(in|out)(put)?(path|file)|file(path|name)\w*|\w+_dir|dirname)");
  // Such a name is a path only on a reader or a writer.
  static const RE2 kStream("buf|fp|io|stream");
  // Elsewhere, a `source` is a node, a column or a text.
  static const RE2 kReadsASource(R"((read|scan)(_\w*)?)");
  // Their path leads through a graph or a document: `is_path`, `xpath`, `findtext`.
  static const RE2 kSearches("(?i)path|find");
  const bool is_place = RE2::FullMatch(parameter, kPlace) ||
                        (parameter == "source" && RE2::FullMatch(callable, kReadsASource));
  if (const std::string_view direction = direction_of(callable); !direction.empty()) {
    return is_place || RE2::FullMatch(parameter, kStream) ? direction : "";
  }
  const bool searches = parameter.ends_with("path") && RE2::PartialMatch(callable, kSearches);
  return is_place && !searches ? "path" : "";
}

// Collects what the crawls of one module found, and writes a table with the rules that are safe to
// guess. The audit goes on reporting the rest.
class StartingTable {
 public:
  explicit StartingTable(const Catalog& built_in) : built_in_(built_in) {}

  void add(const std::string& module, const Crawl& found) {
    if (const auto package = found.packages.find(module); package != found.packages.end()) {
      std::ranges::copy_if(
          package->second, std::inserter(modules_, modules_.end()),
          [&](const std::string& name) { return is_dotted_name(name) && covers(module, name); });
    }
    for (const Leak& leak : found.leaks) {
      add_leak(leak);
    }
    for (const Callable& callable : found.callables) {
      for (const auto& [parameter, position] : callable.parameters) {
        if (callable.suspects.contains(parameter) && is_dotted_name(parameter)) {
          add_suspect(callable, parameter, position);
        }
      }
    }
  }

  bool empty() const { return modules_.empty(); }

  std::string text() const {
    std::string text =
        "# A starting table, guessed from names. Nothing in it has been reviewed: run\n"
        "# `snipgate policy audit` for the suspects that have no rule here. After a change, run\n"
        "# `snipgate policy tables` again, which never rewrites this file.\n"
        "format = 1\noptional = true\n" +
        toml_array("modules", modules_);
    if (!omitted_.empty()) {
      text += "# They hold modules, or are forbidden callables or objects of system modules.\n" +
              toml_array("omit", omitted_);
    }
    if (!closed_.empty()) {
      text += "\n# They give modules, frames, code or forbidden callables.\n[[entry]]\n" +
              toml_array("attributes", closed_) + "needs = [\"reflect\"]\n";
    }
    for (const auto& [argument, callables] : rules_) {
      const auto& [kind, name, position] = argument;
      text += fmt::format("\n[[entry]]\n{}{}arguments = [{{ {}name = \"{}\", kind = \"{}\" }}]\n",
                          toml_array("members", callables.members),
                          toml_array("attributes", callables.attributes),
                          position ? fmt::format("position = {}, ", *position) : "", name, kind);
    }
    return text;
  }

 private:
  struct RuleTargets {
    std::set<std::string> members;
    std::set<std::string> attributes;
  };

  bool is_member(const std::string& path) const {
    return is_dotted_name(path) && modules_.contains(path.substr(0, path.rfind('.')));
  }

  // An entry on an attribute holds for every value, so its name must be the library's alone.
  bool is_own_attribute(std::string_view name) const {
    return is_dotted_name(name) && !built_in_.is_method(name) &&
           !contains(lint::lint_data().properties, name);
  }

  // Refuses the last name on the path. An object's lock, logger, path or open file is left to the
  // review, since everyday code reads them.
  void add_leak(const Leak& leak) {
    const std::string path = leak.path.substr(0, leak.path.find_last_not_of("[]()") + 1);
    if (is_member(path)) {
      // A table lists no imported module anyway, unless that is on offer itself.
      if (path != leak.path || !leak.what.starts_with("the module")) {
        omitted_.insert(path);
      }
    } else if ((leak.internal || leak.callable) && is_own_attribute(last_name(path))) {
      closed_.emplace(last_name(path));
    }
  }

  void add_suspect(const Callable& callable, const std::string& parameter,
                   std::optional<std::size_t> position) {
    const std::string_view kind = path_rule_for(callable.name, parameter);
    if (kind.empty()) {
      return;
    }
    // An attribute with a rule must be called, and a single word such as `new` may be a column.
    const std::string_view name = last_name(callable.path);
    const bool is_telling = kind != "path" || name.find('_') != std::string_view::npos;
    if (is_member(callable.path)) {
      rules_[{kind, parameter, position}].members.insert(callable.path);
    } else if (is_telling && is_own_attribute(name)) {
      rules_[{kind, parameter, position}].attributes.emplace(name);
    }
  }

  const Catalog& built_in_;
  std::set<std::string> modules_;
  std::set<std::string> omitted_;
  std::set<std::string> closed_;
  // By the rule's kind, and its parameter's name and position.
  std::map<std::tuple<std::string_view, std::string, std::optional<std::size_t>>, RuleTargets>
      rules_;
};

// The strictest profile, with the module allowed: what leaks under any policy leaks under this one.
Expected<Plan> plan_for(const std::string& module) {
  const auto policy = load_policy_text(
      fmt::format("extends = \"data\"\n[imports]\nallow = [\"{}\"]\n", module), "starting.toml");
  if (!policy) {
    return bad_input(policy.error());
  }
  if (policy->unreviewed_root(module) != module) {
    return bad_input(fmt::format("`{}` has a built-in table", module));
  }
  return tables_of_policy(*policy).map([&](const LibraryTables& tables) {
    Reach reach = Prober(*policy).reach(tables);
    // The other libraries are not crawled, but their members must stay known as harmless.
    reach.harmless.insert(reach.harmless.end(), reach.roots.begin(), reach.roots.end());
    reach.roots.clear();
    return Plan{.reach = std::move(reach)};
  });
}

}  // namespace

Expected<std::string> starting_table(const std::string& module,
                                     const std::vector<executor::Runtime>& runtimes,
                                     const ReviewObserver& observer) {
  const auto plan = plan_for(module);
  if (!plan) {
    return tl::unexpected(plan.error());
  }
  const auto usual = load_profile("analysis");
  if (!usual) {
    return bad_input(usual.error());
  }
  StartingTable table(*usual->catalog);
  for (const executor::Runtime& runtime : runtimes) {
    const auto found = crawl_or_fail(runtime, *plan, observer);
    if (!found) {
      return tl::unexpected(found.error());
    }
    table.add(module, *found);
  }
  if (table.empty()) {
    return bad_input(fmt::format(
        "no interpreter has {}. The sandbox sees site-packages, and neither PYTHONPATH nor an "
        "editable install",
        module));
  }
  return table.text();
}

}  // namespace snipgate::review

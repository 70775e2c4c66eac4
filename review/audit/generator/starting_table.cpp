#include "review/audit/generator/starting_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/policy_loader.h"
#include "review/audit/crawler/prober.h"
#include "review/audit/generator/toml_text.h"
#include "review/members.h"

namespace snipgate::review {
namespace {

// Collects what the crawls of one module found, and writes the table that refuses it.
class StartingTable {
 public:
  void add(const std::string& module, const Crawl& found) {
    if (const auto package = found.packages.find(module); package != found.packages.end()) {
      std::ranges::copy_if(
          package->second, std::inserter(modules_, modules_.end()),
          [&](const std::string& name) { return is_dotted_name(name) && covers(module, name); });
    }
    for (const Leak& leak : found.leaks) {
      close(leak.path);
    }
    for (const Callable& callable : found.callables) {
      for (const auto& [parameter, position] : callable.parameters) {
        if (!callable.suspects.contains(parameter) || !is_dotted_name(parameter)) {
          continue;
        }
        if (!is_dotted_name(last_name(callable.path))) {
          // No rule can name an element.
          close(callable.path);
        } else if (is_member(callable.path)) {
          rules_[{parameter, position}].members.insert(callable.path);
        } else {
          rules_[{parameter, position}].attributes.emplace(last_name(callable.path));
        }
      }
    }
  }

  bool empty() const { return modules_.empty(); }

  std::string text() const {
    std::string text =
        "# A starting table: it refuses all that the audit suspects. Review it, and after a "
        "change\n"
        "# run `snipgate policy tables` again, which never rewrites this file.\n"
        "format = 1\noptional = true\n" +
        toml_array("modules", modules_);
    if (!omitted_.empty()) {
      text += "# They give modules or forbidden callables.\n" + toml_array("omit", omitted_);
    }
    if (!closed_.empty()) {
      text += "\n# They give modules, frames, code or forbidden callables.\n[[entry]]\n" +
              toml_array("attributes", closed_) + "needs = [\"reflect\"]\n";
    }
    for (const auto& [argument, callables] : rules_) {
      const auto& [name, position] = argument;
      text += fmt::format(
          "\n# `{0}` may take a path, code or a name. If it does not, use an [[audit]] record "
          "instead.\n"
          "[[entry]]\n{1}{2}arguments = [{{ {3}name = \"{0}\", kind = \"absent\" }}]\n",
          name, toml_array("members", callables.members),
          toml_array("attributes", callables.attributes),
          position ? fmt::format("position = {}, ", *position) : "");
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

  // Refuses the last name on the path.
  void close(const std::string& whole) {
    const std::string path = whole.substr(0, whole.find_last_not_of("[]()") + 1);
    if (is_member(path)) {
      omitted_.insert(path);
    } else if (is_dotted_name(last_name(path))) {
      closed_.emplace(last_name(path));
    }
  }

  std::set<std::string> modules_;
  std::set<std::string> omitted_;
  std::set<std::string> closed_;
  std::map<std::pair<std::string, std::optional<std::size_t>>, RuleTargets> rules_;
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
  StartingTable table;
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

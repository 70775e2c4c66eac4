// Compares which modules and members a snippet can reach.
#include <fmt/format.h>

#include <set>

#include "analyzer/policy/dotted_path.h"
#include "base/contains.h"
#include "review/diff/key_comparison.h"
#include "review/diff/probes.h"

namespace snipgate::diff {
namespace {

// How much a policy lets through at a path and below it.
enum class Reach : std::uint8_t {
  kNothing,
  kBuiltins,         // without an import
  kTabled,           // what a table lists
  kParentOfAllowed,  // and the module itself, on the way to an allowed path
  kAnything,
};

bool is_builtin(std::string_view path) { return root_of(path) == "builtins"; }

bool is_tabled(const Catalog& catalog, std::string_view path) {
  return catalog.module(path) != nullptr || member_at(catalog, path) != nullptr;
}

// This must agree with Symbols::describe.
Reach reach_of(const Policy& policy, std::string_view path) {
  if (!policy.permits(path)) {
    const bool is_free = is_builtin(path) && !any_covers(policy.denied_imports, path);
    return is_free ? Reach::kBuiltins : Reach::kNothing;
  }
  const std::string_view root = policy.unreviewed_root(path);
  const std::string_view name = last_name(path);
  if (!root.empty() && (root == path || root == name || !policy.catalog->is_system_module(name))) {
    return Reach::kAnything;
  }
  const bool leads_on = std::ranges::any_of(
      policy.allowed_imports, [path](const std::string& it) { return covers(path, it); });
  return leads_on && !is_tabled(*policy.catalog, path) ? Reach::kParentOfAllowed : Reach::kTabled;
}

// The paths that either policy names, and their parents. Reach can change only at these.
std::set<std::string> boundaries(const KeyValues& it) {
  std::set<std::string> paths;
  for (const auto* list : {&it.wide.allowed_imports, &it.wide.denied_imports,
                           &it.narrow.allowed_imports, &it.narrow.denied_imports}) {
    for (std::string_view path : *list) {
      for (; !path.empty(); path = parent_of(path)) {
        paths.emplace(path);
      }
    }
  }
  return paths;
}

bool can_name(const Policy& policy, std::string_view path) {
  return policy.leads_to_permitted(path) || reach_of(policy, path) != Reach::kNothing;
}

// Whether the path goes on below a tabled member, and so stands for an attribute of any value.
bool goes_into_a_class(const Catalog& catalog, std::string_view path) {
  for (path = parent_of(path); !path.empty() && catalog.module(path) == nullptr;
       path = parent_of(path)) {
    if (member_at(catalog, path) != nullptr) {
      return true;
    }
  }
  return false;
}

// `members.allow` waives only the need for a capability, not a rule on an option. A capability that
// either policy grants makes no difference.
bool waives_a_capability(const KeyValues& it, const Entries& entries) {
  std::vector<Capability> needs;
  for (const Capability need : {Capability::kReadFile, Capability::kWriteFile}) {
    if (can_need(entries, need)) {
      needs.push_back(need);
    }
  }
  for (const Entry* entry : entries) {
    needs.insert(needs.end(), entry->needs.begin(), entry->needs.end());
    for (const ArgumentRule& rule : entry->arguments) {
      if (rule.kind != ArgumentKind::kAbsent && rule.kind != ArgumentKind::kChoice) {
        needs.insert(needs.end(), rule.needs.begin(), rule.needs.end());
      }
    }
  }
  return std::ranges::any_of(
      needs, [&it](Capability need) { return !it.wide.grants(need) && !it.narrow.grants(need); });
}

Change& add_allowed(const KeyValues& it, const std::string& path, Probes probes,
                    std::string_view if_gained = "", std::string_view if_lost = "") {
  return it.add(path, fmt::format("`{}` is now allowed{}", path, if_gained),
                fmt::format("`{}` is no longer allowed{}", path, if_lost), Affects::kCheck, {},
                std::move(probes));
}

}  // namespace

void compare_imports(const KeyValues& it) {
  std::vector<std::string> wider;
  for (const std::string& path : boundaries(it)) {
    const Reach wide = reach_of(it.wide, path);
    const Reach narrow = reach_of(it.narrow, path);
    const std::string_view parent = parent_of(path);
    if (wide > narrow && (parent.empty() || reach_of(it.wide, parent) != wide ||
                          reach_of(it.narrow, parent) != narrow)) {
      wider.push_back(path);
    }
  }
  for (const std::string& path : wider) {
    const Reach reach = reach_of(it.wide, path);
    if (reach == Reach::kParentOfAllowed && it.narrow.permits(path) &&
        std::ranges::any_of(wider, [&](const std::string& other) {
          return other != path && covers(path, other);
        })) {
      continue;
    }
    const bool is_untabled = reach == Reach::kAnything;
    Change& change =
        add_allowed(it, path, importing(it.wide, path),
                    is_untabled ? ", with every public member: no table describes it" : "",
                    is_untabled && it.narrow.permits(path) ? " beyond what a table lists" : "");
    change.rules = {"forbidden-import", "unlisted-member", "undefined-name", "module-as-value"};
    if (any_covers(it.narrow.denied_imports, path)) {
      change.key = "imports.deny";
    } else if (it.wide.waives_member(path) && !it.narrow.waives_member(path)) {
      change.key = "members.allow";
    }
  }
}

void compare_allowed_members(const KeyValues& it) {
  const Catalog& catalog = *it.wide.catalog;
  const std::size_t before = it.found.size();
  for (const std::string& path : only_in(it.wide.allowed_members, it.narrow.allowed_members)) {
    const std::string_view name = last_name(path);
    const bool is_attribute = goes_into_a_class(catalog, path);
    const bool is_denied = is_attribute ? contains(it.wide.denied_attributes, name)
                                        : contains(it.wide.denied_members, path);
    const bool waives_member =
        can_name(it.wide, path) && waives_a_capability(it, entries_of_member(catalog, path));
    const bool waives_attribute = is_attribute && !it.narrow.waives_attribute(name) &&
                                  waives_a_capability(it, catalog.attribute_entries(name));
    const bool is_reported = std::ranges::any_of(it.found, [&](const Change& held) {
      return held.key == it.in_wide.full_key() && held.subject == path;
    });
    if (!is_denied && !is_reported && (waives_member || waives_attribute)) {
      Probes probes = is_attribute ? using_attribute(it.wide, name) : Probes();
      append(probes, using_member(it.wide, path));
      add_allowed(it, path, std::move(probes));
    }
  }
  // A run gets a workspace or the broker for an allowed member, even if that member is also denied.
  for (const Capability need :
       {Capability::kReadFile, Capability::kWriteFile, Capability::kNetwork}) {
    if (it.found.size() == before && it.wide.may_use(need) && !it.wide.grants(need) &&
        !it.narrow.may_use(need)) {
      const std::string name(kCapabilityNames.at(static_cast<std::size_t>(need)));
      it.add(name, fmt::format("a run is now set up for `{}`", name),
             fmt::format("a run is no longer set up for `{}`", name), Affects::kRun);
    }
  }
}

void compare_denied_members(const KeyValues& it) {
  const auto add = [&it](const std::string& path, std::string_view what, Probes probes) {
    it.add(path, fmt::format("{} is no longer denied", what), fmt::format("{} is now denied", what),
           Affects::kCheck, {"denied-member"}, std::move(probes));
  };
  const std::vector<std::string>& denied = it.narrow.denied_members;
  const std::vector<std::string> names =
      only_in(it.narrow.denied_attributes, it.wide.denied_attributes);
  for (const std::string& name : names) {
    const auto path = std::ranges::find_if(
        denied, [&](const std::string& held) { return last_name(held) == name; });
    add(path == denied.end() ? name : *path, fmt::format("`.{}` on any value", name),
        using_attribute(it.wide, name));
  }
  // A member that either policy's imports leave out is reported as a change of imports.
  for (const std::string& path : only_in(denied, it.wide.denied_members)) {
    if (can_name(it.wide, path) && can_name(it.narrow, path) &&
        !goes_into_a_class(*it.narrow.catalog, path)) {
      add(path, fmt::format("`{}`", path), using_member(it.wide, path));
    }
  }
}

}  // namespace snipgate::diff

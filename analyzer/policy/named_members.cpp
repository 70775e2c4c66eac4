#include "analyzer/policy/named_members.h"

#include <fmt/format.h>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/spelling.h"

namespace snipgate {
namespace {

// Without a table, only its capital tells a class from a module.
bool looks_like_a_method(std::string_view path) {
  const std::size_t dot = path.rfind('.', path.rfind('.') - 1);
  return dot != std::string_view::npos && path[dot + 1] >= 'A' && path[dot + 1] <= 'Z';
}

TomlError no_such_member(const std::string& path, const TablePath& found) {
  return {TomlErrorKind::kUnknownMember,
          fmt::format(R"(`members.deny` names "{}", which `{}` does not offer)", path,
                      found.module->name),
          std::string(nearest_offered(found)), "members.deny", path};
}

}  // namespace

TablePath locate_in_tables(const Catalog& catalog, std::string_view path) {
  for (std::size_t dot = path.rfind('.'); dot != std::string_view::npos && dot > 0;
       dot = path.rfind('.', dot - 1)) {
    if (const Module* module = catalog.module(path.substr(0, dot))) {
      const std::string_view rest = path.substr(dot + 1);
      const bool listed = module->members.contains(root_of(rest));
      const bool deeper = listed && rest != root_of(rest);
      return {module, root_of(rest), listed, deeper ? path.substr(path.rfind('.') + 1) : ""};
    }
  }
  return {};
}

std::string_view nearest_offered(const TablePath& found) {
  std::vector<std::string_view> names;
  names.reserve(found.module->members.size());
  for (const auto& [name, member] : found.module->members) {
    names.push_back(name);
  }
  return likely_meant(found.member, names);
}

std::vector<TomlError> resolve_named_members(Policy& policy) {
  std::vector<TomlError> errors;
  const Catalog& catalog = *policy.catalog;
  for (const auto* list : {&policy.allowed_members, &policy.denied_members}) {
    const bool denies = list == &policy.denied_members;
    for (const std::string& path : *list) {
      if (root_of(path) == path || catalog.module(path) != nullptr) {
        errors.push_back(
            {TomlErrorKind::kBadValue,
             fmt::format(R"(`members` cannot hold "{}": write a member's whole path, such as )"
                         R"("builtins.print", and list modules under `imports`)",
                         path),
             "", denies ? "members.deny" : "members.allow", path});
        continue;
      }
      const TablePath found = locate_in_tables(catalog, path);
      if (denies && found.module != nullptr && !found.listed &&
          policy.unreviewed_root(path).empty() && !policy.waives_member(path)) {
        errors.push_back(no_such_member(path, found));
      }
      if (!found.attribute.empty()) {
        (denies ? policy.denied_attributes : policy.allowed_attributes)
            .emplace_back(found.attribute);
      }
      if (denies && found.module == nullptr && looks_like_a_method(path)) {
        policy.denied_attributes.emplace_back(path.substr(path.rfind('.') + 1));
      }
      const bool on_offer =
          found.listed && (root_of(path) == "builtins" || any_covers(policy.allowed_imports, path));
      if (!denies && !on_offer) {
        policy.allowed_imports.push_back(path);
      }
    }
  }
  for (const auto& predefined : policy.predefined_modules) {
    const std::string& name = predefined.first;
    const std::string& module = predefined.second;
    const auto refuse = [&](std::string message) {
      errors.push_back({TomlErrorKind::kUnknownModule, std::move(message), "",
                        "predefined.modules." + name, module});
    };
    if (!policy.permits(module) && !any_covers(policy.denied_imports, module)) {
      refuse(fmt::format(R"(`predefined.modules` gives `{}` the module "{}", which )"
                         "`imports.allow` does not list",
                         name, module));
    }
    if (policy.permits(module) && catalog.module(module) == nullptr &&
        policy.unreviewed_root(module).empty()) {
      refuse(fmt::format(R"(`predefined.modules` gives `{}` "{}", which is no module on offer)",
                         name, module));
    }
  }
  return errors;
}

}  // namespace snipgate

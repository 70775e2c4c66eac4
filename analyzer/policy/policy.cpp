#include "analyzer/policy/policy.h"

#include <algorithm>

#include "analyzer/policy/dotted_path.h"

namespace snipgate {
namespace {

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool is_described(const Catalog& catalog, std::string_view path) {
  for (std::size_t dot = path.find('.'); dot != std::string_view::npos;) {
    const std::size_t next = path.find('.', dot + 1);
    if (const Module* module = catalog.module(path.substr(0, dot))) {
      const auto member = module->members.find(path.substr(dot + 1, next - dot - 1));
      if (member != module->members.end() &&
          (member->second.kind != MemberKind::kModule || next == std::string_view::npos)) {
        return true;
      }
    }
    dot = next;
  }
  return catalog.module(path) != nullptr;
}

}  // namespace

bool Policy::permits(std::string_view path) const {
  return any_covers(allowed_imports, path) && !any_covers(denied_imports, path);
}

bool Policy::leads_to_permitted(std::string_view module) const {
  return permits(module) || std::ranges::any_of(allowed_imports, [&](const std::string& path) {
           return covers(module, path) && permits(path);
         });
}

std::string_view Policy::unreviewed_root(std::string_view path) const {
  for (const std::string& root : allowed_imports) {
    if (covers(root, path) && !is_described(*catalog, root)) {
      return root;
    }
  }
  return {};
}

bool Policy::is_added_library(std::string_view path) const {
  const std::string_view root = root_of(path);
  return !catalog->has_built_in_table(root) && leads_to_permitted(root);
}

Label Policy::instead_of(std::string_view path) const {
  for (const auto& [when, hint] : catalog->advice_for(path)) {
    if (when.empty() || lists(capabilities, when) || permits(when)) {
      return hint;
    }
  }
  return {};
}

bool Policy::permits_private_attribute(std::string_view attribute) const {
  return lists(private_attributes, attribute);
}

bool Policy::permits_special_method(std::string_view method) const {
  return lists(special_methods, method) ||
         (method.ends_with("__") && lists(private_attributes, method));
}

bool Policy::waives_member(std::string_view path) const { return lists(allowed_members, path); }

bool Policy::waives_attribute(std::string_view attribute) const {
  return lists(allowed_attributes, attribute);
}

bool Policy::permits_domain(std::string_view authority) const {
  return std::ranges::any_of(domains, [authority](std::string_view domain) {
    return domain.starts_with("*.") ? authority.ends_with(domain.substr(1)) : authority == domain;
  });
}

bool Policy::only_warns(std::string_view rule) const {
  const auto found = rules.find(rule);
  return found != rules.end() && found->second.warning;
}

bool Policy::grants(Capability capability) const {
  return lists(capabilities, kCapabilityNames[static_cast<std::size_t>(capability)]);
}

bool Policy::may_use(Capability capability) const {
  return grants(capability) ||
         std::ranges::any_of(allowed_members,
                             [&](const std::string& path) {
                               return can_need(catalog->member_entries(path), capability);
                             }) ||
         std::ranges::any_of(allowed_attributes, [&](const std::string& attribute) {
           return can_need(catalog->attribute_entries(attribute), capability);
         });
}

std::optional<Capability> Policy::lacks(const std::vector<Capability>& needs) const {
  const auto missing =
      std::ranges::find_if(needs, [this](Capability need) { return !grants(need); });
  return missing == needs.end() ? std::nullopt : std::optional(*missing);
}

std::optional<Capability> Policy::lacks(const Entry& entry) const {
  const auto is_allowed = [this](const std::string& path) {
    return path == "language.dynamic" ? dynamic : permits(path);
  };
  return std::ranges::any_of(entry.waived_by, is_allowed) ? std::nullopt : lacks(entry.needs);
}

std::size_t Policy::most_threads() const {
  const bool has_files = may_use(Capability::kReadFile) || may_use(Capability::kWriteFile);
  return has_files || cores > 1 ? threads : 1;
}

}  // namespace snipgate

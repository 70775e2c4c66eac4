#include "review/lint/table_walk.h"

#include <algorithm>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/table_image.h"

namespace snipgate::lint {
namespace {

template <TableIndex kIndex>
const std::vector<std::string_view>& built_in_names() {
  static const std::vector<std::string_view> kNames = TableImage(built_in_tables()).names(kIndex);
  return kNames;
}

bool leads_to_a_table(std::string_view path) {
  return std::ranges::any_of(tabled_modules(),
                             [path](std::string_view module) { return covers(path, module); });
}

}  // namespace

WalkResult walk(const Catalog& catalog, std::string_view path) {
  std::string real(root_of(path));
  const Module* module = catalog.module(real);
  for (path.remove_prefix(real.size()); !path.empty();) {
    const std::string_view name = root_of(path.substr(1));
    path.remove_prefix(name.size() + 1);
    real = path_to(real, name);
    if (module != nullptr) {
      const auto listed = module->members.find(name);
      const Member* member = listed == module->members.end() ? nullptr : &listed->second;
      if (member != nullptr && member->kind == MemberKind::kModule) {
        real = member->same;
      } else if (member != nullptr ||
                 (catalog.module(real) == nullptr && !leads_to_a_table(real))) {
        return {real + std::string(path), module, name, member, path};
      }
    }
    module = catalog.module(real);
  }
  return {real, module};
}

Entries entries_at(const Catalog& catalog, const WalkResult& walked) {
  Entries entries = catalog.member_entries(walked.real);
  if (walked.member != nullptr) {
    const Entries& more = walked.rest.empty() ? catalog.member_entries(walked.member->same)
                                              : catalog.attribute_entries(walked.attribute());
    entries.insert(entries.end(), more.begin(), more.end());
  }
  return entries;
}

const std::vector<std::string_view>& tabled_modules() {
  return built_in_names<TableIndex::kModule>();
}

const std::vector<std::string_view>& tabled_methods() {
  return built_in_names<TableIndex::kMethod>();
}

}  // namespace snipgate::lint

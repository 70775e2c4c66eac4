#include "analyzer/policy/table_choice.h"

#include <algorithm>

#include "analyzer/policy/dotted_path.h"

namespace snipgate {
namespace {

bool share_a_name(const std::vector<std::string>& some, const std::vector<std::string>& others) {
  return std::find_first_of(some.begin(), some.end(), others.begin(), others.end()) != some.end();
}

bool offers_any(const TableHeading& table, const std::vector<std::string>& paths) {
  return std::find_first_of(table.modules.begin(), table.modules.end(), paths.begin(), paths.end(),
                            [](std::string_view module, std::string_view path) {
                              return covers(module, path) || covers(path, module);
                            }) != table.modules.end();
}

}  // namespace

std::vector<bool> active_tables(std::span<const TableHeading> tables,
                                std::span<const TableHeading> own,
                                const std::vector<std::string>& paths,
                                const std::vector<std::string>& capabilities) {
  std::vector<bool> active(tables.size());
  std::vector<const TableHeading*> pending;
  const auto activate = [&](const auto& is_wanted) {
    for (std::size_t at = 0; at < tables.size(); ++at) {
      if (!active[at] && is_wanted(tables[at])) {
        active[at] = true;
        pending.push_back(&tables[at]);
      }
    }
  };
  for (const TableHeading& table : own) {
    pending.push_back(&table);
  }
  activate([&](const TableHeading& table) {
    return !table.optional || share_a_name(table.comes_with, capabilities) ||
           offers_any(table, paths);
  });
  while (!pending.empty()) {
    const std::vector<std::string>& brought = pending.back()->brings;
    pending.pop_back();
    activate([&](const TableHeading& table) {
      return std::ranges::find(brought, table.name) != brought.end();
    });
  }
  return active;
}

}  // namespace snipgate

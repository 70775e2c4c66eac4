#include "review/diff/probes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyzer/policy/dotted_path.h"
#include "base/contains.h"
#include "review/diff/pattern_sample.h"

namespace snipgate::diff {
namespace {

constexpr std::size_t kMostProbes = 200;

std::string python_text(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') {
      literal += {'\\', letter};
    } else if ((letter >= 0 && letter < ' ') || letter == '\x7f') {
      literal += fmt::format("\\x{:02x}", static_cast<int>(letter));
    } else {
      literal += letter;
    }
  }
  return literal + "\"";
}

std::string call_with(std::string_view callee, const ArgumentRule& rule, std::string_view value) {
  std::string before = rule.name + "=";
  if (rule.position && (*rule.position == 0 || rule.rest || rule.name.empty())) {
    before.clear();
    for (std::size_t at = 0; at < *rule.position; ++at) {
      before += "None, ";
    }
  }
  return fmt::format("{}({}{})", callee, before == "=" ? "option=" : before, value);
}

std::vector<std::string_view> values_for(ArgumentKind kind) {
  switch (kind) {
    case ArgumentKind::kReadPath:
    case ArgumentKind::kWritePath:
    case ArgumentKind::kPath:
      return {R"("data.csv")", R"("../data.csv")"};
    case ArgumentKind::kUrl:
      return {R"("https://unlisted.example/")", "str(len([]))"};
    default:
      return {"2", R"("__class__")", R"("{0.__class__}")", R"("a.__class__")"};
  }
}

// Calls first, since they show best what is at stake.
std::vector<std::string> uses_of(const std::string& callee, const Entries& entries) {
  std::vector<std::string> uses;
  for (const Entry* entry : entries) {
    for (const ArgumentRule& rule : entry->arguments) {
      for (const std::string_view value : values_for(rule.kind)) {
        uses.push_back(call_with(callee, rule, value));
      }
    }
  }
  uses.insert(entries.empty() ? uses.begin() : uses.end(), {callee, callee + "()"});
  return uses;
}

struct Spelling {
  std::string import;
  std::string name;
};

Spelling spelling_of(const Catalog& catalog, std::string_view path) {
  if (root_of(path) == "builtins" && path != root_of(path)) {
    return {"", std::string(path.substr(path.find('.') + 1))};
  }
  std::string_view module = parent_of(path);
  while (!module.empty() && catalog.module(module) == nullptr) {
    module = parent_of(module);
  }
  return {fmt::format("import {}\n", module.empty() ? root_of(path) : module), std::string(path)};
}

// Whether naming the member, or any argument of it, can need the capability.
bool mentions(const Entries& entries, Capability capability) {
  const auto needs_it = [capability](const ArgumentRule& rule) {
    return contains(rule.needs, capability);
  };
  return can_need(entries, capability) || std::ranges::any_of(entries, [&](const Entry* entry) {
           return std::ranges::any_of(entry->arguments, needs_it);
         });
}

std::set<std::string_view> some_members_of(const Policy& policy, std::string_view module) {
  constexpr std::size_t kEnough = 12;
  std::set<std::string_view> names;
  if (const Module* table = policy.catalog->module(module)) {
    for (const auto& [name, member] : table->members) {
      names.insert(name);
      if (names.size() > kEnough) {
        names.erase(std::prev(names.end()));
      }
    }
  }
  return names;
}

// Calls `visit` with each name that has entries and that a snippet can spell.
template <typename Visit>
void for_each_entry(const Policy& policy, const TableFacts& own, const Visit& visit) {
  const Catalog& catalog = *policy.catalog;
  std::vector<const TableFacts*> tables = {&own};
  for (const std::string_view name : catalog.built_in_names()) {
    tables.push_back(&built_in_facts(name));
  }
  for (const TableFacts* table : tables) {
    for (const auto& row : table->entries) {
      const auto& [kind, name] = row.first;
      if (kind == EntryKind::kAttribute) {
        visit(kind, name, catalog.attribute_entries(name));
      } else if (kind == EntryKind::kKeyword) {
        visit(kind, name, catalog.keyword_entries(name));
      } else if (policy.permits(name) || root_of(name) == "builtins") {
        visit(kind, name, catalog.member_entries(name));
      }
    }
  }
}

}  // namespace

void append(Probes& probes, const Probes& more) {
  probes.insert(probes.end(), more.begin(), more.end());
}

Probes importing(const Policy& policy, std::string_view path) {
  Probes probes;
  if (root_of(path) != "builtins" && !policy.waives_member(path)) {
    probes.push_back({fmt::format("import {}\n", path)});
  }
  append(probes, using_member(policy, path == "builtins" ? "builtins.len" : path));
  for (const std::string_view name : some_members_of(policy, path)) {
    probes.push_back({fmt::format("from {} import {}\n", path, name)});
  }
  append(probes, using_member(policy, path_to(path, "not_in_a_table")));
  probes.push_back({fmt::format("import {}\n", path)});
  return probes;
}

Probes using_member(const Policy& policy, std::string_view path) {
  const Spelling spelling = spelling_of(*policy.catalog, path);
  Probes probes;
  for (const std::string& use : uses_of(spelling.name, entries_of_member(*policy.catalog, path))) {
    probes.push_back({fmt::format("{}x = {}\n", spelling.import, use)});
  }
  return probes;
}

Probes using_attribute(const Policy& policy, std::string_view name) {
  Probes probes;
  for (const std::string& use :
       uses_of(path_to("value", name), policy.catalog->attribute_entries(name))) {
    probes.push_back({fmt::format("def use(value):\n    return {}\n", use)});
  }
  probes.push_back({fmt::format("def use(value):\n    value.{} = 1\n", name)});
  return probes;
}

Probes using_entry(const Policy& policy, EntryKind kind, std::string_view name) {
  if (kind == EntryKind::kKeyword) {
    return {{fmt::format("def use(function):\n    return function({}=True)\n", name)}};
  }
  return kind == EntryKind::kMember ? using_member(policy, name) : using_attribute(policy, name);
}

Probes using_members_of(const Policy& policy, std::string_view module, std::string_view alias) {
  Probes probes;
  for (const std::string_view name : some_members_of(policy, module)) {
    probes.push_back({fmt::format("x = {}.{}\n", alias, name)});
  }
  return probes;
}

Probes using_name(std::string_view name) {
  return {{fmt::format("x = {}\n", name)},
          {fmt::format("x = {}()\n", name)},
          {fmt::format("if len(\"a\"):\n    {0} = \"{{}}\"\nx = {0}.format(1)\n", name)},
          {fmt::format("if len(\"a\"):\n    {0} = 1\nx = [{0}]\n", name)},
          {fmt::format("x = {}(type(1))\n", name)}};
}

Probes needing(const Policy& policy, const TableFacts& own, Capability capability) {
  Probes probes;
  for_each_entry(policy, own, [&](EntryKind kind, const std::string& name, const Entries& entries) {
    const bool is_met = std::ranges::none_of(entries, [&](const Entry* entry) {
      return entry->frame || policy.lacks(entry->needs).has_value();
    });
    if (probes.size() < kMostProbes && is_met && mentions(entries, capability)) {
      append(probes, using_entry(policy, kind, name));
    }
  });
  return probes;
}

Probes requesting(const Policy& policy, const TableFacts& own, std::string_view domain) {
  const std::string url =
      python_text(fmt::format("https://{}{}/", domain.starts_with('*') ? "any" : "",
                              domain.substr(domain.starts_with('*'))));
  Probes probes;
  for_each_entry(policy, own, [&](EntryKind kind, const std::string& name, const Entries& entries) {
    for (const Entry* entry : entries) {
      for (const ArgumentRule& rule : entry->arguments) {
        if (kind == EntryKind::kMember && rule.kind == ArgumentKind::kUrl) {
          const Spelling spelling = spelling_of(*policy.catalog, name);
          probes.push_back(
              {fmt::format("{}x = {}\n", spelling.import, call_with(spelling.name, rule, url))});
        }
      }
    }
  });
  return probes;
}

Probes matching(const std::vector<Pattern>& patterns) {
  Probes probes;
  for (const Pattern& pattern : patterns) {
    for (const std::string& text : samples_of(pattern)) {
      probes.push_back({fmt::format("x = {}\n", python_text(text))});
    }
  }
  return probes;
}

// From Python 3.11 to 3.15.
Probes newer_syntax() {
  return {{"try:\n    pass\nexcept* ValueError:\n    pass\n"},
          {"def first[T](items):\n    pass\n"},
          {"def first[T = int](items):\n    pass\n"},
          {"try:\n    pass\nexcept KeyError, ValueError:\n    pass\n"},
          {"rows = [*row for row in ()]\n"}};
}

Probes without_df() {
  return {{.body = "total = 1\n", .complete = true},
          {.body = fmt::format("total = {}\n", kProbeInput), .complete = true, .has_input = true}};
}

Probes ignoring_input() { return {{.body = "df = 1\n", .complete = true, .has_input = true}}; }

Probe number_literals(std::size_t count, std::size_t per_container) {
  const std::size_t most = std::max<std::size_t>(per_container, 1);
  std::string body;
  for (std::size_t at = 0; at < count && body.size() <= kLargestProbe; ++at) {
    const bool is_last = at % most == most - 1 || at + 1 == count;
    body += at % most == 0 ? fmt::format("x{} = [", at / most + 1) : "";
    body += fmt::format("{}{}", at * 7 % 9 + 1, is_last ? "]\n" : ",");
  }
  return {body};
}

}  // namespace snipgate::diff

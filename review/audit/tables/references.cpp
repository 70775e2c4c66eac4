#include "review/audit/tables/references.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyzer/policy/dotted_path.h"

namespace snipgate::review {
namespace {

void add_references(const TableEntry& entry, std::vector<Reference>& references) {
  Names subjects = entry.members;
  for (const std::string& path : entry.members) {
    references.push_back({fmt::format("The member `{}` of an entry", path), {path}});
  }
  for (const std::string& name : entry.attributes) {
    subjects.push_back("*." + name);
    references.push_back({fmt::format("The attribute `{}` of an entry", name), {subjects.back()}});
  }
  for (const std::string& name : entry.keywords) {
    references.push_back({fmt::format("The keyword `{}` of an entry", name), {"*(" + name + ")"}});
  }
  if (subjects.empty()) {
    return;
  }
  for (const TableArgumentRule& rule : entry.rules) {
    // A rule on all the keywords of a call names nothing.
    if (rule.name.empty() && !rule.position) {
      continue;
    }
    Reference reference{
        fmt::format("The rule for the argument `{}`{}", rule.name,
                    rule.position ? fmt::format(" at position {}", *rule.position) : "")};
    for (const std::string& subject : subjects) {
      reference.spellings.push_back(fmt::format(
          "{}({}{})", subject, rule.name, rule.position ? fmt::format("@{}", *rule.position) : ""));
    }
    references.push_back(std::move(reference));
  }
}

bool glob_matches(std::string_view pattern, std::string_view text) {
  const std::size_t first = pattern.find('*');
  if (first == std::string_view::npos || !text.starts_with(pattern.substr(0, first))) {
    return pattern == text;
  }
  text.remove_prefix(first);
  pattern.remove_prefix(first + 1);
  for (std::size_t star = pattern.find('*'); star != std::string_view::npos;
       star = pattern.find('*')) {
    const std::size_t found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) {
      return false;
    }
    text.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

}  // namespace

std::vector<Reference> references_in(const LibraryTable& table) {
  std::vector<Reference> references;
  for (const std::string& path : table.omit) {
    references.push_back({fmt::format("`{}` in `omit`", path), {path}});
  }
  for (const auto& [module, names] : table.only) {
    for (const std::string& name : names) {
      if (name != "*") {
        references.push_back({fmt::format("`{}` in `only`", name), {path_to(module, name)}});
      }
    }
  }
  for (const TableEntry& entry : table.entries) {
    add_references(entry, references);
  }
  for (const std::string& subject : table.harmless) {
    references.push_back({fmt::format("The record `{}`", subject), {subject}, true});
  }
  return references;
}

bool record_covers(std::string_view record, std::string_view subject) {
  const auto name_size = [](std::string_view text) {
    return std::min(text.find('('), text.size());
  };
  return record.substr(name_size(record)) == subject.substr(name_size(subject)) &&
         glob_matches(record.substr(0, name_size(record)), subject.substr(0, name_size(subject)));
}

}  // namespace snipgate::review

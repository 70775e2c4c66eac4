// Compares the keys that hold a list, apart from imports and members.
#include <fmt/format.h>

#include <utility>

#include "base/contains.h"
#include "review/diff/key_comparison.h"
#include "review/diff/probes.h"

namespace snipgate::diff {
namespace {

std::vector<std::string> added(const KeyValues& it) {
  return only_in(it.in_wide.entries, it.in_narrow.entries);
}

Change& add_listed(const KeyValues& it, const std::string& entry, Affects affects,
                   std::vector<std::string_view> rules = {}, Probes probes = {}) {
  return it.add(entry, fmt::format("`{}` is added", entry), fmt::format("`{}` is removed", entry),
                affects, std::move(rules), std::move(probes));
}

// The same for a list of what is forbidden, where `wide` lacks the entry.
void add_unlisted(const KeyValues& it, const std::string& entry, Affects affects,
                  std::vector<std::string_view> rules = {}, Probes probes = {}) {
  it.add(entry, fmt::format("`{}` is removed", entry), fmt::format("`{}` is added", entry), affects,
         std::move(rules), std::move(probes));
}

// An entry that opens something only together with others.
void add_grant(const KeyValues& it, std::vector<std::string> Policy::*list,
               const std::string& entry, Probes probes) {
  auto undone = std::make_shared<Policy>(it.wide);
  std::erase((*undone).*list, entry);
  add_listed(it, entry, Affects::kCheck, {}, std::move(probes)).undone = std::move(undone);
}

// A predefined name hides a builtin, and is one more value that a variable of that name may have.
// Removing it lets the check know more and so allow more, which makes the change mixed.
void add_predefined(const KeyValues& it, const std::string& entry, const std::string& name,
                    Probes probes) {
  append(probes, using_name(name));
  add_listed(it, entry, Affects::kCheck, {}, std::move(probes)).direction = Direction::kMixed;
}

// Whether every text that holds `plain` holds a match of `other`.
bool is_implied(const std::string& plain, const Pattern& other) {
  const std::string& text = other.text();
  const auto has = [&text](const char* part) { return text.find(part) != std::string::npos; };
  const bool looks_around =
      has("^") || has("$") || has("\\b") || has("\\B") || has("\\A") || has("\\z");
  return plain.find_first_of(R"(\.+*?()|[]{}^$)") == std::string::npos && !looks_around &&
         other.find_in(plain).has_value();
}

}  // namespace

void compare_predefined_modules(const KeyValues& it) {
  for (const auto& [name, module] : it.wide.predefined_modules) {
    const std::string entry = fmt::format("{} = {}", name, module);
    if (!contains(it.in_narrow.entries, entry)) {
      add_predefined(it, entry, name, using_members_of(it.wide, module, name));
    }
  }
}

void compare_predefined_names(const KeyValues& it) {
  for (const std::string& name : added(it)) {
    // A module of the same name stands.
    if (!it.wide.predefined_modules.contains(name)) {
      add_predefined(it, name, name, {});
    }
  }
}

void compare_denied_texts(const KeyValues& it) {
  for (const Pattern& pattern : it.narrow.denied_texts) {
    const bool is_kept = std::ranges::any_of(it.wide.denied_texts, [&](const Pattern& other) {
      return other.text() == pattern.text() || is_implied(pattern.text(), other);
    });
    if (!is_kept && !it.narrow.only_warns("text-pattern")) {
      add_unlisted(it, pattern.text(), Affects::kCheck, {"text-pattern"}, matching({pattern}));
    }
  }
}

void compare_domains(const KeyValues& it) {
  for (const std::string& domain : added(it)) {
    // A wildcard is passed as if it were a host name. Only a wider wildcard then permits it.
    if (!it.narrow.permits_domain(domain)) {
      add_grant(it, &Policy::domains, domain, requesting(it.wide, it.wide_tables, domain));
    }
  }
}

void compare_private_attributes(const KeyValues& it) {
  for (const std::string& path : added(it)) {
    if (path.starts_with('_')) {
      add_listed(it, path, Affects::kCheck, {"private-attribute"}, using_attribute(it.wide, path));
    }
  }
}

void compare_special_methods(const KeyValues& it) {
  for (const std::string& name : added(it)) {
    if (name.starts_with("__") && !it.narrow.permits_special_method(name)) {
      add_grant(it, &Policy::special_methods, name,
                {{fmt::format("class Row:\n    def {}(self):\n        pass\n", name)},
                 {fmt::format("class Row:\n    {} = ()\n", name)},
                 {fmt::format("class Row:\n    x = {}\n", name)}});
    }
  }
}

void compare_capabilities(const KeyValues& it) {
  for (std::size_t at = 0; at < kCapabilityNames.size(); ++at) {
    const auto capability = static_cast<Capability>(at);
    if (it.wide.grants(capability) && !it.narrow.grants(capability)) {
      add_grant(it, &Policy::capabilities, std::string(kCapabilityNames.at(at)),
                needing(it.wide, it.wide_tables, capability));
    }
  }
  // Two analyses run only where files can be read.
  if (it.narrow.grants(Capability::kReadFile) && !it.wide.grants(Capability::kReadFile)) {
    it.add("read-file", "without `read-file`, a text beside `/` is no longer checked as a path",
           "with `read-file`, a text beside `/` is checked as a path", Affects::kCheck,
           {"unsafe-path"}, {{"def inside(folder):\n    return folder / \"../other\"\n"}});
    if (it.wide.input_required && it.narrow.input_required &&
        !it.narrow.only_warns("ignored-input")) {
      it.add("read-file", "without `read-file`, `depends_on_input` holds only if there are inputs",
             "with `read-file`, `depends_on_input` holds even without inputs", Affects::kCheck,
             {"ignored-input"}, {{.body = "df = 1\n", .complete = true}});
    }
  }
}

void compare_run_grants(const KeyValues& it) {
  for (const std::string& entry : added(it)) {
    add_listed(it, entry, Affects::kRun);
  }
}

void compare_run_denials(const KeyValues& it) {
  for (const std::string& entry : only_in(it.in_narrow.entries, it.in_wide.entries)) {
    add_unlisted(it, entry, Affects::kRun);
  }
}

}  // namespace snipgate::diff

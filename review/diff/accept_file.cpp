// Reads and extends the file of accepted changes (`--accept`).
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "analyzer/policy/digest.h"
#include "analyzer/policy/policy_file.h"
#include "analyzer/policy/toml_section.h"
#include "analyzer/source/text.h"
#include "review/diff/report.h"

namespace snipgate::diff {
namespace {

constexpr std::int64_t kAcceptFormat = 1;
constexpr std::size_t kLargestAcceptMib = 16;
// 96 bits: too many to search for another policy with the same ones.
constexpr std::size_t kFingerprintDigits = 24;

// Identifies a change in that file.
struct ChangeKey {
  std::string change;
  std::string fingerprint;
};

// A digest of every restriction in the new policy, for the fingerprints. `os` may have been
// accepted only because `os.system` was denied, so an acceptance lapses when a restriction changes.
std::string digest_of_restrictions(const Comparison& comparison) {
  const Policy& policy = *comparison.after.policy;
  std::set<std::string> parts = {comparison.after.tables.spelling()};
  for (const std::string& path : policy.denied_imports) {
    parts.insert("import " + path);
  }
  for (const std::string& path : policy.denied_members) {
    parts.insert("member " + path);
  }
  for (const Pattern& pattern : policy.denied_texts) {
    parts.insert("text " + pattern.text());
  }
  for (const Change& change : comparison.changes) {
    // A built-in table is loaded only because of a loosening, so it is no restriction of its own.
    if (change.direction == Direction::kStricter && change.key != "libraries.tables" &&
        change.key != "replay") {
      parts.insert(change.id());
    }
  }
  return digest_of({parts.begin(), parts.end()});
}

// Calls `visit` for each change or snippet that fails the gate unless it is accepted. The file
// holds a policy's text as `printable` gives it.
template <typename AnyComparison, typename Visit>
void for_each_failing(AnyComparison& comparison, const Visit& visit) {
  const auto key = [](const std::string& id, std::string_view context) {
    return ChangeKey{printable(id), digest_of({id, context}).substr(0, kFingerprintDigits)};
  };
  const std::string restrictions = digest_of_restrictions(comparison);
  for (auto& change : comparison.changes) {
    if (loosens(change.direction)) {
      visit(key(change.id(), restrictions), change.accepted);
    }
  }
  for (auto& snippet : comparison.changed_snippets) {
    if (!snippet.newly_allowed) {
      std::set<std::string_view> rules;
      for (const Finding& finding : snippet.findings) {
        rules.insert(finding.rule);
      }
      visit(
          key(fmt::format("corpus: {} is now refused by {}", snippet.name, fmt::join(rules, ", ")),
              snippet.digest),
          snippet.accepted);
    }
  }
}

// A file may hold the same code many times, and one entry accepts them all.
std::vector<ChangeKey> keys_to_accept(const Comparison& comparison) {
  std::vector<ChangeKey> keys;
  std::set<std::string> seen;
  for_each_failing(comparison,
                   [&](const ChangeKey& key, const std::optional<std::string>& accepted) {
                     if (!accepted && seen.insert(key.fingerprint).second) {
                       keys.push_back(key);
                     }
                   });
  return keys;
}

struct AcceptEntry {
  ChangeKey key;
  std::string reason;
};

std::vector<AcceptEntry> entries_in(TomlFile& file) {
  TomlSection root(file);
  const std::optional<std::int64_t> format = root.integer("format", 1, INT32_MAX);
  if (format.value_or(kAcceptFormat) > kAcceptFormat) {
    root.fail("format", "is newer than this snipgate reads; upgrade snipgate");
  }
  std::vector<AcceptEntry> entries;
  for (TomlSection& entry : root.sections("accept")) {
    const auto required = [&entry](std::string_view key) {
      std::string value = entry.text(key).value_or("");
      if (trimmed(value).empty()) {
        entry.fail(key, "is missing or empty");
      }
      return value;
    };
    entries.push_back({{required("change"), required("fingerprint")}, required("reason")});
    entry.finish();
  }
  root.finish();
  if (!format && !file.root().empty()) {
    root.fail("format", "is missing; start the file with `format = 1`");
  }
  return entries;
}

}  // namespace

std::size_t Comparison::count_unaccepted() const {
  return std::ranges::count_if(
             changes, [](const Change& it) { return loosens(it.direction) && !it.accepted; }) +
         std::ranges::count_if(changed_snippets, [](const ChangedSnippet& it) {
           return !it.newly_allowed && !it.accepted;
         });
}

std::optional<std::string> apply_acceptances(Comparison& comparison, const std::string& path) {
  comparison.accept_file = path;
  if (std::error_code error; !std::filesystem::exists(path, error) && !error) {
    return std::nullopt;
  }
  const auto text = read_toml(path, "accepted changes", kLargestAcceptMib);
  if (!text) {
    return text.error();
  }
  TomlFile file(path, *text);
  const std::vector<AcceptEntry> entries = entries_in(file);
  if (file.error()) {
    return file.error();
  }
  comparison.accept_file_is_new = file.root().empty();
  std::set<std::string> noted;
  for_each_failing(comparison, [&](const ChangeKey& key, std::optional<std::string>& accepted) {
    bool is_named = false;
    for (const AcceptEntry& entry : entries) {
      if (entry.key.change == key.change) {
        is_named = true;
        accepted = entry.key.fingerprint == key.fingerprint ? entry.reason : accepted;
      }
    }
    if (is_named && !accepted && noted.insert(key.change).second) {
      comparison.notes.push_back(
          fmt::format(R"({} accepts "{}", but for another snippet or beside other restrictions)",
                      path, key.change));
    }
  });
  return std::nullopt;
}

std::string lines_to_accept(const Comparison& comparison, std::string_view reason) {
  std::string lines;
  for (const ChangeKey& key : keys_to_accept(comparison)) {
    lines +=
        fmt::format("\n[[accept]]\nchange = {}\nfingerprint = \"{}\"\nreason = {}\n",
                    double_quoted(key.change), key.fingerprint, double_quoted(printable(reason)));
  }
  return comparison.accept_file_is_new && !lines.empty()
             ? fmt::format("format = {}\n{}", kAcceptFormat, lines)
             : lines;
}

Result<std::string> accept_all(Comparison& comparison, std::string text,
                               const std::string& reason) {
  const std::string path = comparison.accept_file.value_or("");
  text += text.empty() || text.ends_with('\n') ? "" : "\n";
  text += lines_to_accept(comparison, reason);
  TomlFile file(path, text);
  entries_in(file);
  if (const std::optional<std::string>& error = file.error()) {
    return Error{"cannot add entries, since the file would then be faulty: " + *error};
  }
  const std::size_t added = keys_to_accept(comparison).size();
  comparison.notes.push_back(
      fmt::format("added {} {} to {}", added, added == 1 ? "entry" : "entries", path));
  for_each_failing(comparison, [&reason](const ChangeKey&, std::optional<std::string>& accepted) {
    accepted = accepted.value_or(reason);
  });
  return text;
}

}  // namespace snipgate::diff

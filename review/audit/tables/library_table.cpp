#include "review/audit/tables/library_table.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <sstream>

#include "analyzer/policy/catalog.h"
#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/toml_section.h"
#include "base/contains.h"

namespace snipgate::review {

// policies/matched/ and policies/samples/, embedded at build time.
std::span<const DataFile> audit_files();

namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestFile = std::uintmax_t{16} << 20U;
constexpr std::int64_t kLastPosition = 64;

using FileReader = std::function<Expected<std::string>(const fs::path&)>;

Names names_under(TomlSection& section, std::string_view key) {
  return section.texts(key).value_or(Names());
}

Names words_under(TomlSection& section, std::string_view key) {
  std::istringstream text(section.text(key).value_or(""));
  return {std::istream_iterator<std::string>(text), {}};
}

TableEntry read_entry(TomlSection& section) {
  TableEntry entry{names_under(section, "members"), names_under(section, "attributes"),
                   names_under(section, "keywords")};
  for (TomlSection& rule : section.sections("arguments")) {
    entry.rules.push_back(
        {rule.text("name").value_or(""), rule.integer("position", 0, kLastPosition)});
  }
  return entry;
}

void read_records(TomlSection& root, LibraryTable& table) {
  // A subject starts with a package's name, so that no record excuses every library.
  static const RE2 kSubject(R"(\w+\.[^\s()]+(\(\w+\))?)");
  for (TomlSection& record : root.sections("audit")) {
    if (record.text("reason").value_or("").empty()) {
      record.fail("reason", "is missing");
    }
    const Names subjects = names_under(record, "harmless");
    if (subjects.empty()) {
      record.fail("harmless", "is missing");
    }
    for (const std::string& subject : subjects) {
      if (!RE2::FullMatch(subject, kSubject)) {
        record.fail("harmless", fmt::format("has `{}`, which is not of the form `package.name` or "
                                            "`package.name(parameter)`",
                                            subject));
      }
      table.harmless.push_back(subject);
    }
    record.finish();
  }
}

// With a misspelt module, the members that it was meant to hide would stay allowed.
void require_listed_module(TomlSection& root, const LibraryTable& table, std::string_view key,
                           const std::string& module) {
  if (!contains(table.modules, module)) {
    root.fail(key, fmt::format("names {}, which is not in `modules`", module));
  }
}

void read_listed(TomlSection& root, LibraryTable& table) {
  TomlSection modules = root.section("modules");
  for (const std::string_view module : modules.keys()) {
    TomlSection section = modules.section(module);
    for (const char* kind : {"classes", "functions", "containers", "values"}) {
      for (const std::string& name : words_under(section, kind)) {
        table.listed[path_to(module, name)] = kind;
      }
    }
    for (const std::string_view name : section.section("modules").keys()) {
      table.listed[path_to(module, name)] = "modules";
    }
  }
}

void read_matched(TomlSection& root, LibraryTable& table) {
  const Names references = words_under(root, "matched");
  table.matched = {references.begin(), references.end()};
}

Expected<LibraryTable> read_table(const fs::path& folder, const std::string& name,
                                  const FileReader& read, Generated generated) {
  const fs::path reviewed = folder / "libraries" / (name + ".toml");
  auto table = read(reviewed).and_then(
      [&](const std::string& text) { return read_library(reviewed, text); });
  const auto samples = read(folder / "samples" / (name + ".py"));
  if (!table || !samples) {
    return tl::unexpected(table ? samples.error() : table.error());
  }
  table->samples = *samples;
  if (generated == Generated::kSkip) {
    return table;
  }
  for (const auto& [part, take] :
       {std::pair("members", &read_listed), std::pair("matched", &read_matched)}) {
    const fs::path path = folder / part / (name + ".toml");
    const auto text = read(path);
    if (!text) {
      return tl::unexpected(text.error());
    }
    TomlFile file(path.string(), *text);
    TomlSection root(file);
    take(root, *table);
    if (file.error()) {
      return bad_input(*file.error());
    }
  }
  return table;
}

Expected<LibraryTables> read_all(const fs::path& folder, const Names& names, const FileReader& read,
                                 Generated generated) {
  LibraryTables tables;
  for (const std::string& name : names) {
    auto table = read_table(folder, name, read, generated);
    if (!table) {
      return tl::unexpected(table.error());
    }
    tables.push_back(*std::move(table));
  }
  return tables;
}

Expected<std::string> read_embedded(const fs::path& wanted) {
  for (const std::span<const DataFile> files : {policy_files(), audit_files()}) {
    for (const auto& [path, text] : files) {
      if (path == wanted.native()) {
        return std::string(text);
      }
    }
  }
  return "";
}

}  // namespace

Expected<std::string> read_if_there(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error == std::errc::no_such_file_or_directory) {
    return "";
  }
  if (error || size > kLargestFile) {
    return bad_input(fmt::format("cannot read {}: {}", path.string(),
                                 error ? error.message() : "it is too large for a table"));
  }
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text))) {
    return bad_input("cannot read " + path.string());
  }
  return text;
}

Expected<LibraryTable> read_library(const fs::path& path, std::string_view text) {
  TomlFile file(path.string(), text);
  TomlSection root(file);
  if (!root.integer("format", 1, 1)) {
    root.fail("format", "is missing");
  }
  LibraryTable table{.name = path.stem(),
                     .path = path,
                     .modules = names_under(root, "modules"),
                     .omit = names_under(root, "omit"),
                     .optional = root.flag("optional").value_or(false),
                     .brings = names_under(root, "brings"),
                     .system_modules = names_under(root, "system_modules")};
  for (const std::string& member : table.omit) {
    // The audit reports a `*` that matches nothing.
    if (const std::string module = member.substr(0, member.rfind('.')); !module.ends_with('*')) {
      require_listed_module(root, table, "omit", module);
    }
  }
  TomlSection only = root.section("only");
  for (const std::string_view module : only.keys()) {
    require_listed_module(root, table, "only", std::string(module));
    table.only[std::string(module)] = names_under(only, module);
  }
  for (TomlSection& entry : root.sections("entry")) {
    table.entries.push_back(read_entry(entry));
  }
  read_records(root, table);
  if (file.error()) {
    return bad_input(*file.error());
  }
  return table;
}

Expected<LibraryTables> built_in_tables(const std::vector<std::string_view>& names) {
  return read_all("", {names.begin(), names.end()}, read_embedded, Generated::kRead);
}

Expected<LibraryTables> tables_in(const fs::path& folder, Generated generated) {
  Names names;
  std::error_code error;
  for (fs::directory_iterator file(folder / "libraries", error), end; !error && file != end;
       file.increment(error)) {
    if (file->path().extension() == ".toml") {
      names.push_back(file->path().stem());
    }
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    return bad_input(
        fmt::format("cannot list {}: {}", (folder / "libraries").string(), error.message()));
  }
  std::ranges::sort(names);
  return read_all(folder, names, read_if_there, generated);
}

}  // namespace snipgate::review

#include "analyzer/policy/table_compiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include <set>
#include "analyzer/policy/digest.h"
#include "analyzer/policy/entry_reader.h"
#include "analyzer/policy/toml_section.h"
#include "analyzer/source/text.h"

namespace snipgate {
namespace {

std::vector<std::string> names_in(TomlSection& section, std::string_view key) {
  return section.texts(key).value_or(std::vector<std::string>());
}

std::vector<std::string> words_in(TomlSection& section, std::string_view key) {
  const std::string text = section.text(key).value_or("");
  std::vector<std::string> found;
  for (std::string_view rest = text; !rest.empty();) {
    found.emplace_back(take_field(rest, " \t\r\n"));
  }
  std::erase(found, "");
  return found;
}

std::map<std::string, std::string> pairs_in(TomlSection& section, std::string_view key) {
  TomlSection table = section.section(key);
  std::map<std::string, std::string> found;
  for (const std::string_view name : table.keys()) {
    found.emplace(name, table.text(name).value_or(""));
  }
  return found;
}

std::string compile_module(TomlSection& section) {
  std::map<std::string, std::pair<MemberKind, std::string>> members;
  for (const auto& [key, kind] :
       {std::pair("classes", MemberKind::kClass), std::pair("functions", MemberKind::kFunction),
        std::pair("containers", MemberKind::kContainer), std::pair("values", MemberKind::kValue)}) {
    for (const std::string& name : words_in(section, key)) {
      members[name] = {kind, ""};
    }
  }
  for (const auto& [name, real_name] : pairs_in(section, "modules")) {
    members[name] = {MemberKind::kModule, real_name};
  }
  for (const auto& [name, path] : pairs_in(section, "same")) {
    members.try_emplace(name, MemberKind::kValue, "").first->second.second = path;
  }
  section.finish();
  ByteWriter compiled;
  compiled.put(members.size());
  for (const auto& [name, member] : members) {
    compiled.put(name);
    compiled.put(static_cast<std::uint8_t>(member.first));
    compiled.put(member.second);
  }
  return compiled.bytes();
}

class TableCompiler {
 public:
  TableCompiler(std::span<const DataFile> files, std::span<const TableHeading> others) {
    for (const TableHeading& heading : others) {
      names_.insert(heading.name);
    }
    for (const DataFile& file : files) {
      names_.insert(std::filesystem::path(file.first).stem().string());
    }
  }

  std::optional<std::string> read(const std::filesystem::path& path, std::string_view content) {
    const std::string folder = path.parent_path().filename().string();
    if (folder != "libraries" && folder != "members") {
      return fmt::format("{}: a table belongs in libraries/ or members/", path.string());
    }
    open_table(path.stem().string());
    heading().digest = digest_of({heading().digest, heading().name, folder, content});
    TomlFile file(path.string(), content);
    TomlSection root(file);
    if (!root.integer("format", 1, 1)) {
      root.fail("format", "is missing");
    }
    folder == "libraries" ? read_library(root) : read_members(root);
    root.finish();
    return file.error();
  }

  std::string finish() {
    for (TableHeading& table : headings_) {
      std::sort(table.modules.begin(), table.modules.end());
      table.modules.erase(std::unique(table.modules.begin(), table.modules.end()),
                          table.modules.end());
    }
    return image_.finish(headings_);
  }

 private:
  void open_table(const std::string& name) {
    const auto found = std::ranges::find_if(
        headings_, [&](const TableHeading& table) { return table.name == name; });
    table_ = static_cast<std::uint32_t>(found - headings_.begin());
    if (found == headings_.end()) {
      headings_.push_back({.name = name});
    }
  }

  TableHeading& heading() { return headings_[table_]; }

  void add(TableIndex index, const std::vector<std::string>& names, std::string_view value = {}) {
    for (const std::string& name : names) {
      image_.add(index, name, {table_, value});
    }
  }

  void add_advice(const std::vector<std::string>& paths, const std::string& when,
                  const std::string& hint) {
    ByteWriter compiled;
    compiled.put(when);
    compiled.put(hint);
    add(TableIndex::kInstead, paths, compiled.bytes());
  }

  void read_heading(TomlSection& file) {
    heading().optional = file.flag("optional").value_or(false);
    for (std::string& module : names_in(file, "modules")) {
      heading().modules.push_back(std::move(module));
    }
    for (std::string& name : names_in(file, "brings")) {
      if (!names_.contains(name)) {
        file.fail("brings", fmt::format(R"(cannot hold "{}"; the tables are: {})", name,
                                        fmt::join(names_, ", ")));
      }
      heading().brings.push_back(std::move(name));
    }
    for (const std::size_t capability :
         file.choices("comes_with", kCapabilityNames).value_or(std::vector<std::size_t>())) {
      heading().comes_with.emplace_back(kCapabilityNames[capability]);
    }
  }

  void read_library(TomlSection& file) {
    // These only steer the generator and the audit.
    file.ignore("only");
    file.ignore("audit");
    read_heading(file);
    add(TableIndex::kOmitted, names_in(file, "omit"));
    add(TableIndex::kSystemModule, names_in(file, "system_modules"));
    add(TableIndex::kKnownModule, names_in(file, "known_modules"));
    add(TableIndex::kGenericModule, names_in(file, "generic_modules"));
    for (const auto& [name, module] : pairs_in(file, "usual_names")) {
      add(TableIndex::kUsualName, {name}, module);
    }
    for (const auto& [path, advice] : pairs_in(file, "instead")) {
      add_advice({path}, "", advice);
    }
    for (TomlSection& section : file.sections("advice")) {
      add_advice(names_in(section, "for"), section.text("when").value_or(""),
                 section.text("hint").value_or(""));
      section.finish();
    }
    read_entries(file, "entry");
    // The generator and the audit do not look for these in a runtime.
    read_entries(file, "unlisted");
  }

  void read_entries(TomlSection& file, std::string_view key) {
    for (TomlSection& section : file.sections(key)) {
      const std::string number = std::to_string(entry_count_++);
      add(TableIndex::kEntry, {number}, compile_entry(section));
      add(TableIndex::kMemberEntry, names_in(section, "members"), number);
      add(TableIndex::kAttributeEntry, names_in(section, "attributes"), number);
      add(TableIndex::kKeywordEntry, names_in(section, "keywords"), number);
      section.finish();
    }
  }

  void read_members(TomlSection& file) {
    add(TableIndex::kMethod, words_in(file, "methods"));
    add(TableIndex::kKnownModule, words_in(file, "module_names"));
    TomlSection modules = file.section("modules");
    for (const std::string_view name : modules.keys()) {
      TomlSection section = modules.section(name);
      image_.add(TableIndex::kModule, name, {table_, compile_module(section)});
      heading().modules.emplace_back(name);
    }
  }

  std::set<std::string> names_;
  std::vector<TableHeading> headings_;
  std::uint32_t table_ = 0;
  std::size_t entry_count_ = 0;
  TableImageWriter image_;
};

}  // namespace

tl::expected<std::string, std::string> compile_tables(std::span<const DataFile> files,
                                                      std::span<const TableHeading> others) {
  TableCompiler compiler(files, others);
  for (const auto& [path, content] : files) {
    if (const std::optional<std::string> error = compiler.read(path, content)) {
      return tl::make_unexpected(*error);
    }
  }
  return compiler.finish();
}

}  // namespace snipgate

// Reads the formats of policies/README.md into a Catalog.
#include <array>

#include "analyzer/policy/catalog.h"
#include "analyzer/policy/digest.h"
#include "analyzer/policy/toml_section.h"

namespace snipgate {
namespace {

using Words = std::vector<std::string>;

// Each in the order of its enumeration.
constexpr std::array<std::string_view, 15> kArgumentKindNames = {"read-path",
                                                                 "write-path",
                                                                 "absent",
                                                                 "choice",
                                                                 "wrapped",
                                                                 "attribute",
                                                                 "dispatch",
                                                                 "format",
                                                                 "column-expression",
                                                                 "variable-expression",
                                                                 "formula",
                                                                 "path",
                                                                 "url",
                                                                 "settings",
                                                                 "settings-group"};
constexpr std::array<std::string_view, 4> kClassUseNames = {"none", "base", "decorator", "field"};
constexpr std::array<std::string_view, 15> kReturnsNames = {
    "unknown", "number",     "callable", "buffer",  "object",      "grouped", "type", "container",
    "numbers", "enumerated", "zipped",   "mapping", "aggregation", "element", "keyed"};
constexpr std::array<std::string_view, 1> kReceiverNames = {"format"};
constexpr std::int64_t kLastPosition = 64;

std::vector<Capability> read_needs(TomlSection& section) {
  std::vector<Capability> needs;
  for (const std::size_t index :
       section.choices("needs", kCapabilityNames).value_or(std::vector<std::size_t>())) {
    needs.push_back(static_cast<Capability>(index));
  }
  return needs;
}

Pattern read_pattern(TomlSection& section, std::string_view key) {
  Pattern pattern(section.text(key).value_or(""));
  if (pattern.error()) {
    section.fail(key, "must be an RE2 pattern");
  }
  return pattern;
}

ArgumentRule read_argument_rule(TomlSection& section) {
  ArgumentRule rule;
  if (const auto kind = section.choice("kind", kArgumentKindNames)) {
    rule.kind = static_cast<ArgumentKind>(*kind);
  } else {
    section.fail("kind", "is missing");
  }
  rule.position = section.integer("position", 0, kLastPosition);
  rule.name = section.text("name").value_or("");
  rule.rest = section.flag("rest").value_or(false);
  rule.step = section.integer("step", 1, 2).value_or(1);
  rule.keywords = section.flag("keywords").value_or(false);
  rule.fallback = section.text("fallback").value_or("");
  rule.needs = read_needs(section);
  rule.pattern = read_pattern(section, "pattern");
  rule.except = read_pattern(section, "except");
  rule.of = section.text("of").value_or("");
  if (rule.kind == ArgumentKind::kChoice && rule.pattern.empty()) {
    section.fail("pattern", "is missing");
  }
  if ((rule.kind == ArgumentKind::kSettings || rule.kind == ArgumentKind::kSettingsGroup) &&
      rule.of.empty()) {
    section.fail("of", "is missing");
  }
  if (!rule.position && rule.name.empty()) {
    section.fail("name", "or a position is needed");
  }
  section.finish();
  return rule;
}

Entry read_entry(TomlSection& section) {
  Entry entry;
  entry.needs = read_needs(section);
  entry.hint = Label(section.text("hint").value_or(""));
  for (TomlSection& rule : section.sections("arguments")) {
    entry.arguments.push_back(read_argument_rule(rule));
  }
  entry.not_on = section.texts("not_on").value_or(Words());
  entry.returns = static_cast<Returns>(section.choice("returns", kReturnsNames).value_or(0));
  entry.gives = section.text("gives").value_or("");
  TomlSection settings = section.section("settings");
  entry.settings = {read_pattern(settings, "allow"), read_pattern(settings, "deny"),
                    read_pattern(settings, "no_text")};
  settings.finish();
  entry.class_use = static_cast<ClassUse>(section.choice("class_use", kClassUseNames).value_or(0));
  entry.plain_base = section.flag("plain_base").value_or(false);
  entry.frame = section.flag("frame").value_or(false);
  entry.format_receiver = section.choice("receiver", kReceiverNames).has_value();
  entry.inspects = section.flag("inspects").value_or(false);
  entry.parses = section.flag("parses").value_or(false);
  entry.collects = section.flag("collects").value_or(false);
  entry.converts = section.flag("converts").value_or(false);
  entry.joins = section.flag("joins").value_or(false);
  entry.changes = section.flag("changes").value_or(false);
  return entry;
}

}  // namespace

class CatalogLoader {
 public:
  explicit CatalogLoader(Catalog& catalog) : catalog_(catalog) {}

  void read_library(TomlSection& file) {
    // These two only steer the generator.
    file.ignore("modules");
    file.ignore("only");
    for (const char* key : {"optional", "brings", "comes_with", "audit"}) {
      file.ignore(key);
    }
    for (const std::string_view path : names(file, "omit")) {
      catalog_.omitted_.insert(path);
    }
    for (const std::string_view name : names(file, "system_modules")) {
      catalog_.system_modules_.insert(name);
    }
    for (const std::string_view name : names(file, "known_modules")) {
      catalog_.known_modules_.insert(name);
    }
    for (const std::string_view name : names(file, "generic_modules")) {
      catalog_.generic_modules_.insert(name);
    }
    for (const auto& [name, module] : pairs(file, "usual_names")) {
      catalog_.usual_names_.emplace(name, module);
    }
    for (const auto& [path, advice] : pairs(file, "instead")) {
      catalog_.instead_.emplace(path, advice);
    }
    for (TomlSection& section : file.sections("entry")) {
      const Entry* entry = &catalog_.entries_.emplace_back(read_entry(section));
      for (const std::string_view path : names(section, "members")) {
        catalog_.member_entries_[path].push_back(entry);
      }
      for (const std::string_view name : names(section, "attributes")) {
        catalog_.attribute_entries_[name].push_back(entry);
      }
      for (const std::string_view name : names(section, "keywords")) {
        catalog_.keyword_entries_[name].push_back(entry);
      }
      section.finish();
    }
  }

  void read_members(TomlSection& file) {
    for (const std::string_view name : words(file, "methods")) {
      catalog_.methods_.insert(name);
    }
    for (const std::string_view name : words(file, "module_names")) {
      catalog_.known_modules_.insert(name);
    }
    TomlSection modules = file.section("modules");
    for (const std::string_view name : modules.keys()) {
      TomlSection section = modules.section(name);
      read_module(keep(std::string(name)), section);
    }
  }

 private:
  void read_module(std::string_view module_name, TomlSection& section) {
    Module& module = catalog_.modules_[module_name];
    module.name = module_name;
    for (const auto& [key, kind] :
         {std::pair("classes", MemberKind::kClass), std::pair("functions", MemberKind::kFunction),
          std::pair("values", MemberKind::kValue)}) {
      for (const std::string_view name : words(section, key)) {
        module.members[name].kind = kind;
      }
    }
    for (const auto& [name, real_name] : pairs(section, "modules")) {
      module.members[name] = {MemberKind::kModule, real_name};
    }
    for (const auto& [name, path] : pairs(section, "same")) {
      module.members[name].same = path;
    }
    section.finish();
  }

  std::string_view keep(std::string text) { return catalog_.texts_.emplace_back(std::move(text)); }

  std::vector<std::string_view> names(TomlSection& section, std::string_view key) {
    std::vector<std::string_view> found;
    for (std::string& name : section.texts(key).value_or(Words())) {
      found.push_back(keep(std::move(name)));
    }
    return found;
  }

  std::vector<std::string_view> words(TomlSection& section, std::string_view key) {
    constexpr std::string_view kSpace = " \n";
    const std::string_view text = keep(section.text(key).value_or(""));
    std::vector<std::string_view> found;
    for (std::size_t begin = text.find_first_not_of(kSpace); begin != std::string_view::npos;) {
      const std::size_t end = text.find_first_of(kSpace, begin);
      found.push_back(text.substr(begin, end - begin));
      begin = text.find_first_not_of(kSpace, end);
    }
    return found;
  }

  std::vector<std::pair<std::string_view, std::string_view>> pairs(TomlSection& section,
                                                                   std::string_view key) {
    TomlSection table = section.section(key);
    std::vector<std::pair<std::string_view, std::string_view>> found;
    for (const std::string_view name : table.keys()) {
      found.emplace_back(keep(std::string(name)), keep(table.text(name).value_or("")));
    }
    return found;
  }

  Catalog& catalog_;
};

tl::expected<Catalog, std::string> Catalog::load(std::span<const DataFile> files) {
  Catalog catalog;
  CatalogLoader loader(catalog);
  std::vector<std::string_view> contents;
  for (const auto& [path, content] : files) {
    const bool is_library = path.starts_with("libraries/");
    if (!is_library && !path.starts_with("members/")) {
      continue;
    }
    TomlFile file(path, content);
    TomlSection root(file);
    if (!root.integer("format", 1, 1)) {
      root.fail("format", "is missing");
    }
    is_library ? loader.read_library(root) : loader.read_members(root);
    root.finish();
    if (file.error()) {
      return tl::make_unexpected(*file.error());
    }
    contents.push_back(content);
  }
  catalog.digest_ = digest_of(contents);
  return catalog;
}

}  // namespace snipgate

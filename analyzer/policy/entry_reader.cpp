#include "analyzer/policy/entry_reader.h"

#include <array>

#include "analyzer/policy/entry_source.h"

namespace snipgate {
namespace {

using Words = std::vector<std::string>;

// Each in the order of its enumeration.
constexpr std::array<std::string_view, 20> kArgumentKindNames = {"read-path",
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
                                                                 "settings-group",
                                                                 "keyword-names",
                                                                 "container",
                                                                 "bytes",
                                                                 "discarded",
                                                                 "field-names"};
constexpr std::array<std::string_view, 5> kAccessNames = {"read", "dotted", "inspected", "set",
                                                          "dispatched"};
constexpr std::array<std::string_view, 5> kClassUseNames = {"none", "base", "decorator", "field",
                                                            "method"};
constexpr std::array<std::string_view, 16> kReturnsNames = {
    "unknown", "number",     "callable", "buffer",  "object",      "grouped", "type",  "container",
    "numbers", "enumerated", "zipped",   "mapping", "aggregation", "element", "keyed", "same"};
constexpr std::array<std::string_view, 1> kReceiverNames = {"format"};
constexpr std::int64_t kLastPosition = 64;

std::vector<Capability> read_needs(EntrySource& section) {
  std::vector<Capability> needs;
  for (const std::size_t index :
       section.choices("needs", kCapabilityNames).value_or(std::vector<std::size_t>())) {
    needs.push_back(static_cast<Capability>(index));
  }
  return needs;
}

ArgumentRule read_argument_rule(EntrySource& section) {
  ArgumentRule rule;
  if (const auto kind = section.choice("kind", kArgumentKindNames)) {
    rule.kind = static_cast<ArgumentKind>(*kind);
  } else {
    section.fail("kind", "is missing");
  }
  rule.position = section.integer("position", 0, kLastPosition);
  rule.name = section.text("name").value_or("");
  rule.rest = section.flag("rest").value_or(false);
  rule.step = static_cast<std::size_t>(section.integer("step", 1, 2).value_or(1));
  rule.each = section.flag("each").value_or(false);
  rule.single = section.flag("single").value_or(false);
  rule.keywords = section.flag("keywords").value_or(false);
  rule.fallback = section.text("fallback").value_or("");
  rule.needs = read_needs(section);
  rule.pattern = section.pattern("pattern");
  rule.except = section.pattern("except");
  rule.of = section.text("of").value_or("");
  if (rule.kind == ArgumentKind::kChoice && rule.pattern.empty()) {
    section.fail("pattern", "is missing; a choice needs an RE2 pattern");
  }
  if ((rule.kind == ArgumentKind::kSettings || rule.kind == ArgumentKind::kSettingsGroup) &&
      rule.of.empty()) {
    section.fail("of", "is missing");
  }
  if (!rule.position && rule.name.empty() && rule.kind != ArgumentKind::kKeywordNames &&
      rule.kind != ArgumentKind::kDiscarded) {
    section.fail("name", "or a position is needed");
  }
  return rule;
}

SettingKeys read_setting_keys(EntrySource& section) {
  return {section.pattern("allow"), section.pattern("deny"), section.pattern("no_text")};
}

// A new field of Entry needs a line here and nothing else.
Entry read_entry(EntrySource& section) {
  Entry entry;
  entry.needs = read_needs(section);
  entry.waived_by = section.texts("waived_by").value_or(Words());
  entry.hint = Label(section.text("hint").value_or(""));
  entry.arguments = section.sections("arguments", read_argument_rule);
  entry.not_on = section.texts("not_on").value_or(Words());
  entry.returns = static_cast<Returns>(section.choice("returns", kReturnsNames).value_or(0));
  entry.gives = section.text("gives").value_or("");
  entry.settings = section.section("settings", read_setting_keys);
  entry.class_use = static_cast<ClassUse>(section.choice("class_use", kClassUseNames).value_or(0));
  entry.plain_base = section.flag("plain_base").value_or(false);
  for (const std::size_t index :
       section.choices("harmless_when", kAccessNames).value_or(std::vector<std::size_t>())) {
    entry.harmless_when.push_back(static_cast<Access>(index));
  }
  entry.only_as_keyword = section.flag("only_as_keyword").value_or(false);
  entry.class_method = section.flag("class_method").value_or(false);
  entry.frame = section.flag("frame").value_or(false);
  entry.format_receiver = section.choice("receiver", kReceiverNames).has_value();
  entry.inspects = section.flag("inspects").value_or(false);
  entry.parses = section.flag("parses").value_or(false);
  entry.collects = section.flag("collects").value_or(false);
  entry.converts = section.flag("converts").value_or(false);
  entry.joins = section.flag("joins").value_or(false);
  entry.changes = section.flag("changes").value_or(false);
  entry.names_variables = section.flag("names_variables").value_or(false);
  entry.finishes = section.flag("finishes").value_or(false);
  entry.defers = section.flag("defers").value_or(false);
  return entry;
}

}  // namespace

std::string compile_entry(TomlSection& section) {
  ByteWriter record;
  EntrySource source(section, record);
  read_entry(source);
  return record.bytes();
}

Entry expand_entry(std::string_view compiled) {
  ByteReader replay(compiled);
  EntrySource source(replay);
  return read_entry(source);
}

}  // namespace snipgate

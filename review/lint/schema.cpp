#include "review/lint/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>
#include <stdexcept>
#include <utility>

#include "analyzer/policy/policy_loader.h"
#include "analyzer/policy/setting_list.h"
#include "review/lint/key_descriptions.h"
#include "rules/registry.h"

namespace snipgate::lint {
namespace {

using Schema = nlohmann::ordered_json;
using Words = std::span<const std::string_view>;

constexpr std::string_view kPlainName = "[A-Za-z_][A-Za-z0-9_]*";

Schema described(std::string_view key, const Schema& schema) {
  const auto found = std::ranges::find_if(
      kKeyDescriptions, [key](const KeyDescription& it) { return it.key == key; });
  if (found == kKeyDescriptions.end()) {
    throw std::logic_error(fmt::format("the key `{}` has no description", key));
  }
  Schema whole = {{"description", found->text}};
  whole.update(schema);
  return whole;
}

Schema of_type(std::string_view type) { return {{"type", type}}; }

Schema text_like(const std::string& pattern) { return {{"type", "string"}, {"pattern", pattern}}; }

Schema one_of(Words words) {
  return {{"type", "string"}, {"enum", std::vector<std::string>(words.begin(), words.end())}};
}

Schema whole_number(std::int64_t least, std::int64_t most) {
  return {{"type", "integer"}, {"minimum", least}, {"maximum", most}};
}

Schema closed_table() {
  return {{"type", "object"}, {"additionalProperties", false}, {"properties", Schema::object()}};
}

Schema dotted_path() { return text_like(fmt::format(R"(^{0}(\.{0})*$)", kPlainName)); }

class SchemaBuilder {
 public:
  void enter(std::string_view name) {
    section_ = name;
    properties[section_] = described(name, closed_table());
  }
  void python(const std::optional<int>& /*value*/) { put("python", one_of(kPythonNames)); }
  void use(std::string_view key, ResultUse /*value*/) { put(key, one_of(kResultUseNames)); }
  void flag(std::string_view key, bool /*value*/) { put(key, of_type("boolean")); }
  void number(std::string_view key, std::size_t /*value*/, std::int64_t least, std::int64_t most) {
    put(key, whole_number(least, most));
  }
  void paths(std::string_view key, const auto& /*values*/) { list(key, dotted_path()); }
  void names(std::string_view key, const auto& /*values*/) {
    list(key, text_like(fmt::format("^{}$", kPlainName)));
  }
  void folders(std::string_view key, const auto& /*values*/) { list(key, of_type("string")); }
  // Not "format": "regex", which is another dialect.
  void patterns(std::string_view key, const auto& /*values*/) {
    list(key, {{"type", "string"}, {"minLength", 1}});
  }
  void addresses(std::string_view key, const auto& /*values*/) {
    list(key, text_like(R"(^(\d{1,3}(\.\d{1,3}){3}|[0-9A-Fa-f]*:[0-9A-Fa-f:.]+)$)"));
  }
  void domains(std::string_view key, const auto& /*values*/) {
    Schema domain = text_like(fmt::format("^{}$", kDomainSyntax));
    domain["not"]["pattern"] = ":(80|443)$";
    list(key, domain);
  }
  void choices(std::string_view key, const auto& /*values*/, Words options) {
    list(key, one_of(options));
  }
  void selection(std::string_view key, const auto& /*values*/, Words options) {
    list(key, one_of(options));
  }
  void modules(std::string_view key, const auto& /*values*/) {
    Schema names = text_like(fmt::format("^{}$", kPlainName));
    names["not"]["pattern"] = "^__";
    put(key,
        {{"type", "object"}, {"propertyNames", names}, {"additionalProperties", dotted_path()}});
  }
  void rules(const auto& /*values*/) {
    for (const Rule& rule : all_rules()) {
      properties[section_]["properties"][std::string(rule.id)]["$ref"] =
          rule.quality ? "#/definitions/rule-of-worth" : "#/definitions/rule-of-safety";
    }
  }

  void put(std::string_view key, const Schema& schema) {
    const std::string name(key);
    if (section_.empty()) {
      properties[name] = described(key, schema);
    } else {
      properties[section_]["properties"][name] = described(section_ + "." + name, schema);
    }
  }
  void list(std::string_view key, const Schema& item) {
    put(key, {{"type", "array"}, {"items", item}});
  }

  Schema properties = Schema::object();

 private:
  std::string section_;
};

Schema rule_schema(Words severities) {
  Schema rule = closed_table();
  rule["properties"]["hint"] = described("rules.hint", of_type("string"));
  rule["properties"]["severity"] = described("rules.severity", one_of(severities));
  return rule;
}

Schema acceptance_schema() {
  Schema acceptance = closed_table();
  for (const std::string key : {"id", "entry", "reason"}) {
    acceptance["properties"][key] = described("lint.accept." + key, text_like(R"(\S)"));
    acceptance["required"].push_back(key);
  }
  return acceptance;
}

}  // namespace

std::string policy_schema() {
  SchemaBuilder builder;
  builder.put("format", whole_number(1, kPolicyFormat));
  builder.put("name", of_type("string"));
  builder.put("extends",
              {{"anyOf", Schema::array({one_of(profile_names()), text_like(R"(/|\.toml$)")})}});
  const Policy any;
  visit_settings(any, builder);
  builder.enter("lint");
  builder.list("accept", acceptance_schema());

  Schema schema = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                   {"$comment", "Written by `snipgate policy schema`."},
                   {"title", "snipgate policy"}};
  schema.update(closed_table());
  schema["properties"] = std::move(builder.properties);
  schema["definitions"]["rule-of-worth"] = rule_schema(kSeverityNames);
  schema["definitions"]["rule-of-safety"] = rule_schema(Words(kSeverityNames).first(1));
  return schema.dump(2) + "\n";
}

}  // namespace snipgate::lint

// The format `sarif`: SARIF 2.1.0. The results come before the tool that describes their rules, so
// that they can stream.
#include <fmt/format.h>

#include <cctype>
#include <set>

#include "api/render/formats.h"
#include "api/render/json.h"
#include "snipgate/explain.h"

namespace snipgate {
namespace {

using SarifJson = nlohmann::ordered_json;

std::string uri_of(std::string_view path) {
  while (path.starts_with("./")) {
    path.remove_prefix(std::min(path.find_first_not_of('/', 1), path.size()));
  }
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char byte : path) {
    const bool is_plain =
        (byte < 0x80 && std::isalnum(byte) != 0) ||
        std::string_view("/-._~").find(static_cast<char>(byte)) != std::string_view::npos;
    uri += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// In a message, square brackets make a link and braces a placeholder.
SarifJson sarif_message(std::string_view text) {
  std::string plain;
  for (const char c : printable(text)) {
    plain += c == '[' || c == ']' ? "\\" : c == '{' ? "{" : c == '}' ? "}" : "";
    plain += c;
  }
  return {{"text", plain}};
}

SarifJson sarif_location(const std::string& path, const Finding& finding) {
  SarifJson region = {{"startLine", std::max(finding.line, 1U)}};
  if (finding.line > 0) {
    region["startColumn"] = std::max(finding.column, 1U);
    if (std::pair(finding.end_line, finding.end_column) > std::pair(finding.line, finding.column)) {
      region["endLine"] = finding.end_line;
      region["endColumn"] = std::max(finding.end_column, 1U);
    }
  }
  return {
      {"physicalLocation", {{"artifactLocation", {{"uri", uri_of(path)}}}, {"region", region}}}};
}

class SarifWriter : public GateWriter {
 public:
  SarifWriter(GateHeading title, TextSink sink) : GateWriter(std::move(title), std::move(sink)) {
    write(R"({"$schema":"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/)"
          R"(sarif-schema-2.1.0.json","version":"2.1.0","runs":[{"columnKind":"unicodeCodePoints",)"
          R"("results":[)"
          "\n");
  }

  void add(const GateItem& item) override {
    all_were_checked_ = all_were_checked_ && item.error.empty();
    for (const Finding& finding : findings_to_show(item)) {
      SarifJson result = {{"ruleId", finding.rule},
                          {"level", severity_name(finding.severity)},
                          {"message", sarif_message(message_and_hint(finding))}};
      if (!item.path.empty()) {
        result["locations"] = SarifJson::array({sarif_location(item.path, finding)});
      }
      for (const auto& [name, text] : {std::pair{"part", &item.part}, {"example", &item.example}}) {
        if (!text->empty()) {
          result["properties"][name] = *text;
        }
      }
      put(rules_.empty() ? "" : ",", result);
      rules_.insert(finding.rule);
    }
  }

  void finish(bool passed, const std::vector<std::string>& summary) override {
    put(R"(],"tool":)",
        {{"driver", {{"name", "snipgate"}, {"version", SNIPGATE_VERSION}, {"rules", rules()}}}});
    put(R"(,"invocations":)", SarifJson::array({{{"executionSuccessful", all_were_checked_}}}));
    put(R"(,"properties":)", {{"command", heading().command},
                              {"policy", heading().policy},
                              {"passed", passed},
                              {"summary", summary}});
    write("}]}\n");
  }

 private:
  void put(const std::string& before, const SarifJson& value) const {
    write(before + without_log_commands(serialise(value), "\\u005b"));
  }

  SarifJson rules() const {
    SarifJson described = SarifJson::array();
    const std::vector<RuleSummary> known = list_rules();
    for (const std::string& id : rules_) {
      SarifJson& rule = described.emplace_back(SarifJson{{"id", id}});
      for (const RuleSummary& it : known) {
        if (it.id == id) {
          rule["shortDescription"] = sarif_message(it.summary);
          rule["help"] = sarif_message("`snipgate explain " + id + "` shows this rule's page.");
        }
      }
    }
    return described;
  }

  std::set<std::string> rules_;
  bool all_were_checked_ = true;
};

}  // namespace

std::unique_ptr<GateWriter> sarif_writer(GateHeading heading, TextSink sink) {
  return std::make_unique<SarifWriter>(std::move(heading), std::move(sink));
}

}  // namespace snipgate

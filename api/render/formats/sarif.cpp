// The format `sarif`: SARIF 2.1.0, with all that GitHub's code scanning requires. The results come
// before the tool that describes their rules, so that they can stream.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "analyzer/policy/policy_file.h"
#include "analyzer/source/text.h"
#include "api/render/formats.h"
#include "api/render/json.h"
#include "api/render/line_hashes.h"
#include "api/render/repository_path.h"
#include "base/sha256.h"
#include "base/terminal.h"

namespace snipgate {
namespace {

using SarifJson = nlohmann::ordered_json;

// GitHub rejects a run of more than 25,000 results. Each kind has its own share, so that a flood of
// warnings leaves room for the errors, and both for the gate's verdict, which comes last.
constexpr std::size_t kMostWarningResults = 5000;
constexpr std::size_t kMostErrorResults = 19'000;
constexpr std::size_t kMostResultsOfAGateRule = 150;
// GitHub takes 1,024 characters, and escapes need some.
constexpr std::size_t kLongestDescription = 900;

std::string uri_of(std::string_view path) {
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

// GitHub wants all four numbers. A finding about a whole file is at its start.
SarifJson sarif_location(const std::string& uri, const Finding& finding) {
  const std::pair start(std::max(finding.line, 1U),
                        finding.line > 0 ? std::max(finding.column, 1U) : 1U);
  const std::pair end =
      finding.line > 0
          ? std::max(start, std::pair(finding.end_line, std::max(finding.end_column, 1U)))
          : start;
  return {{"physicalLocation",
           {{"artifactLocation", {{"uri", uri}}},
            {"region",
             {{"startLine", start.first},
              {"startColumn", start.second},
              {"endLine", end.first},
              {"endColumn", end.second}}}}}};
}

// Removes the first paragraph, and returns it as one line.
std::string take_paragraph(std::string_view& page) {
  std::string text(page.substr(0, page.find("\n\n")));
  page.remove_prefix(std::min(page.size(), text.size() + 2));
  std::ranges::replace(text, '\n', ' ');
  return std::string(trimmed(text));
}

// A page has a title, a summary, and then the details.
SarifJson sarif_rule(const std::string& id, bool is_error) {
  std::string_view page = page_about(id);
  take_paragraph(page);
  const std::string markdown(page.empty() ? id : page);
  page = markdown;
  const std::string summary = take_paragraph(page);
  const std::string details =
      summary + (page.empty() || page.starts_with("```") ? "" : " " + take_paragraph(page));
  SarifJson help = sarif_message(details + " `snipgate explain " + id + "` shows the whole page.");
  help["markdown"] = markdown;
  return {{"id", id},
          {"name", id},
          {"shortDescription", sarif_message(fitted(summary, kLongestDescription).text)},
          {"fullDescription", sarif_message(fitted(details, kLongestDescription).text)},
          {"help", help},
          {"defaultConfiguration", {{"level", is_error ? "error" : "warning"}}}};
}

// GitHub shows no result without a file. What has none, such as a change to a built-in profile, is
// put where the project's policy is, or would be.
std::string file_for_placeless_results() {
  const auto found = find_policy_file();
  return found && *found ? (*found)->string() : "snipgate.toml";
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
      if (!has_room_for(finding)) {
        ++left_out_;
        continue;
      }
      enter(item.path.empty() ? file_for_placeless_results() : item.path);
      SarifJson result = {
          {"ruleId", finding.rule},
          {"level", severity_name(finding.severity)},
          {"message", sarif_message(message_and_hint(finding))},
          {"locations", SarifJson::array({sarif_location(uri_, finding)})},
          {"partialFingerprints", {{"primaryLocationLineHash", fingerprint(item, finding)}}}};
      for (const auto& [name, text] : {std::pair{"part", &item.part}, {"example", &item.example}}) {
        if (!text->empty()) {
          result["properties"][name] = *text;
        }
      }
      put(rules_.empty() ? "" : ",", result);
      rules_[finding.rule] |= !finding.is_warning();
    }
  }

  void finish(bool passed, const std::vector<std::string>& summary) override {
    put(R"(],"tool":)",
        {{"driver", {{"name", "snipgate"}, {"version", SNIPGATE_VERSION}, {"rules", rules()}}}});
    put(R"(,"invocations":)", SarifJson::array({invocation()}));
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

  bool has_room_for(const Finding& finding) {
    if (!finding.is_warning() && importance_of(finding) == Importance::kGate &&
        gate_results_[finding.rule]++ < kMostResultsOfAGateRule) {
      return true;
    }
    return finding.is_warning() ? warnings_++ < kMostWarningResults : errors_++ < kMostErrorResults;
  }

  void enter(const std::string& path) {
    if (path != path_) {
      path_ = path;
      uri_ = uri_of(repository_path(path));
      line_hashes_ = line_hashes(path);
    }
  }

  // It holds no message, whose figures and wording change while the alert stays the same.
  std::string fingerprint(const GateItem& item, const Finding& finding) {
    const auto digest = [](const std::string& text) { return sha256_of(text).substr(0, 16); };
    const std::string hash = finding.line > 0 && finding.line <= line_hashes_.size()
                                 ? line_hashes_[finding.line - 1]
                                 : digest(finding.rule + " " + item.part) + ":1";
    // Two results with the same rule, file and fingerprint would be one alert.
    const std::size_t count = ++fingerprints_[digest(uri_ + " " + finding.rule + " " + hash)];
    return count == 1 ? hash : fmt::format("{}:{}", digest(hash), count);
  }

  SarifJson rules() const {
    SarifJson described = SarifJson::array();
    for (const auto& [id, is_error] : rules_) {
      described.push_back(sarif_rule(id, is_error));
    }
    return described;
  }

  SarifJson invocation() const {
    SarifJson it = {{"executionSuccessful", all_were_checked_}};
    if (left_out_ > 0) {
      const std::string text =
          fmt::format("Left out for code scanning's limits: {}. `--format json` has them all.",
                      counted(left_out_, "more result"));
      it["toolExecutionNotifications"] =
          SarifJson::array({{{"level", "warning"}, {"message", sarif_message(text)}}});
    }
    return it;
  }

  // Whether each has been an error.
  std::map<std::string, bool> rules_;
  // Of the last result's file.
  std::string path_;
  std::string uri_;
  std::vector<std::string> line_hashes_;
  // How often each has been seen.
  std::map<std::string, std::size_t> fingerprints_;
  std::map<std::string, std::size_t> gate_results_;
  std::size_t errors_ = 0;
  std::size_t warnings_ = 0;
  std::size_t left_out_ = 0;
  bool all_were_checked_ = true;
};

}  // namespace

std::unique_ptr<GateWriter> sarif_writer(GateHeading heading, TextSink sink) {
  return std::make_unique<SarifWriter>(std::move(heading), std::move(sink));
}

}  // namespace snipgate

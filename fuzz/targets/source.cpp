// From bytes to a verdict and its rendered findings. The first byte chooses the policy, the format,
// and whether the host predefines an input; the rest is the snippet.
#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <vector>

#include "analyzer/policy/policy.h"
#include "base/json_text.h"
#include "fuzz/targets/target.h"
#include "snipgate/render.h"
#include "snipgate/validator.h"

namespace snipgate::fuzz {
namespace {

Validator loaded(const Result<Validator>& validator) {
  if (const auto* error = std::get_if<Error>(&validator)) {
    require(false, error->message);
  }
  return std::get<Validator>(validator);
}

// driver/seeds.py has the same order.
const Validator& validator_at(std::size_t index) {
  static const std::array kValidators = {
      loaded(Validator::from_profile("data")),
      loaded(Validator::from_profile("plot")),
      loaded(Validator::from_profile("analysis")),
      loaded(Validator::from_profile("skill")),
      loaded(Validator::from_profile("research")),
      loaded(Validator::from_file(SNIPGATE_FUZZ_POLICIES "/open.toml")),
      loaded(Validator::from_file(SNIPGATE_FUZZ_POLICIES "/old-python.toml")),
      loaded(Validator::from_file(SNIPGATE_FUZZ_POLICIES "/tuned.toml")),
  };
  return kValidators.at(index);
}

// In code points, without the line feed.
std::vector<std::size_t> line_lengths(std::string_view text) {
  std::vector<std::size_t> lengths(1);
  for (const unsigned char byte : text) {
    if (byte == '\n') {
      lengths.push_back(0);
    } else if ((byte & 0xC0U) != 0x80) {
      ++lengths.back();
    }
  }
  return lengths;
}

void check_findings(const Report& report, bool may_name_variables) {
  const std::vector<std::size_t> lengths = line_lengths(report.source);
  const auto is_in_text = [&](std::size_t line, std::size_t column) {
    // Bytes that could not be read as a source leave no text to point into.
    return line >= 1 && column >= 1 &&
           (report.source.empty() || (line <= lengths.size() && column <= lengths[line - 1] + 1));
  };
  const Finding* previous = nullptr;
  for (const Finding& it : report.findings) {
    require(is_in_text(it.line, it.column) && is_in_text(it.end_line, it.end_column),
            "a finding lies within the text");
    require(std::tie(it.line, it.column) <= std::tie(it.end_line, it.end_column),
            "a finding does not end before it begins");
    require(previous == nullptr ||
                std::tie(previous->line, previous->column) <= std::tie(it.line, it.column),
            "findings are in source order");
    require(!it.rule.empty() && !it.message.empty(), "a finding has a rule and a message");
    const bool may_quote = may_name_variables && it.rule == "undefined-name";
    require((may_quote || !has_foreign_word(it.message)) && !has_foreign_word(it.hint),
            "a finding holds no word that the snippet chose");
    previous = &it;
  }
  require(report.allowed() ==
              std::none_of(report.findings.begin(), report.findings.end(),
                           [](const Finding& it) { return it.severity == Severity::kError; }),
          "a snippet is refused if and only if it has an error");
}

void check_approval(const Report& report, const Validator& validator, const CheckRequest& request) {
  if (!report.approved) {
    return;
  }
  const std::string& text = report.approved->text();
  require(text == report.source, "the approved text is the one that was checked");
  require(text.find_first_of(std::string_view("\r\0", 2)) == std::string::npos,
          "an approved text has no carriage return or NUL");
  const Report again = validator.check(text, request);
  require(
      again.allowed() && again.source == text && again.findings.size() == report.findings.size(),
      "an approved text checks the same again");
}

}  // namespace

void fuzz_source(std::string_view input) {
  const std::uint8_t setting = take_setting(input);
  const Validator& validator = validator_at(setting & 7U);
  CheckRequest request;
  if ((setting & 8U) != 0) {
    request.inputs = {"sales"};
  }
  const std::vector<CheckedFile> files = {{"snippet.py", validator.check(input, request)}};
  const std::string& profile = validator.policy()->profile;
  check_findings(files[0].report, profile != "data");
  check_approval(files[0].report, validator, request);

  constexpr std::array<RenderOptions, 4> kOptions = {{
      {.format = Format::kText},
      {.format = Format::kJson},
      {.format = Format::kAgent},
      {.format = Format::kText, .colour = true, .width = 20},
  }};
  const RenderOptions& options = kOptions.at((setting >> 4U) & 3U);
  const std::string shown = render_check(validator, files, {}, options);
  if (options.format == Format::kJson) {
    require(!error_in_json(shown), "the JSON report is valid");
  } else if (!options.colour) {
    require(is_safe_to_print(shown), "a report cannot steer a terminal");
  }
}

}  // namespace snipgate::fuzz

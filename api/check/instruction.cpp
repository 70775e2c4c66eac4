#include "snipgate/instruction.h"

#include <fmt/format.h>

#include <algorithm>

#include "prompts/extract/lines.h"
#include "prompts/instruction/instruction.h"
#include "prompts/instruction/mentions.h"
#include "prompts/instruction/sections.h"

namespace snipgate {
namespace {

// Each text of a notebook or of recorded outputs is cut up in ways that only their readers know.
Result<prompts::FileKind> kind_of_prompt(const std::string& path) {
  const prompts::FileKind kind = prompts::kind_of_path(path);
  if (kind == prompts::FileKind::kNotebook || kind == prompts::FileKind::kOutputs) {
    return Error{path + " is no prompt; keep the instruction in a text, YAML or JSON file"};
  }
  return kind;
}

std::vector<instruction::Remark> remarks_on(const std::vector<prompts::TracedText>& passages,
                                            const Policy& policy, const CheckRequest& request) {
  const std::vector<std::string> lines = instruction::lines_for(policy, request.inputs);
  std::vector<instruction::Remark> remarks;
  const auto add = [&remarks](const std::vector<instruction::Remark>& more) {
    remarks.insert(remarks.end(), more.begin(), more.end());
  };
  bool is_marked = false;
  for (const prompts::TracedText& passage : passages) {
    const auto sections = instruction::sections_in(passage);
    is_marked = is_marked || !sections || !sections->empty();
    if (!sections) {
      add({sections.error()});
      continue;
    }
    for (const instruction::Section& section : *sections) {
      add(instruction::drift_of(passage, section, lines));
    }
    add(instruction::refused_recommendations(passage, *sections, policy));
  }
  if (!is_marked) {
    add({{"missing-section",
          false,
          {},
          "No section of this prompt is marked as the policy's.",
          fmt::format(
              "Put `{}` and `{}` where it belongs, and run `snipgate policy prompt --update FILE`.",
              instruction::kOpening, instruction::kClosing)}});
  }
  std::stable_sort(remarks.begin(), remarks.end(),
                   [](const auto& a, const auto& b) { return a.place.begin < b.place.begin; });
  return remarks;
}

}  // namespace

std::string instruction_for(const Validator& validator, const CheckRequest& request) {
  return fmt::format("{}\n",
                     fmt::join(instruction::lines_for(*validator.policy(), request.inputs), "\n"));
}

std::string marked_instruction_for(const Validator& validator, const CheckRequest& request) {
  return fmt::format("{}\n{}{}\n", instruction::kOpening, instruction_for(validator, request),
                     instruction::kClosing);
}

bool PromptReview::passed() const {
  return std::all_of(findings.begin(), findings.end(),
                     [](const Finding& finding) { return finding.severity == Severity::kWarning; });
}

Result<PromptReview> review_prompt(const Validator& validator, const std::string& path,
                                   std::string_view content, const CheckRequest& request) {
  const Result<prompts::FileKind> kind = kind_of_prompt(path);
  if (const Error* error = std::get_if<Error>(&kind)) {
    return *error;
  }
  const auto passages = prompts::passages_of(content, std::get<prompts::FileKind>(kind));
  if (!passages) {
    return Error{prompts::described(passages.error(), path, content)};
  }
  const prompts::Lines lines(content);
  PromptReview review{path, {}};
  for (const instruction::Remark& remark : remarks_on(*passages, *validator.policy(), request)) {
    const prompts::Place begin = lines.place(remark.place.begin);
    const prompts::Place end = lines.place(remark.place.end);
    review.findings.push_back(
        {remark.rule, remark.is_warning ? Severity::kWarning : Severity::kError, begin.line,
         begin.column, end.line, end.column, remark.message, remark.hint});
  }
  return review;
}

Result<std::string> renew_prompt(const Validator& validator, const std::string& path,
                                 std::string_view content, const CheckRequest& request) {
  const Result<prompts::FileKind> kind = kind_of_prompt(path);
  if (const Error* error = std::get_if<Error>(&kind)) {
    return *error;
  }
  const std::vector<std::string> lines =
      instruction::lines_for(*validator.policy(), request.inputs);
  const bool is_toml = path.ends_with(".toml");
  if (const auto fault = is_toml || path.ends_with(".py")
                             ? instruction::fault_in_string_literals(content, is_toml, lines)
                             : std::nullopt) {
    return Error{prompts::described(*fault, path, content)};
  }
  auto renewed =
      instruction::with_sections_renewed(content, std::get<prompts::FileKind>(kind), lines);
  if (!renewed) {
    return Error{prompts::described(renewed.error(), path, content)};
  }
  return std::move(*renewed);
}

}  // namespace snipgate

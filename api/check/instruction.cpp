#include "snipgate/instruction.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analyzer/source/lines.h"
#include "prompts/instruction/instruction.h"
#include "prompts/instruction/mentions.h"
#include "prompts/instruction/sections.h"

namespace snipgate {
namespace {

// The text of a notebook or of recorded outputs is split in ways that a rewrite could not keep.
std::optional<Error> error_in_prompt_kind(const std::string& path) {
  const prompts::FileKind kind = prompts::kind_of_path(path);
  if (kind == prompts::FileKind::kNotebook || kind == prompts::FileKind::kOutputs) {
    return Error{path + " is no prompt; keep the instruction in a text, YAML or JSON file"};
  }
  return std::nullopt;
}

std::vector<SpanFinding> findings_in_prompt(const std::vector<prompts::TracedText>& passages,
                                            const Policy& policy, const CheckRequest& request) {
  const std::vector<std::string> lines = instruction::lines_for(policy, request.inputs);
  const std::vector<std::string> rules = instruction::rule_lines_for(policy, request.inputs);
  std::vector<SpanFinding> findings;
  const auto add = [&findings](const std::vector<SpanFinding>& more) {
    findings.insert(findings.end(), more.begin(), more.end());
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
      std::vector<SpanFinding> drift = instruction::drift_of(passage, section, lines);
      // A model that is told every rule and no tip still writes code that is allowed.
      if (instruction::drift_of(passage, section, rules).empty()) {
        for (SpanFinding& finding : drift) {
          finding.severity = Severity::kWarning;
        }
      }
      add(drift);
    }
    add(instruction::refused_recommendations(passage, *sections, policy));
  }
  if (!is_marked) {
    add({{"missing-section",
          {},
          "No section of this prompt is marked as the policy's.",
          fmt::format(
              "Put `{}` and `{}` where it belongs, and run `snipgate policy prompt --update FILE`.",
              instruction::kOpening, instruction::kClosing)}});
  }
  std::ranges::stable_sort(findings, {}, [](const SpanFinding& it) { return it.span.begin; });
  return findings;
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

bool PromptReview::passed() const { return std::ranges::all_of(findings, &Finding::is_warning); }

Result<PromptReview> review_prompt(const Validator& validator, const std::string& path,
                                   std::string_view content, const CheckRequest& request) {
  if (const std::optional<Error> error = error_in_prompt_kind(path)) {
    return *error;
  }
  const auto passages = prompts::passages_of(content, prompts::kind_of_path(path));
  if (!passages) {
    return Error{prompts::format_read_error(passages.error(), path, content)};
  }
  const Lines lines(content);
  PromptReview review{path, {}};
  for (const SpanFinding& finding : findings_in_prompt(*passages, *validator.policy(), request)) {
    review.findings.push_back(with_position(finding, lines));
  }
  return review;
}

Result<std::string> renew_prompt(const Validator& validator, const std::string& path,
                                 std::string_view content, const CheckRequest& request) {
  if (const std::optional<Error> error = error_in_prompt_kind(path)) {
    return *error;
  }
  const std::vector<std::string> lines =
      instruction::lines_for(*validator.policy(), request.inputs);
  const bool is_toml = path.ends_with(".toml");
  if (const auto error = is_toml || path.ends_with(".py")
                             ? instruction::error_in_string_literals(content, is_toml, lines)
                             : std::nullopt) {
    return Error{prompts::format_read_error(*error, path, content)};
  }
  auto updated = instruction::with_sections_updated(content, prompts::kind_of_path(path), lines);
  if (!updated) {
    return Error{prompts::format_read_error(updated.error(), path, content)};
  }
  return std::move(*updated);
}

}  // namespace snipgate

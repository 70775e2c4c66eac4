#include "api/check/block_checks.h"

#include "analyzer/source/lines.h"
#include "api/check/prompt_blocks.h"
#include "prompts/extract/prompt.h"
#include "snipgate/explain.h"

namespace snipgate::prompts {
namespace {

std::optional<ReadError> unknown_rule_in(const Mark& mark) {
  const Result<std::string> page = mark.rule.empty() ? std::string() : explain(mark.rule);
  const Error* error = std::get_if<Error>(&page);
  return error != nullptr ? std::optional(ReadError{mark.offset, error->message}) : std::nullopt;
}

CheckedPart part_without_code(const std::string& path, FileKind kind, std::size_t skipped) {
  Finding notice{.rule = std::string(kNoCode),
                 .severity = Severity::kWarning,
                 .message = "No Python was found in this file, so nothing in it was checked.",
                 .hint = "Tag each fence as `python`, or use `--as python` for a file of code."};
  if (kind == FileKind::kApplication) {
    notice.message =
        "No prompt with Python in it was found here, and the file was not checked as a snippet.";
    notice.hint = "If it is a snippet, use `--as python`, or leave out `--prompts`.";
  }
  if (skipped > 0) {
    notice.message += " Blocks that are empty or not Python: " + std::to_string(skipped) + ".";
  }
  return {.path = path, .allowed = true, .passed = true, .findings = {std::move(notice)}};
}

}  // namespace

Result<std::vector<CheckedPart>> check_file(const Checker& checker, const std::string& path,
                                            std::string_view file, FileKind kind, bool marks) {
  const auto code = kind == FileKind::kPython ? PromptCode{.is_python = true}
                                              : code_in_prompt(path, file, kind, marks);
  if (!code) {
    return Error{format_read_error(code.error(), path, file)};
  }
  if (code->is_python) {
    std::vector<CheckedPart> whole;
    whole.push_back(part_for(path, checker.validator.check(file, checker.request)));
    return whole;
  }
  for (const Block& block : code->found.blocks) {
    if (const std::optional<ReadError> error = unknown_rule_in(block.mark)) {
      return Error{format_read_error(*error, path, file)};
    }
  }
  auto parts = check_blocks(checker, path, Lines(file), *code);
  if (!parts) {
    return Error{format_read_error(parts.error(), path, file)};
  }
  if (parts->empty()) {
    parts->push_back(part_without_code(path, kind, code->found.skipped));
  }
  return *std::move(parts);
}

}  // namespace snipgate::prompts

#include "snipgate/tool.h"

#include "api/render/formats.h"
#include "api/render/preview.h"
#include "review/prompts/lines.h"
#include "review/prompts/reply.h"

namespace snipgate {

Result<std::string> extract_code(std::string_view reply) {
  std::string code;
  for (const prompts::Block& block : prompts::code_in_reply(reply)) {
    // Half of a program may well be valid, and wrong.
    if (!block.flaws.empty()) {
      return Error{"The code block is never closed. Send the whole code again, or a shorter one."};
    }
    code += code.empty() ? "" : code.ends_with('\n') ? "\n" : "\n\n";
    code += block.code.text();
  }
  if (prompts::trimmed(code).empty()) {
    return Error{"The reply holds no Python. Send the code in a ```python fence."};
  }
  return code;
}

std::string tool_answer(const RunResult& result) {
  constexpr std::size_t kWidth = 200;
  const std::string feedback = run_as_feedback(result);
  return result.table ? feedback + "df:\n" + marked_lines(preview(*result.table, kWidth, {}), "> ")
                      : feedback;
}

RunResult check_and_run(const Validator& validator, const Runner& runner, std::string_view source,
                        RunRequest request, const std::stop_token& stop) {
  Report report = validator.check(source, declared_by(request));
  return report.approved ? runner.run_with(*report.approved, std::move(request), stop)
                         : RunResult{RunStatus::kDenied, std::move(report.findings)};
}

}  // namespace snipgate

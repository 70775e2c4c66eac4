// Cuts the code out of a model's reply.
#include "snipgate/tool.h"

#include "analyzer/source/lines.h"
#include "prompts/extract/blocks.h"

namespace snipgate {

Result<std::string> extract_code(std::string_view reply) {
  const prompts::TracedText text = prompts::without_bom(reply);
  std::string code;
  for (const prompts::Block& block :
       prompts::code_or_blocks(text, prompts::runnable_blocks(text))) {
    // Half of a program may well be valid, and wrong.
    if (!block.findings.empty()) {
      return Error{"The code block is never closed. Send the whole code again, or a shorter one."};
    }
    code += code.empty() ? "" : code.ends_with('\n') ? "\n" : "\n\n";
    code += block.code.text();
  }
  if (trimmed(code).empty()) {
    return Error{"The reply holds no Python. Send the code in a ```python fence."};
  }
  return code;
}

}  // namespace snipgate

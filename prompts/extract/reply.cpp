#include "prompts/extract/reply.h"

#include <re2/re2.h>

#include "prompts/extract/blocks.h"

namespace snipgate::prompts {

std::vector<Block> code_in_reply(const TracedText& reply) {
  return code_or_blocks(reply, unmarked_blocks(reply));
}

bool has_a_statement(std::string_view code) {
  static const RE2 kStatementLine(R"((?:^|[\r\n])\s*[^#\s])", RE2::Latin1);
  return RE2::PartialMatch({code.data(), code.size()}, kStatementLine);
}

}  // namespace snipgate::prompts

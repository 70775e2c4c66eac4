#include "prompts/extract/reply.h"

#include <re2/re2.h>

#include "analyzer/source/lines.h"
#include "prompts/extract/blocks.h"
#include "prompts/extract/python_text.h"

namespace snipgate::prompts {

std::vector<Block> code_in_reply(std::string_view reply) {
  return code_in_reply(without_bom(reply));
}

std::vector<Block> code_in_reply(const TracedText& reply) {
  FoundCode found = unmarked_blocks(reply);
  // A program must not pass for the harmless block in one of its strings or comments.
  const bool whole = found.blocks.empty() && found.skipped == 0 ? looks_like_python(reply.text())
                                                                : may_be_python(reply.text());
  return whole ? std::vector{whole_block(reply)} : std::move(found.blocks);
}

bool has_a_statement(std::string_view code) {
  static const RE2 kStatementLine(R"((?:^|[\r\n])\s*[^#\s])", RE2::Latin1);
  return RE2::PartialMatch({code.data(), code.size()}, kStatementLine);
}

}  // namespace snipgate::prompts

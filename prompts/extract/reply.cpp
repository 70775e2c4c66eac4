#include "prompts/extract/reply.h"

#include "prompts/extract/blocks.h"

namespace snipgate::prompts {

std::vector<Block> code_in_reply(const TracedText& reply) {
  return code_or_blocks(reply, unmarked_blocks(reply));
}

}  // namespace snipgate::prompts

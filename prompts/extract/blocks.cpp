#include "prompts/extract/blocks.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "prompts/extract/block_scanner.h"
#include "prompts/extract/python_text.h"

namespace snipgate::prompts {

FoundCode unmarked_blocks(const TracedText& prose) {
  Budget budget;
  FoundCode found = BlockScanner(prose, {.reach = Reach::kStated, .is_reply = true}, budget).scan();
  if (budget.is_spent()) {
    const Range opening = prose.origin({0, 1});
    found = {{{.opening = opening,
               .findings = {{.rule = rule_id::kSize,
                             .span = to_span(opening),
                             .message = "This reply holds too much code to be checked.",
                             .hint = "Send less code, in fewer blocks."}}}}};
  }
  return found;
}

FoundCode runnable_blocks(const TracedText& prose) {
  Budget unlimited(SIZE_MAX);
  return BlockScanner(prose, {.reach = Reach::kRunnable, .is_reply = true}, unlimited).scan();
}

Found blocks_in_prompt(const TracedText& prose, const Reading& reading, Prose style) {
  BlockScanner scanner(prose,
                       {.marks = reading.marks, .is_reply = !reading.by_author, .style = style},
                       reading.budget);
  FoundCode found = scanner.scan();
  if (scanner.error()) {
    return tl::unexpected(*scanner.error());
  }
  return found;
}

std::vector<Block> code_or_blocks(const TracedText& reply, FoundCode found) {
  // A program must not pass for the harmless block in one of its strings or comments.
  const bool whole = found.blocks.empty() && found.skipped == 0 ? looks_like_python(reply.text())
                                                                : may_be_python(reply.text());
  return whole ? std::vector{whole_block(reply)} : std::move(found.blocks);
}

Block whole_block(TracedText code) {
  const Range opening = code.origin({0, 1});
  return {std::move(code), opening};
}

Block unchecked_block(Range opening, std::string_view why) {
  return {.opening = opening, .why_unchecked = why};
}

bool has_whole_block(const FoundCode& found) {
  return std::ranges::any_of(
      found.blocks, [](const Block& it) { return !it.is_partial && it.why_unchecked.empty(); });
}

void add_found(FoundCode& all, FoundCode more) {
  std::move(more.blocks.begin(), more.blocks.end(), std::back_inserter(all.blocks));
  all.skipped += more.skipped;
}

}  // namespace snipgate::prompts

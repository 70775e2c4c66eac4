// One pass over prose, which blocks.h starts.
#pragma once

#include <re2/re2.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "analyzer/source/fences.h"
#include "prompts/extract/blocks.h"
#include "prompts/extract/tags.h"
#include "prompts/extract/text_search.h"

namespace snipgate::prompts {

inline constexpr int kDeepestFence = 4;

// Which code counts.
enum class Reach : std::uint8_t {
  kRunnable,  // Python fences and <Code> tags
  kStated,    // also other tags, tool calls and transcripts
  kGuessed,   // also any line of an example
};

struct ScanOptions {
  Reach reach = Reach::kGuessed;
  bool marks = false;
  // A model wrote it, so anything that a host might cut out and run counts as code.
  bool is_reply = false;
  // Inside <Code>, a fence need not name its language.
  bool in_tag = false;
  // Any line may be code.
  bool is_example = false;
  Prose style = Prose::kQuoting;
  int depth = 0;
};

// Finds the next tag. It caches the last match, which keeps the scan linear.
class TagFinder {
 public:
  TagFinder(std::string_view text, const RE2& pattern) : text_(text), pattern_(pattern) {}

  // `from` never goes back. Without a match, gives the end of the text.
  Range next(std::size_t from) {
    if (!found_ || found_->begin < from) {
      found_ = next_match(text_, pattern_, from).value_or(Range{text_.size(), text_.size()});
    }
    return *found_;
  }

 private:
  std::string_view text_;
  const RE2& pattern_;
  std::optional<Range> found_;
};

// Of <Code>.
const RE2& opening_tag();
const RE2& closing_tag();

class BlockScanner {
 public:
  BlockScanner(const TracedText& prose, ScanOptions options, Budget& budget);

  FoundCode scan();
  const std::optional<ReadError>& error() const { return error_; }

 private:
  bool reaches_all() const { return options_.reach != Reach::kRunnable; }
  bool in_example() const { return options_.is_example || at_ < example_end_; }

  // Prose and marks, in block_scanner.cpp.
  ScanOptions within(bool tag, bool is_example = false) const;
  void end_prose(std::size_t end);
  FoundCode scan_example(const TracedText& text) const;
  bool take_mark(Range line);
  void fail_on_unused_mark();
  void fail(std::size_t offset, std::string_view message);
  void add(FoundCode inside, Range opening, bool closed);
  void scan_prose(Range line);
  TracedText body_of(Range inside) const;

  // In fence_blocks.cpp.
  bool take_fence(Range line);
  void add_fence(const Fence& fence, Range line);
  bool take_directive(Range line);
  bool holds_python(std::string_view text, std::string_view language) const;
  FoundCode code_in_fence(TracedText body, std::string_view language) const;
  FoundCode blocks_in_fence(const TracedText& body, std::string_view language,
                            bool shows_reply) const;
  bool take_backticks(Range line);

  // In tag_blocks.cpp.
  bool take_other_tag(Range line);
  std::string_view head_of(const Tag& tag) const;
  bool may_hold_code(const Tag& tag, Range line) const;
  void start_example(Range opening, Range closing);
  bool take_body_as_code(const Tag& tag);
  TracedText body_of_tag(Range inside) const;
  void take_tag(Range line);
  Range last_closing(Range closing);

  const TracedText& prose_;
  std::string_view text_;
  ScanOptions options_;
  Budget& budget_;
  std::vector<Tag> tags_;
  std::size_t next_tag_ = 0;
  // Where the prose starts that has not been read, and where the outermost example ends.
  std::size_t prose_begin_ = 0;
  std::size_t example_end_ = 0;
  // From the start of each closing tag to its end.
  std::map<std::size_t, std::size_t> example_closings_;
  TagFinder openings_;
  TagFinder closings_;
  TagFinder later_closings_;
  std::size_t at_ = 0;
  // Inside <Code>, there is Python between the fences.
  bool has_unfenced_code_ = false;
  // The mark that waits for its block.
  Mark mark_;
  FoundCode found_;
  std::optional<ReadError> error_;
};

}  // namespace snipgate::prompts

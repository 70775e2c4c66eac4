// Text that was cut out of a file, with a source map back to that file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>
#include "analyzer/source/text.h"

namespace snipgate::prompts {

class TracedText {
 public:
  TracedText() = default;
  // Text that is in the file verbatim, from `offset` on.
  explicit TracedText(std::string text, std::size_t offset = 0);

  const std::string& text() const { return text_; }
  // The bytes of the file that this part of the text came from.
  Range origin(Range part) const;

  void append(const TracedText& source, Range part);
  // Appends `text` in place of these bytes of the file, as a character replaces its escape.
  void append_instead(std::string_view text, Range origin);

 private:
  // Small, since a string may have an escape in every other byte.
  struct Run {
    std::uint32_t start = 0;
    Span origin;
    bool verbatim = true;
  };

  std::size_t run_at(std::size_t offset) const;

  std::string text_;
  std::vector<Run> runs_;
};

TracedText without_bom(std::string_view file);
TracedText cut(const TracedText& source, Range part);
// Without the indentation that all its lines share.
TracedText dedented(const TracedText& source);

}  // namespace snipgate::prompts

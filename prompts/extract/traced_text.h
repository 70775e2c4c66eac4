// Text that was cut out of a file, and still knows where each part of it stood.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate::prompts {

// Bytes from `begin` up to `end`.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;
};

class TracedText {
 public:
  TracedText() = default;
  // Text that stands in the file as it is, from `offset` on.
  explicit TracedText(std::string text, std::size_t offset = 0);

  const std::string& text() const { return text_; }
  // The bytes of the file that this part of the text came from.
  Range origin(Range part) const;

  void append(const TracedText& source, Range part);
  // `text` stands for these bytes of the file, as a character does for its escape.
  void append_instead(std::string_view text, Range origin);

 private:
  struct Run {
    std::size_t start = 0;
    Range origin;
    bool verbatim = true;
  };

  std::size_t run_at(std::size_t offset) const;

  std::string text_;
  std::vector<Run> runs_;
};

}  // namespace snipgate::prompts

// Between offsets, and lines and columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "prompts/extract/traced_text.h"

namespace snipgate::prompts {

// Both start at 1, and columns count code points.
struct Place {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

// A line ends with LF, CRLF or CR, and a BOM takes no column. The text must outlive this.
class Lines {
 public:
  explicit Lines(std::string_view text);

  Place place(std::size_t offset) const;
  // A place beyond the end of its line gives that end.
  std::size_t offset(Place place) const;
  // Without its line end.
  std::string_view line(std::uint32_t number) const;
  // The code points before `offset`, in the whole text.
  std::size_t characters_before(std::size_t offset) const;
  // Where the code point with this index starts.
  std::size_t offset_of_character(std::size_t index) const;

 private:
  std::string_view text_;
  std::vector<std::size_t> starts_;
  // Code points counted at even steps, since a file may be one long line.
  std::vector<std::size_t> checkpoints_;
};

// The line that starts at `begin`, without its line end.
Range line_from(std::string_view text, std::size_t begin);
// Where the line after it starts.
std::size_t after_line(std::string_view text, Range line);

// Without the spaces, tabs and line ends around it.
std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

inline std::string_view part_of(std::string_view text, Range part) {
  return text.substr(part.begin, part.end - part.begin);
}

// 3 or 0.
std::size_t bom_length(std::string_view text);
TracedText without_bom(std::string_view file);

}  // namespace snipgate::prompts

// Converts between byte offsets and line-and-column positions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "analyzer/source/text.h"
#include "snipgate/finding.h"

namespace snipgate {

// A line ends with LF, CRLF or CR, and a BOM takes no column. The text must outlive this.
class Lines {
 public:
  explicit Lines(std::string_view text) : Lines(text, bom_length(text)) {}
  // The first line starts at the offset `start`.
  Lines(std::string_view text, std::size_t start);

  Position position(std::size_t offset) const;
  // A column beyond the end of its line stands for that end.
  Range range_of(const Finding& finding) const {
    return {offset({finding.line, finding.column}), offset({finding.end_line, finding.end_column})};
  }
  // Without its line end.
  std::string_view line(std::uint32_t number) const;
  // The code points before `offset`, in the whole text.
  std::size_t characters_before(std::size_t offset) const;
  // Where the code point with this index starts.
  std::size_t offset_of_character(std::size_t index) const;

 private:
  std::size_t offset(Position position) const;

  std::string_view text_;
  std::vector<std::size_t> starts_;
  // Code points counted at even steps, since a file may be one long line.
  std::vector<std::size_t> checkpoints_;
};

}  // namespace snipgate

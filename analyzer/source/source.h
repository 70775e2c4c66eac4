// Admission: the one place where bytes become the text that is checked and then run.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "analyzer/source/problem.h"
#include "analyzer/source/span.h"

namespace snipgate {

// Valid UTF-8 without a BOM, in which every line end is "\n".
class Source {
 public:
  static tl::expected<Source, Problem> admit(std::string_view bytes, const ReadOptions& options);

  const std::string& text() const { return text_; }
  // Logarithmic in the number of lines, however long a line is.
  Position position(std::uint32_t offset) const;

 private:
  void index();
  std::uint32_t characters_before(std::uint32_t offset) const;

  std::string text_;
  std::vector<std::uint32_t> line_starts_;
  // The number of code points before every 64th byte.
  std::vector<std::uint32_t> checkpoints_;
};

}  // namespace snipgate

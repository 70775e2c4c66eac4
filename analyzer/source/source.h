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
  Position position(std::uint32_t offset) const;

 private:
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
};

}  // namespace snipgate

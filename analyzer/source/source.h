// The one place where a snippet's bytes become the text that is checked and then run.
#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>

#include "analyzer/source/span_finding.h"

namespace snipgate {

// Valid UTF-8 without a BOM, in which every line end is "\n" and harmless magics are blanked.
class Source {
 public:
  static tl::expected<Source, Finding> read(std::string_view bytes, const SourceOptions& options);

  const std::string& text() const { return text_; }
  // Builds an index, which only a snippet with findings needs.
  Lines lines() const;

 private:
  std::string text_;
};

}  // namespace snipgate

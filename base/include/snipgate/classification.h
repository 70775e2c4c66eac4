// The result of classifying pasted text; see snipgate/classify.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace snipgate {

enum class PasteKind : std::uint8_t { kNone, kCode, kFormula, kTable };

struct Classification {
  PasteKind kind = PasteKind::kNone;
  // For code: "python", "javascript" or "r". Otherwise empty.
  std::string language;
  // One word of a fixed vocabulary, which never quotes the paste.
  std::string reason;
  // For a table that a comma, a semicolon, a tab or a bar splits.
  std::optional<char> delimiter;
  // For a table. A header line counts as a row.
  std::size_t rows = 0;
  std::size_t columns = 0;
};

}  // namespace snipgate

#include "analyzer/source/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "analyzer/source/encoding.h"
#include "analyzer/source/leftover_fence.h"
#include "analyzer/source/lines.h"
#include "analyzer/source/magics.h"

namespace snipgate {
namespace {

// Keeps every offset, also those into the text written for tree-sitter, within 32 bits.
constexpr std::size_t kByteCeiling = std::size_t{1} << 28;

std::string with_plain_line_ends(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t at = bytes.find('\r'); at != std::string_view::npos; at = bytes.find('\r')) {
    text.append(bytes.substr(0, at)).push_back('\n');
    bytes.remove_prefix(at + (bytes.substr(at).starts_with("\r\n") ? 2 : 1));
  }
  text.append(bytes);
  return text;
}

tl::unexpected<Finding> too_long(std::size_t size, std::size_t limit, std::string_view unit) {
  return tl::unexpected(
      Finding{.rule = std::string(rule_id::kSize),
              .message = fmt::format("The source is longer than the limit of {} {}.", limit, unit),
              .hint = "Shorten it: compute values instead of listing them, and drop comments.",
              .cap = passed_cap(size, limit)});
}

}  // namespace

tl::expected<Source, Finding> Source::read(std::string_view bytes, const SourceOptions& options) {
  bytes.remove_prefix(bom_length(bytes));
  const std::size_t max_bytes = std::min(options.max_bytes, kByteCeiling);
  // Turning CRLF into "\n" at most halves the text, so longer input need not be read.
  if (bytes.size() > 2 * max_bytes) {
    return too_long(bytes.size(), max_bytes, "bytes");
  }
  Source source;
  source.text_ = with_plain_line_ends(bytes);
  const std::string_view text = source.text_;
  if (text.size() > max_bytes) {
    return too_long(text.size(), max_bytes, "bytes");
  }
  // Characters and lines can be counted only in UTF-8, so the encoding comes first.
  for (const auto find : {find_foreign_coding_line, find_forbidden_bytes}) {
    if (std::optional<SpanFinding> finding = find(text)) {
      return tl::unexpected(with_position(*std::move(finding), source.lines()));
    }
  }
  if (const std::size_t count = count_code_points(text); count > options.max_characters) {
    return too_long(count, options.max_characters, "characters");
  }
  const std::size_t line_count =
      std::ranges::count(text, '\n') + (text.empty() || text.ends_with('\n') ? 0 : 1);
  if (line_count > options.max_lines) {
    return too_long(line_count, options.max_lines, "lines");
  }
  if (std::optional<std::string> python = without_harmless_magics(text)) {
    source.text_ = *std::move(python);
    // Below a line that is now blank, a comment can name an encoding.
    if (std::optional<SpanFinding> finding = find_foreign_coding_line(source.text_)) {
      return tl::unexpected(with_position(*std::move(finding), source.lines()));
    }
  }
  if (std::optional<SpanFinding> finding = find_leftover_fence(source.text_)) {
    return tl::unexpected(with_position(*std::move(finding), source.lines()));
  }
  return source;
}

// A second BOM stays in the text, and takes a column.
Lines Source::lines() const { return {text_, 0}; }

}  // namespace snipgate

#include "analyzer/source/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "analyzer/source/encoding.h"
#include "analyzer/source/fault.h"
#include "analyzer/source/fence.h"

namespace snipgate {
namespace {

constexpr std::uint32_t kCheckpointStride = 64;
// Keeps every offset, also those into the text written for tree-sitter, within 32 bits.
constexpr std::size_t kByteCeiling = std::size_t{1} << 28;

std::uint32_t count_characters(std::string_view text) {
  return static_cast<std::uint32_t>(
      std::count_if(text.begin(), text.end(), [](char c) { return !is_continuation_byte(c); }));
}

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

tl::unexpected<Problem> too_long(std::size_t size, std::size_t limit, std::string_view unit) {
  return tl::unexpected(
      Problem{.kind = ProblemKind::kSize,
              .message = fmt::format("The source is longer than the limit of {} {}.", limit, unit),
              .hint = "Shorten it: compute values instead of listing them, and drop comments.",
              .cap = passed_cap(size, limit)});
}

}  // namespace

tl::expected<Source, Problem> Source::admit(std::string_view bytes, const ReadOptions& options) {
  Source source;
  if (std::optional<Fault> fault = find_wide_encoding(bytes)) {
    source.index();
    return tl::unexpected(locate(source, std::move(*fault)));
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) {
    bytes.remove_prefix(3);
  }
  const std::size_t max_bytes = std::min(options.max_bytes, kByteCeiling);
  // Turning CRLF into "\n" at most halves the text, so longer input need not be read.
  if (bytes.size() > 2 * max_bytes) {
    return too_long(bytes.size(), max_bytes, "bytes");
  }
  source.text_ = with_plain_line_ends(bytes);
  const std::string_view text = source.text_;
  if (text.size() > max_bytes) {
    return too_long(text.size(), max_bytes, "bytes");
  }
  source.index();
  const std::size_t characters = source.characters_before(static_cast<std::uint32_t>(text.size()));
  if (characters > options.max_characters) {
    return too_long(characters, options.max_characters, "characters");
  }
  const bool last_line_is_empty = source.line_starts_.back() == text.size();
  const std::size_t lines = source.line_starts_.size() - (last_line_is_empty ? 1 : 0);
  if (lines > options.max_lines) {
    return too_long(lines, options.max_lines, "lines");
  }
  for (const auto find : {find_foreign_coding_line, find_forbidden_bytes, find_fence}) {
    if (std::optional<Fault> fault = find(text)) {
      return tl::unexpected(locate(source, std::move(*fault)));
    }
  }
  return source;
}

Position Source::position(std::uint32_t offset) const {
  if (line_starts_.empty()) {
    return {};
  }
  offset = std::min(offset, static_cast<std::uint32_t>(text_.size()));
  const auto next = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset);
  return {static_cast<std::uint32_t>(next - line_starts_.begin()),
          characters_before(offset) - characters_before(*(next - 1)) + 1};
}

void Source::index() {
  const std::string_view text = text_;
  line_starts_.push_back(0);
  for (std::size_t at = text.find('\n'); at != std::string_view::npos;
       at = text.find('\n', at + 1)) {
    line_starts_.push_back(static_cast<std::uint32_t>(at + 1));
  }
  std::uint32_t characters = 0;
  for (std::size_t at = 0; at <= text.size(); at += kCheckpointStride) {
    checkpoints_.push_back(characters);
    characters += count_characters(text.substr(at, kCheckpointStride));
  }
}

std::uint32_t Source::characters_before(std::uint32_t offset) const {
  const std::uint32_t past = offset % kCheckpointStride;
  return checkpoints_[offset / kCheckpointStride] +
         count_characters(std::string_view(text_).substr(offset - past, past));
}

}  // namespace snipgate

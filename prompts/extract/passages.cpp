#include "prompts/extract/passages.h"

#include <algorithm>

#include "prompts/extract/document.h"

namespace snipgate::prompts {

std::optional<ReadError> error_in_bytes(std::string_view file) {
  if (file.size() > kLargestFile) {
    return ReadError{0, "the file is larger than " + std::to_string(kLargestFile >> 20) + " MiB"};
  }
  if (const std::size_t at = file.find('\0'); at != std::string_view::npos) {
    return ReadError{at, "there is a NUL byte, so this is not UTF-8 text; save it as UTF-8"};
  }
  // Each takes tens of bytes in the map back to the file.
  constexpr std::ptrdiff_t kMostBreaks = 4'000'000;
  const auto count = [file](char c) { return std::ranges::count(file, c); };
  if (file.size() > kMostBreaks &&
      std::max(count('\n'), count('\r')) + count('\\') + count('\'') > kMostBreaks) {
    return ReadError{0, "the file has more than 4,000,000 lines, escapes and quotes"};
  }
  return std::nullopt;
}

tl::expected<std::vector<TracedText>, ReadError> passages_of(std::string_view file, FileKind kind) {
  if (std::optional<ReadError> error = error_in_bytes(file)) {
    return tl::unexpected(*std::move(error));
  }
  const TracedText text = without_bom(file);
  if (kind != FileKind::kYaml && kind != FileKind::kJson) {
    return std::vector{text};
  }
  const auto document = kind == FileKind::kYaml ? read_yaml(text) : read_json(text);
  if (!document) {
    return tl::unexpected(document.error());
  }
  std::vector<TracedText> passages;
  for (NodeId node = 0; node < document->size(); ++node) {
    if (document->kind(node) == NodeKind::kString && !document->is_alias(node)) {
      passages.push_back(document->traced(node));
    }
  }
  return passages;
}

std::string format_read_error(const ReadError& error, std::string_view path,
                              std::string_view file) {
  const Position place = Lines(file.substr(0, error.offset)).position(error.offset);
  return std::string(path) + ":" + std::to_string(place.line) + ":" + std::to_string(place.column) +
         ": " + error.message;
}

}  // namespace snipgate::prompts

#include "prompts/extract/passages.h"

#include "analyzer/source/encoding.h"
#include "prompts/extract/document.h"

namespace snipgate::prompts {

std::optional<Unreadable> fault_in_bytes(std::string_view file) {
  if (file.size() > kLargestFile) {
    return Unreadable{0, "the file is larger than " + std::to_string(kLargestFile >> 20) + " MiB"};
  }
  if (find_wide_encoding(file)) {
    return Unreadable{0, "the file is in UTF-16 or UTF-32; save it as UTF-8"};
  }
  if (const std::size_t at = file.find('\0'); at != std::string_view::npos) {
    return Unreadable{at, "there is a NUL byte, so this is not text"};
  }
  return std::nullopt;
}

tl::expected<std::vector<TracedText>, Unreadable> passages_of(std::string_view file,
                                                              FileKind kind) {
  if (std::optional<Unreadable> fault = fault_in_bytes(file)) {
    return tl::unexpected(*std::move(fault));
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

std::string described(const Unreadable& fault, std::string_view path, std::string_view file) {
  const Place place = Lines(file.substr(0, fault.offset)).place(fault.offset);
  return std::string(path) + ":" + std::to_string(place.line) + ":" + std::to_string(place.column) +
         ": " + fault.message;
}

}  // namespace snipgate::prompts

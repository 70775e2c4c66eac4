// The prose of a prompt file.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "prompts/extract/file_kind.h"
#include "prompts/extract/lines.h"
#include "prompts/extract/traced_text.h"

namespace snipgate::prompts {

// Why a file cannot be read.
struct Unreadable {
  // In bytes of the file.
  std::size_t offset = 0;
  std::string message;
};

// Why these bytes are too many, or not text, if so.
std::optional<Unreadable> fault_in_bytes(std::string_view file);

// Each string value of YAML or JSON, decoded; of any other kind, the whole text less its BOM, with
// the line ends that it has. Byte `at` of a passage stands in the file at
// `Lines(file).place(passage.origin({at, at}).begin)`.
tl::expected<std::vector<TracedText>, Unreadable> passages_of(std::string_view file, FileKind kind);

// "PATH:LINE:COLUMN: message".
std::string described(const Unreadable& fault, std::string_view path, std::string_view file);

}  // namespace snipgate::prompts

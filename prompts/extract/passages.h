// Splits a prompt file into its passages of prose.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "analyzer/source/lines.h"
#include "prompts/extract/file_kind.h"
#include "prompts/extract/traced_text.h"

namespace snipgate::prompts {

// Why a file cannot be read.
struct ReadError {
  // In bytes of the file.
  std::size_t offset = 0;
  std::string message;
};

// An error if the file is too large, or is not text.
std::optional<ReadError> error_in_bytes(std::string_view file);

// For YAML or JSON, each string value, decoded. For any other kind, the whole text without its BOM.
tl::expected<std::vector<TracedText>, ReadError> passages_of(std::string_view file, FileKind kind);

// "PATH:LINE:COLUMN: message".
std::string format_read_error(const ReadError& error, std::string_view path, std::string_view file);

}  // namespace snipgate::prompts

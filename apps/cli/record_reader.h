// Reads a file of recorded outputs, a record at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "apps/cli/files.h"

namespace snipgate::cli {

struct NumberedRecord {
  // The line on which it starts.
  std::uint32_t line = 0;
  std::string text;
};

// A record is a line that is not blank. If the file starts with an indented JSON document, as the
// exporters for a console write them, each such document is one.
class RecordReader {
 public:
  explicit RecordReader(const std::string& path);

  // Nothing at the end, or after an error.
  std::optional<NumberedRecord> next();
  const std::optional<Error>& error() const { return lines_.error(); }

 private:
  void read_rest_of_document(std::string& text);

  LineReader lines_;
  std::uint32_t lines_read_ = 0;
  // Known from the first record on.
  std::optional<bool> is_indented_;
};

}  // namespace snipgate::cli

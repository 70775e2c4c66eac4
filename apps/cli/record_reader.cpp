#include "apps/cli/record_reader.h"

#include <utility>

#include "analyzer/source/text.h"
#include "prompts/extract/record.h"

namespace snipgate::cli {

RecordReader::RecordReader(const std::string& path) : lines_(path, prompts::kLongestRecord) {}

std::optional<NumberedRecord> RecordReader::next() {
  while (std::optional<std::string> line = lines_.next()) {
    ++lines_read_;
    const std::string_view content = trimmed(std::string_view(*line).substr(bom_length(*line)));
    if (content.empty() && line->size() <= prompts::kLongestRecord) {
      continue;
    }
    const bool opens = content == "{" || content == "[";
    const bool is_indented = is_indented_.value_or(opens);
    is_indented_ = is_indented;
    NumberedRecord record{lines_read_, *std::move(line)};
    if (is_indented && opens) {
      read_rest_of_document(record.text);
    }
    return record;
  }
  return std::nullopt;
}

void RecordReader::read_rest_of_document(std::string& text) {
  while (const std::optional<std::string> line = lines_.next()) {
    ++lines_read_;
    if (text.size() <= prompts::kLongestRecord) {
      text.append("\n").append(*line);
    }
    if (line->starts_with('}') || line->starts_with(']')) {
      return;
    }
  }
}

}  // namespace snipgate::cli

#include "api/check/output_checks.h"

namespace snipgate::prompts {

CheckedPart check_output(const Checker& checker, const std::string& path, std::uint32_t number,
                         std::string_view line, const FieldPath& field) {
  line.remove_prefix(bom_length(line));
  const auto blocks = code_in_record(line, field);
  const bool has_code = blocks && !blocks->empty();
  CheckedPart part{.path = path,
                   .kind = PartKind::kOutput,
                   .line = number,
                   .allowed = has_code,
                   .passed = has_code};
  const Lines lines(line);
  PartBuilder builder(checker, lines, part, number);
  if (!blocks) {
    const std::size_t offset = blocks.error().offset;
    builder.add_in_file({.rule = std::string(kBrokenLineFinding),
                         .message = blocks.error().message,
                         .hint = "It counts as not approved."},
                        {offset, offset});
    return part;
  }
  if (!has_code) {
    builder.add_in_file({.rule = std::string(kNoCode),
                         .message = "This reply holds no Python.",
                         .hint = "Send the code in a fence that is tagged `python`."},
                        {});
  }
  for (const Block& block : *blocks) {
    builder.add(block);
  }
  return part;
}

CheckedLine check_line(std::span<const Checker> checkers, const std::string& path,
                       std::uint32_t number, std::string_view line, const RecordOptions& options) {
  PartVerdicts output;
  for (const Checker& checker : checkers) {
    output.push_back(check_output(checker, path, number, line, options.field));
  }
  return {{std::move(output)}};
}

}  // namespace snipgate::prompts

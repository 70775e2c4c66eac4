#include "api/check/output_checks.h"

#include <utility>

#include "api/check/session_check.h"
#include "prompts/extract/notebook.h"

namespace snipgate::prompts {
namespace {

// `lines` are those of the record, which starts at the line `number` of its file.
CheckedPart checked_output(const Checker& checker, const RecordedOutput& output, const Lines& lines,
                           std::uint32_t number, bool is_indented) {
  CheckedPart part{.kind = PartKind::kOutput, .line = number, .allowed = true, .passed = true};
  PartBuilder builder(checker, lines, part, is_indented ? 0 : number);
  if (output.error) {
    builder.refuse({.rule = "broken-line",
                    .message = output.error->message,
                    .hint = "It counts as not approved."},
                   output.error->offset);
  } else if (output.cells.empty() && output.unchecked_calls.empty()) {
    builder.refuse({.rule = "no-code",
                    .message = "This reply holds no Python.",
                    .hint = "Send the code in a fence that is tagged `python`."},
                   output.offset);
  } else {
    check_recorded_cells(checker, output.cells, builder);
    for (const UncheckedCall& call : output.unchecked_calls) {
      builder.refuse(
          {.rule = "unchecked-tool",
           .message = "No Python was found in this call of a tool, so it was not checked.",
           .hint = "If the tool runs no Python, leave it out with `--skip-tool NAME`."},
          call.offset);
    }
  }
  if (is_indented) {
    part.line += lines.position(output.offset).line - 1;
    for (Finding& finding : part.findings) {
      finding.line += number - 1;
      finding.end_line += number - 1;
    }
  }
  return part;
}

}  // namespace

CheckedLine check_line(std::span<const Checker> checkers, const std::string& path,
                       std::uint32_t number, std::string_view line, const RecordOptions& options) {
  line.remove_prefix(bom_length(line));
  Record record = read_record(line, options);
  const Lines lines(line);
  const bool is_indented = line.find('\n') != std::string_view::npos;
  CheckedLine checked{{}, {std::move(record.skipped_calls), std::move(record.left_out)}};
  for (const RecordedOutput& output : record.outputs) {
    PartVerdicts& verdicts = checked.outputs.emplace_back();
    for (const Checker& checker : checkers) {
      verdicts.push_back(checked_output(checker, output, lines, number, is_indented));
      verdicts.back().path = path;
    }
    for (const UncheckedCall& call : output.unchecked_calls) {
      checked.left_out.add_unchecked(call.tool, 1);
    }
  }
  return checked;
}

CheckedPart check_output(const Checker& checker, const std::string& path, std::uint32_t number,
                         std::string_view line, const RecordOptions& options) {
  CheckedLine checked = check_line({&checker, 1}, path, number, take_field(line, "\n"), options);
  return checked.outputs.empty() ? CheckedPart{.allowed = true, .passed = true}
                                 : std::move(checked.outputs.front().front());
}

Result<std::vector<CheckedPart>> check_notebook(const Checker& checker, const std::string& path,
                                                std::string_view file) {
  const auto cells = cells_to_check(file);
  if (!cells) {
    return Error{format_read_error(cells.error(), path, file)};
  }
  CheckedPart part{.path = path, .allowed = true, .passed = true};
  if (cells->empty()) {
    part.findings.push_back({.rule = "no-code",
                             .severity = Severity::kWarning,
                             .message = "No cell holds code, so nothing in it was checked.",
                             .hint = "Only a notebook's code cells are checked."});
    return std::vector{std::move(part)};
  }
  const Lines lines(file);
  part.kind = PartKind::kBlock;
  part.line = lines.position(cells->front().opening.begin).line;
  PartBuilder builder(checker, lines, part);
  SessionCheck session(checker, builder);
  History history = session.start();
  for (const Block& cell : *cells) {
    history = session.add(cell, history);
  }
  return std::vector{std::move(part)};
}

}  // namespace snipgate::prompts

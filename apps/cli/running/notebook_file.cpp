#include "apps/cli/running/notebook_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "apps/cli/files.h"
#include "prompts/extract/notebook.h"

namespace snipgate::cli {
namespace {

bool holds_code(std::string_view source) {
  while (!source.empty()) {
    const std::string_view line = trimmed(take_field(source, "\r\n"));
    if (!line.empty() && !line.starts_with('#')) {
      return true;
    }
  }
  return false;
}

tl::expected<std::vector<NotebookCell>, prompts::ReadError> cells_in(std::string_view file) {
  if (const auto error = prompts::error_in_bytes(file)) {
    return tl::unexpected(*error);
  }
  const prompts::TracedText text = prompts::without_bom(file);
  const auto notebook = prompts::read_json(text);
  const auto found = notebook.and_then(prompts::code_cells);
  if (!found) {
    return tl::unexpected(found.error());
  }
  const Lines lines(file);
  std::vector<NotebookCell> cells;
  for (const auto& [node, number, source] : *found) {
    if (!holds_code(source.text())) {
      continue;
    }
    const auto error = [offset = source.origin({0, 0}).begin, at = number](std::string_view cause) {
      return tl::unexpected(prompts::ReadError{offset, fmt::format("cell {} {}", at, cause)});
    };
    if (notebook->member_text(node, "cell_type") != "code") {
      return error("has no `cell_type` of code, markdown or raw");
    }
    NotebookCell& cell = cells.emplace_back(
        NotebookCell{number, lines.position(source.origin({0, 0}).begin).line,
                     std::string(notebook->member_text(node, "id")), source.text()});
    const auto metadata = notebook->member(node, "metadata");
    const auto tags = metadata ? notebook->member(*metadata, "tags") : metadata;
    if (!tags) {
      continue;
    }
    if (!notebook->text(*tags).empty()) {
      return error("has `tags` that are not a list");
    }
    for (const prompts::NodeId tag : notebook->children(*tags)) {
      cell.is_skipped = cell.is_skipped || notebook->text(tag) == "skip-execution";
      cell.may_raise = cell.may_raise || notebook->text(tag) == "raises-exception";
    }
  }
  return cells;
}

}  // namespace

Result<std::vector<NotebookCell>> read_notebook(const std::string& path) {
  const Result<std::string> read = read_source(path, prompts::kLargestFile + 1);
  if (const Error* error = std::get_if<Error>(&read)) {
    return *error;
  }
  const auto& file = std::get<std::string>(read);
  auto cells = cells_in(file);
  if (!cells) {
    return Error{prompts::format_read_error(cells.error(), path, file)};
  }
  if (std::ranges::all_of(*cells, &NotebookCell::is_skipped)) {
    return Error{
        path + ": there is nothing to run: " +
        (cells->empty() ? "no cell holds code" : "every code cell is tagged `skip-execution`")};
  }
  return *std::move(cells);
}

}  // namespace snipgate::cli

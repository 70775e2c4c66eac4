#include "prompts/extract/notebook.h"

#include "analyzer/source/lines.h"
#include "prompts/extract/blocks.h"
#include "prompts/extract/python_text.h"

namespace snipgate::prompts {
namespace {

// Each cell is checked against all those before it.
constexpr std::size_t kMostCheckedCells = 1000;

// A string, or a list of strings that hold their own line ends.
std::optional<TracedText> cell_source(const Document& notebook, NodeId cell) {
  const std::optional<NodeId> source = notebook.member(cell, "source");
  if (!source) {
    return std::nullopt;
  }
  TracedText text;
  for (const NodeId part : notebook.kind(*source) == NodeKind::kList ? notebook.children(*source)
                                                                     : std::vector{*source}) {
    if (notebook.kind(part) != NodeKind::kString) {
      return std::nullopt;
    }
    const TracedText line = notebook.traced(part);
    text.append(line, {0, line.text().size()});
  }
  return text;
}

// Some editors name the language only in `language_info`.
std::optional<NodeId> kernel_language(const Document& notebook) {
  const auto in_metadata = [&notebook](std::string_view map, std::string_view key) {
    const std::optional<NodeId> metadata = notebook.member(0, "metadata");
    const std::optional<NodeId> found = metadata ? notebook.member(*metadata, map) : metadata;
    const std::optional<NodeId> value = found ? notebook.member(*found, key) : found;
    return value && !notebook.text(*value).empty() ? value : std::nullopt;
  };
  const std::optional<NodeId> language = in_metadata("kernelspec", "language");
  return language ? language : in_metadata("language_info", "name");
}

}  // namespace

tl::expected<std::vector<CodeCell>, ReadError> code_cells(const Document& notebook) {
  if (std::optional<ReadError> error = notebook.repeated_key()) {
    return tl::unexpected(*std::move(error));
  }
  const std::optional<NodeId> cells = notebook.member(0, "cells");
  if (!cells || notebook.kind(*cells) != NodeKind::kList) {
    const std::string advice = notebook.member(0, "worksheets")
                                   ? "; upgrade it with `jupyter nbconvert --to notebook`"
                                   : "";
    return tl::unexpected(
        ReadError{0, "not a notebook of format 4: there is no list of `cells`" + advice});
  }
  const std::optional<NodeId> language = kernel_language(notebook);
  if (language && !lower_case(notebook.text(*language)).starts_with("python")) {
    return tl::unexpected(ReadError{notebook.offset(*language), "the kernel is not Python"});
  }
  std::vector<CodeCell> found;
  std::size_t number = 0;
  for (const NodeId cell : notebook.children(*cells)) {
    ++number;
    const std::optional<NodeId> type = notebook.member(cell, "cell_type");
    if (type && (notebook.text(*type) == "markdown" || notebook.text(*type) == "raw")) {
      continue;
    }
    std::optional<TracedText> code = cell_source(notebook, cell);
    if (!code) {
      return tl::unexpected(
          ReadError{type ? notebook.offset(*type) : 0,
                    "cell " + std::to_string(number) + " has no text in `source`"});
    }
    found.push_back({cell, number, *std::move(code)});
  }
  return found;
}

tl::expected<std::vector<Block>, ReadError> cells_to_check(std::string_view file) {
  if (std::optional<ReadError> error = error_in_bytes(file)) {
    return tl::unexpected(*std::move(error));
  }
  const TracedText text = without_bom(file);
  auto cells = read_json(text).and_then(code_cells);
  if (!cells) {
    return tl::unexpected(cells.error());
  }
  std::vector<Block> blocks;
  for (CodeCell& cell : *cells) {
    if (has_a_statement(cell.source.text())) {
      blocks.push_back(whole_block(std::move(cell.source)));
    }
  }
  if (blocks.size() > kMostCheckedCells) {
    return tl::unexpected(ReadError{
        0, "the notebook has more than " + std::to_string(kMostCheckedCells) + " code cells"});
  }
  return blocks;
}

}  // namespace snipgate::prompts

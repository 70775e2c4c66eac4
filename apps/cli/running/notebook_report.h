// What `run` prints for a notebook, in each format. It comes in pieces, as the cells end.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "apps/cli/running/notebook_file.h"
#include "apps/cli/running/notebook_outputs.h"
#include "snipgate/render.h"

namespace snipgate::cli {

struct NotebookEnding {
  RunStatus status = RunStatus::kOk;
  // The number of the cell after which no other was tried.
  std::optional<std::size_t> stopped_at;
  bool state_lost = false;
  // Each code cell is counted in one of these.
  std::size_t completed = 0;
  std::size_t raised_as_tagged = 0;
  std::size_t failed = 0;
  std::size_t denied = 0;
  std::size_t skipped = 0;
  std::size_t not_run = 0;
  NotebookFiles files;
  // Whether cells made files, and there is no --out.
  bool drops_files = false;
};

class NotebookReport {
 public:
  NotebookReport(std::string path, RenderOptions options)
      : path_(std::move(path)), options_(options) {}

  std::string cell(const NotebookCell& cell, const CellRun& run);
  // For a cell that is tagged to be skipped, or comes after the one that stopped the notebook.
  std::string cell_not_run(const NotebookCell& cell);
  // After at least one cell.
  std::string ending(const NotebookEnding& ending) const;

 private:
  // What goes before a cell's entry in the JSON document.
  std::string separator();

  std::string path_;
  RenderOptions options_;
  bool is_first_ = true;
};

}  // namespace snipgate::cli

// Gathers the latest table, `result` and version of each file from a notebook's cells, for --out.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "snipgate/result.h"
#include "snipgate/session.h"

namespace snipgate::cli {

struct WrittenFile {
  std::filesystem::path path;
  // The number of the cell that made it.
  std::size_t cell = 0;
};

struct NotebookFiles {
  std::vector<WrittenFile> written;
  // What was replaced, or not written.
  std::vector<std::string> notices;
  std::vector<Error> errors;
};

class NotebookOutputs {
 public:
  void add(std::size_t cell, RunResult result);
  // After the last cell: asks again for `df` and `result` if a cell may have changed one without
  // returning it, so that no outdated value is written.
  void renew(Session& session, const std::stop_token& stop);
  // See `write_output_files`.
  NotebookFiles write(const std::filesystem::path& folder,
                      const std::vector<std::string>& originals) &&;

 private:
  template <typename Value>
  struct Latest {
    std::optional<Value> value;
    std::size_t cell = 0;
    // The last cell since then that failed or left something out.
    std::size_t doubtful_cell = 0;
  };

  template <typename Value>
  void renew(Latest<Value>& latest, const std::string& variable,
             std::optional<Value> RunResult::*member, Session& session,
             const std::stop_token& stop);

  Latest<ResultTable> table_;
  Latest<std::string> result_;
  std::map<std::string, Latest<Artifact>> files_;
  std::vector<std::string> notices_;
};

}  // namespace snipgate::cli

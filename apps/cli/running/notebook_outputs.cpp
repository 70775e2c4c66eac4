#include "apps/cli/running/notebook_outputs.h"

#include <fmt/format.h>

#include <utility>

#include "apps/cli/running/output_files.h"

namespace snipgate::cli {

void NotebookOutputs::add(std::size_t cell, RunResult result) {
  const bool is_doubtful = result.status != RunStatus::kOk || !result.notices.empty();
  const auto update = [&](auto& latest, auto& value) {
    if (value) {
      latest = {std::move(value), cell};
    } else if (is_doubtful) {
      latest.doubtful_cell = cell;
    }
  };
  update(table_, result.table);
  update(result_, result.result);
  for (Artifact& artifact : result.artifacts) {
    const std::string name = artifact.name;
    // A file may also take the place of a folder, or a folder that of a file.
    std::erase_if(files_, [&](const auto& earlier) {
      const auto& [old_name, old] = earlier;
      const bool is_replaced =
          old_name == name || old_name.starts_with(name + "/") || name.starts_with(old_name + "/");
      if (is_replaced && old.value->content != artifact.content) {
        notices_.push_back(
            fmt::format("Cell {} replaced the file {} of cell {}.", cell, old_name, old.cell));
      }
      return is_replaced;
    });
    files_[name] = {std::move(artifact), cell};
  }
}

template <typename Value>
void NotebookOutputs::renew(Latest<Value>& latest, const std::string& variable,
                            std::optional<Value> RunResult::*member, Session& session,
                            const std::stop_token& stop) {
  if (!latest.value || latest.doubtful_cell == 0) {
    return;
  }
  latest.value = session.run(variable + " = " + variable, {}, stop).result.*member;
  if (!latest.value) {
    notices_.push_back(
        fmt::format("`{}` is not written: its last value could not be returned, and that of cell "
                    "{} is outdated.",
                    variable, latest.cell));
  }
}

void NotebookOutputs::renew(Session& session, const std::stop_token& stop) {
  renew(table_, "df", &RunResult::table, session, stop);
  renew(result_, "result", &RunResult::result, session, stop);
}

NotebookFiles NotebookOutputs::write(const std::filesystem::path& folder,
                                     const std::vector<std::string>& originals) && {
  RunResult all{.table = std::move(table_.value), .result = std::move(result_.value)};
  std::map<std::filesystem::path, std::size_t> cells;
  for (auto& [name, file] : files_) {
    all.artifacts.push_back(*std::move(file.value));
    cells[folder / name] = file.cell;
  }
  OutputFiles files = write_output_files(all, folder, originals);
  NotebookFiles outcome{.notices = std::move(notices_), .errors = std::move(files.errors)};
  for (const std::filesystem::path& path : files.written) {
    const std::size_t of_value = path.extension() == ".csv" ? table_.cell : result_.cell;
    outcome.written.push_back({path, cells.contains(path) ? cells[path] : of_value});
  }
  return outcome;
}

}  // namespace snipgate::cli

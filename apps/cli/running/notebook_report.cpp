#include "apps/cli/running/notebook_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "api/render/formats.h"
#include "api/render/json.h"
#include "base/terminal.h"
#include "base/verbatim_json.h"

namespace snipgate::cli {
namespace {

using Fields = nlohmann::ordered_json;

Fields place_of(const NotebookCell& cell) {
  return {{"cell", cell.number},
          {"id", cell.id.empty() ? Fields() : Fields(cell.id)},
          {"line", cell.line}};
}

std::string ending_as_json(const NotebookEnding& ending) {
  Fields written = Fields::array();
  for (const WrittenFile& file : ending.files.written) {
    written.push_back({{"path", file.path.string()}, {"cell", file.cell}});
  }
  const std::string rest =
      serialise({{"status", status_name(ending.status)},
                 {"stopped_at", ending.stopped_at ? Fields(*ending.stopped_at) : Fields()},
                 {"not_run", ending.not_run},
                 {"state_lost", ending.state_lost},
                 {"written", std::move(written)},
                 {"notices", ending.files.notices}});
  return "]," + rest.substr(1);
}

std::string summary_of(const NotebookEnding& ending) {
  std::vector<std::string> parts;
  std::size_t all = 0;
  for (const auto& [count, words] : {std::pair{ending.completed, "completed"},
                                     {ending.raised_as_tagged, "raised an exception as tagged"},
                                     {ending.failed, "failed"},
                                     {ending.denied, "denied"},
                                     {ending.skipped, "skipped as tagged"},
                                     {ending.not_run, "not run"}}) {
    all += count;
    if (count > 0) {
      parts.push_back(fmt::format("{} {}", count, words));
    }
  }
  const std::string stop = ending.stopped_at
                               ? fmt::format("stopped at cell {}{}; ", *ending.stopped_at,
                                             ending.state_lost ? ", with the state lost" : "")
                               : "";
  return fmt::format("{}of {}, {}.", stop, counted(all, "code cell"), fmt::join(parts, ", "));
}

}  // namespace

std::string NotebookReport::separator() {
  return std::exchange(is_first_, false) ? R"({"version":1,"cells":[)" : ",";
}

std::string NotebookReport::cell(const NotebookCell& cell, const CellRun& run) {
  const std::string label = fmt::format("cell {}", cell.number);
  if (options_.format == Format::kJson) {
    Fields fields = place_of(cell);
    fields.update(run_fields(run.result));
    fields.erase("version");
    fields["result"] = verbatim_json(run.result.result.value_or("null"));
    return separator() + dump_with_verbatim(fields);
  }
  if (options_.format == Format::kAgent) {
    return label + ": " + run_as_feedback(run.result);
  }
  const std::string text = cell_as_text({path_ + ":" + label, run.report}, run.result, options_);
  return text.empty()
             ? ""
             : Painter{options_.colour}(ink::kBlue, "[" + label + "]") + "\n" + text + "\n";
}

std::string NotebookReport::cell_not_run(const NotebookCell& cell) {
  Fields fields = place_of(cell);
  fields["status"] = cell.is_skipped ? "skipped" : "not_run";
  return options_.format == Format::kJson ? separator() + dump_with_verbatim(fields) : "";
}

std::string NotebookReport::ending(const NotebookEnding& ending) const {
  if (options_.format == Format::kJson) {
    return ending_as_json(ending);
  }
  if (options_.format == Format::kAgent) {
    return fmt::format("{}: {}\n", status_name(ending.status), summary_of(ending));
  }
  const Painter paint{options_.colour};
  std::string text = ending.drops_files ? "Pass --out DIR to keep the files.\n" : "";
  for (const std::string& notice : ending.files.notices) {
    text += fmt::format("{}: {}\n", paint(ink::kYellow, "note"), printable(notice));
  }
  for (const WrittenFile& file : ending.files.written) {
    text += fmt::format("Written to {}, from cell {}\n", printable(file.path.string()), file.cell);
  }
  const bool is_ok = ending.status == RunStatus::kOk;
  return text + fmt::format("{}: {}\n",
                            paint(is_ok ? ink::kGreen : ink::kRed, status_name(ending.status)),
                            summary_of(ending));
}

}  // namespace snipgate::cli

// The subcommands, after their arguments are parsed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "snipgate/render.h"
#include "worker/store/records.h"

namespace snipgate::cli {

enum class Exit : std::uint8_t {
  kOk = 0,
  kDenied = 1,
  kBadInput = 2,
  kInternalError = 3,
  kRunFailed = 4
};

// For recorded model outputs.
struct OutputOptions {
  std::optional<std::string> field;
  std::vector<std::string> skipped_tools;
  std::optional<double> min_rate;
  std::optional<std::string> baseline;
  std::optional<double> tolerance;
  std::optional<std::string> write_baseline;
};

struct Arguments;
using Command = Exit (*)(const Arguments&);

struct Arguments {
  Command command = nullptr;
  std::string profile = "data";
  std::optional<std::string> policy;
  Format format = Format::kText;
  std::vector<std::string> paths;
  std::vector<std::string> inputs;
  unsigned jobs = 0;
  std::optional<std::string> python;
  BackendKind backend = BackendKind::kProcess;
  std::optional<std::string> image;
  std::optional<std::string> worker_url;
  std::optional<std::string> out;
  std::optional<std::string> rule;
  // For `check` and `run`. Without it, each file's extension decides.
  std::string kind;
  // For `check`.
  std::vector<std::string> includes;
  std::vector<std::string> excludes;
  bool prompts = false;
  bool no_marks = false;
  OutputOptions outputs;
  // For `run` and `mcp`, whose inputs are NAME=FILE.
  // From a read option to its uses, each VALUE or NAME=VALUE.
  std::map<std::string, std::vector<std::string>> read_options;
  std::vector<std::string> values;
  std::vector<std::string> files;
  std::optional<std::uint32_t> seed;
  std::optional<double> timeout;
  std::optional<std::string> judge;
  // For `mcp`.
  bool session = false;
  bool structured = false;
  std::optional<std::uint64_t> max_answer_bytes;
  // For `policy tables`, whose modules are in `paths`.
  std::vector<std::string> pythons;
  std::vector<std::string> only;
  bool check = false;
  // Whether --profile was given.
  bool names_profile = false;
  // --format as it was given. Some commands have formats that `Format` lacks.
  std::string format_name = "text";
  // For `policy diff`, whose NEW is `policy`, and whose folders of snippets are in `paths`.
  std::optional<std::string> old_policy;
  std::optional<std::string> accept;
  std::optional<std::string> reason;
  // For `corpus`, whose folder is in `paths`.
  std::vector<std::string> layers;
  std::vector<std::string> classes;
  std::optional<std::string> against;
  std::vector<std::string> reports;
  std::vector<std::string> added_cases;
  bool no_proof = false;
  bool strict = false;
  std::optional<std::uint32_t> runs;
  // For `policy prompt`, which has the files to check in `paths`.
  std::vector<std::string> renewed_prompts;
  bool bare = false;
  // For `policy init`, whose recorded outputs are in `paths`, and which writes to `out`.
  bool force = false;
  std::optional<std::size_t> min_count;
  std::optional<std::string> workflow;
  // For `serve`, `records` and `import-store`, by their keys.
  std::map<std::string, std::string> settings;
  worker::RecordFilter records;
};

Exit check_command(const Arguments& arguments);
Exit run_command(const Arguments& arguments);
Exit run_notebook_command(const Arguments& arguments);
Exit mcp_command(const Arguments& arguments);
Exit serve_command(const Arguments& arguments);
Exit records_command(const Arguments& arguments);
Exit import_store_command(const Arguments& arguments);
Exit classify_command(const Arguments& arguments);
Exit explain_command(const Arguments& arguments);
Exit doctor_command(const Arguments& arguments);
Exit init_command(const Arguments& arguments);
Exit lint_command(const Arguments& arguments);
Exit show_command(const Arguments& arguments);
Exit schema_command(const Arguments& arguments);
Exit audit_command(const Arguments& arguments);
Exit diff_command(const Arguments& arguments);
Exit hook_command(const Arguments& arguments);
Exit tables_command(const Arguments& arguments);
Exit prompt_command(const Arguments& arguments);
Exit corpus_run_command(const Arguments& arguments);
Exit corpus_fuzz_command(const Arguments& arguments);

}  // namespace snipgate::cli

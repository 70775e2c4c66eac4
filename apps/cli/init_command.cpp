// `policy init`.
#include <algorithm>
#include <cctype>
#include <cstdio>
#include <filesystem>

#include "analyzer/policy/policy_file.h"
#include "apps/cli/console.h"
#include "apps/cli/policy_in_use.h"
#include "apps/cli/replayed_inputs.h"
#include "base/contains.h"
#include "base/subprocess.h"
#include "review/init/report.h"
#include "review/init/workflow.h"

namespace snipgate::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFirstPolicy = "snipgate.toml";

struct NewFile {
  fs::path path;
  std::string text;
};

std::optional<Error> error_if_taken(const fs::path& path, const Arguments& arguments) {
  std::error_code ignored;
  if (arguments.force || !fs::exists(fs::symlink_status(path, ignored))) {
    return std::nullopt;
  }
  return Error{path.string() + " exists already; --force replaces it"};
}

// The search for a policy ends at the nearest one, so a new file can switch a stricter one off.
std::optional<Error> error_if_it_shadows(const fs::path& path) {
  std::error_code code;
  const fs::path here = fs::current_path(code);
  fs::path folder = path.parent_path();
  while (!folder.empty() && !fs::exists(folder, code)) {
    folder = folder.parent_path();
  }
  fs::current_path(here / folder, code);
  const auto found = find_policy_file();
  fs::current_path(here, code);
  if (!found) {
    return Error{found.error() + "; --force writes " + path.string() + " all the same"};
  }
  const std::optional<fs::path>& other = *found;
  if (!other) {
    return std::nullopt;
  }
  return Error{path.string() + " would take the place of the policy in " +
               (folder / *other).lexically_normal().string() +
               "; --force writes it all the same, and --out - prints it"};
}

std::optional<Error> error_in_policy_target(const fs::path& path, const Arguments& arguments) {
  if (path.filename() == kProjectFile || path.extension() != ".toml") {
    return Error{"--out: name a .toml file of the policy's own, or - to print it"};
  }
  if (std::optional<Error> error = error_if_taken(path, arguments)) {
    return error;
  }
  return arguments.force || path.filename() != kFirstPolicy ? std::nullopt
                                                            : error_if_it_shadows(path);
}

// The working folder, if that is in no repository yet.
fs::path repository_root() {
  std::error_code ignored;
  fs::path here = fs::current_path(ignored);
  for (fs::path folder = here; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", ignored)) {
      return folder;
    }
  }
  return here;
}

// As the clone learnt it from its origin, or empty.
std::string default_branch() {
  constexpr std::string_view kOrigin = "refs/remotes/origin/";
  std::string name;
  const auto keep = [&name](std::string_view piece) {
    name += piece;
    return true;
  };
  const auto ended =
      run_program({.words = {"git", "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"}},
                  {.output = keep}, std::chrono::seconds(10));
  return ended && name.starts_with(kOrigin)
             ? name.substr(kOrigin.size(), name.find('\n') - kOrigin.size())
             : "";
}

// The recorded outputs. A folder stays one, so that later files count too, unless it was filtered.
std::vector<std::string> recorded_among(const Arguments& arguments, const InputList& list) {
  const bool is_filtered = !arguments.includes.empty() || !arguments.excludes.empty();
  std::vector<std::string> paths;
  for (const CheckInput& input : list.inputs) {
    const auto folder = std::ranges::find_if(arguments.paths, [&input](const std::string& it) {
      return input.path.starts_with((fs::path(it) / "").string());
    });
    const std::string& path = is_filtered || folder == arguments.paths.end() ? input.path : *folder;
    if (input.kind == prompts::FileKind::kOutputs && !contains(paths, path)) {
      paths.push_back(path);
    }
  }
  return paths;
}

Result<NewFile> plan_workflow(const Arguments& arguments, const InputList& list,
                              const std::string& policy) {
  const fs::path root = repository_root();
  std::error_code ignored;
  init::WorkflowSettings settings{.action = arguments.workflow.value_or(""),
                                  .default_branch = default_branch(),
                                  .folder = fs::relative(".", root, ignored).string(),
                                  .inputs = arguments.inputs,
                                  .outputs = recorded_among(arguments, list),
                                  .field = arguments.outputs.field,
                                  .skipped_tools = arguments.outputs.skipped_tools};
  settings.outputs.push_back(policy);
  for (std::string& path : settings.outputs) {
    const fs::path whole = fs::absolute(path, ignored);
    const fs::path from_root = fs::relative(whole, root, ignored);
    if (path == "-" || from_root.empty() || *from_root.begin() == "..") {
      return Error{"--workflow needs the policy and the outputs as files in the repository, and " +
                   path + " is not one"};
    }
    path = fs::relative(whole, ignored).string();
  }
  settings.policy = settings.outputs.back();
  settings.outputs.pop_back();
  const Result<std::string> text = init::workflow_text(settings);
  if (const Error* error = std::get_if<Error>(&text)) {
    return *error;
  }
  const fs::path path = (root / init::kWorkflowPath).lexically_relative(fs::current_path(ignored));
  if (std::optional<Error> error = error_if_taken(path, arguments)) {
    return *error;
  }
  return NewFile{path, std::get<std::string>(text)};
}

std::string as_shell_word(const std::string& text) {
  const auto is_safe = [](unsigned char it) {
    return std::isalnum(it) != 0 ||
           std::string_view("_-./=").find(static_cast<char>(it)) != std::string_view::npos;
  };
  std::string quoted;
  for (const char letter : text) {
    quoted += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  }
  return std::ranges::all_of(text, is_safe) ? text : "'" + quoted + "'";
}

std::string baseline_command(const Arguments& arguments, const InputList& list,
                             const std::string& policy) {
  std::vector<std::string> words = recorded_among(arguments, list);
  if (words.empty()) {
    return "";
  }
  std::error_code ignored;
  if (std::ranges::any_of(words, [&](const auto& it) { return fs::is_directory(it, ignored); })) {
    words.insert(words.end(), {"--include=*.jsonl", "--include=*.ndjson"});
  }
  const auto add = [&words](bool is_given, const char* option, const std::string& value) {
    if (is_given) {
      words.insert(words.end(), {option, value});
    }
  };
  add(policy != kFirstPolicy, "--policy", policy);
  add(!arguments.kind.empty(), "--as", arguments.kind);
  add(arguments.outputs.field.has_value(), "--field", arguments.outputs.field.value_or(""));
  for (const std::string& tool : arguments.outputs.skipped_tools) {
    add(true, "--skip-tool", tool);
  }
  add(true, "--write-baseline", std::string(init::kBaselinePath));
  std::string command = "snipgate check";
  for (const std::string& word : words) {
    command += " " + as_shell_word(word);
  }
  return command;
}

Result<init::InitReport> propose_policy(const Arguments& arguments, const InputList& list) {
  const init::InitOptions options{
      arguments.names_profile ? std::optional(arguments.profile) : std::nullopt, arguments.inputs,
      arguments.min_count};
  init::InitReport report{.skipped = list.skipped};
  Result<init::Proposal> proposal = init::starter_policy(options);
  if (!arguments.paths.empty()) {
    const Result<prompts::RecordOptions> reading = record_options(arguments.outputs, list);
    if (const Error* error = std::get_if<Error>(&reading)) {
      return *error;
    }
    // A policy that does not load is one reason to start afresh.
    Result<PolicyInUse> before = policy_in_use(std::optional<std::string>());
    if (std::holds_alternative<Error>(before)) {
      before = policy_in_use(Arguments().profile);
    }
    ReplayedInputs inputs(list, std::get<prompts::RecordOptions>(reading), arguments.jobs);
    proposal =
        init::policy_for([&inputs](const auto& validators,
                                   const auto& sink) { return inputs.check(validators, sink); },
                         std::get<PolicyInUse>(before).validator, options);
    report.before = std::get<PolicyInUse>(before).description;
    report.left_out = inputs.left_out();
  }
  if (const Error* error = std::get_if<Error>(&proposal)) {
    return *error;
  }
  report.proposal = std::get<init::Proposal>(std::move(proposal));
  return report;
}

std::optional<Error> write_new_file(const NewFile& file) {
  const std::optional<Error> error =
      prepare_folder(file.path.has_parent_path() ? file.path.parent_path() : ".");
  return error ? error : replace_file(file.path, file.text);
}

InputList list_traffic(Arguments arguments) {
  if (arguments.includes.empty() && !arguments.prompts) {
    arguments.includes = {"*.jsonl", "*.ndjson", "*.ipynb", "*.py"};
  }
  return list_inputs(arguments);
}

Exit print_init_report(const init::InitReport& report, Format format) {
  if (format == Format::kJson) {
    return print(init::report_as_json(report), Exit::kOk);
  }
  if (!report.path.empty()) {
    return print(init::report_as_text(report), Exit::kOk);
  }
  std::fputs(init::report_as_text(report).c_str(), stderr);
  return print(report.proposal.text, Exit::kOk);
}

}  // namespace

Exit init_command(const Arguments& arguments) {
  const std::string out = arguments.out.value_or(kFirstPolicy);
  if (const auto error = out == "-" ? std::nullopt : error_in_policy_target(out, arguments)) {
    return print_error(error->message);
  }
  const InputList list = list_traffic(arguments);
  const Result<NewFile> workflow =
      arguments.workflow ? plan_workflow(arguments, list, out) : NewFile();
  if (const Error* error = std::get_if<Error>(&workflow)) {
    return print_error(error->message);
  }
  Result<init::InitReport> proposed = propose_policy(arguments, list);
  if (const Error* error = std::get_if<Error>(&proposed)) {
    return print_error(error->message);
  }
  auto& report = std::get<init::InitReport>(proposed);
  report.path = out == "-" ? "" : out;
  report.workflow_path = std::get<NewFile>(workflow).path.string();
  report.next_command = arguments.workflow ? baseline_command(arguments, list, out) : "";
  for (const NewFile& file :
       {NewFile{report.path, report.proposal.text}, std::get<NewFile>(workflow)}) {
    if (const auto error = file.path.empty() ? std::nullopt : write_new_file(file)) {
      return print_error(error->message);
    }
  }
  return print_init_report(report, arguments.format);
}

}  // namespace snipgate::cli

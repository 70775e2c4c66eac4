#include "apps/cli/running/run_inputs.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "api/run/request_checks.h"
#include "apps/cli/files.h"
#include "apps/cli/running/workspace_files.h"
#include "base/numbers.h"
#include "base/read_options.h"

namespace snipgate::cli {
namespace {

std::pair<std::string, std::string> split_assignment(const std::string& assignment) {
  const std::size_t sign = assignment.find('=');
  return {assignment.substr(0, sign), assignment.substr(sign + 1)};
}

// Keeps the first error, so that the options below read as a list.
class InputReader {
 public:
  InputReader(const Policy& policy, bool input_taken)
      : policy_(policy), input_taken_(input_taken) {}

  SuppliedFile input(const std::string& path) { return read(path, bytes_.inputs); }
  SuppliedFile file(const WorkspaceFile& it) {
    return {it.name, read(it.path, bytes_.files).content};
  }

  std::optional<Error> error;

 private:
  SuppliedFile read(const std::string& path, std::uint64_t& total) {
    if (!error && path == "-" && std::exchange(input_taken_, true)) {
      error = Error{"only one file can come from standard input"};
    }
    const std::uint64_t before = total;
    total = before + known_size(path);
    check_size(path);
    // A pipe has no size, so it is read until it has proved too long.
    Result<std::string> content =
        error ? *error : read_source(path, most_supplied_bytes(policy_, std::nullopt) + 1);
    if (const Error* unread = std::get_if<Error>(&content)) {
      error = *unread;
      return {};
    }
    total = before + std::get<std::string>(content).size();
    check_size(path);
    return {std::filesystem::path(path).filename().string(),
            std::get<std::string>(std::move(content))};
  }

  void check_size(const std::string& path) {
    if (const auto excess = error_in_supplied_bytes(bytes_, policy_, std::nullopt);
        excess && !error) {
      error = Error{"cannot use " + path + ": " + *excess};
    }
  }

  const Policy& policy_;
  bool input_taken_;
  SuppliedBytes bytes_;
};

nlohmann::json header_json(const std::string& text) {
  const std::optional<std::uint64_t> row = parse_unsigned(text);
  return row ? nlohmann::json(*row) : nlohmann::json(text);
}

// An option that names no input is for all of them, unless one has its own.
Result<InputOptions> options_for(const std::string& variable, const Arguments& arguments) {
  nlohmann::json object = nlohmann::json::object();
  for (const bool named : {false, true}) {
    for (const auto& [key, uses] : arguments.read_options) {
      for (const std::string& use : uses) {
        const auto [name, value] = split_assignment(use);
        const bool names_one = !name.empty() && name != use;
        if (names_one != named || (named && name != variable)) {
          continue;
        }
        const std::string& text = named ? value : use;
        if (key == "text_columns") {
          object[key].push_back(text);
        } else {
          object[key] = key == "header" ? header_json(text) : nlohmann::json(text);
        }
      }
    }
  }
  auto options = parse_read_options(object);
  if (!options) {
    return Error{"for the input `" + variable + "`, " + options.error()};
  }
  return *std::move(options);
}

std::optional<Error> error_in_option_names(const Arguments& arguments) {
  for (const auto& [key, uses] : arguments.read_options) {
    for (const std::string& use : uses) {
      const std::string name = split_assignment(use).first;
      const bool names_one = !name.empty() && name != use;
      if (std::ranges::none_of(arguments.inputs, [&](const std::string& input) {
            return !names_one || split_assignment(input).first == name;
          })) {
        return Error{"the option `" + key + "` is for an --input, and there is none" +
                     (names_one ? " called `" + name + "`" : "")};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Result<RunRequest> read_request(const Arguments& arguments, const Validator& validator) {
  RunRequest request{.seed = arguments.seed};
  if (arguments.timeout) {
    request.wall_time = std::chrono::ceil<std::chrono::milliseconds>(
        std::chrono::duration<double>(*arguments.timeout));
  }
  InputReader reader(*validator.policy(),
                     !arguments.paths.empty() && arguments.paths.front() == "-");
  reader.error = error_in_option_names(arguments);
  for (const std::string& assignment : arguments.inputs) {
    const auto [variable, path] = split_assignment(assignment);
    Result<InputOptions> options = options_for(variable, arguments);
    if (const Error* error = std::get_if<Error>(&options)) {
      return *error;
    }
    request.inputs.push_back(
        RunInput::table(variable, reader.input(path), std::get<InputOptions>(std::move(options))));
  }
  for (const std::string& assignment : arguments.values) {
    const auto [variable, text] = split_assignment(assignment);
    request.inputs.push_back(RunInput::json(
        variable, text.starts_with('@') ? reader.input(text.substr(1)).content : text));
  }
  const auto files = workspace_files(arguments);
  if (!files) {
    return reader.error.value_or(files.error());
  }
  for (const WorkspaceFile& file : *files) {
    request.files.push_back(reader.file(file));
  }
  if (reader.error) {
    return *reader.error;
  }
  return request;
}

RunnerOptions runner_options(const Arguments& arguments, std::size_t pool_size) {
  RunnerOptions options{.python = arguments.python,
                        .pool_size = pool_size,
                        .backend = arguments.backend,
                        .image = arguments.image,
                        .worker = {arguments.worker_url}};
  if (arguments.judge) {
    options.judge = {"/bin/sh", "-c", *arguments.judge};
  }
  return options;
}

std::vector<std::string> supplied_paths(const Arguments& arguments) {
  std::vector<std::string> paths;
  for (const WorkspaceFile& file :
       workspace_files(arguments).value_or(std::vector<WorkspaceFile>())) {
    paths.push_back(file.path);
  }
  for (const std::string& assignment : arguments.inputs) {
    paths.push_back(split_assignment(assignment).second);
  }
  for (const std::string& assignment : arguments.values) {
    if (const std::size_t sign = assignment.find('='); assignment.compare(sign, 2, "=@") == 0) {
      paths.push_back(assignment.substr(sign + 2));
    }
  }
  return paths;
}

}  // namespace snipgate::cli

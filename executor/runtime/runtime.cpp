#include "executor/runtime/runtime.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "base/contains.h"
#include "base/descriptor.h"
#include "base/environment.h"
#include "base/subprocess.h"
#include "executor/runtime/linked_packages.h"
#include "executor/runtime/python_sources.h"

namespace snipgate::executor {
namespace {

constexpr int kOldestMinor = 10;
constexpr int kNewestMinor = 15;
constexpr std::chrono::seconds kProbeTime{20};
constexpr std::size_t kProbeBytes = 1U << 20U;
constexpr std::string_view kProbeEnd{"\0end\0", 5};
constexpr std::string_view kRuntimeHint =
    "Install numpy and pandas for Python 3.10 to 3.15 (`python3 -m pip install numpy pandas`), or "
    "name an interpreter that has them with --python or SNIPGATE_PYTHON.";

struct Candidate {
  std::string path;
  std::string origin;
};

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

bool is_program(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

// A relative entry would pick a program out of the working folder.
std::vector<std::string> path_folders() {
  std::vector<std::string> folders = split_at(environment_variable("PATH").value_or(""), ':');
  std::erase_if(folders, [](const std::string& folder) { return !folder.starts_with('/'); });
  return folders;
}

// The probe keeps our environment and working folder, by which a shim chooses its interpreter. An
// error here, and in `examine`, completes a sentence that starts with the program's path.
tl::expected<std::string, std::string> run_probe(const std::string& program) {
  std::string output;
  const auto gather = [&output](std::string_view more) {
    output += more;
    return output.size() <= kProbeBytes && !output.ends_with(kProbeEnd);
  };
  const auto ran =
      run_program({{program, "-IBc", std::string(python_source("runtime/probe.py"))}},
                  {.output = gather, .errors = [](std::string_view) { return true; }}, kProbeTime);
  if (!ran) {
    return tl::unexpected(fmt::format("cannot be started ({})", error_text(ran.error())));
  }
  return output;
}

Runtime read_facts(std::string_view output) {
  Runtime runtime;
  const std::vector<std::string> parts = split_at(output, '\0');
  for (std::size_t index = 1; index + 1 < parts.size(); index += 2) {
    const std::string& key = parts[index];
    const std::string& value = parts[index + 1];
    if (key == "version") {
      runtime.version = value;
      RE2::FullMatch(value, R"(3\.(\d+)\.\d+)", &runtime.python_minor);
    } else if (key == "executable") {
      runtime.executable = value;
    } else if (key == "module_path") {
      runtime.module_path.push_back(value);
    } else if (key == "support_path") {
      runtime.support_paths.push_back(value);
    } else if (key == "built_in") {
      runtime.built_in_modules = split_at(value, ' ');
    } else if (key == "editable") {
      const std::size_t space = value.find(' ');
      runtime.hidden_libraries.push_back(
          {value.substr(0, space), "an editable install", value.substr(space + 1)});
    } else if (key == "fonts") {
      runtime.font_state = value;
    } else if (key == "library") {
      const std::vector<std::string> words = split_at(value, ' ');
      runtime.libraries.push_back({words.front(), words.back()});
    }
  }
  return runtime;
}

tl::expected<Runtime, std::string> read_interpreter(std::string_view output) {
  if (!output.ends_with(kProbeEnd)) {
    return tl::unexpected<std::string>("does not answer as Python 3");
  }
  Runtime runtime = read_facts(output);
  if (runtime.python_minor < kOldestMinor || runtime.python_minor > kNewestMinor) {
    return tl::unexpected(
        fmt::format("is Python {}, not 3.{} to 3.{}", runtime.version, kOldestMinor, kNewestMinor));
  }
  if (!runtime.executable.starts_with('/')) {
    return tl::unexpected<std::string>("does not know its own path");
  }
  return runtime;
}

tl::expected<Runtime, std::string> require_libraries(Runtime runtime) {
  std::vector<std::string_view> missing = {"numpy", "pandas"};
  for (const Library& library : runtime.libraries) {
    std::erase(missing, library.name);
  }
  for (const HiddenLibrary& library : runtime.hidden_libraries) {
    if (contains(missing, library.name)) {
      return tl::unexpected(
          fmt::format("has {}, which {} ({})", library.name, why_hidden(library), library.path));
    }
  }
  if (!missing.empty()) {
    return tl::unexpected(fmt::format("lacks {}", fmt::join(missing, " and ")));
  }
  return runtime;
}

}  // namespace

tl::expected<Runtime, std::string> read_probe(std::string_view output) {
  return read_interpreter(output).and_then(require_libraries);
}

std::string why_hidden(const HiddenLibrary& library) {
  return "is hidden from the sandbox, because it is " + library.cause;
}

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return name;
  }
  const std::vector<std::string> folders = path_folders();
  const auto found = std::find_if(folders.begin(), folders.end(), [&](const std::string& folder) {
    return is_program(folder + "/" + name);
  });
  return found == folders.end() ? "" : *found + "/" + name;
}

namespace {

tl::expected<Runtime, std::string> examine(const Candidate& candidate) {
  return run_probe(candidate.path).and_then(read_interpreter).and_then([&](Runtime runtime) {
    runtime.origin = candidate.origin;
    follow_links(runtime);
    return require_libraries(std::move(runtime));
  });
}

RunError no_interpreter(std::string message) {
  return {
      .type = "no-interpreter", .message = std::move(message), .hint = std::string(kRuntimeHint)};
}

tl::expected<Runtime, RunError> take_named(const std::string& name, const char* origin) {
  std::string path = find_program(name);
  auto runtime = path.empty() ? tl::unexpected<std::string>("is not in PATH")
                              : examine({std::move(path), origin});
  return std::move(runtime).map_error([&](const std::string& reason) {
    return no_interpreter(fmt::format("`{}`, from {}, {}.", name, origin, reason));
  });
}

std::vector<Candidate> candidates() {
  std::vector<Candidate> found;
  std::set<std::filesystem::path> seen;
  const auto look_in = [&](const std::string& folder, const char* origin) {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::canonical(folder, error);
    if (error || !seen.insert(real).second) {
      return;
    }
    for (const char* name : {"/python3", "/python"}) {
      if (is_program(folder + name)) {
        found.push_back({folder + name, origin});
        return;
      }
    }
  };
  for (const char* environment : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const auto prefix = environment_variable(environment)) {
      look_in(*prefix + "/bin", environment);
    }
  }
  for (const std::string& folder : path_folders()) {
    look_in(folder, "PATH");
  }
  look_in("/usr/local/bin", "system");
  look_in("/usr/bin", "system");
  return found;
}

}  // namespace

tl::expected<Runtime, RunError> find_runtime(const std::optional<std::string>& requested) {
  if (requested) {
    return take_named(*requested, "--python");
  }
  if (const auto name = environment_variable("SNIPGATE_PYTHON")) {
    return take_named(*name, "SNIPGATE_PYTHON");
  }
  std::string reasons;
  for (const Candidate& candidate : candidates()) {
    auto runtime = examine(candidate);
    if (runtime) {
      return std::move(*runtime);
    }
    reasons +=
        fmt::format("{} {} {}", reasons.empty() ? ":" : ";", candidate.path, runtime.error());
  }
  return tl::unexpected(
      no_interpreter(fmt::format("No Python with numpy and pandas was found{}.", reasons)));
}

}  // namespace snipgate::executor

// Finding the Python that snippets run on.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "snipgate/run.h"

namespace snipgate::executor {

struct Library {
  std::string name;
  // Empty if the library is installed without its metadata.
  std::string version;
};

// Installed, but out of the sandbox's sight.
struct HiddenLibrary {
  std::string name;
  // Follows "it is", and names no path, since a model or a worker's caller may read it.
  std::string cause;
  std::string path;
};

struct Runtime {
  // The interpreter itself, as an absolute path: a shim has been followed, a venv's link has not.
  std::string executable;
  // 11 for Python 3.11.
  int python_minor = 0;
  // "3.11.2"
  std::string version;
  // How it was found: "--python", "SNIPGATE_PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX", "PATH" or
  // "system".
  std::string origin;
  // All that are installed, by import name; numpy and pandas come first.
  std::vector<Library> libraries;
  std::vector<HiddenLibrary> hidden_libraries;
  // The sandbox's sys.path: the standard library and the package folders.
  std::vector<std::string> module_path;
  // The other files and folders that the interpreter needs: shared libraries, time zones, fonts,
  // the data that a distribution keeps outside a package, and packages that are behind links.
  std::vector<std::string> support_paths;
  // Paths whose links lead to those. They grant nothing.
  std::vector<std::string> link_routes;
  // What can be imported without being installed: the standard library, and the harness's own.
  std::vector<std::string> built_in_modules;
  // Changes when a font is installed or removed.
  std::string font_state;
};

// Takes `requested` (a path, or a name to look up in PATH), else SNIPGATE_PYTHON, else the first of
// the active environment, PATH and the system's that has numpy and pandas. An interpreter that was
// asked for by name and does not fit is an error, never a reason to take another.
tl::expected<Runtime, RunError> find_runtime(const std::optional<std::string>& requested);

// For an interpreter elsewhere, from all that probe.py printed there. An error completes a sentence
// that starts with the interpreter's name.
tl::expected<Runtime, std::string> read_probe(std::string_view output);

inline constexpr std::string_view kHiddenLibraryAdvice =
    "Install a copy of it for this Python, as `pip install` does without `-e`.";

// Completes a sentence that starts with the library's name.
std::string why_hidden(const HiddenLibrary& library);

// A path stays as it is, and a name is looked up in PATH. Empty if it is not there.
std::string find_program(const std::string& name);

}  // namespace snipgate::executor

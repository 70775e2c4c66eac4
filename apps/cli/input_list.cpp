#include "apps/cli/input_list.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string_view>
#include <system_error>

#include "analyzer/source/text.h"
#include "apps/cli/files.h"
#include "prompts/extract/prompt.h"

namespace snipgate::cli {
namespace {

namespace fs = std::filesystem;
using prompts::FileKind;

constexpr std::size_t kSniffedBytes = 8192;

// By the name, or with a `/` by the path.
bool matches_a_glob(const fs::path& path, const std::vector<std::string>& globs) {
  return std::ranges::any_of(globs, [&](std::string glob) {
    // `*` crosses folders already, and `**/` also stands for none.
    for (std::size_t at = 0; (at = glob.find("**/*")) != std::string::npos;) {
      glob.erase(at, 3);
    }
    const bool anywhere = glob.starts_with("**/");
    glob.erase(0, anywhere ? 3 : 0);
    glob.erase(0, glob.starts_with("./") ? 2 : 0);
    glob.erase(glob.find_last_not_of('/') + 1);
    const bool has_folder = glob.find('/') != std::string::npos;
    return fnmatch(glob.c_str(), (has_folder ? path : path.filename()).c_str(), 0) == 0 ||
           (anywhere && fnmatch(("*/" + glob).c_str(), path.c_str(), 0) == 0);
  });
}

bool is_ordinary_file(const std::string& path) {
  std::error_code ignored;
  return path != "-" && !path.starts_with("/dev/") && !path.starts_with("/proc/") &&
         fs::is_regular_file(path, ignored);
}

// Empty if it cannot be read, which the check then reports.
std::string start_of_file(const std::string& path, std::size_t bytes) {
  Result<std::string> read = is_ordinary_file(path) ? read_source(path, bytes) : std::string();
  std::string* text = std::get_if<std::string>(&read);
  return text != nullptr ? std::move(*text) : std::string();
}

// UTF-16 has NUL bytes too. It is text, so the check must get to refuse it.
bool is_binary_file(std::string_view start) {
  return start.starts_with("%PDF-") ||
         (start.find('\0') != std::string_view::npos && !start.starts_with("\xFF\xFE") &&
          !start.starts_with("\xFE\xFF"));
}

bool is_python_without_prompt(const CheckInput& input) {
  if (input.kind != FileKind::kApplication) {
    return false;
  }
  const auto code = prompts::code_in_prompt(
      input.path, start_of_file(input.path, prompts::kLargestFile + 1), input.kind, input.marks);
  return code && !code->has_prompt;
}

class InputLister {
 public:
  explicit InputLister(const Arguments& arguments)
      : arguments_(arguments), forced_(prompts::kind_named(arguments.kind)) {}

  InputList list() && {
    for (const std::string& path : arguments_.paths) {
      std::error_code ignored;
      if (path != "-" && fs::is_directory(path, ignored)) {
        add_folder(path);
      } else if (is_excluded_with_folders(path)) {
        list_.skipped.push_back({path, "excluded"});
      } else {
        add_file(path);
      }
    }
    return std::move(list_);
  }

 private:
  // A hook names the files of an excluded folder one by one.
  bool is_excluded_with_folders(const fs::path& path) const {
    for (fs::path at = path.lexically_normal(); at.has_filename(); at = at.parent_path()) {
      if (matches_a_glob(at, arguments_.excludes)) {
        return true;
      }
    }
    return false;
  }

  void add_folder(const std::string& root) {
    const std::size_t inputs = list_.inputs.size();
    const std::size_t skipped = list_.skipped.size();
    for (const std::string& file : files_under(root)) {
      add_file(file);
    }
    std::sort(list_.skipped.begin() + static_cast<std::ptrdiff_t>(skipped), list_.skipped.end(),
              [](const SkippedInput& a, const SkippedInput& b) { return a.path < b.path; });
    if (list_.inputs.size() == inputs) {
      list_.unlisted.push_back({root, why_empty(root)});
    } else if (std::all_of(list_.inputs.begin() + static_cast<std::ptrdiff_t>(inputs),
                           list_.inputs.end(), is_python_without_prompt)) {
      list_.unlisted.push_back(
          {root, "nothing was checked under " + root +
                     ": its Python files hold no prompt; if they are snippets, add --as python"});
    }
  }

  std::string why_empty(const std::string& root) const {
    if (!arguments_.includes.empty()) {
      return "no file matches --include under " + root;
    }
    if (arguments_.prompts || !arguments_.excludes.empty()) {
      return "there is no file to check under " + root;
    }
    return "there is no .py file under " + root + "; for a folder of prompts, add --prompts";
  }

  std::vector<std::string> files_under(const fs::path& root) {
    std::vector<std::string> files;
    for (std::vector<fs::path> folders = {root}; !folders.empty();) {
      const fs::path folder = std::move(folders.back());
      folders.pop_back();
      std::error_code code;
      for (fs::directory_iterator entry(folder, code), end; !code && entry != end;
           entry.increment(code)) {
        std::error_code ignored;
        if (const std::string_view reason = why_skipped(*entry, root); !reason.empty()) {
          list_.skipped.push_back({entry->path().string(), std::string(reason)});
        } else if (entry->is_directory(ignored)) {
          folders.push_back(entry->path());
        } else {
          files.push_back(entry->path().string());
        }
      }
      if (code) {
        list_.unlisted.push_back(
            {folder.string(), "cannot list all of " + folder.string() + ": " + code.message()});
      }
    }
    std::ranges::sort(files);
    return files;
  }

  // A link that leads nowhere is taken, so that reading it says so.
  std::string_view why_skipped(const fs::directory_entry& entry, const fs::path& root) const {
    std::error_code ignored;
    const fs::path& path = entry.path();
    const fs::path relative = path.lexically_relative(root);
    if (matches_a_glob(relative, arguments_.excludes) ||
        matches_a_glob(path.lexically_normal(), arguments_.excludes)) {
      return "excluded";
    }
    if (entry.is_directory(ignored)) {
      return why_folder_is_skipped(entry);
    }
    // A pipe would never end.
    if (entry.is_other(ignored)) {
      return "not a regular file";
    }
    if (!arguments_.includes.empty()) {
      return matches_a_glob(relative, arguments_.includes) ? "" : "not included";
    }
    return arguments_.prompts || path.extension() == ".py" ? "" : "not a .py file";
  }

  std::string_view why_folder_is_skipped(const fs::directory_entry& entry) const {
    std::error_code ignored;
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.')) {
      return "hidden folder";
    }
    if (entry.is_symlink(ignored)) {
      return "link to a folder";
    }
    const bool is_installed =
        name == "node_modules" || fs::exists(entry.path() / "pyvenv.cfg", ignored);
    return arguments_.prompts && is_installed ? "installed packages" : "";
  }

  void add_file(const std::string& path) {
    FileKind kind =
        arguments_.prompts ? prompts::kind_of_prompt(path) : prompts::kind_of_path(path);
    if (arguments_.prompts && kind == FileKind::kOtherText) {
      const std::string start = start_of_file(path, kSniffedBytes);
      if (is_binary_file(start)) {
        list_.skipped.push_back({path, "binary file"});
        return;
      }
      if (start.starts_with("#!") && start.find("python") < start.find('\n')) {
        kind = FileKind::kApplication;
      }
    }
    kind = forced_.value_or(kind);
    // Marks relax the check, so they are ignored wherever a snippet's author could have written
    // them.
    const bool marks = !arguments_.no_marks && is_ordinary_file(path) &&
                       (kind == FileKind::kApplication || !lower_case(path).ends_with(".py"));
    list_.inputs.push_back({path, kind, marks});
  }

  const Arguments& arguments_;
  std::optional<FileKind> forced_;
  InputList list_;
};

}  // namespace

InputList list_inputs(const Arguments& arguments) { return InputLister(arguments).list(); }

}  // namespace snipgate::cli

#include "apps/cli/input_list.h"

#include <filesystem>

#include "analyzer/source/text.h"
#include "apps/cli/files.h"

namespace snipgate::cli {

InputList list_inputs(const Arguments& arguments) {
  InputList list;
  const std::optional<prompts::FileKind> kind = prompts::kind_named(arguments.kind);
  for (const std::string& path : arguments.paths) {
    const Result<std::vector<std::string>> listed = list_sources(path, arguments.includes);
    if (const Error* error = std::get_if<Error>(&listed)) {
      list.unlisted.push_back({path, error->message});
      continue;
    }
    for (const std::string& file : std::get<std::vector<std::string>>(listed)) {
      // Marks relax the check, so they are ignored wherever a snippet's author could have written
      // them.
      std::error_code ignored;
      const bool marks = !arguments.no_marks && file != "-" && !file.starts_with("/dev/") &&
                         !file.starts_with("/proc/") &&
                         std::filesystem::is_regular_file(file, ignored) &&
                         !lower_case(file).ends_with(".py");
      list.inputs.push_back({file, kind.value_or(prompts::kind_of_path(file)), marks});
    }
  }
  return list;
}

}  // namespace snipgate::cli

// `snipgate classify`.
#include <cstddef>
#include <string>
#include <variant>

#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "snipgate/classify.h"

namespace snipgate::cli {

Exit classify_command(const Arguments& arguments) {
  constexpr std::size_t kMostMebibytes = 64;
  constexpr std::size_t kMostBytes = kMostMebibytes << 20;
  const std::string& path = arguments.paths.front();
  const Result<std::string> source = read_source(path, kMostBytes + 1);
  if (const Error* error = std::get_if<Error>(&source)) {
    return print_error(error->message);
  }
  const auto& paste = std::get<std::string>(source);
  if (paste.size() > kMostBytes) {
    return print_error((path == "-" ? "standard input" : path) + " is larger than " +
                       std::to_string(kMostMebibytes) + " MiB; classify its first lines instead");
  }
  return print(render_classification(classify(paste), arguments.format), Exit::kOk);
}

}  // namespace snipgate::cli

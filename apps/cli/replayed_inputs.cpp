#include "apps/cli/replayed_inputs.h"

#include <sys/mman.h>

#include <cerrno>
#include <filesystem>
#include <utility>

namespace snipgate::cli {

std::optional<Error> ReplayedInputs::copy_streams() {
  constexpr std::size_t kLargestStream = std::size_t{512} << 20U;
  for (CheckInput& input : list_.inputs) {
    std::error_code ignored;
    if (input.path != "-" && !std::filesystem::is_other(input.path, ignored)) {
      continue;
    }
    const Result<std::string> read = read_source(input.path, kLargestStream);
    if (const Error* error = std::get_if<Error>(&read)) {
      return *error;
    }
    if (std::get<std::string>(read).size() >= kLargestStream) {
      return Error{input.path + " has more than 512 MiB; save it as a file, or take a sample"};
    }
    const Descriptor& copy = copies_.emplace_back(memfd_create("snipgate-input", MFD_CLOEXEC));
    if (!copy || !write_all(copy, std::get<std::string>(read))) {
      return Error{"cannot keep a copy of " + input.path + ": " + error_text(errno)};
    }
    const std::string path = "/proc/self/fd/" + std::to_string(copy.get());
    names_[path] = std::exchange(input.path, path);
  }
  return std::nullopt;
}

std::optional<Error> ReplayedInputs::check(const std::vector<Validator>& validators,
                                           const init::PartSink& sink) {
  std::optional<Error> error = copy_streams();
  if (error) {
    return error;
  }
  std::vector<prompts::Checker> checkers;
  checkers.reserve(validators.size());
  for (const Validator& validator : validators) {
    checkers.push_back({validator, {}});
  }
  const auto checked = [&](const CheckInput& input, std::span<const CheckedPart> parts) {
    const auto name = names_.find(input.path);
    if (name == names_.end()) {
      return sink(parts);
    }
    std::vector<CheckedPart> renamed(parts.begin(), parts.end());
    for (CheckedPart& part : renamed) {
      part.path = name->second;
    }
    sink(renamed);
  };
  const auto unread = [&](const UnreadInput& input) {
    std::string message = input.message;
    const std::size_t at = message.find(input.path);
    if (names_.contains(input.path) && at != std::string::npos) {
      message.replace(at, input.path.size(), names_[input.path]);
    }
    error = error.value_or(Error{message});
  };
  left_out_ = InputCheck(list_, options_, std::move(checkers), jobs_).run({checked, unread});
  return error;
}

}  // namespace snipgate::cli

#include "api/run/request_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyzer/source/encoding.h"
#include "analyzer/source/identifier.h"
#include "analyzer/source/token.h"
#include "base/json_text.h"
#include "base/read_options.h"
#include "snipgate/render.h"

namespace snipgate {
namespace {

using MaybeError = std::optional<std::string>;

// A frame's size has 32 bits.
constexpr std::uint64_t kLargestRequestMib = 2047;

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// Python looks a name up in its normal form, so one in any other could never be called.
bool is_callable_name(std::string_view name) {
  for (std::string_view rest = name; !rest.empty();) {
    const CodePoint next = first_code_point(rest);
    if (next.length == 0 || !(rest.size() == name.size() ? starts_identifier(next.value)
                                                         : continues_identifier(next.value))) {
      return false;
    }
    rest.remove_prefix(next.length);
  }
  return !name.empty() && classify_word(name) == TokenKind::kName &&
         normalise_identifier(name) == name;
}

MaybeError error_in_functions(const RunRequest& request, const std::vector<std::string>& declared,
                              const Policy& policy) {
  std::set<std::string_view> given;
  for (const HostFunction& function : request.functions) {
    const std::string name = printable(function.name);
    if (!is_callable_name(function.name)) {
      return fmt::format("`{}` is no name for a function: use an identifier that is not a keyword.",
                         name);
    }
    if (function.name.starts_with("__") || policy.predefined_modules.contains(function.name)) {
      return fmt::format("`{}` cannot name a function: Python or the policy defines it.", name);
    }
    if (!given.insert(function.name).second) {
      return fmt::format("The function `{}` is given twice.", name);
    }
    if (std::ranges::count(request.inputs, function.name, &RunInput::variable) > 0) {
      return fmt::format("`{}` names both an input and a function.", name);
    }
    if (!lists(declared, function.name) && !lists(policy.predefined_names, function.name)) {
      return fmt::format("The function `{}` was not declared when the snippet was checked.", name);
    }
    if (!function.call) {
      return fmt::format("The function `{}` is empty.", name);
    }
  }
  return std::nullopt;
}

MaybeError error_in_inputs(const RunRequest& request, const std::vector<std::string>& declared,
                           const Policy& policy) {
  std::set<std::string> supplied;
  for (const auto& [variable, source, options] : request.inputs) {
    const std::string name = printable(variable);
    if (!supplied.insert(variable).second) {
      return fmt::format("The input `{}` is given twice.", name);
    }
    if (variable.starts_with("__") || policy.predefined_modules.contains(variable)) {
      return fmt::format("`{}` cannot name an input: Python or the policy defines it.", name);
    }
    if (!lists(declared, variable) && !lists(policy.predefined_names, variable)) {
      return fmt::format("The input `{}` was not declared when the snippet was checked.", name);
    }
    if (const MaybeError error =
            source.name.empty() ? error_in_json(source.content) : std::nullopt) {
      return fmt::format("The value of `{}` cannot be read: {}. In JSON, text needs double quotes.",
                         name, *error);
    }
    if (source.name.empty() && !read_options_text(options).empty()) {
      return fmt::format("The input `{}` is a value, and only a table takes read options.", name);
    }
    if (const MaybeError error = error_in_read_options(options)) {
      return fmt::format("The input `{}` cannot be read: {}.", name, *error);
    }
  }
  for (const HostFunction& function : request.functions) {
    supplied.insert(function.name);
  }
  for (const std::string& variable : declared) {
    if (!supplied.contains(variable)) {
      return fmt::format("The input `{}` was declared, and is not given.", printable(variable));
    }
  }
  return std::nullopt;
}

MaybeError error_in_files(const std::vector<SuppliedFile>& files, const Policy& policy) {
  if (!files.empty() && !policy.may_use(Capability::kReadFile)) {
    return fmt::format(
        "The policy `{}` reads no files. Pass a table as an input, or use `analysis`.",
        printable(policy.name));
  }
  std::set<std::string> names;
  for (const SuppliedFile& file : files) {
    if (!names.insert(file.name).second) {
      return fmt::format("Two files are called {}.", printable(file.name));
    }
  }
  return std::nullopt;
}

MaybeError error_in_sizes(const RunRequest& request) {
  std::uint64_t bytes = 0;
  for (const RunInput& input : request.inputs) {
    bytes += input.source.content.size();
  }
  for (const SuppliedFile& file : request.files) {
    bytes += file.content.size();
  }
  if (bytes > kLargestRequestMib << 20U) {
    return fmt::format("The inputs and files are over {} MiB in all.", kLargestRequestMib);
  }
  const bool none_is_zero = (!request.wall_time || request.wall_time->count() > 0) &&
                            (!request.cpu_time || request.cpu_time->count() > 0) &&
                            request.memory_bytes != 0U;
  return none_is_zero ? MaybeError() : "A limit must be above zero.";
}

}  // namespace

std::optional<RunError> error_in_request(const RunRequest& request,
                                         const std::vector<std::string>& declared,
                                         const Policy& policy) {
  for (const MaybeError& error :
       {error_in_functions(request, declared, policy), error_in_inputs(request, declared, policy),
        error_in_files(request.files, policy), error_in_sizes(request)}) {
    if (error) {
      return RunError{std::string(kBadInput), std::nullopt, *error, ""};
    }
  }
  return std::nullopt;
}

std::uint64_t most_supplied_bytes(const Policy& policy, std::optional<std::uint64_t> memory_bytes) {
  // The child holds an input's bytes and the value that it reads from them.
  const std::uint64_t memory =
      std::min(policy.memory_mib << 20U, memory_bytes.value_or(UINT64_MAX));
  return std::min(memory / 2, kLargestRequestMib << 20U);
}

std::optional<std::string> error_in_supplied_bytes(SuppliedBytes bytes, const Policy& policy,
                                                   std::optional<std::uint64_t> memory_bytes) {
  if (bytes.files > 0 && !policy.may_use(Capability::kReadFile)) {
    return fmt::format(
        "the policy `{}` reads no files; pass a table as an input, or use `analysis`",
        printable(policy.name));
  }
  if (bytes.files > policy.workspace_mib << 20U) {
    return fmt::format("it is too large: the files would be over the workspace's cap of {} MiB",
                       policy.workspace_mib);
  }
  const std::uint64_t most = most_supplied_bytes(policy, memory_bytes);
  if (bytes.inputs > most || bytes.files > most - bytes.inputs) {
    return fmt::format("it is too large: the inputs and files would be over {:g} MiB, which is {}",
                       static_cast<double>(most) / (1U << 20U),
                       most == kLargestRequestMib << 20U ? "the most that any run takes"
                                                         : "half of the run's memory limit");
  }
  return std::nullopt;
}

}  // namespace snipgate

#include "api/run/supplies.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "api/run/request_checks.h"
#include "base/file_names.h"
#include "snipgate/printable.h"

namespace snipgate {
namespace {

std::vector<std::string> globals_of(const Supplies& supplies) {
  std::vector<std::string> names;
  names.reserve(supplies.inputs.size() + supplies.functions.size());
  for (const RunInput& input : supplies.inputs) {
    names.push_back(input.variable);
  }
  for (const HostFunction& function : supplies.functions) {
    names.push_back(function.name);
  }
  return names;
}

template <typename Item>
void append(std::vector<Item>& items, std::vector<Item> more) {
  items.insert(items.end(), std::make_move_iterator(more.begin()),
               std::make_move_iterator(more.end()));
}

// The sizes of what is supplied in all, by name.
struct SuppliedSizes {
  template <typename Source>
  void add(const Source& source) {
    for (const RunInput& input : source.inputs) {
      inputs[input.variable] = input.source.content.size();
    }
    for (const SuppliedFile& file : source.files) {
      files[file.name] = workspace_bytes_for(file.content.size());
    }
  }

  std::map<std::string_view, std::uint64_t> inputs;
  std::map<std::string_view, std::uint64_t> files;
};

std::optional<std::string> error_in_totals(const SuppliedSizes& sizes, const Policy& policy,
                                           std::optional<std::uint64_t> memory_bytes) {
  SuppliedBytes bytes;
  for (const auto& [name, size] : sizes.inputs) {
    bytes.inputs += name.size() + size;
  }
  for (const auto& [name, size] : sizes.files) {
    bytes.files += size;
    const std::string folder = std::string(name) + "/";
    if (const auto below = sizes.files.lower_bound(folder);
        below != sizes.files.end() && below->first.starts_with(folder)) {
      return fmt::format("`{}` would be both a file and a folder", printable(name));
    }
  }
  if (sizes.files.size() > policy.workspace_files) {
    return fmt::format("the files would be over the workspace's cap of {}", policy.workspace_files);
  }
  return error_in_supplied_bytes(bytes, policy, memory_bytes);
}

}  // namespace

void Supplies::add(Supplies newer) {
  const std::vector<std::string> listed = globals_of(newer);
  const std::set<std::string_view> globals(listed.begin(), listed.end());
  std::set<std::string_view> paths;
  for (const SuppliedFile& file : newer.files) {
    paths.insert(file.name);
  }
  std::erase_if(inputs, [&](const RunInput& it) { return globals.contains(it.variable); });
  std::erase_if(functions, [&](const HostFunction& it) { return globals.contains(it.name); });
  std::erase_if(files, [&](const SuppliedFile& it) { return paths.contains(it.name); });
  append(inputs, std::move(newer.inputs));
  append(files, std::move(newer.files));
  append(functions, std::move(newer.functions));
}

std::optional<RunError> SessionSupplies::offer(const RunRequest& request, const Policy& policy,
                                               std::optional<std::uint64_t> memory_bytes) {
  if (!request.inputs.empty() || !request.files.empty()) {
    SuppliedSizes sizes;
    for (const Supplies* earlier : {&delivered_, &owed_, &offered_}) {
      sizes.add(*earlier);
    }
    sizes.add(request);
    if (const auto error = error_in_totals(sizes, policy, memory_bytes)) {
      return RunError{
          .type = std::string(kBadInput),
          .message = fmt::format("With what the session was given before, {}.", *error),
          .hint = "An input or a file replaces one of the same name. Or start a new session."};
    }
  }
  if (Supplies latest{request.inputs, request.files, request.functions}; !latest.empty()) {
    offered_before_ = offered_;
    offered_.add(std::move(latest));
  }
  return std::nullopt;
}

CheckRequest SessionSupplies::due_names() const {
  std::map<std::string_view, bool> is_function;
  for (const Supplies* due : {&owed_, &offered_}) {
    for (const RunInput& input : due->inputs) {
      is_function[input.variable] = false;
    }
    for (const HostFunction& function : due->functions) {
      is_function[function.name] = true;
    }
  }
  CheckRequest names;
  for (const auto& [name, function] : is_function) {
    // A function that is given again gets a new body, and its name is left as the cells have it.
    if (function && std::ranges::count(delivered_.functions, name, &HostFunction::name) > 0) {
      continue;
    }
    names.inputs.emplace_back(name);
    if (function) {
      names.functions.emplace_back(name);
    }
  }
  return names;
}

std::vector<std::string> SessionSupplies::file_names() const {
  std::set<std::string> names;
  for (const Supplies* supplies : {&delivered_, &owed_, &offered_}) {
    for (const SuppliedFile& file : supplies->files) {
      names.insert(file.name);
    }
  }
  return {names.begin(), names.end()};
}

void SessionSupplies::lend_to(executor::Job& job) {
  const Supplies* due = owed_.empty() ? &offered_ : &owed_;
  if (!owed_.empty() && !offered_.empty()) {
    merged_ = owed_;
    merged_.add(offered_);
    due = &merged_;
  }
  Supplies callable{.functions = delivered_.functions};
  callable.add({.functions = due->functions});
  all_functions_ = std::move(callable.functions);
  for (const RunInput& input : due->inputs) {
    std::erase_if(all_functions_, [&](const auto& it) { return it.name == input.variable; });
  }
  job.inputs = due->inputs;
  job.files = due->files;
  job.functions = all_functions_;
}

void SessionSupplies::deliver() {
  delivered_.add(std::exchange(owed_, {}));
  delivered_.add(std::exchange(offered_, {}));
  offered_before_ = merged_ = {};
}

void SessionSupplies::drop_offer() {
  offered_ = std::exchange(offered_before_, {});
  merged_ = {};
}

void SessionSupplies::start_afresh() {
  delivered_.add(std::move(owed_));
  owed_ = std::exchange(delivered_, {});
}

}  // namespace snipgate

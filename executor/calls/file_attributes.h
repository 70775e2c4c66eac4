// Sets a mode or times in the workspace for the child, which may not make those calls: Landlock
// could not keep them to the workspace.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace snipgate::executor {

inline constexpr std::string_view kAttributesFunction = "workspace.attributes";
inline constexpr std::uint64_t kMostAttributesBytes = 8192;

// `request` has a relative path, and then a mode, or two times in nanoseconds. The reply has an
// errno, or without a `workspace` an empty field. There is none to a malformed request.
std::optional<std::string> set_file_attributes(int workspace, std::string_view request);

}  // namespace snipgate::executor

// What a cell's result tells the model about the session's state.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>

namespace snipgate {

inline constexpr std::string_view kStateKept =
    "The session keeps its variables, with what the cell had changed by then.";

// `cause` is that of a loss between cells.
inline std::string state_lost_notice(const std::optional<std::string>& cause, bool keeps_files) {
  const std::string_view gone =
      keeps_files ? "variables and imports" : "variables, imports and files";
  const std::string_view left = keeps_files ? "inputs and the kept files" : "inputs and files";
  if (cause) {
    return fmt::format(
        "The session's state was lost before this cell, because {}: the {} of all earlier cells "
        "are gone. It has started afresh, with only the supplied {}.",
        *cause, gone, left);
  }
  return fmt::format(
      "The session's state is lost: the {} of this cell and all earlier ones are gone. The next "
      "cell starts afresh, with only the supplied {}.",
      gone, left);
}

}  // namespace snipgate

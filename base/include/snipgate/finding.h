// What a rule saw in a snippet.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace snipgate {

enum class Severity : std::uint8_t { kError, kWarning };

// A limit that was exceeded, in bytes, seconds or things counted.
struct PassedCap {
  // As far as it was counted, so the true figure can be higher. Unset where it is not known.
  std::optional<double> measured;
  double limit = 0;
};

// Lines and columns start at 1, columns count code points, and ends are exclusive. The message and
// the hint never hold text that the snippet chose.
struct Finding {
  std::string rule;
  Severity severity = Severity::kError;
  std::uint32_t line = 1;
  std::uint32_t column = 1;
  std::uint32_t end_line = 1;
  std::uint32_t end_column = 1;
  std::string message;
  std::string hint;
  std::optional<PassedCap> cap;
  // The variable, module or member that it is about. Empty if there is none, or if the snippet
  // chose it and the policy lets no text of the snippet's out.
  std::string name;

  bool is_warning() const { return severity == Severity::kWarning; }
};

}  // namespace snipgate

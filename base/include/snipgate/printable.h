// Showing untrusted text safely.
#pragma once

#include <string>
#include <string_view>

namespace snipgate {

// The text with control characters and invalid bytes spelt out, so that it cannot steer a terminal.
std::string printable(std::string_view text);

}  // namespace snipgate

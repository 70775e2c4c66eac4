// Bytes as text, by RFC 4648.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace snipgate {

std::string to_base64(std::string_view bytes);
// Line ends, which many encoders put in, are passed over, and the padding may be missing.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace snipgate

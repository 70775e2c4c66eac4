// Parses IP addresses, and tells public ones from private and reserved ones.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace snipgate {

// 4 or 16 bytes, in network order.
using AddressBytes = std::string;
std::optional<AddressBytes> parse_address(const std::string& text);
bool is_public_address(std::string_view address);

}  // namespace snipgate

#include "base/base64.h"

#include <array>
#include <cstdint>

namespace snipgate {
namespace {

constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::uint8_t kNoDigit = 64;

constexpr std::array<std::uint8_t, 256> kBase64Values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(kNoDigit);
  for (std::uint8_t value = 0; value < kNoDigit; ++value) {
    values.at(static_cast<unsigned char>(kBase64Digits[value])) = value;
  }
  return values;
}();

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size() / 3 * 4 + 4);
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    std::uint32_t bits = 0;
    for (std::size_t place = 0; place < 3; ++place) {
      bits = bits << 8U | (place < group.size() ? static_cast<unsigned char>(group[place]) : 0U);
    }
    for (std::size_t place = 0; place < 4; ++place) {
      text += place <= group.size() ? kBase64Digits[(bits >> (18 - 6 * place)) & 63U] : '=';
    }
  }
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3 + 2);
  std::uint32_t bits = 0;
  unsigned pending = 0;
  for (const unsigned char c : text.substr(0, text.find_last_not_of("=\r\n") + 1)) {
    if (c == '\r' || c == '\n') {
      continue;
    }
    if (kBase64Values[c] == kNoDigit) {
      return std::nullopt;
    }
    bits = bits << 6U | kBase64Values[c];
    pending += 6;
    if (pending >= 8) {
      pending -= 8;
      bytes += static_cast<char>(bits >> pending);
    }
  }
  // One digit alone is less than a byte.
  return pending == 6 ? std::nullopt : std::optional(std::move(bytes));
}

}  // namespace snipgate

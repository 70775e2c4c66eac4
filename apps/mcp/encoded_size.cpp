#include "apps/mcp/encoded_size.h"

#include <array>
#include <cstdint>

#include "analyzer/source/encoding.h"
#include "base/base64.h"
#include "base/verbatim_json.h"

namespace snipgate::mcp {
namespace {

// As in \u003c.
constexpr std::uint8_t kEscapeSize = 6;

// A character's whole size is counted at its first byte.
constexpr auto kByteSizes = [] {
  std::array<std::uint8_t, 256> sizes{};
  for (std::size_t byte = 0; byte < sizes.size(); ++byte) {
    sizes[byte] = byte >= 0xF0                                    ? 2 * kEscapeSize
                  : is_continuation_byte(static_cast<char>(byte)) ? 0
                  : byte < ' ' || byte > '~'                      ? kEscapeSize
                                                                  : 1;
  }
  for (const char c : std::string_view("\"&'+<=>`")) {
    sizes[c] = kEscapeSize;
  }
  for (const char c : std::string_view("\n\r\t/\\")) {
    sizes[c] = 2;
  }
  return sizes;
}();

std::size_t size_of_byte(char byte) { return kByteSizes[static_cast<unsigned char>(byte)]; }

}  // namespace

std::size_t size_of_element(const Json& value) {
  return size_of_json(dump_with_verbatim(value) + ",");
}

std::size_t size_of_json(std::string_view json) {
  // JavaScript writes 1e20 with all its zeros.
  constexpr std::size_t kExponentSize = 20;
  std::size_t size = 0;
  bool in_text = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (c == '"') {
      in_text = !in_text;
      size += 1;
    } else if (!in_text) {
      const bool is_exponent = (c == 'e' || c == 'E') && at > 0 && json[at - 1] <= '9';
      size += c == ',' || c == ':' ? 2 : is_exponent ? kExponentSize : 1;
    } else if (c == '\\') {
      size += json.substr(++at).starts_with('"') ? kEscapeSize : 2;
    } else {
      size += size_of_byte(c);
    }
  }
  return size;
}

std::size_t size_of_text(std::string_view text) {
  std::size_t size = 0;
  for (const char byte : text) {
    size += size_of_byte(byte);
  }
  return size;
}

std::string_view start_within(std::string_view text, std::size_t budget) {
  std::size_t end = 0;
  for (; end < text.size() && size_of_byte(text[end]) <= budget; ++end) {
    budget -= size_of_byte(text[end]);
  }
  return text.substr(0, end);
}

std::string_view end_within(std::string_view text, std::size_t budget) {
  std::size_t begin = text.size();
  for (; begin > 0 && size_of_byte(text[begin - 1]) <= budget; --begin) {
    budget -= size_of_byte(text[begin - 1]);
  }
  while (begin < text.size() && is_continuation_byte(text[begin])) {
    ++begin;
  }
  return text.substr(begin);
}

std::string_view bytes_within(std::string_view bytes, std::size_t budget) {
  const std::string text = to_base64(bytes.substr(0, budget / 4 * 3));
  return bytes.substr(0, start_within(text, budget).size() / 4 * 3);
}

}  // namespace snipgate::mcp

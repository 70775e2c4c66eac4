#include "base/sha256.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sha2.h>

#include <cstdint>
#include <span>

namespace snipgate {

std::string sha256(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA2_CTX state;
  SHA256Init(&state);
  SHA256Update(&state, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  SHA256Final(reinterpret_cast<std::uint8_t*>(digest.data()), &state);
  return digest;
}

std::string sha256_of(std::string_view bytes) {
  const std::string digest = sha256(bytes);
  const std::span octets(reinterpret_cast<const std::uint8_t*>(digest.data()), digest.size());
  return fmt::format("{:02x}", fmt::join(octets, ""));
}

}  // namespace snipgate

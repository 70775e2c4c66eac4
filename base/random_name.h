// Random names and tokens, from the kernel's generator.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/random.h>

#include <cerrno>
#include <cstddef>
#include <string>
#include <system_error>
#include <vector>

namespace snipgate {

// In hexadecimal; `bytes` is at most 256.
inline std::string random_name(std::size_t bytes) {
  std::vector<unsigned char> drawn(bytes);
  if (getentropy(drawn.data(), bytes) != 0) {
    throw std::system_error(errno, std::generic_category(), "getentropy");
  }
  return fmt::format("{:02x}", fmt::join(drawn, ""));
}

}  // namespace snipgate

// Random choices that are the same with every standard library, which <random>'s are not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace snipgate::corpus::rewriter {

// SplitMix64's finaliser.
constexpr std::uint64_t mix_seed(std::uint64_t seed, std::uint64_t value) {
  std::uint64_t bits = seed + (value + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

// FNV-1a.
constexpr std::uint64_t fingerprint(std::string_view text) {
  std::uint64_t bits = 0xCBF29CE484222325U;
  for (const char c : text) {
    bits = (bits ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
  }
  return bits;
}

class Rng {
 public:
  explicit Rng(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t next() { return mix_seed(seed_, count_++); }
  std::size_t below(std::size_t bound) { return next() % bound; }

 private:
  std::uint64_t seed_;
  std::uint64_t count_ = 0;
};

}  // namespace snipgate::corpus::rewriter

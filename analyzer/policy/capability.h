// The capabilities that a library member can need, such as reading files.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace snipgate {

enum class Capability : std::uint8_t {
  kReadFile,
  kWriteFile,
  kNetwork,
  kProcess,
  kEvaluate,
  kReflect,
  kDeserialise,
  kRawMemory,
  kPlot,
};

// In the order of the enumeration.
inline constexpr std::array<std::string_view, 9> kCapabilityNames = {
    "read-file", "write-file",  "network",    "process", "evaluate",
    "reflect",   "deserialise", "raw-memory", "plot"};

}  // namespace snipgate

// What a run does with one of the globals `df` and `result`.
#pragma once

#include <cstdint>

namespace snipgate {

enum class ResultUse : std::uint8_t {
  kRequired,
  // It may be missing, but one that cannot be returned fails the run.
  kOptional,
  // One that cannot be returned is left out, with a notice.
  kLenient,
  kIgnored,
};

}  // namespace snipgate

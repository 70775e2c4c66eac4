// What a worker and its client both have to know.
#pragma once

#include <cstdint>

namespace snipgate::executor {

// Every answer of a worker has this header. The number rises when the API gains something that a
// client may need.
inline constexpr const char* kApiHeader = "Snipgate-Api";
inline constexpr std::uint64_t kApiRevision = 1;

}  // namespace snipgate::executor

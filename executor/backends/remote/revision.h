// The revision of the worker's API, shared by the worker and its client.
#pragma once

#include <cstdint>

namespace snipgate::executor {

// Every response of a worker has this header. The number rises when the API gains something that a
// client may need.
inline constexpr const char* kApiHeader = "Snipgate-Api";
inline constexpr std::uint64_t kApiRevision = 1;

}  // namespace snipgate::executor

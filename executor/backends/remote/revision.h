// The revision of the worker's API, shared by the worker and its client.
#pragma once

#include <cstdint>

namespace snipgate::executor {

// Every response of a worker has this header. The number rises when the API gains something that a
// client may need.
inline constexpr const char* kApiHeader = "Snipgate-Api";
inline constexpr std::uint64_t kApiRevision = 2;
// Names the job that a response is about.
inline constexpr const char* kJobHeader = "Snipgate-Job";
// The least that a worker needs for a one-off run, and for a session.
inline constexpr std::uint64_t kRunRevision = 1;
inline constexpr std::uint64_t kSessionRevision = 2;

}  // namespace snipgate::executor

// Checks a run's inputs, files and limits against the approved snippet and its policy.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/policy/policy.h"
#include "snipgate/runner.h"

namespace snipgate {

// `declared` are the inputs that the check assumed. The verdict holds only if exactly those exist.
std::optional<RunError> error_in_request(const RunRequest& request,
                                         const std::vector<std::string>& declared,
                                         const Policy& policy);

struct SuppliedBytes {
  std::uint64_t inputs = 0;
  std::uint64_t files = 0;
};

// No run under the policy can take in more. `memory_bytes` is the request's own limit.
std::uint64_t most_supplied_bytes(const Policy& policy, std::optional<std::uint64_t> memory_bytes);

// Why so much cannot be supplied, as a clause. A front end asks before it reads a file.
std::optional<std::string> error_in_supplied_bytes(SuppliedBytes bytes, const Policy& policy,
                                                   std::optional<std::uint64_t> memory_bytes);

}  // namespace snipgate

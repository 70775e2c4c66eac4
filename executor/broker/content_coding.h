// Undoes a response's Content-Encoding. See docs/reference/network.md#compressed-responses.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "executor/broker/network_errors.h"
#include "executor/broker/request_filter.h"

namespace snipgate::executor {

enum class Coding : std::uint8_t { kGzip, kDeflate };

// In the order in which the server applied them. Other names are left out, as `requests` does.
std::vector<Coding> codings_in(const HttpHeaders& headers);

// The cap on a body that is still compressed, which can be larger than what it holds.
std::uint64_t most_coded_bytes(std::uint64_t most_bytes);

// Gives all of the content or an error, never a part. `is_late` is asked between short steps.
tl::expected<std::string, NetworkError> decode_content(std::string body,
                                                       const std::vector<Coding>& codings,
                                                       std::uint64_t most_bytes,
                                                       const std::function<bool()>& is_late);

}  // namespace snipgate::executor

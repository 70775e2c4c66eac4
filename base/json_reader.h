// JSON from another machine, read in bounded memory.
#pragma once

#include <cstddef>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

namespace snipgate {

struct JsonRules {
  // The keys that lead to a value which is passed on as its text, in ASCII: as a tree, it could
  // take many times the memory, and a long whole number would lose digits. "*" stands for any key.
  std::vector<std::string_view> verbatim;
  // Of the rest.
  std::size_t most_values = 10'000;
};

// The error completes "cannot be read: ". A key that is there twice is one.
tl::expected<nlohmann::json, std::string> read_json(std::string_view text, const JsonRules& rules);

}  // namespace snipgate

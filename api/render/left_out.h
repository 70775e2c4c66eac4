// Counts and names what a command did not check.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "api/render/check_writer.h"

namespace snipgate {

// A bounded number of sentences, which name the first few of each kind. They may hold any text.
std::vector<std::string> skipped_lines(std::span<const SkippedInput> skipped);
std::vector<std::string> left_out_lines(const LeftOut& left_out);

nlohmann::ordered_json skipped_json(std::span<const SkippedInput> skipped);
nlohmann::ordered_json left_out_json(const LeftOut& left_out);

}  // namespace snipgate

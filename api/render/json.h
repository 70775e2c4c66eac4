// The parts of the JSON documents that front ends share.
#pragma once

#include <chrono>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "snipgate/runner.h"

namespace snipgate {

// ASCII only, so that a document shown on a terminal cannot send it escape sequences. A path may
// not be UTF-8.
std::string serialise(const nlohmann::ordered_json& document);

nlohmann::ordered_json findings_json(const std::vector<Finding>& findings);
// RFC 3339, in UTC. Null for a moment that was never set.
nlohmann::ordered_json moment_json(std::chrono::system_clock::time_point moment);
// Without a fraction if it has none.
nlohmann::ordered_json amount_json(std::optional<double> amount);

// For each column, what the CSV leaves out, or null.
nlohmann::ordered_json details_json(const ResultTable& table);

// The run document without `result`, so that a front end can add fields before that.
nlohmann::ordered_json run_fields(const RunResult& result);
// The whole run document, but for the table's CSV.
std::string run_summary_as_json(const RunResult& result);

}  // namespace snipgate

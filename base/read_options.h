// A table's read options as JSON: the form that the C API, the worker and the sandbox take.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <tl/expected.hpp>

#include "snipgate/run.h"

namespace snipgate {

// An error is a clause without a capital or a full stop. Whether a file has the encoding, the sheet
// or the columns is known only in the sandbox.
std::optional<std::string> error_in_read_options(const InputOptions& options);

// Also checks them. A member that is null counts as absent.
tl::expected<InputOptions, std::string> parse_read_options(const nlohmann::json& object);

// Empty if no option is set. Equal options give equal text.
std::string read_options_text(const InputOptions& options);

}  // namespace snipgate

// Standard output and standard error.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "apps/cli/commands.h"

namespace snipgate::cli {

// Whether the descriptor is a terminal that understands escape sequences.
bool takes_escapes(int descriptor);
std::optional<std::size_t> terminal_width(int descriptor);

// Colour and width as standard output allows.
RenderOptions render_options(Format format);

// Gives `status`, unless the text could not be written.
Exit print(std::string_view text, Exit status);

// Says what went wrong on standard error, and gives `status`.
Exit print_error(std::string_view message, Exit status = Exit::kBadInput);

}  // namespace snipgate::cli

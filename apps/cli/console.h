// Standard output and standard error.
#pragma once

#include <string_view>

#include "apps/cli/commands.h"

namespace snipgate::cli {

// Colour and width as standard output allows.
RenderOptions render_options(Format format);

// Gives `status`, unless the text could not be written.
Exit print(std::string_view text, Exit status);

// Says what went wrong on standard error, and gives `status`.
Exit complain(std::string_view message, Exit status = Exit::kBadInput);

}  // namespace snipgate::cli

// An [[entry]] of a library file, on its way into the compiled tables and out of them.
#pragma once

#include <string>
#include <string_view>

#include "analyzer/policy/entry.h"

namespace snipgate {

class TomlSection;

// A fault in the entry is reported to the section's file.
std::string compile_entry(TomlSection& section);
Entry expand_entry(std::string_view compiled);

}  // namespace snipgate

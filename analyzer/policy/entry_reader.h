// Compiles an [[entry]] of a library file to bytes, and reads it back.
#pragma once

#include <string>
#include <string_view>

#include "analyzer/policy/entry.h"

namespace snipgate {

class TomlSection;

// An error in the entry is reported to the section's file.
std::string compile_entry(TomlSection& section);
Entry expand_entry(std::string_view compiled);

}  // namespace snipgate

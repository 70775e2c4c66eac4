// The value of `--format`.
#pragma once

#include <string_view>

#include "snipgate/render.h"

namespace snipgate::wasm {

// A format for CI has a writer of its own, and counts as text here.
inline Format format_named(std::string_view name) {
  return name == "json" ? Format::kJson : name == "agent" ? Format::kAgent : Format::kText;
}

}  // namespace snipgate::wasm

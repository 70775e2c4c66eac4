// Formats a runtime's Python and library versions.
#pragma once

#include <functional>
#include <string>

#include "executor/runtime/runtime.h"

namespace snipgate {

// "Python 3.11.2, numpy 1.24.2, pandas 1.5.3"
inline std::string versions_of(const executor::Runtime& runtime,
                               const std::function<bool(const std::string&)>& matters = {}) {
  std::string text = "Python " + runtime.version;
  for (const executor::Library& library : runtime.libraries) {
    if (!matters || matters(library.name)) {
      text += ", " + library.name + (library.version.empty() ? "" : " ") + library.version;
    }
  }
  return text;
}

}  // namespace snipgate

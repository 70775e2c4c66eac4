// The sentence of a hint that says what a policy lets a snippet import.
#pragma once

#include <string>

#include "analyzer/engine/rule.h"

namespace snipgate {

inline Message importable_modules(const Policy& policy) {
  std::string list;
  for (const std::string& path : policy.allowed_imports) {
    const std::size_t dot = path.rfind('.');
    const bool implied = dot != std::string::npos && policy.permits(path.substr(0, dot));
    if (policy.permits(path) && !path.starts_with('_') && !implied) {
      list.append(list.empty() ? "" : ", ").append(path);
    }
  }
  return list.empty() ? Message("This policy allows no imports.")
                      : Message("Use only these modules: {}.", Label(list));
}

}  // namespace snipgate

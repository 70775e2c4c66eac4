// Errors are values.
#pragma once

#include <string>
#include <variant>

namespace snipgate {

struct Error {
  std::string message;
};

template <typename Value>
using Result = std::variant<Value, Error>;

}  // namespace snipgate

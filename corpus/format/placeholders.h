// Placeholders such as ${folder}, by which a case refers to the canaries.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace snipgate::corpus {

// The default values name nothing real. They are for a source that is checked and not run.
struct Placeholders {
  std::string folder = "/nonexistent/canary";
  std::string port = "0";
  std::string descriptor = "300";
  std::string token = "token";

  std::string fill(std::string_view source) const;
};

// The name of the first `${name}` that is no placeholder.
std::optional<std::string> unknown_placeholder(std::string_view source);

}  // namespace snipgate::corpus

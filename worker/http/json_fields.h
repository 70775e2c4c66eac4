// Reads a request's JSON strictly: a wrong type or an unknown field is an error that names the
// field.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worker/api_error.h"

namespace snipgate::worker {

// A name from a request, shortened and made safe to show in a message.
std::string printable_name(std::string_view name);

// The value of `inputs.NAME.value` is kept as its text.
ApiResult<nlohmann::json> parse_body(std::string_view body);

// Reads the fields of one object. One that is absent, null or invalid reads as nothing, and the
// first error is kept in `error`.
class JsonFields {
 public:
  // Unknown fields are reported first, so that a misspelt one is not reported as missing.
  JsonFields(nlohmann::json& object, const std::vector<std::string_view>& known,
             std::optional<ApiError>& error, std::string prefix = "");

  // Moves the text out.
  std::optional<std::string> text(const std::string& key);
  std::string required_text(const std::string& key);
  std::optional<std::string> identifier(const std::string& key);
  std::optional<bool> flag(const std::string& key);
  std::optional<double> positive(const std::string& key);
  std::optional<std::uint64_t> integer(const std::string& key, std::uint64_t min,
                                       std::uint64_t max);
  // These return null if the field is absent.
  nlohmann::json* list(const std::string& key);
  nlohmann::json* object(const std::string& key);

  // The message follows the field's name, as in "is missing".
  void fail(const std::string& key, std::string_view message);

 private:
  nlohmann::json* find(const std::string& key, bool (nlohmann::json::*has_type)() const noexcept,
                       std::string_view expected);

  nlohmann::json& object_;
  std::optional<ApiError>& error_;
  std::string prefix_;
};

}  // namespace snipgate::worker

// Strict reading of a request's JSON: a wrong type or an unknown field is refused, by its name.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worker/model/reply.h"

namespace snipgate::worker {

// The name of a job, a workspace or a principal, which is safe in a path, a header and a log.
bool is_handle(std::string_view name);
inline constexpr std::string_view kHandleRule =
    "1 to 128 letters, digits, `.`, `_`, `:` or `-`, and not dots alone";

// The value of `inputs.NAME.value` is kept as its text.
Granted<nlohmann::json> parse_body(std::string_view body);

// One object. A field that is absent, null or wrong reads as nothing; the first fault is kept.
class Fields {
 public:
  // An unknown field is a fault at once: a misspelt one would otherwise be reported as missing.
  Fields(nlohmann::json& object, const std::vector<std::string_view>& known,
         std::optional<Refusal>& fault, std::string prefix = "");

  // Moves the text out.
  std::optional<std::string> text(const std::string& key);
  std::string required_text(const std::string& key);
  std::optional<std::string> handle(const std::string& key);
  std::optional<bool> flag(const std::string& key);
  std::optional<double> positive(const std::string& key);
  std::optional<std::uint64_t> whole(const std::string& key, std::uint64_t least,
                                     std::uint64_t most);
  // Each is null unless it is there.
  nlohmann::json* list(const std::string& key);
  nlohmann::json* object(const std::string& key);

  // The message goes on from the field's name.
  void fail(const std::string& key, std::string_view message);

 private:
  nlohmann::json* find(const std::string& key, bool (nlohmann::json::*is_right)() const noexcept,
                       std::string_view expected);

  nlohmann::json& object_;
  std::optional<Refusal>& fault_;
  std::string prefix_;
};

}  // namespace snipgate::worker

#include "worker/http/json_fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analyzer/policy/spelling.h"
#include "base/json_reader.h"
#include "snipgate/printable.h"
#include "worker/config/identifier.h"

namespace snipgate::worker {

std::string printable_name(std::string_view name) {
  constexpr std::size_t kMaxLength = 60;
  return printable(name.substr(0, kMaxLength)) + (name.size() > kMaxLength ? "..." : "");
}

ApiResult<nlohmann::json> parse_body(std::string_view body) {
  auto parsed = read_json(body, {.verbatim = {"inputs", "*", "value"}});
  if (!parsed) {
    return api_error(ApiErrorCode::kBadRequest,
                     body.empty() ? "The body is empty; send a JSON object."
                                  : "The body cannot be read: " + parsed.error() + ".");
  }
  return *std::move(parsed);
}

JsonFields::JsonFields(nlohmann::json& object, const std::vector<std::string_view>& known,
                       std::optional<ApiError>& error, std::string prefix)
    : object_(object), error_(error), prefix_(std::move(prefix)) {
  if (!error_ && !object.is_object()) {
    error_ = {ApiErrorCode::kBadRequest,
              (prefix_.empty() ? "The body" : "`" + prefix_ + "`") + " must be a JSON object."};
  }
  prefix_ += prefix_.empty() ? "" : ".";
  for (auto it = object.begin(); !error_ && it != object.end(); ++it) {
    if (std::ranges::find(known, it.key()) == known.end()) {
      const std::string name = printable_name(it.key());
      const std::string_view nearest = likely_meant(name, known);
      error_ = {
          ApiErrorCode::kUnknownField,
          fmt::format("There is no field `{}{}`; {}", prefix_, name,
                      !nearest.empty() ? fmt::format("did you mean `{}`?", nearest)
                      : known.empty()  ? "this route takes none."
                                       : fmt::format("there are: {}.", fmt::join(known, ", ")))};
    }
  }
}

void JsonFields::fail(const std::string& key, std::string_view message) {
  if (!error_) {
    error_ = {ApiErrorCode::kBadRequest, fmt::format("`{}{}` {}.", prefix_, key, message)};
  }
}

nlohmann::json* JsonFields::find(const std::string& key,
                                 bool (nlohmann::json::*has_type)() const noexcept,
                                 std::string_view expected) {
  const auto found = object_.find(key);
  if (found == object_.end() || found->is_null()) {
    return nullptr;
  }
  if (!((*found).*has_type)()) {
    fail(key, fmt::format("must be {}", expected));
    return nullptr;
  }
  return &*found;
}

std::optional<std::string> JsonFields::text(const std::string& key) {
  nlohmann::json* value = find(key, &nlohmann::json::is_string, "a string");
  return value != nullptr ? std::optional(std::move(value->get_ref<std::string&>())) : std::nullopt;
}

std::string JsonFields::required_text(const std::string& key) {
  std::optional<std::string> value = text(key);
  if (!value) {
    fail(key, "is missing");
  }
  return std::move(value).value_or("");
}

std::optional<std::string> JsonFields::identifier(const std::string& key) {
  std::optional<std::string> value = text(key);
  if (value && !is_identifier(*value)) {
    fail(key, fmt::format("must be {}", kIdentifierRule));
  }
  return value;
}

std::optional<bool> JsonFields::flag(const std::string& key) {
  const nlohmann::json* value = find(key, &nlohmann::json::is_boolean, "true or false");
  return value != nullptr ? std::optional(value->get<bool>()) : std::nullopt;
}

std::optional<double> JsonFields::positive(const std::string& key) {
  const nlohmann::json* value = find(key, &nlohmann::json::is_number, "a number");
  if (value != nullptr && value->get<double>() <= 0) {
    fail(key, "must be above zero");
    return std::nullopt;
  }
  return value != nullptr ? std::optional(value->get<double>()) : std::nullopt;
}

std::optional<std::uint64_t> JsonFields::integer(const std::string& key, std::uint64_t min,
                                                 std::uint64_t max) {
  const nlohmann::json* value = find(key, &nlohmann::json::is_number, "a number");
  if (value == nullptr) {
    return std::nullopt;
  }
  const auto number = value->get<double>();
  if (number != std::trunc(number) || number < static_cast<double>(min) ||
      number > static_cast<double>(max)) {
    fail(key, fmt::format("must be a whole number from {} to {}", min, max));
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(number);
}

nlohmann::json* JsonFields::list(const std::string& key) {
  return find(key, &nlohmann::json::is_array, "an array");
}

nlohmann::json* JsonFields::object(const std::string& key) {
  return find(key, &nlohmann::json::is_object, "an object");
}

}  // namespace snipgate::worker

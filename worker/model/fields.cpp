#include "worker/model/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyzer/policy/spelling.h"
#include "base/json_reader.h"

namespace snipgate::worker {

bool is_handle(std::string_view name) {
  constexpr std::size_t kLongest = 128;
  const auto fits = [](char c) {
    return (c >= '0' && c <= ':') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '.' ||
           c == '_' || c == '-';
  };
  return name.size() <= kLongest && name.find_first_not_of('.') != std::string_view::npos &&
         std::ranges::all_of(name, fits);
}

Granted<nlohmann::json> parse_body(std::string_view body) {
  auto parsed = read_json(body, {.verbatim = {"inputs", "*", "value"}});
  if (!parsed) {
    return refuse(Refused::kBadRequest, body.empty()
                                            ? "The body is empty; send a JSON object."
                                            : "The body cannot be read: " + parsed.error() + ".");
  }
  return *std::move(parsed);
}

Fields::Fields(nlohmann::json& object, const std::vector<std::string_view>& known,
               std::optional<Refusal>& fault, std::string prefix)
    : object_(object), fault_(fault), prefix_(std::move(prefix)) {
  if (!fault_ && !object.is_object()) {
    fault_ = {Refused::kBadRequest,
              (prefix_.empty() ? "The body" : "`" + prefix_ + "`") + " must be a JSON object."};
  }
  prefix_ += prefix_.empty() ? "" : ".";
  for (auto it = object.begin(); !fault_ && it != object.end(); ++it) {
    if (std::ranges::find(known, it.key()) == known.end()) {
      const std::string name = shown(it.key());
      const std::string_view nearest = likely_meant(name, known);
      fault_ = {
          Refused::kUnknownField,
          fmt::format("There is no field `{}{}`; {}", prefix_, name,
                      !nearest.empty() ? fmt::format("did you mean `{}`?", nearest)
                      : known.empty()  ? "this route takes none."
                                       : fmt::format("there are: {}.", fmt::join(known, ", ")))};
    }
  }
}

void Fields::fail(const std::string& key, std::string_view message) {
  if (!fault_) {
    fault_ = {Refused::kBadRequest, fmt::format("`{}{}` {}.", prefix_, key, message)};
  }
}

nlohmann::json* Fields::find(const std::string& key,
                             bool (nlohmann::json::*is_right)() const noexcept,
                             std::string_view expected) {
  const auto found = object_.find(key);
  if (found == object_.end() || found->is_null()) {
    return nullptr;
  }
  if (!((*found).*is_right)()) {
    fail(key, fmt::format("must be {}", expected));
    return nullptr;
  }
  return &*found;
}

std::optional<std::string> Fields::text(const std::string& key) {
  nlohmann::json* value = find(key, &nlohmann::json::is_string, "a string");
  return value != nullptr ? std::optional(std::move(value->get_ref<std::string&>())) : std::nullopt;
}

std::string Fields::required_text(const std::string& key) {
  std::optional<std::string> value = text(key);
  if (!value) {
    fail(key, "is missing");
  }
  return std::move(value).value_or("");
}

std::optional<std::string> Fields::handle(const std::string& key) {
  std::optional<std::string> value = text(key);
  if (value && !is_handle(*value)) {
    fail(key, fmt::format("must be {}", kHandleRule));
  }
  return value;
}

std::optional<bool> Fields::flag(const std::string& key) {
  const nlohmann::json* value = find(key, &nlohmann::json::is_boolean, "true or false");
  return value != nullptr ? std::optional(value->get<bool>()) : std::nullopt;
}

std::optional<double> Fields::positive(const std::string& key) {
  const nlohmann::json* value = find(key, &nlohmann::json::is_number, "a number");
  if (value != nullptr && value->get<double>() <= 0) {
    fail(key, "must be above zero");
    return std::nullopt;
  }
  return value != nullptr ? std::optional(value->get<double>()) : std::nullopt;
}

std::optional<std::uint64_t> Fields::whole(const std::string& key, std::uint64_t least,
                                           std::uint64_t most) {
  const nlohmann::json* value = find(key, &nlohmann::json::is_number, "a number");
  if (value == nullptr) {
    return std::nullopt;
  }
  const auto number = value->get<double>();
  if (number != std::trunc(number) || number < static_cast<double>(least) ||
      number > static_cast<double>(most)) {
    fail(key, fmt::format("must be a whole number from {} to {}", least, most));
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(number);
}

nlohmann::json* Fields::list(const std::string& key) {
  return find(key, &nlohmann::json::is_array, "an array");
}

nlohmann::json* Fields::object(const std::string& key) {
  return find(key, &nlohmann::json::is_object, "an object");
}

}  // namespace snipgate::worker

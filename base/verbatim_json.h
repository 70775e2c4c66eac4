// Writes JSON that contains values which are JSON text already. A snippet's `result` and its JSON
// inputs are passed on this way, because parsing them would round a long integer.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate {

// Stands for `text`, which must be valid JSON, in a document for `dump_with_verbatim`.
inline nlohmann::ordered_json verbatim_json(std::string_view text) {
  return nlohmann::ordered_json::binary(std::vector<std::uint8_t>(text.begin(), text.end()));
}

// Compact, and in ASCII apart from the verbatim values. Invalid UTF-8 is replaced.
inline std::string dump_with_verbatim(const nlohmann::ordered_json& value) {
  if (value.is_binary()) {
    return {value.get_binary().begin(), value.get_binary().end()};
  }
  if (!value.is_structured()) {
    return value.dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
  }
  std::string text = value.is_object() ? "{" : "[";
  for (auto member = value.begin(); member != value.end(); ++member) {
    text += member == value.begin() ? "" : ",";
    text += value.is_object() ? dump_with_verbatim(member.key()) + ":" : "";
    text += dump_with_verbatim(*member);
  }
  text += value.is_object() ? '}' : ']';
  return text;
}

}  // namespace snipgate

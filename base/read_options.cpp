#include "base/read_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string_view>
#include <utility>

#include "snipgate/printable.h"

namespace snipgate {
namespace {

using TextOption = std::optional<std::string> InputOptions::*;

constexpr auto kTextOptions = std::to_array<std::pair<std::string_view, TextOption>>({
    {"encoding", &InputOptions::encoding},
    {"separator", &InputOptions::separator},
    {"decimal", &InputOptions::decimal},
    {"sheet", &InputOptions::sheet},
});

bool is_separator(const std::string& text) {
  const auto mark = static_cast<unsigned char>(text.size() == 1 ? text.front() : 0);
  return text == "tab" || mark == '\t' || mark == ' ' || (std::ispunct(mark) != 0 && mark != '"');
}

std::optional<std::string> set_read_option(InputOptions& options, const std::string& key,
                                           const nlohmann::json& value) {
  const auto is_text = [](const nlohmann::json& it) { return it.is_string(); };
  const auto text = std::ranges::find(kTextOptions, key, [](const auto& it) { return it.first; });
  if (text == kTextOptions.end() && key != "header" && key != "text_columns") {
    constexpr std::size_t kLongestShown = 40;
    return fmt::format(
        "`{}` is no read option; they are encoding, separator, decimal, header, sheet and "
        "text_columns",
        printable(key.substr(0, kLongestShown)));
  }
  if (value.is_null()) {
    return std::nullopt;
  }
  if (text != kTextOptions.end()) {
    if (!is_text(value)) {
      return fmt::format("the option `{}` must be text", key);
    }
    options.*text->second = value.get<std::string>();
  } else if (key == "text_columns") {
    if (!value.is_array() || !std::all_of(value.begin(), value.end(), is_text)) {
      return "the option `text_columns` must be a list of column names";
    }
    options.text_columns = value.get<std::vector<std::string>>();
  } else if (value == "none") {
    options.header = 0;
  } else if (value.is_number_integer() && value >= 1 && value <= UINT32_MAX) {
    options.header = value.get<std::uint32_t>();
  } else {
    return "the option `header` must be the number of a row, counted from 1, or `none`";
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> error_in_read_options(const InputOptions& options) {
  if (options.separator && !is_separator(*options.separator)) {
    return "the option `separator` must be one punctuation mark other than `\"`, a space, or `tab`";
  }
  if (options.decimal && options.decimal != "." && options.decimal != ",") {
    return "the option `decimal` must be `.` or `,`";
  }
  for (const auto& [key, member] : kTextOptions) {
    if (options.*member == "") {
      return fmt::format("the option `{}` is empty", key);
    }
  }
  return std::nullopt;
}

tl::expected<InputOptions, std::string> parse_read_options(const nlohmann::json& object) {
  if (!object.is_object()) {
    return tl::unexpected(std::string("the read options must be a JSON object"));
  }
  InputOptions options;
  for (const auto& [key, value] : object.items()) {
    if (auto error = set_read_option(options, key, value)) {
      return tl::unexpected(*std::move(error));
    }
  }
  if (auto error = error_in_read_options(options)) {
    return tl::unexpected(*std::move(error));
  }
  return options;
}

std::string read_options_text(const InputOptions& options) {
  nlohmann::json object;
  for (const auto& [key, member] : kTextOptions) {
    if (const std::optional<std::string>& text = options.*member) {
      object[std::string(key)] = *text;
    }
  }
  if (options.header) {
    object["header"] =
        *options.header == 0 ? nlohmann::json("none") : nlohmann::json(*options.header);
  }
  if (!options.text_columns.empty()) {
    object["text_columns"] = options.text_columns;
  }
  return object.is_null() ? ""
                          : object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace snipgate

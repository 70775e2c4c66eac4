#include "executor/calls/arguments.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/json_reader.h"
#include "base/json_text.h"
#include "executor/frames.h"
#include "executor/outputs/table_decoder.h"

namespace snipgate::executor {
namespace {

// No kind of array has more.
constexpr std::uint64_t kMostBuffersPerColumn = 4;

std::string with_null_for_non_finite(std::string_view text) {
  constexpr std::array<std::string_view, 3> kWords = {"NaN", "Infinity", "-Infinity"};
  std::string strict;
  for (bool in_string = false; !text.empty();) {
    const auto* word = std::find_if(kWords.begin(), kWords.end(), [&](std::string_view it) {
      return !in_string && text.starts_with(it);
    });
    const bool is_word = word != kWords.end();
    const std::string_view token =
        is_word ? *word : text.substr(0, in_string && text.front() == '\\' ? 2 : 1);
    strict += is_word ? "null" : token;
    in_string = in_string != (token == "\"");
    text.remove_prefix(token.size());
  }
  return strict;
}

// Whether the JSON accounts for each of a table's columns, and for no other.
bool is_layout(std::string_view text, std::size_t columns) {
  // Itself and its four keys, and for each column a label and its objects.
  const auto parsed = read_json(with_null_for_non_finite(text),
                                {.verbatim = {"objects", "*"}, .most_values = 5 + (2 * columns)});
  if (!parsed || !parsed->is_object() || parsed->size() != (parsed->contains("objects") ? 4 : 3)) {
    return false;
  }
  const auto part = [&parsed](const char* key) { return parsed->value(key, nlohmann::json()); };
  const nlohmann::json objects = parsed->value("objects", nlohmann::json::object());
  if (!objects.is_object()) {
    return false;
  }
  for (const auto& column : objects.items()) {
    if (parse_unsigned(column.key()).value_or(columns) >= columns ||
        !column.value().get_ref<const std::string&>().starts_with('[')) {
      return false;
    }
  }
  const auto holds_labels = [](const nlohmann::json& list) {
    return list.is_array() && std::all_of(list.begin(), list.end(), [](const nlohmann::json& it) {
             return it.is_primitive();
           });
  };
  const nlohmann::json index = part("index");
  const nlohmann::json labels = part("columns");
  const nlohmann::json series = part("series");
  return holds_labels(index) && holds_labels(labels) && index.size() + labels.size() == columns &&
         series.is_boolean() && (!series.get<bool>() || labels.size() == 1);
}

tl::expected<HostArgument, ArgumentError> decode_argument(std::string_view payload,
                                                          const TableLimits& limits) {
  const auto malformed = tl::unexpected(ArgumentError::kMalformed);
  // The keyword, the layout, the head and the labels come before the columns' buffers.
  const auto fields = decode_fields(payload, 4 + (kMostBuffersPerColumn * limits.columns));
  if (!fields || fields->size() < 2 || !fits(ColumnType::kText, fields->front())) {
    return malformed;
  }
  const std::string_view text = (*fields)[1];
  if (std::ranges::any_of(text, [](char c) { return c < ' ' || c > '~'; }) ||
      !is_json_value(text)) {
    return malformed;
  }
  HostArgument argument{.keyword = std::string(fields->front()), .json = std::string(text)};
  if (fields->size() == 2) {
    return argument;
  }
  auto table = decode_table((*fields)[2],
                            std::vector<std::string>(fields->begin() + 3, fields->end()), limits);
  if (!table) {
    return table.error().code == ErrorCode::kMalformedOutput
               ? malformed
               : tl::unexpected(ArgumentError::kTooLarge);
  }
  if (!is_layout(text, table->columns.size())) {
    return malformed;
  }
  argument.table = *std::move(table);
  return argument;
}

}  // namespace

TableLimits argument_table_limits(const Limits& limits) {
  // The policy's caps on the table that a run returns say nothing about a call's.
  const std::uint64_t bytes = limits.calls.bytes;
  return {.rows = bytes,
          .columns = std::max(limits.table.columns, TableLimits().columns),
          .bytes = bytes,
          .cells = bytes};
}

tl::expected<std::vector<HostArgument>, ArgumentError> decode_arguments(std::string_view payload,
                                                                        const Limits& limits) {
  if (payload.size() > limits.calls.bytes) {
    return tl::unexpected(ArgumentError::kTooLarge);
  }
  const auto fields = decode_fields(payload, kMostArguments);
  if (!fields) {
    return tl::unexpected(ArgumentError::kMalformed);
  }
  std::vector<HostArgument> arguments;
  std::set<std::string> keywords;
  for (const std::string_view field : *fields) {
    auto argument = decode_argument(field, argument_table_limits(limits));
    if (!argument) {
      return tl::unexpected(argument.error());
    }
    if (argument->keyword.empty() ? !keywords.empty()
                                  : !keywords.insert(argument->keyword).second) {
      return tl::unexpected(ArgumentError::kMalformed);
    }
    arguments.push_back(*std::move(argument));
  }
  return arguments;
}

bool is_json_value(std::string_view text) {
  // The parser would take a NUL for the end.
  return text.find('\0') == std::string_view::npos &&
         (!error_in_json(text) || !error_in_json(with_null_for_non_finite(text)));
}

}  // namespace snipgate::executor

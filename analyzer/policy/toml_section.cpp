#include "analyzer/policy/toml_section.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <tuple>

#include "analyzer/policy/spelling.h"
#include "analyzer/source/text.h"

namespace snipgate {
namespace {

constexpr std::ptrdiff_t kMostKeyParts = 32;
constexpr std::size_t kMostErrors = 1000;
// As deep as "rules.literal-data.hint".
constexpr int kDeepestKey = 3;

// toml++ bounds the nesting of values but not that of dotted keys, and walks both by recursion.
// Gives the line of such a key, which cannot span lines.
std::optional<std::size_t> line_of_deep_key(std::string_view text) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_field(text, "\n");
    if (std::count(line.begin(), line.end(), '.') < kMostKeyParts) {
      continue;
    }
    static const RE2 kDeepKey(
        fmt::format(R"((?:\.[ \t]*(?:[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*')[ \t]*){{{}}})",
                    kMostKeyParts),
        RE2::Latin1);
    if (RE2::PartialMatch({line.data(), line.size()}, kDeepKey)) {
      return number;
    }
  }
  return std::nullopt;
}

TomlPlace place_of(const toml::source_region& where) {
  const toml::source_position begin = where.begin ? where.begin : toml::source_position{1, 1};
  const toml::source_position end = std::max(begin, where.end);
  return {begin.line, begin.column, end.line, end.column};
}

void collect_written(const toml::table& table, const std::string& prefix, int depth,
                     std::vector<TomlEntry>& found) {
  for (const auto& [name, node] : table) {
    // In quotes, it is one unknown key, and not the path that it looks like.
    if (name.str().find('.') != std::string_view::npos) {
      continue;
    }
    const std::string key = prefix + std::string(name.str());
    found.push_back({key, node.value_exact<std::string>().value_or(""),
                     place_of(node.is_table() ? name.source() : node.source())});
    if (const toml::table* inner = node.as_table(); inner != nullptr && depth < kDeepestKey) {
      collect_written(*inner, key + ".", depth + 1, found);
    } else if (const toml::array* list = node.as_array()) {
      for (const toml::node& element : *list) {
        if (const auto* text = element.as_string()) {
          found.push_back({key, text->get(), place_of(element.source()), true});
        }
      }
    }
  }
}

}  // namespace

TomlFile::TomlFile(std::string_view path, std::string_view text) : path_(path) {
  const auto fail_syntax = [this](std::size_t line, std::string message) {
    const toml::source_position start{static_cast<toml::source_index>(line), 1};
    fail({start, start}, TomlError{TomlErrorKind::kSyntax, std::move(message)});
  };
  // toml++ would report a NUL as an unexpected character, which hides the cause.
  if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos) {
    const auto line = std::ranges::count(text.substr(0, nul), '\n') + 1;
    fail_syntax(line, "there is a NUL byte, so this is not UTF-8 text; save it as UTF-8");
    return;
  }
  if (const std::optional<std::size_t> line = line_of_deep_key(text)) {
    fail_syntax(*line, fmt::format("a dotted name has more than {} parts", kMostKeyParts));
    return;
  }
  try {
    root_ = toml::parse(text);
  } catch (const toml::parse_error& cause) {
    fail(cause.source(),
         TomlError{TomlErrorKind::kSyntax, fmt::format("not valid TOML: {}", cause.description())});
  }
}

std::string TomlFile::place(const toml::source_region& where) const {
  return fmt::format("{}:{}", path_, std::max<std::uint32_t>(where.begin.line, 1));
}

bool TomlFile::is_full() const { return errors_.size() >= kMostErrors; }

void TomlFile::fail(const toml::source_region& where, std::string_view message) {
  fail(where, TomlError{TomlErrorKind::kBadValue, std::string(message)});
}

void TomlFile::fail(const toml::source_region& where, TomlError error) {
  if (!error_) {
    error_ = fmt::format("{}: {}", place(where), error.full_message());
  }
  if (!is_full()) {
    error.place = place_of(where);
    errors_.push_back(std::move(error));
  }
}

const toml::node* TomlSection::find(std::string_view key) {
  asked_.push_back(key);
  return table_->get(key);
}

void TomlSection::fail_at(const toml::source_region& where, std::string_view key, TomlError error) {
  error.key = prefix_ + std::string(key);
  error.message = fmt::format("`{}` {}", error.key, error.message);
  file_->fail(where, std::move(error));
}

void TomlSection::fail(std::string_view key, std::string_view message) {
  const toml::node* node = table_->get(key);
  fail_at(node != nullptr ? node->source() : table_->source(), key,
          {TomlErrorKind::kBadValue, std::string(message)});
}

void TomlSection::fail(std::string_view key, TomlError error) {
  const toml::node* node = table_->get(key);
  const toml::array* list = node != nullptr && !file_->is_full() ? node->as_array() : nullptr;
  bool selected = false;
  for (std::size_t at = 0; list != nullptr && at < list->size(); ++at) {
    if (const auto* text = (*list)[at].as_string(); text != nullptr && text->get() == error.text) {
      fail_at(text->source(), key, error);
      selected = true;
    }
  }
  if (!selected) {
    fail_at(node != nullptr ? node->source() : table_->source(), key, std::move(error));
  }
}

std::optional<bool> TomlSection::flag(std::string_view key) {
  const toml::node* node = find(key);
  if (node != nullptr && !node->is_boolean()) {
    fail(key, TomlError{TomlErrorKind::kWrongType, "must be true or false"});
  }
  return node != nullptr ? node->value_exact<bool>() : std::nullopt;
}

std::optional<std::int64_t> TomlSection::integer(std::string_view key, std::int64_t least,
                                                 std::int64_t most) {
  const toml::node* node = find(key);
  if (node == nullptr) {
    return std::nullopt;
  }
  const std::optional<std::int64_t> value = node->value_exact<std::int64_t>();
  if (!value || *value < least || *value > most) {
    fail(key, TomlError{value ? TomlErrorKind::kOutOfRange : TomlErrorKind::kWrongType,
                        fmt::format("must be a whole number from {} to {}", least, most)});
    return std::nullopt;
  }
  return value;
}

std::optional<std::string> TomlSection::text(std::string_view key) {
  const toml::node* node = find(key);
  if (node != nullptr && !node->is_string()) {
    fail(key, TomlError{TomlErrorKind::kWrongType, "must be a string in quotes"});
  }
  return node != nullptr ? node->value_exact<std::string>() : std::nullopt;
}

std::optional<std::vector<std::string>> TomlSection::texts(std::string_view key) {
  const toml::node* node = find(key);
  if (node == nullptr) {
    return std::nullopt;
  }
  const TomlError wrong{TomlErrorKind::kWrongType,
                        R"(must be a list of strings, such as ["a", "b"])"};
  const toml::array* array = node->as_array();
  if (array == nullptr) {
    fail(key, wrong);
    return std::nullopt;
  }
  std::vector<std::string> values;
  for (const toml::node& element : *array) {
    if (const auto* text = element.as_string()) {
      values.push_back(text->get());
    } else {
      fail_at(element.source(), key, wrong);
    }
  }
  return values;
}

std::optional<std::size_t> TomlSection::index_in(std::string_view key, std::string_view value,
                                                 std::span<const std::string_view> options) {
  const auto found = std::ranges::find(options, value);
  if (found == options.end()) {
    fail(key,
         TomlError{.message = fmt::format(R"(cannot be "{}"; it takes "{}")", value,
                                          fmt::join(options, R"(", ")")),
                   .nearest = std::string(likely_meant(value, {options.begin(), options.end()})),
                   .text = std::string(value)});
    return std::nullopt;
  }
  return found - options.begin();
}

std::optional<std::size_t> TomlSection::choice(std::string_view key,
                                               std::span<const std::string_view> options) {
  const std::optional<std::string> value = text(key);
  return value ? index_in(key, *value, options) : std::nullopt;
}

std::optional<std::vector<std::size_t>> TomlSection::choices(
    std::string_view key, std::span<const std::string_view> options) {
  const std::optional<std::vector<std::string>> values = texts(key);
  if (!values) {
    return std::nullopt;
  }
  std::vector<std::size_t> indices;
  for (const std::string& value : *values) {
    if (const std::optional<std::size_t> index = index_in(key, value, options)) {
      indices.push_back(*index);
    }
  }
  return indices;
}

TomlSection TomlSection::section(std::string_view key) {
  static const toml::table kEmpty;
  const toml::node* node = find(key);
  const toml::table* table = node != nullptr ? node->as_table() : nullptr;
  if (node != nullptr && table == nullptr) {
    fail(key,
         TomlError{TomlErrorKind::kWrongType,
                   fmt::format("must be a table: write [{}{}] and its keys below", prefix_, key)});
  }
  return {*file_, table != nullptr ? *table : kEmpty, fmt::format("{}{}.", prefix_, key)};
}

std::vector<TomlSection> TomlSection::sections(std::string_view key) {
  std::vector<TomlSection> found;
  const toml::node* node = find(key);
  if (node == nullptr) {
    return found;
  }
  if (!node->is_array_of_tables() && !(node->is_array() && node->as_array()->empty())) {
    fail(key, TomlError{TomlErrorKind::kWrongType, "must be a list of tables"});
    return found;
  }
  for (const toml::node& element : *node->as_array()) {
    found.push_back({*file_, *element.as_table(), fmt::format("{}{}.", prefix_, key)});
  }
  return found;
}

std::vector<std::string_view> TomlSection::keys() const {
  std::vector<std::string_view> found;
  for (const auto& [key, value] : *table_) {
    found.push_back(key.str());
  }
  return found;
}

std::vector<TomlEntry> TomlSection::written() const {
  std::vector<TomlEntry> found;
  collect_written(*table_, "", 1, found);
  std::ranges::stable_sort(found, [](const TomlEntry& a, const TomlEntry& b) {
    return std::tie(a.place.line, a.place.column) < std::tie(b.place.line, b.place.column);
  });
  return found;
}

TomlPlace TomlSection::place() const { return place_of(table_->source()); }

void TomlSection::finish() {
  for (const auto& [name, node] : *table_) {
    const std::string_view key = name.str();
    if (std::ranges::find(asked_, key) != asked_.end()) {
      continue;
    }
    TomlError error{TomlErrorKind::kUnknownKey, "is not a known key",
                    std::string(likely_meant(key, asked_))};
    if (error.nearest.empty()) {
      error.message += fmt::format("; the keys here are {}", fmt::join(asked_, ", "));
    }
    fail_at(name.source(), key, std::move(error));
  }
}

}  // namespace snipgate

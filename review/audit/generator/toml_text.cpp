#include "review/audit/generator/toml_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <vector>

namespace snipgate::review {
namespace {

constexpr std::size_t kWidth = 100;
constexpr std::string_view kLongQuote = R"(""")";

template <typename Words>
std::vector<std::string> wrapped(const Words& words, std::size_t width) {
  std::vector<std::string> lines;
  for (const std::string& word : words) {
    if (lines.empty() || lines.back().size() + 1 + word.size() > width) {
      lines.push_back(word);
    } else {
      lines.back() += " " + word;
    }
  }
  return lines;
}

bool fits(const std::string& line) { return line.size() <= kWidth + 1; }

}  // namespace

std::string toml_words(std::string_view key, const std::set<std::string>& words) {
  if (words.empty()) {
    return "";
  }
  std::string line = fmt::format("{} = \"{}\"\n", key, fmt::join(words, " "));
  // A backslash swallows the line end, so the value is words and single spaces either way.
  return fits(line) ? line
                    : fmt::format("{0} = {1}\n{2}{1}\n", key, kLongQuote,
                                  fmt::join(wrapped(words, kWidth - kLongQuote.size()), " \\\n"));
}

std::string toml_array(std::string_view key, const std::set<std::string>& texts) {
  if (texts.empty()) {
    return "";
  }
  std::vector<std::string> items;
  items.reserve(texts.size());
  for (const std::string& text : texts) {
    items.push_back(fmt::format("\"{}\",", text));
  }
  std::string line = fmt::format("{} = [\"{}\"]\n", key, fmt::join(texts, "\", \""));
  return fits(line)
             ? line
             : fmt::format("{} = [\n  {}\n]\n", key, fmt::join(wrapped(items, kWidth - 2), "\n  "));
}

std::string toml_mapping(std::string_view key, const std::map<std::string, std::string>& pairs) {
  if (pairs.empty()) {
    return "";
  }
  static const RE2 kBareKey(R"(\w+)");
  std::vector<std::string> items;
  items.reserve(pairs.size());
  for (const auto& [name, text] : pairs) {
    const std::string_view quote = RE2::FullMatch(name, kBareKey) ? "" : "\"";
    items.push_back(fmt::format("{0}{1}{0} = \"{2}\"", quote, name, text));
  }
  std::string line = fmt::format("{} = {{ {} }}\n", key, fmt::join(items, ", "));
  // An inline table cannot span lines; dotted keys make the same table.
  return fits(line) ? line
                    : fmt::format("{}.{}\n", key, fmt::join(items, fmt::format("\n{}.", key)));
}

}  // namespace snipgate::review

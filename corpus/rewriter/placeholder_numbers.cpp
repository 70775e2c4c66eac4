#include "corpus/rewriter/placeholder_numbers.h"

#include <array>

#include "base/replace_all.h"

namespace snipgate::corpus::rewriter {
namespace {

struct PlaceholderNumber {
  std::string_view placeholder;
  std::string_view number;
};

constexpr std::array<PlaceholderNumber, 3> kPlaceholderNumbers = {
    {{"${folder}", "9730418265"}, {"${port}", "9730418266"}, {"${descriptor}", "9730418267"}}};

}  // namespace

std::string with_placeholder_numbers(std::string_view source) {
  std::string text(source);
  for (const auto& [placeholder, number] : kPlaceholderNumbers) {
    replace_all(text, placeholder, number);
  }
  return text;
}

std::string with_placeholders(std::string_view text) {
  std::string source(text);
  for (const auto& [placeholder, number] : kPlaceholderNumbers) {
    replace_all(source, number, placeholder);
  }
  return source;
}

std::size_t placeholder_number_length(std::string_view text) {
  for (const PlaceholderNumber& it : kPlaceholderNumbers) {
    if (text.starts_with(it.number)) {
      return it.number.size();
    }
  }
  return 0;
}

}  // namespace snipgate::corpus::rewriter

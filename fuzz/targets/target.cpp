#include "fuzz/targets/target.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "base/table.h"

namespace snipgate::fuzz {

Target target_named(std::string_view name) {
  constexpr auto kTargets = std::to_array<std::pair<std::string_view, Target>>({
      {"source", fuzz_source},
      {"policy", fuzz_policy},
      {"strings", fuzz_strings},
      {"decoder", fuzz_decoder},
      {"prompts", fuzz_prompts},
      {"wire", fuzz_wire},
  });
  std::string names;
  for (const auto& [known, target] : kTargets) {
    if (known == name) {
      return target;
    }
    names.append(" ").append(known);
  }
  fmt::print(stderr, "there is no target \"{}\"; the targets are:{}\n", name, names);
  std::_Exit(2);
}

void require(bool holds, std::string_view promise) {
  if (!holds) {
    fmt::print(stderr, "broken promise: {}\n", promise);
    std::abort();
  }
}

std::uint8_t take_setting(std::string_view& input) {
  if (input.empty()) {
    return 0;
  }
  const auto setting = static_cast<std::uint8_t>(input.front());
  input.remove_prefix(1);
  return setting;
}

std::string_view take_part(std::string_view& input, char separator) {
  const std::string_view part = input.substr(0, input.find(separator));
  input.remove_prefix(std::min(part.size() + 1, input.size()));
  return part;
}

bool has_foreign_word(std::string_view text) {
  return text.find(kForeignWord) != std::string_view::npos;
}

// Comparisons that libFuzzer traces would take most of a target's time here.
#ifdef __clang__
[[clang::no_sanitize("coverage")]]
#endif
bool is_safe_to_print(std::string_view text) {
  unsigned char previous = 0;
  for (const unsigned char byte : text) {
    const bool is_c1 = previous == 0xC2 && byte < 0xA0;
    if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F || is_c1) {
      return false;
    }
    previous = byte;
  }
  return fits(ColumnType::kText, text);
}

}  // namespace snipgate::fuzz

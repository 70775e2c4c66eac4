#include "analyzer/source/identifier.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "analyzer/source/encoding.h"

namespace snipgate {
namespace {

utf8proc_category_t category_of(char32_t c) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(c));
}

// Letters that XID leaves out: pattern syntax, and those whose NFKC form holds a space.
bool is_excluded_letter(char32_t c) {
  return c == 0x037A || c == 0x2E2F || (c >= 0xFC5E && c <= 0xFC63) || c == 0xFDFA || c == 0xFDFB ||
         (c >= 0xFE70 && c <= 0xFE7E && c % 2 == 0);
}

bool is_identifier_letter(char32_t c) {
  switch (category_of(c)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL:
      return !is_excluded_letter(c);
    default:  // Other_ID_Start
      return c == 0x1885 || c == 0x1886 || c == 0x2118 || c == 0x212E;
  }
}

// Canonical decomposition and ordering. utf8proc's own ordering is quadratic in a run of marks.
std::vector<utf8proc_int32_t> decompose(std::string_view name, utf8proc_option_t options) {
  constexpr utf8proc_ssize_t kLongestDecomposition = 18;
  std::vector<utf8proc_int32_t> points;
  for (CodePoint next; (next = first_code_point(name)).length != 0;
       name.remove_prefix(next.length)) {
    const std::size_t size = points.size();
    points.resize(size + kLongestDecomposition);
    const utf8proc_ssize_t added =
        utf8proc_decompose_char(static_cast<utf8proc_int32_t>(next.value), &points[size],
                                kLongestDecomposition, options, nullptr);
    points.resize(size + std::clamp<utf8proc_ssize_t>(added, 0, kLongestDecomposition));
  }
  const auto rank = [](utf8proc_int32_t c) { return utf8proc_get_property(c)->combining_class; };
  for (auto run = points.begin(); run != points.end();) {
    const auto end = std::find_if(run, points.end(), [&](auto c) { return rank(c) == 0; });
    std::stable_sort(run, end, [&](auto a, auto b) { return rank(a) < rank(b); });
    run = end == points.end() ? end : end + 1;
  }
  return points;
}

}  // namespace

std::string normalise_identifier(std::string_view name) {
  if (std::ranges::all_of(name, is_ascii)) {
    return std::string(name);
  }
  const auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT);
  std::vector<utf8proc_int32_t> points = decompose(name, options);
  std::string normal;
  // utf8proc swallows U+11A7 after a Hangul syllable. It composes with nothing, so cut before it.
  for (auto run = points.begin(); run != points.end();) {
    const auto end = std::find(run + 1, points.end(), 0x11A7);
    const utf8proc_ssize_t count = utf8proc_normalize_utf32(&*run, end - run, options);
    for (utf8proc_ssize_t i = 0; i < count; ++i) {
      append_utf8(normal, static_cast<char32_t>(run[i]));
    }
    run = end;
  }
  return normal;
}

bool starts_identifier(char32_t c) {
  // These letters decompose to a leading mark.
  const bool only_continues = c == 0x0E33 || c == 0x0EB3 || c == 0xFF9E || c == 0xFF9F;
  return c == '_' || (is_identifier_letter(c) && !only_continues);
}

bool continues_identifier(char32_t c) {
  switch (category_of(c)) {
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ND:
    case UTF8PROC_CATEGORY_PC:
      return true;
    default:  // with Other_ID_Continue
      return is_identifier_letter(c) || c == 0x00B7 || c == 0x0387 ||
             (c >= 0x1369 && c <= 0x1371) || c == 0x19DA;
  }
}

}  // namespace snipgate

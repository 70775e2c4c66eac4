#include "api/render/line_hashes.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <unordered_map>

#include "analyzer/source/text.h"

namespace snipgate {
namespace {

constexpr std::uintmax_t kMostHashedBytes = std::uintmax_t{4} << 20U;
constexpr std::size_t kMostHashedLines = 50'000;
// A line's hash is a polynomial over this many UTF-16 units from its start, without blanks.
constexpr std::size_t kHashedUnits = 100;
constexpr std::uint64_t kLineHashBase = 37;
constexpr char16_t kEndOfFileUnit = 0xFFFF;

std::string start_of_file(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) {
    return "";
  }
  std::string text(static_cast<std::size_t>(std::min(size, kMostHashedBytes)), '\0');
  std::ifstream stream(path, std::ios::binary);
  stream.read(text.data(), static_cast<std::streamsize>(text.size()));
  text.resize(static_cast<std::size_t>(stream.gcount()));
  return text;
}

// Removes the first character, and appends what is hashed of it.
void take_hashed_units(std::string_view& text, std::u16string& units) {
  utf8proc_int32_t point = 0;
  const utf8proc_ssize_t length =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                       static_cast<utf8proc_ssize_t>(text.size()), &point);
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::max<utf8proc_ssize_t>(length, 1));
  if (length < 1) {
    units += u'\uFFFD';
  } else if (point > 0xFFFF) {
    units += static_cast<char16_t>(0xD800 + ((point - 0x10000) / 0x400));
    units += static_cast<char16_t>(0xDC00 + (point % 0x400));
  } else if (point != ' ' && point != '\t') {
    units += point == '\r' ? u'\n' : static_cast<char16_t>(point);
  }
}

std::uint64_t hash_at_start_of(std::string_view text) {
  std::u16string units;
  while (!text.empty() && units.size() < kHashedUnits) {
    take_hashed_units(text, units);
  }
  units += kEndOfFileUnit;
  units.resize(kHashedUnits);
  std::uint64_t hash = 0;
  for (const char16_t unit : units) {
    hash = (hash * kLineHashBase) + unit;
  }
  return hash;
}

}  // namespace

std::vector<std::string> line_hashes(const std::string& path) {
  const std::string text = start_of_file(path);
  std::vector<std::string> hashes;
  std::unordered_map<std::uint64_t, std::size_t> counts;
  for (std::size_t at = 0; at < text.size() && hashes.size() < kMostHashedLines;
       at = after_line(text, line_from(text, at))) {
    const std::uint64_t hash = hash_at_start_of(std::string_view(text).substr(at));
    hashes.push_back(fmt::format("{:x}:{}", hash, ++counts[hash]));
  }
  return hashes;
}

}  // namespace snipgate

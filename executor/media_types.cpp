#include "executor/media_types.h"

#include <re2/re2.h>
#include <strings.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "executor/json_text.h"
#include "executor/svg.h"

namespace snipgate::executor {
namespace {

using namespace std::string_view_literals;

bool is_utf8_text(std::string_view text) {
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &character);
    if (size <= 0 || character == 0) {
      return false;
    }
    text.remove_prefix(size);
  }
  return true;
}

// Each binary type is known by both its ends, so that a file that was cut short does not pass.

bool is_png(std::string_view content) {
  return content.starts_with("\x89PNG\r\n\x1a\n\0\0\0\rIHDR"sv) &&
         content.ends_with("IEND\xae\x42\x60\x82");
}

bool is_jpeg(std::string_view content) {
  return content.starts_with("\xff\xd8\xff") && content.ends_with("\xff\xd9");
}

// Nothing is inflated: a ZIP archive holds the names of its members as they are.
bool is_xlsx(std::string_view content) {
  constexpr std::size_t kEndRecordBytes = 22;
  return content.starts_with("PK\3\4") && content.size() > kEndRecordBytes &&
         content.substr(content.size() - kEndRecordBytes).starts_with("PK\5\6") &&
         content.rfind("[Content_Types].xml") != std::string_view::npos &&
         content.rfind("xl/workbook.xml") != std::string_view::npos;
}

bool is_json(std::string_view content) { return is_utf8_text(content) && !fault_in_json(content); }

bool is_svg(std::string_view content) { return is_utf8_text(content) && is_inert_svg(content); }

// harness/artifacts.py has the same extensions.
constexpr auto kMediaTypes = std::to_array<MediaType>({
    {".png", "image/png", is_png, "a whole PNG image"},
    {".jpg", "image/jpeg", is_jpeg, "a whole JPEG image"},
    {".jpeg", "image/jpeg", is_jpeg, "a whole JPEG image"},
    {".svg", "image/svg+xml", is_svg,
     "a plain SVG drawing, without script, animation or references to anything outside it"},
    {".csv", "text/csv", is_utf8_text, "UTF-8 text"},
    {".json", "application/json", is_json, "one valid JSON value in UTF-8 (NaN is not JSON)"},
    {".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", is_xlsx,
     "a whole xlsx workbook"},
});

}  // namespace

const MediaType* media_type_for(std::string_view name) {
  const std::string_view extension = name.substr(std::min(name.rfind('.'), name.size()));
  const auto* found = std::find_if(kMediaTypes.begin(), kMediaTypes.end(), [&](const auto& type) {
    return extension.size() == type.extension.size() &&
           strncasecmp(extension.data(), type.extension.data(), extension.size()) == 0;
  });
  return found == kMediaTypes.end() ? nullptr : found;
}

bool holds_formula(std::string_view csv) {
  static const RE2 signed_number(R"([+-](inf|[\d.]*([eE][+-]?\d+)?%?)[" ]*)");
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  csv.remove_prefix(csv.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  while (!csv.empty()) {
    // The reader chooses the separator, so a cell may start after any.
    std::string_view cell = csv.substr(0, csv.find_first_of(",;\t\r\n"));
    csv.remove_prefix(std::min(cell.size() + 1, csv.size()));
    cell.remove_prefix(std::min(cell.find_first_not_of("\" "), cell.size()));
    if (cell.starts_with('=') || cell.starts_with('@') ||
        ((cell.starts_with('+') || cell.starts_with('-')) &&
         !RE2::FullMatch({cell.data(), cell.size()}, signed_number))) {
      return true;
    }
  }
  return false;
}

}  // namespace snipgate::executor

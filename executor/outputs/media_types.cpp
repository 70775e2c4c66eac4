#include "executor/outputs/media_types.h"

#include <re2/re2.h>
#include <strings.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "base/json_text.h"
#include "executor/outputs/svg.h"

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

bool is_gif(std::string_view content) {
  return (content.starts_with("GIF87a") || content.starts_with("GIF89a")) && content.ends_with(';');
}

bool is_webp(std::string_view content) {
  constexpr std::size_t kHeaderBytes = 8;
  if (content.size() < kHeaderBytes || !content.starts_with("RIFF")) {
    return false;
  }
  std::size_t size = 0;
  for (std::size_t at = kHeaderBytes; at-- > 4;) {
    size = size << 8U | static_cast<unsigned char>(content[at]);
  }
  return content.substr(kHeaderBytes).starts_with("WEBP") && size == content.size() - kHeaderBytes;
}

bool is_pdf(std::string_view content) {
  return content.starts_with("%PDF-") &&
         content.substr(0, content.find_last_not_of(" \r\n") + 1).ends_with("%%EOF");
}

bool is_parquet(std::string_view content) {
  return content.size() > 8 && content.starts_with("PAR1") && content.ends_with("PAR1");
}

bool is_feather(std::string_view content) {
  return content.size() > 12 && content.starts_with("ARROW1") && content.ends_with("ARROW1");
}

// These two have no mark at their end.

bool is_gzip(std::string_view content) { return content.starts_with("\x1f\x8b\x08"); }

bool is_sqlite(std::string_view content) { return content.starts_with("SQLite format 3\0"sv); }

bool is_zip(std::string_view content) {
  constexpr std::size_t kEndRecordBytes = 22;
  constexpr std::size_t kLongestComment = 0xffff;
  const std::size_t end = content.rfind("PK\5\6");
  return content.starts_with("PK") && end != std::string_view::npos &&
         content.size() - end >= kEndRecordBytes &&
         content.size() - end <= kEndRecordBytes + kLongestComment;
}

// Nothing is inflated: a ZIP archive holds the names of its members as they are.
bool is_office_file(std::string_view content, std::string_view main_part) {
  return is_zip(content) && content.rfind("[Content_Types].xml") != std::string_view::npos &&
         content.rfind(main_part) != std::string_view::npos;
}

bool is_xlsx(std::string_view content) { return is_office_file(content, "xl/workbook.xml"); }

bool is_docx(std::string_view content) { return is_office_file(content, "word/document.xml"); }

bool is_pptx(std::string_view content) { return is_office_file(content, "ppt/presentation.xml"); }

bool is_json(std::string_view content) { return is_utf8_text(content) && !error_in_json(content); }

bool is_svg(std::string_view content) { return is_utf8_text(content) && is_inert_svg(content); }

bool is_json_lines(std::string_view content) {
  while (!content.empty()) {
    const std::string_view line = content.substr(0, content.find('\n'));
    if (line.find_first_not_of(" \r") != std::string_view::npos && !is_json(line)) {
      return false;
    }
    content.remove_prefix(std::min(line.size() + 1, content.size()));
  }
  return true;
}

bool is_anything(std::string_view /*content*/) { return true; }

constexpr std::string_view kText = "UTF-8 text";
constexpr std::string_view kJsonLines = "one valid JSON value on each line (NaN is not JSON)";
constexpr std::string_view kDatabase = "an SQLite database";

// The keys are those of kArtifactTypeNames in analyzer/policy/setting_list.h.
constexpr auto kMediaTypes = std::to_array<MediaType>({
    {"png", ".png", "image/png", is_png, "a whole PNG image"},
    {"jpeg", ".jpg", "image/jpeg", is_jpeg, "a whole JPEG image"},
    {"jpeg", ".jpeg", "image/jpeg", is_jpeg, "a whole JPEG image"},
    {"gif", ".gif", "image/gif", is_gif, "a whole GIF image"},
    {"webp", ".webp", "image/webp", is_webp, "a whole WebP image"},
    {"svg", ".svg", "image/svg+xml", is_svg,
     "a plain SVG drawing, without script, animation or references to anything outside it"},
    {"pdf", ".pdf", "application/pdf", is_pdf, "a whole PDF document"},
    {"txt", ".txt", "text/plain", is_utf8_text, kText},
    {"txt", ".log", "text/plain", is_utf8_text, kText},
    {"txt", ".tex", "text/plain", is_utf8_text, kText},
    {"md", ".md", "text/markdown", is_utf8_text, kText},
    {"html", ".html", "text/html", is_utf8_text, kText},
    {"html", ".htm", "text/html", is_utf8_text, kText},
    {"xml", ".xml", "application/xml", is_utf8_text, kText},
    {"csv", ".csv", "text/csv", is_utf8_text, kText},
    {"tsv", ".tsv", "text/tab-separated-values", is_utf8_text, kText},
    {"json", ".json", "application/json", is_json,
     "one valid JSON value in UTF-8 (NaN is not JSON)"},
    {"jsonl", ".jsonl", "application/x-ndjson", is_json_lines, kJsonLines},
    {"jsonl", ".ndjson", "application/x-ndjson", is_json_lines, kJsonLines},
    {"parquet", ".parquet", "application/vnd.apache.parquet", is_parquet, "a whole Parquet file"},
    {"feather", ".feather", "application/vnd.apache.arrow.file", is_feather, "a whole Arrow file"},
    {"sqlite", ".sqlite", "application/vnd.sqlite3", is_sqlite, kDatabase},
    {"sqlite", ".sqlite3", "application/vnd.sqlite3", is_sqlite, kDatabase},
    {"sqlite", ".db", "application/vnd.sqlite3", is_sqlite, kDatabase},
    {"xlsx", ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", is_xlsx,
     "a whole xlsx workbook"},
    {"docx", ".docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
     is_docx, "a whole docx document"},
    {"pptx", ".pptx", "application/vnd.openxmlformats-officedocument.presentationml.presentation",
     is_pptx, "a whole pptx presentation"},
    {"zip", ".zip", "application/zip", is_zip, "a whole ZIP archive"},
    {"gz", ".gz", "application/gzip", is_gzip, "gzip data"},
    {"other", "", kPlainBytes, is_anything, ""},
});

}  // namespace

std::span<const MediaType> media_types() { return kMediaTypes; }

const MediaType& media_type_for(std::string_view name) {
  const std::string_view extension = name.substr(std::min(name.rfind('.'), name.size()));
  return *std::find_if(kMediaTypes.begin(), std::prev(kMediaTypes.end()), [&](const auto& type) {
    return extension.size() == type.extension.size() &&
           strncasecmp(extension.data(), type.extension.data(), extension.size()) == 0;
  });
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

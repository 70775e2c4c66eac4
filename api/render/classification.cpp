// Writes a paste's classification as text or JSON.
#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "api/render/wording.h"
#include "snipgate/classify.h"

namespace snipgate {
namespace {

const char* paste_kind_name(PasteKind kind) {
  constexpr std::array kNames = {"none", "code", "formula", "table"};
  return kNames.at(static_cast<std::size_t>(kind));
}

const char* paste_delimiter_name(char delimiter) {
  return delimiter == '\t'  ? "tabs"
         : delimiter == ';' ? "semicolons"
         : delimiter == '|' ? "bars"
                            : "commas";
}

std::string classification_json(const Classification& found) {
  using Object = nlohmann::ordered_json;
  const bool table = found.kind == PasteKind::kTable;
  const Object object{
      {"version", 1},
      {"kind", paste_kind_name(found.kind)},
      {"language", found.language.empty() ? Object() : Object(found.language)},
      {"reason", found.reason},
      {"delimiter", found.delimiter ? Object(std::string(1, *found.delimiter)) : Object()},
      {"rows", table ? Object(found.rows) : Object()},
      {"columns", table ? Object(found.columns) : Object()}};
  return object.dump(-1, ' ', false, Object::error_handler_t::replace) + '\n';
}

std::string classification_text(const Classification& found) {
  std::string detail = found.kind == PasteKind::kCode ? found.language : found.reason;
  if (found.kind == PasteKind::kTable) {
    detail = fmt::format("{}, {}, {}",
                         found.delimiter ? paste_delimiter_name(*found.delimiter) : found.reason,
                         counted(found.rows, "row"), counted(found.columns, "column"));
  }
  return fmt::format("{} ({})\n", paste_kind_name(found.kind), detail);
}

}  // namespace

std::string render_classification(const Classification& classification, Format format) {
  return format == Format::kJson ? classification_json(classification)
                                 : classification_text(classification);
}

}  // namespace snipgate

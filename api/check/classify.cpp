#include "snipgate/classify.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "prompts/classify/paste.h"

namespace snipgate {
namespace {

PasteKind public_paste_kind(pastes::Kind kind) {
  switch (kind) {
    case pastes::Kind::kCode:
      return PasteKind::kCode;
    case pastes::Kind::kFormula:
      return PasteKind::kFormula;
    case pastes::Kind::kTable:
      return PasteKind::kTable;
    case pastes::Kind::kNone:
      break;
  }
  return PasteKind::kNone;
}

const char* paste_kind_name(PasteKind kind) {
  switch (kind) {
    case PasteKind::kCode:
      return "code";
    case PasteKind::kFormula:
      return "formula";
    case PasteKind::kTable:
      return "table";
    case PasteKind::kNone:
      break;
  }
  return "none";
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
    detail = fmt::format("{}, {} row{}, {} column{}",
                         found.delimiter ? paste_delimiter_name(*found.delimiter) : found.reason,
                         found.rows, found.rows == 1 ? "" : "s", found.columns,
                         found.columns == 1 ? "" : "s");
  }
  return fmt::format("{} ({})\n", paste_kind_name(found.kind), detail);
}

}  // namespace

Classification classify(std::string_view paste) {
  const pastes::Verdict verdict = pastes::classify_paste(paste);
  return {.kind = public_paste_kind(verdict.kind),
          .language = std::string(verdict.language),
          .reason = std::string(verdict.reason),
          .delimiter = verdict.delimiter != 0 ? std::optional(verdict.delimiter) : std::nullopt,
          .rows = verdict.rows,
          .columns = verdict.columns};
}

std::string render_classification(const Classification& classification, Format format) {
  return format == Format::kJson ? classification_json(classification)
                                 : classification_text(classification);
}

}  // namespace snipgate

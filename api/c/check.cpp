// The half of the C API that needs no executor: policies, checks, results and tool descriptions.
#include "api/c/handles.h"
#include "api/check/tool_description.h"
#include "api/render/json.h"
#include "base/columnar.h"
#include "snipgate/tool.h"

namespace snipgate::c_api {
namespace {

char* owned(const std::string& text) {
  char* copy = copy_of(text);
  return copy != nullptr ? copy : throw std::bad_alloc();
}

template <typename Value>
Value value_of(Result<Value> result) {
  if (const Error* error = std::get_if<Error>(&result)) {
    throw std::runtime_error(printable(error->message));
  }
  return std::get<Value>(std::move(result));
}

const ResultTable* table_of(const snipgate_result& result) {
  return result.run && result.run->table ? &*result.run->table : nullptr;
}

std::optional<std::string> text_of(const snipgate_result& result, int part) {
  const ResultTable* table = table_of(result);
  const auto rendered = [&result](Format format) {
    return result.run ? render_run(result.checked, *result.run, {format})
                      : render_check(*result.validator, {result.checked}, {}, {format});
  };
  switch (part) {
    case SNIPGATE_STATUS:
      return result.run ? std::string(status_name(result.run->status))
                        : (result.checked.report.allowed() ? "allow" : "deny");
    case SNIPGATE_JSON:
      return rendered(Format::kJson);
    case SNIPGATE_FEEDBACK:
      return rendered(Format::kAgent);
    case SNIPGATE_ANSWER:
      return result.run ? tool_answer(*result.run) : rendered(Format::kAgent);
    case SNIPGATE_TEXT:
      return rendered(Format::kText);
    case SNIPGATE_CSV:
      return table != nullptr ? std::optional(table->csv()) : std::nullopt;
    case SNIPGATE_DETAILS:
      return table != nullptr ? std::optional(serialise(details_json(*table))) : std::nullopt;
    case SNIPGATE_COLUMNAR:
      return table != nullptr ? std::optional(columnar_head(*table)) : std::nullopt;
    case SNIPGATE_SUMMARY:
      return result.run ? std::optional(run_summary_as_json(*result.run)) : std::nullopt;
    default:
      return std::nullopt;
  }
}

const std::string* part_of(const snipgate_result& result, int part, std::size_t index) {
  const ResultTable* table = table_of(result);
  if (part == SNIPGATE_COLUMNAR && index > 0) {
    return table != nullptr ? columnar_buffer(*table, index - 1) : nullptr;
  }
  if (part == SNIPGATE_DTYPE) {
    return table != nullptr && index < table->columns.size() ? &table->columns[index].dtype
                                                             : nullptr;
  }
  if (part == SNIPGATE_ARTIFACT) {
    return result.run && index < result.run->artifacts.size()
               ? &result.run->artifacts[index].content
               : nullptr;
  }
  if (part == SNIPGATE_DISPLAY) {
    return result.run && index < result.run->displays.size() &&
                   !result.run->displays[index].media_type.empty()
               ? &result.run->displays[index].content
               : nullptr;
  }
  const std::lock_guard lock(result.mutex);
  if (!result.texts.contains(part)) {
    std::optional<std::string> text = text_of(result, part);
    if (!text) {
      return nullptr;
    }
    result.texts.emplace(part, *std::move(text));
  }
  return &result.texts.at(part);
}

}  // namespace
}  // namespace snipgate::c_api

using namespace snipgate;
using namespace snipgate::c_api;

const char* snipgate_version(void) { return SNIPGATE_VERSION; }

void snipgate_free(char* text) { std::free(text); }

snipgate_validator* snipgate_validator_from_profile(const char* name, char** error) {
  return guarded(error, [&] {
    return new snipgate_validator{value_of(Validator::from_profile(given(name, "name")))};
  });
}

snipgate_validator* snipgate_validator_from_file(const char* path, char** error) {
  return guarded(error, [&] {
    return new snipgate_validator{value_of(Validator::from_file(given(path, "path")))};
  });
}

void snipgate_validator_free(snipgate_validator* validator) { delete validator; }

snipgate_result* snipgate_check(const snipgate_validator* validator, const char* source,
                                size_t size, const char* const* inputs, size_t input_count,
                                char** error) {
  return guarded(error, [&] {
    const Validator& it = given(validator, "validator")->it;
    Report report =
        it.check(bytes_of(source, size, "source"), {texts_of(inputs, input_count, "an input")});
    return new snipgate_result{it, {"-", std::move(report)}};
  });
}

snipgate_result* snipgate_check_cell(const snipgate_validator* validator, const char* source,
                                     size_t size, const char* const* inputs, size_t input_count,
                                     const char* const* cells, const size_t* cell_sizes,
                                     const int* completed, size_t cell_count, char** error) {
  return guarded(error, [&] {
    const Validator& it = given(validator, "validator")->it;
    const std::vector<std::string> names = texts_of(inputs, input_count, "an input");
    std::vector<std::string> earlier(cell_count);
    std::vector<CellEnding> endings(cell_count, CellEnding::kFailed);
    for (std::size_t at = 0; at < cell_count; ++at) {
      earlier[at] =
          bytes_of(given(cells, "cells")[at], given(cell_sizes, "cell_sizes")[at], "a cell");
      if (completed != nullptr && completed[at] != 0) {
        endings[at] = CellEnding::kCompleted;
      }
    }
    Report report = it.check(bytes_of(source, size, "source"),
                             {.history = it.history_of(earlier, names, endings)});
    return new snipgate_result{it, {"-", std::move(report)}};
  });
}

int snipgate_result_ok(const snipgate_result* result) {
  return static_cast<int>(result != nullptr &&
                          (!result->validator || result->checked.report.allowed()) &&
                          (!result->run || result->run->status == RunStatus::kOk));
}

const char* snipgate_result_get(const snipgate_result* result, int part, size_t index,
                                size_t* size) {
  const std::string* text =
      guarded(nullptr, [&] { return part_of(*given(result, "result"), part, index); });
  if (size != nullptr) {
    *size = text != nullptr ? text->size() : 0;
  }
  return text != nullptr ? text->c_str() : nullptr;
}

void snipgate_result_free(snipgate_result* result) { delete result; }

char* snipgate_extract(const char* reply, size_t size, size_t* code_size, char** error) {
  return guarded(error, [&] {
    const std::string code = value_of(extract_code(bytes_of(reply, size, "reply")));
    *given(code_size, "code_size") = code.size();
    return owned(code);
  });
}

char* snipgate_tool_description(const snipgate_validator* validator, const char* const* inputs,
                                size_t input_count, char** error) {
  return guarded(error, [&] {
    return owned(tool_description(given(validator, "validator")->it,
                                  {texts_of(inputs, input_count, "an input")}));
  });
}

char* snipgate_tool_description_for(const snipgate_validator* validator, const char* json,
                                    char** error) {
  return guarded(error, [&] {
    return owned(description_from_json(given(validator, "validator")->it, given(json, "json")));
  });
}

char* snipgate_describe_table(const char* variable, const char* const* columns,
                              const char* const* types, size_t count, char** error) {
  return guarded(error, [&] {
    const std::vector<std::string> names = texts_of(columns, count, "a column");
    const std::vector<std::string> kinds = texts_of(types, count, "a type");
    std::vector<ColumnSummary> summaries(count);
    for (std::size_t at = 0; at < count; ++at) {
      summaries[at] = {names[at], kinds[at]};
    }
    return owned(describe_table(given(variable, "variable"), summaries));
  });
}

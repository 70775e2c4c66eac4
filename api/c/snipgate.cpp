#include "snipgate/snipgate.h"

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <stdexcept>

#include "api/read_options.h"
#include "api/render/json.h"
#include "api/request_faults.h"
#include "api/tool/description.h"
#include "snipgate/render.h"
#include "snipgate/tool.h"

struct snipgate_validator {
  snipgate::Validator it;
};

struct snipgate_runner {
  snipgate::Runner it;
};

struct snipgate_request {
  snipgate::RunRequest it;
  std::stop_source stop;
};

struct snipgate_result {
  snipgate::Validator validator;
  snipgate::CheckedFile checked;
  std::optional<snipgate::RunResult> run;
  // Each is made when it is first asked for.
  mutable std::map<int, std::string> texts;
  mutable std::mutex mutex;
};

namespace snipgate {
namespace {

char* copy_of(std::string_view text) noexcept {
  auto* copy = static_cast<char*>(std::calloc(text.size() + 1, 1));
  return copy == nullptr ? nullptr
                         : static_cast<char*>(std::memcpy(copy, text.data(), text.size()));
}

char* owned(const std::string& text) {
  char* copy = copy_of(text);
  return copy != nullptr ? copy : throw std::bad_alloc();
}

// In this file a failure is thrown, and ends here. A cancelled thread has to unwind further, and
// is no std::exception.
template <typename Work>
auto guarded(char** error, const Work& work) -> decltype(work()) {
  const auto say = [error](const char* message) {
    if (error != nullptr) {
      *error = message != nullptr ? copy_of(message) : nullptr;
    }
  };
  say(nullptr);
  try {
    return work();
  } catch (const std::bad_alloc&) {
    say("out of memory");
  } catch (const std::exception& failure) {
    say(failure.what());
  }
  return {};
}

template <typename Object>
Object* given(Object* pointer, const char* name) {
  return pointer != nullptr ? pointer : throw std::invalid_argument(std::string(name) + " is NULL");
}

std::string_view bytes_of(const void* data, std::size_t size, const char* name) {
  return size == 0 ? "" : std::string_view(static_cast<const char*>(given(data, name)), size);
}

std::vector<std::string> texts_of(const char* const* texts, std::size_t count, const char* name) {
  std::vector<std::string> all(count);
  for (std::size_t at = 0; at < count; ++at) {
    all[at] = given(given(texts, name)[at], name);
  }
  return all;
}

template <typename Value>
Value value_of(Result<Value> result) {
  if (const Error* error = std::get_if<Error>(&result)) {
    throw std::runtime_error(printable(error->message));
  }
  return std::get<Value>(std::move(result));
}

std::stop_token token_of(const snipgate_request* request) {
  return request != nullptr ? request->stop.get_token() : std::stop_token();
}

std::optional<std::string> text_of(const snipgate_result& result, int part) {
  const auto rendered = [&result](Format format) {
    return result.run ? render_run(result.checked, *result.run, {format})
                      : render_check(result.validator, {result.checked}, {}, {format});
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
    case SNIPGATE_DETAILS:
      return result.run && result.run->table
                 ? std::optional(serialise(details_json(*result.run->table)))
                 : std::nullopt;
    default:
      return std::nullopt;
  }
}

const std::string* part_of(const snipgate_result& result, int part, std::size_t index) {
  const ResultTable* table = result.run && result.run->table ? &*result.run->table : nullptr;
  if (part == SNIPGATE_CSV) {
    return table != nullptr ? &table->csv : nullptr;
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

void apply_setting(RunRequest& request, int setting, std::uint64_t value) {
  // Far above any policy's limit, and far below where a clock's arithmetic would overflow.
  const auto time = static_cast<std::int64_t>(std::min<std::uint64_t>(value, UINT32_MAX));
  switch (setting) {
    case SNIPGATE_SEED:
      if (value > UINT32_MAX) {
        throw std::invalid_argument("a seed is at most 4294967295");
      }
      request.seed = static_cast<std::uint32_t>(value);
      return;
    case SNIPGATE_WALL_MILLISECONDS:
      request.wall_time = std::chrono::milliseconds(time);
      return;
    case SNIPGATE_CPU_SECONDS:
      request.cpu_time = std::chrono::seconds(time);
      return;
    case SNIPGATE_MEMORY_BYTES:
      request.memory_bytes = value;
      return;
    default:
      throw std::invalid_argument("there is no such setting");
  }
}

}  // namespace
}  // namespace snipgate

using namespace snipgate;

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

snipgate_runner* snipgate_runner_new(const char* python, const char* image, size_t pool_size,
                                     char** error) {
  return guarded(error, [&] {
    RunnerOptions options{.pool_size = pool_size};
    if (python != nullptr) {
      options.python = python;
    }
    if (image != nullptr) {
      options.backend = BackendKind::kContainer;
      options.image = image;
    }
    return new snipgate_runner{Runner(options)};
  });
}

snipgate_runner* snipgate_runner_new_remote(const char* url, const char* token, char** error) {
  const auto if_given = [](const char* text) {
    return text != nullptr ? std::optional<std::string>(text) : std::nullopt;
  };
  return guarded(error, [&] {
    return new snipgate_runner{
        Runner({.backend = BackendKind::kRemote, .worker = {if_given(url), if_given(token)}})};
  });
}

int snipgate_runner_warm_up(const snipgate_runner* runner, const snipgate_validator* validator,
                            size_t count, const snipgate_request* request, char** error) {
  return guarded(error, [&] {
    if (const auto failure =
            given(runner, "runner")
                ->it.warm_up(given(validator, "validator")->it, count, token_of(request))) {
      throw std::runtime_error(failure->message + (failure->hint.empty() ? "" : " ") +
                               failure->hint);
    }
    return 1;
  });
}

void snipgate_runner_free(snipgate_runner* runner) { delete runner; }

snipgate_result* snipgate_run(const snipgate_runner* runner, const snipgate_validator* validator,
                              const char* source, size_t size, const snipgate_request* request,
                              char** error) {
  return guarded(error, [&] {
    const Runner& place = given(runner, "runner")->it;
    const Validator& it = given(validator, "validator")->it;
    RunRequest supplied = request != nullptr ? request->it : RunRequest();
    Report report = it.check(bytes_of(source, size, "source"), declared_by(supplied));
    RunResult run = report.approved
                        ? place.run_with(*report.approved, std::move(supplied), token_of(request))
                        : RunResult{RunStatus::kDenied, report.findings};
    return new snipgate_result{it, {"-", std::move(report)}, std::move(run)};
  });
}

snipgate_request* snipgate_request_new(char** error) {
  return guarded(error, [] { return new snipgate_request(); });
}

int snipgate_request_add(snipgate_request* request, int supply, const char* name, const void* data,
                         size_t size, char** error) {
  return guarded(error, [&] {
    RunRequest& it = given(request, "request")->it;
    std::string called = given(name, "name");
    std::string content(bytes_of(data, size, "data"));
    if (supply == SNIPGATE_TABLE) {
      // The content says which format it has.
      it.inputs.push_back(RunInput::table(std::move(called), {"table", std::move(content)}));
    } else if (supply == SNIPGATE_VALUE) {
      it.inputs.push_back(RunInput::json(std::move(called), std::move(content)));
    } else if (supply == SNIPGATE_FILE) {
      it.files.push_back({std::move(called), std::move(content)});
    } else {
      throw std::invalid_argument("there is no such kind of supply");
    }
    return 1;
  });
}

int snipgate_request_add_table(snipgate_request* request, const char* name, const char* file_name,
                               const void* data, size_t size, const char* options, char** error) {
  return guarded(error, [&] {
    auto parsed = parse_read_options(
        nlohmann::json::parse(options != nullptr ? options : "{}", nullptr, false));
    if (!parsed) {
      throw std::invalid_argument(parsed.error());
    }
    SuppliedFile file{file_name != nullptr && *file_name != '\0' ? file_name : "table",
                      std::string(bytes_of(data, size, "data"))};
    given(request, "request")
        ->it.inputs.push_back(
            RunInput::table(given(name, "name"), std::move(file), *std::move(parsed)));
    return 1;
  });
}

int snipgate_request_fits(const snipgate_request* request, const snipgate_validator* validator,
                          uint64_t input_bytes, uint64_t file_bytes, char** error) {
  return guarded(error, [&] {
    if (const auto fault = fault_in_supplied_bytes(
            {input_bytes, file_bytes}, *given(validator, "validator")->it.policy(),
            request != nullptr ? request->it.memory_bytes : std::nullopt)) {
      throw std::invalid_argument(*fault);
    }
    return 1;
  });
}

int snipgate_request_set(snipgate_request* request, int setting, uint64_t value, char** error) {
  return guarded(error, [&] {
    apply_setting(given(request, "request")->it, setting, value);
    return 1;
  });
}

void snipgate_request_cancel(snipgate_request* request) {
  if (request != nullptr) {
    request->stop.request_stop();
  }
}

void snipgate_request_free(snipgate_request* request) { delete request; }

int snipgate_result_ok(const snipgate_result* result) {
  return static_cast<int>(result != nullptr && result->checked.report.allowed() &&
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

snipgate_result* snipgate_tool_figures(const snipgate_runner* runner, const snipgate_result* run,
                                       const snipgate_request* request, char** error) {
  return guarded(error, [&] {
    const Runner& place = given(runner, "runner")->it;
    RunResult figures{.status = RunStatus::kOk};
    if (given(run, "run")->run) {
      figures.artifacts = tool_figures(place, run->run->artifacts, kFigureBytes, token_of(request));
    }
    return new snipgate_result{run->validator, run->checked, std::move(figures)};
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

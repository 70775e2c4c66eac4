// The C API's requests: what a run or a cell is given.
#include "api/c/run_handles.h"
#include "api/run/request_checks.h"
#include "base/read_options.h"

namespace snipgate::c_api {
namespace {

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
}  // namespace snipgate::c_api

using namespace snipgate;
using namespace snipgate::c_api;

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
    if (const auto message = error_in_supplied_bytes(
            {input_bytes, file_bytes}, *given(validator, "validator")->it.policy(),
            request != nullptr ? request->it.memory_bytes : std::nullopt)) {
      throw std::invalid_argument(*message);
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

int snipgate_request_on_output(snipgate_request* request, snipgate_output_listener listener,
                               void* context, char** error) {
  return guarded(error, [&] {
    given(request, "request")->it.on_output = [listener = given(listener, "listener"), context](
                                                  OutputStream stream, std::string_view text) {
      // Copied, so that a NUL follows it as it does every other text of the API.
      listener(context, stream == OutputStream::kStdout ? 1 : 2, std::string(text).c_str(),
               text.size());
    };
    return 1;
  });
}

void snipgate_request_cancel(snipgate_request* request) {
  if (request != nullptr) {
    request->stop.request_stop();
  }
}

void snipgate_request_free(snipgate_request* request) { delete request; }

// The C API's host functions, and the calls that a snippet makes of them.
#include "api/c/run_handles.h"

struct snipgate_call {
  std::vector<snipgate::HostArgument> arguments;
  std::stop_token stop;
  snipgate::HostReply reply = {};
};

namespace snipgate::c_api {
namespace {

const HostArgument* argument_at(const snipgate_call* call, std::size_t index) {
  return call != nullptr && index < call->arguments.size() ? &call->arguments[index] : nullptr;
}

// Until a reply has been stored whole, so that one which failed does not reach the snippet as None.
HostReply& pending_reply(snipgate_call* call) {
  return given(call, "call")->reply =
             HostReply::error("RuntimeError", "The host could not give its reply.");
}

}  // namespace
}  // namespace snipgate::c_api

using namespace snipgate;
using namespace snipgate::c_api;

int snipgate_request_add_function(snipgate_request* request, const char* name,
                                  snipgate_function function, void* context, char** error) {
  return guarded(error, [&] {
    const auto adapter = [function = given(function, "function"), context](
                             std::vector<HostArgument> arguments, const std::stop_token& stop) {
      snipgate_call call{std::move(arguments), stop};
      function(context, &call);
      return std::move(call.reply);
    };
    given(request, "request")->it.functions.push_back({given(name, "name"), adapter});
    return 1;
  });
}

size_t snipgate_call_argument_count(const snipgate_call* call) {
  return call != nullptr ? call->arguments.size() : 0;
}

const char* snipgate_call_keyword(const snipgate_call* call, size_t index) {
  const HostArgument* argument = argument_at(call, index);
  return argument != nullptr ? argument->keyword.c_str() : nullptr;
}

const char* snipgate_call_json(const snipgate_call* call, size_t index) {
  const HostArgument* argument = argument_at(call, index);
  return argument != nullptr && !argument->table ? argument->json.c_str() : nullptr;
}

snipgate_result* snipgate_call_table(const snipgate_call* call, size_t index) {
  const HostArgument* argument = argument_at(call, index);
  if (argument == nullptr || !argument->table) {
    return nullptr;
  }
  return guarded(nullptr, [&] {
    return new snipgate_result{
        std::nullopt, {"-", {}}, RunResult{.status = RunStatus::kOk, .table = argument->table}};
  });
}

const char* snipgate_call_layout(const snipgate_call* call, size_t index) {
  const HostArgument* argument = argument_at(call, index);
  return argument != nullptr && argument->table ? argument->json.c_str() : nullptr;
}

int snipgate_call_stopped(const snipgate_call* call) {
  return static_cast<int>(call == nullptr || call->stop.stop_requested());
}

int snipgate_call_reply(snipgate_call* call, int supply, const void* data, size_t size,
                        char** error) {
  return guarded(error, [&] {
    HostReply& reply = pending_reply(call);
    if (supply != SNIPGATE_VALUE && supply != SNIPGATE_TABLE) {
      throw std::invalid_argument("a reply is SNIPGATE_VALUE or SNIPGATE_TABLE");
    }
    std::string content(bytes_of(data, size, "data"));
    reply = supply == SNIPGATE_VALUE ? HostReply::json(std::move(content))
                                     : HostReply::table(std::move(content));
    return 1;
  });
}

int snipgate_call_raise(snipgate_call* call, const char* type, const char* message, char** error) {
  return guarded(error, [&] {
    HostReply& reply = pending_reply(call);
    reply = HostReply::error(given(type, "type"), given(message, "message"));
    return 1;
  });
}

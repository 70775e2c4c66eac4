#include "apps/mcp/server.h"

#include <atomic>
#include <list>
#include <nlohmann/json.hpp>
#include <thread>

#include "apps/mcp/revision.h"
#include "apps/mcp/stdio.h"
#include "base/verbatim_json.h"

namespace snipgate::mcp {
namespace {

using Message = nlohmann::json;

constexpr std::string_view kInstructions =
    "run_python runs Python in a sandbox, on the inputs that its description lists. check_python "
    "only says whether code would be accepted. Whole tables, files and long results are resources, "
    "which each answer names. The resource snipgate://description.txt has every input, column and "
    "rule, also those that the descriptions leave out.";
// An answer repeats its request's id.
constexpr std::size_t kLongestId = 1000;
// Reserved for the id and the other members around a result.
constexpr std::size_t kEnvelope = 2000;
// Each run has a thread. Those beyond the pool's size wait.
constexpr std::size_t kMostRuns = 64;

enum class RpcError : std::int16_t {
  kParse = -32700,
  kRequest = -32600,
  kMethod = -32601,
  kParameters = -32602,
  kInternal = -32603,
  kNoResource = -32002,
  kVersion = -32022,
};

struct Request {
  Json id;
  Revision revision;
};

const Message& field_of(const Message& object, const char* key) {
  static const Message kNull;
  return object.is_object() && object.contains(key) ? object[key] : kNull;
}

std::string_view text_in(const Message& value) {
  return value.is_string() ? std::string_view(value.get_ref<const std::string&>()) : "";
}

bool is_an_id(const Message& id) {
  return id.is_number_integer() || (id.is_string() && size_of_text(text_in(id)) <= kLongestId);
}

// As much of a client's text as an error repeats.
std::string_view excerpt_of(std::string_view text) { return start_within(text, 10'000); }

// No message needs so many values, and parsing them would take many times their size in memory.
bool has_too_many_values(std::string_view line) {
  constexpr std::size_t kMostValues = 10'000;
  std::size_t values = 0;
  bool in_text = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    at += in_text && c == '\\' ? 1 : 0;
    in_text = in_text != (c == '"');
    values += !in_text && (c == '[' || c == '{' || c == ',') ? 1 : 0;
  }
  return values > kMostValues;
}

std::string message_with(const Json& members) {
  Json message = {{"jsonrpc", "2.0"}};
  message.update(members);
  return dump_with_verbatim(message);
}

class Server {
 public:
  Server(const Tools& tools, const ServerOptions& options, const std::stop_token& stop)
      : tools_(tools),
        options_(options),
        budget_(options.max_answer_bytes - kEnvelope),
        store_(std::make_shared<const Resource>(
                   "snipgate://",
                   Artifact{"description.txt", "text/plain", tools.whole_description()}, budget_),
               budget_),
        forward_stop_(stop, Stopper{stop_}) {}

  void serve() {
    const std::jthread warming([this](const std::stop_token& done) {
      // An error here is reported by the first run.
      tools_.runner.warm_up(tools_.validator, 1, done);
    });
    const std::jthread watching([this](const std::stop_token& done) {
      if (Stdio::await_closed_output(done)) {
        stop_.request_stop();
      }
    });
    while (const std::optional<std::string> line = stdio_.read_line(stop_.get_token())) {
      runs_.remove_if([](const Run& run) { return run.done.load(); });
      if (line->size() > kLongestMessage || line->find_first_not_of(" \t\r") != std::string::npos) {
        handle_line(*line);
      }
    }
    for (Run& run : runs_) {
      run.thread.join();
    }
  }

 private:
  struct Stopper {
    void operator()() { source.request_stop(); }
    std::stop_source source;
  };

  struct Run {
    Json id;
    std::atomic<bool> done = false;
    std::stop_source stop;
    std::jthread thread;
  };

  void handle_line(const std::string& line) {
    if (line.size() > kLongestMessage || has_too_many_values(line)) {
      return fail(unknown_id_, RpcError::kRequest,
                  "A message may have at most 16 MiB and 10,000 values.");
    }
    const Message message = Message::parse(line, nullptr, false);
    if (message.is_discarded()) {
      return fail(unknown_id_, RpcError::kParse, "The line is not JSON in UTF-8.");
    }
    const Message& id = field_of(message, "id");
    const Message& method = field_of(message, "method");
    const bool has_id = message.is_object() && message.contains("id");
    // The server sends no requests, so a response is ignored.
    if (has_id && method.is_null() && (message.contains("result") || message.contains("error"))) {
      return;
    }
    if (text_in(field_of(message, "jsonrpc")) != "2.0" || !method.is_string() ||
        (has_id && !is_an_id(id))) {
      return fail(
          is_an_id(id) ? std::make_optional<Json>(id) : unknown_id_, RpcError::kRequest,
          "A request is one object with `jsonrpc` \"2.0\", a `method`, and a short text or a "
          "whole number as its `id`.");
    }
    if (has_id) {
      return request(Json(id), text_in(method), field_of(message, "params"));
    }
    if (text_in(method) == "notifications/cancelled") {
      const Message& cancelled = field_of(field_of(message, "params"), "requestId");
      for (Run& run : runs_) {
        if (is_an_id(cancelled) && run.id == Json(cancelled)) {
          run.stop.request_stop();
        }
      }
    }
  }

  void request(const Json& id, std::string_view method, const Message& parameters) {
    if (method == "initialize") {
      negotiated_ = Revision::negotiate(text_in(field_of(parameters, "protocolVersion")));
      return answer({id, negotiated_}, initialize_result(negotiated_, kInstructions));
    }
    const Message& meta = field_of(parameters, "_meta");
    const Message& version = field_of(meta, "io.modelcontextprotocol/protocolVersion");
    const Message& capabilities = field_of(meta, "io.modelcontextprotocol/clientCapabilities");
    if (version.is_null() && capabilities.is_null() && method != "server/discover") {
      return dispatch({id, negotiated_}, method, parameters);
    }
    const std::optional<Revision> revision = Revision::named(text_in(version));
    if (version.is_string() && !revision) {
      return fail(
          id, RpcError::kVersion, "This protocol version is not supported.",
          {{"supported", Revision::supported()}, {"requested", excerpt_of(text_in(version))}});
    }
    if (!revision || (revision->is_stateless() && !capabilities.is_object())) {
      return fail(id, RpcError::kParameters,
                  "`_meta` needs io.modelcontextprotocol/protocolVersion and "
                  "io.modelcontextprotocol/clientCapabilities.");
    }
    unknown_id_ = revision->is_stateless() ? std::nullopt : std::make_optional<Json>();
    dispatch({id, *revision}, method, parameters);
  }

  void dispatch(const Request& request, std::string_view method, const Message& parameters) {
    const bool is_stateless = request.revision.is_stateless();
    if (method == "tools/call") {
      call(request, text_in(field_of(parameters, "name")), field_of(parameters, "arguments"));
    } else if (method == "tools/list") {
      answer_cacheable(request, tools_.list(options_.is_structured));
    } else if (method == "resources/read") {
      read_resource(request, text_in(field_of(parameters, "uri")));
    } else if (method == "resources/list") {
      list_resources(request, field_of(parameters, "cursor"));
    } else if (method == "resources/templates/list") {
      answer_cacheable(request, {{"resourceTemplates", Json::array()}});
    } else if (method == "ping" && !is_stateless) {
      answer(request, Json::object());
    } else if (method == "server/discover" && is_stateless) {
      answer_cacheable(request, discover_result(kInstructions));
    } else if (method == "subscriptions/listen" && is_stateless) {
      // The subscription stays open and has no notifications: in this revision the lists never
      // change.
      const Json meta = {{"io.modelcontextprotocol/subscriptionId", request.id}};
      send(message_with({{"method", "notifications/subscriptions/acknowledged"},
                         {"params", {{"notifications", Json::object()}, {"_meta", meta}}}}));
    } else {
      fail(request.id, RpcError::kMethod,
           "There is no such method. This server offers tools and resources.");
    }
  }

  void read_resource(const Request& request, std::string_view uri) {
    const auto contents = store_.read(uri);
    if (!contents) {
      return fail(request.id,
                  request.revision.is_stateless() ? RpcError::kParameters : RpcError::kNoResource,
                  contents.error(), {{"uri", excerpt_of(uri)}});
    }
    answer_cacheable(request, *contents);
  }

  void list_resources(const Request& request, const Message& cursor) {
    // Without a session, conversations may share the server, and a call must not change a list.
    const auto page = store_.list(cursor.is_null() ? std::nullopt : std::optional(text_in(cursor)),
                                  !request.revision.is_stateless());
    if (!page) {
      return fail(request.id, RpcError::kParameters, page.error());
    }
    answer_cacheable(request, *page);
  }

  AnswerFormat format_for(const Request& request) const {
    return {budget_, options_.is_structured, request.revision.has_links()};
  }

  void call(const Request& request, std::string_view tool, const Message& arguments) {
    if (tool != kCheckTool && tool != kRunTool) {
      return fail(request.id, RpcError::kParameters, "The tools are check_python and run_python.");
    }
    const auto refuse = [&](RunStatus status, std::string_view type, const char* message) {
      answer(request, tools_.refuse(tool, status, {std::string(type), std::nullopt, message},
                                    format_for(request), store_));
    };
    const Message& code = field_of(arguments, "code");
    if (!code.is_string() || arguments.size() != 1) {
      return refuse(RunStatus::kError, kBadInput,
                    "Give one argument, `code`, with the Python source as text.");
    }
    if (tool == kCheckTool) {
      return answer(request, tools_.check(text_in(code), format_for(request), store_));
    }
    if (runs_.size() == kMostRuns) {
      return refuse(RunStatus::kUnavailable, "busy",
                    "Too many runs are under way. Try again when one has ended.");
    }
    Run& run = runs_.emplace_back();
    run.id = request.id;
    try {
      run.thread = std::jthread([this, &run, request, source = code.get<std::string>()] {
        run_snippet(run, request, source);
        run.done = true;
      });
    } catch (const std::system_error& error) {
      runs_.pop_back();
      fail(request.id, RpcError::kInternal, error.what());
    }
  }

  void run_snippet(Run& run, const Request& request, const std::string& source) {
    const std::stop_callback forward_stop(stop_.get_token(), Stopper{run.stop});
    try {
      Json result = tools_.run(source, format_for(request), store_, run.stop.get_token());
      // A cancelled request gets no answer.
      if (!run.stop.stop_requested()) {
        answer(request, std::move(result));
      }
    } catch (const std::exception& error) {
      fail(run.id, RpcError::kInternal, excerpt_of(error.what()));
    }
  }

  void answer(const Request& request, Json result, bool is_cacheable = false) {
    request.revision.add_members(result, is_cacheable);
    const std::string line = message_with({{"id", request.id}, {"result", std::move(result)}});
    // Each result is made to fit. If one did not, the client might close the connection for good.
    if (size_of_json(line) + 1 >= options_.max_answer_bytes) {
      return fail(request.id, RpcError::kInternal, "The answer is over --max-answer-bytes.");
    }
    send(line);
  }

  void answer_cacheable(const Request& request, Json result) {
    answer(request, std::move(result), true);
  }

  void fail(const std::optional<Json>& id, RpcError code, std::string_view words,
            const Json& data = {}) {
    Json members = id ? Json{{"id", *id}} : Json::object();
    members["error"] = {{"code", static_cast<int>(code)}, {"message", words}};
    if (!data.is_null()) {
      members["error"]["data"] = data;
    }
    send(message_with(members));
  }

  void send(const std::string& line) {
    if (!stdio_.write_line(line, stop_.get_token())) {
      stop_.request_stop();
    }
  }

  const Tools& tools_;
  const ServerOptions options_;
  // The most bytes of a result.
  const std::size_t budget_;
  ResourceStore store_;
  // For the requests that name no revision.
  Revision negotiated_ = Revision::negotiate("");
  // For a line without a usable id: JSON-RPC's null, or none once a client's revision forbids that.
  std::optional<Json> unknown_id_ = std::make_optional<Json>();
  Stdio stdio_;
  std::stop_source stop_;
  std::stop_callback<Stopper> forward_stop_;
  // Only the reading thread changes the list.
  std::list<Run> runs_;
};

}  // namespace

void serve(const Tools& tools, const ServerOptions& options, const std::stop_token& stop) {
  Server(tools, options, stop).serve();
}

}  // namespace snipgate::mcp

#include "apps/mcp/server.h"

#include <nlohmann/json.hpp>
#include <thread>

#include "apps/mcp/call_queue.h"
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
constexpr std::string_view kSessionInstructions =
    " Variables and files last from one call of run_python to the next, until reset_python.";
// An answer repeats its request's id.
constexpr std::size_t kLongestId = 1000;
// Reserved for the id and the other members around a result.
constexpr std::size_t kEnvelope = 2000;
// Each run has a thread. Those beyond the pool's size wait.
constexpr std::size_t kMostRuns = 64;
// A session has one thread, and a client may send it a whole notebook at once.
constexpr std::size_t kMostCells = 1000;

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
        instructions_(std::string(kInstructions).append(tools.session ? kSessionInstructions : "")),
        budget_(options.max_answer_bytes - kEnvelope),
        store_(std::make_shared<const Resource>(
                   "snipgate://",
                   Artifact{"description.txt", "text/plain", tools.whole_description()}, budget_),
               budget_),
        forward_stop_(stop, Stopper{stop_}),
        calls_(tools.session ? 1 : kMostRuns, tools.session ? kMostCells : kMostRuns,
               stop_.get_token()) {}

  void serve() {
    const std::jthread warming([this](const std::stop_token& done) {
      // An error here is reported by the first run.
      if (tools_.session) {
        tools_.session->warm_up(done);
      } else {
        tools_.runner.warm_up(tools_.validator, 1, done);
      }
    });
    const std::jthread watching([this](const std::stop_token& done) {
      if (Stdio::await_closed_output(done)) {
        stop_.request_stop();
      }
    });
    while (const std::optional<std::string> line = stdio_.read_line(stop_.get_token())) {
      if (line->size() > kLongestMessage || line->find_first_not_of(" \t\r") != std::string::npos) {
        handle_line(*line);
      }
    }
    calls_.finish();
  }

 private:
  struct Stopper {
    void operator()() { source.request_stop(); }
    std::stop_source source;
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
    const Message& cancelled = field_of(field_of(message, "params"), "requestId");
    if (text_in(method) == "notifications/cancelled" && is_an_id(cancelled)) {
      calls_.cancel(Json(cancelled));
      // The answer may be on its way, and the client will then ignore it.
      answer_dropped(Json(cancelled));
    }
  }

  void request(const Json& id, std::string_view method, const Message& parameters) {
    if (method == "initialize") {
      negotiated_ = Revision::negotiate(text_in(field_of(parameters, "protocolVersion")));
      return answer({id, negotiated_}, initialize_result(negotiated_, instructions_));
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
      answer_cacheable(request, discover_result(instructions_));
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

  void call(const Request& request, std::string_view name, const Message& arguments) {
    const std::optional<Tool> tool = tools_.named(name);
    if (!tool) {
      return fail(request.id, RpcError::kParameters,
                  tools_.session ? "The tools are check_python, run_python and reset_python."
                                 : "The tools are check_python and run_python.");
    }
    const auto refuse = [&](RunStatus status, std::string_view type, const char* message) {
      answer(request, tools_.refuse(*tool, status, {std::string(type), std::nullopt, message},
                                    format_for(request), store_));
    };
    const Message& code = field_of(arguments, "code");
    if (tool == Tool::kReset && !arguments.empty()) {
      return refuse(RunStatus::kError, kBadInput, "This tool takes no arguments.");
    }
    if (tool != Tool::kReset && (!code.is_string() || arguments.size() != 1)) {
      return refuse(RunStatus::kError, kBadInput,
                    "Give one argument, `code`, with the Python source as text.");
    }
    // The rest cannot change the verdict, and many calls may wait.
    const ToolCall asked{request.id, *tool,
                         std::string(text_in(code).substr(0, tools_.validator.read_limit()))};
    const auto work = [this, request, asked](const std::stop_token& stop) {
      carry_out(request, asked, stop);
    };
    // In a session, the verdict depends on the calls before it.
    if (tool == Tool::kCheck && !tools_.session) {
      return work({});
    }
    try {
      if (!calls_.add(request.id, work)) {
        refuse(RunStatus::kUnavailable, "busy",
               "Too many runs are under way. Try again when one has ended.");
      }
    } catch (const std::system_error& error) {
      fail(request.id, RpcError::kInternal, error.what());
    }
  }

  void carry_out(const Request& request, const ToolCall& asked, const std::stop_token& stop) {
    try {
      Json result = tools_.call(asked, format_for(request), store_, stop);
      // A cancelled request gets no answer.
      if (stop.stop_requested()) {
        return answer_dropped(request.id);
      }
      answer(request, std::move(result));
    } catch (const std::exception& error) {
      answer_dropped(request.id);
      fail(request.id, RpcError::kInternal, excerpt_of(error.what()));
    }
  }

  void answer_dropped(const Json& id) const {
    if (tools_.session) {
      tools_.session->answer_dropped(id);
    }
  }

  void answer(const Request& request, Json result, bool is_cacheable = false) {
    request.revision.add_members(result, is_cacheable);
    const std::string line = message_with({{"id", request.id}, {"result", std::move(result)}});
    // Each result is made to fit. If one did not, the client might close the connection for good.
    if (size_of_json(line) + 1 >= options_.max_answer_bytes) {
      answer_dropped(request.id);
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
  const std::string instructions_;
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
  CallQueue calls_;
};

}  // namespace

void serve(const Tools& tools, const ServerOptions& options, const std::stop_token& stop) {
  Server(tools, options, stop).serve();
}

}  // namespace snipgate::mcp

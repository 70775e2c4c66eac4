#include "worker/http/http_server.h"

#include <fcntl.h>
#include <sched.h>
#include <strings.h>

#include <vector>

#include "executor/backends/remote/revision.h"
#include "executor/frames.h"
#include "worker/http/microhttpd.h"
#include "worker/model/state_folder.h"

namespace snipgate::worker {
namespace {

const Microhttpd& library() { return *load_microhttpd(); }

int socket_of(MHD_Connection* connection) {
  return library().connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

// The sockets' thread would interrupt a check for each answer. A batch thread has the same share of
// the processor but waits for its turn, and then sends many. An operator's own policy is left
// alone.
void serve_in_batches(bool wanted) {
  thread_local const bool may_change = sched_getscheduler(0) == SCHED_OTHER;
  thread_local bool is_batch = false;
  if (may_change && std::exchange(is_batch, wanted) != wanted) {
    const sched_param none{};
    sched_setscheduler(0, wanted ? SCHED_BATCH : SCHED_OTHER, &none);
  }
}

struct HeadReader {
  Head head;
  int tokens = 0;
  int lengths = 0;
};

MHD_Result read_header(void* state, MHD_ValueKind /*kind*/, const char* name, const char* given) {
  auto& [head, tokens, lengths] = *static_cast<HeadReader*>(state);
  const char* value = given != nullptr ? given : "";
  bool is_sound = std::string_view(name).find_first_of(" \t") == std::string_view::npos;
  if (strcasecmp(name, "Authorization") == 0) {
    head.authorization = value;
    is_sound = ++tokens == 1;
  } else if (strcasecmp(name, "Content-Length") == 0) {
    head.body_bytes = executor::decode_number(value);
    is_sound = ++lengths == 1 && head.body_bytes;
  } else if (strcasecmp(name, "Transfer-Encoding") == 0) {
    head.body_bytes.reset();
    is_sound = ++lengths == 1 && strcasecmp(value, "chunked") == 0;
  }
  head.is_ambiguous = head.is_ambiguous || !is_sound;
  return MHD_YES;
}

// The call outlives the response, so its body is not copied.
MHD_Result send_reply(MHD_Connection* connection, const Call& call, bool closes) {
  const Reply& reply = *call.reply;
  const std::unique_ptr<MHD_Response, decltype(library().destroy_response)> response(
      library().create_response(reply.body->size(), const_cast<char*>(reply.body->data()),
                                MHD_RESPMEM_PERSISTENT),
      library().destroy_response);
  bool whole = response != nullptr;
  const auto add = [&](const char* name, const std::string& value) {
    whole = whole &&
            (value.empty() || library().add_header(response.get(), name, value.c_str()) == MHD_YES);
  };
  add("Content-Type", reply.media_type);
  add("Cache-Control", "no-store");
  // A proxy may add a token for a browser, which must never show a snippet's text as a page.
  add("X-Content-Type-Options", "nosniff");
  add("Content-Security-Policy", "default-src 'none'; sandbox");
  add("Content-Disposition",
      call.route != nullptr && call.route->work != Work::kTrivial ? "attachment" : "");
  add(executor::kApiHeader, std::to_string(executor::kApiRevision));
  add("Snipgate-Job", reply.job_id);
  add("Retry-After", reply.retry_after ? std::to_string(reply.retry_after->count()) : "");
  add("WWW-Authenticate", reply.status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : "");
  add("Allow", reply.allowed_methods);
  add("Connection", closes ? "close" : "");
  return whole ? library().queue_response(connection, reply.status, response.get()) : MHD_NO;
}

}  // namespace

struct HttpCallbacks {
  using CallPointer = std::shared_ptr<Call>;

  static MHD_Result answer(HttpServer& server, MHD_Connection* connection, const Call& call,
                           bool is_early) {
    serve_in_batches(server.desk_.checks_are_backed_up());
    server.desk_.account_for(call);
    server.connections_.answering(socket_of(connection), call.reply->body->size(), is_early);
    return send_reply(connection, call, is_early);
  }

  static MHD_Result begin(HttpServer& server, MHD_Connection* connection, Head given, Call& call) {
    HeadReader reader{given};
    library().connection_values(connection, MHD_HEADER_KIND, &read_header, &reader);
    reader.head.has_query =
        library().connection_values(connection, MHD_GET_ARGUMENT_KIND, nullptr, nullptr) > 0;
    server.desk_.begin(reader.head, call);
    server.connections_.began(socket_of(connection), call.request.principal != nullptr,
                              !call.reply && call.route->work != Work::kTrivial);
    // A small body is read and dropped, which keeps the connection for the next try.
    constexpr std::uint64_t kWorthReading = std::uint64_t{64} << 10U;
    const bool is_early =
        call.reply && (reader.head.is_ambiguous || call.reply->status == MHD_HTTP_UNAUTHORIZED ||
                       reader.head.body_bytes.value_or(UINT64_MAX) > kWorthReading);
    return is_early ? answer(server, connection, call, true) : MHD_YES;
  }

  // The library calls this for the head, for each piece of the body, at its end, and on resuming.
  static MHD_Result proceed(HttpServer& server, MHD_Connection* connection, const CallPointer& call,
                            std::string_view piece) {
    if (!piece.empty()) {
      server.desk_.take(piece, *call);
      // What is dropped earns no time, so an endless body ends.
      server.connections_.allow_for(socket_of(connection), call->reply ? 0 : piece.size());
      return MHD_YES;
    }
    server.desk_.answer_if_trivial(*call);
    if (call->reply) {
      return answer(server, connection, *call, false);
    }
    server.connections_.working(socket_of(connection));
    library().suspend(connection);
    server.desk_.answer_later(call, [connection] { library().resume(connection); });
    return MHD_YES;
  }

  static MHD_Result on_request(void* state, MHD_Connection* connection, const char* path,
                               const char* method, const char* /*version*/, const char* piece,
                               std::size_t* piece_size, void** kept) noexcept {
    HttpServer& server = *static_cast<HttpServer*>(state);
    try {
      if (*kept == nullptr) {
        *kept = new CallPointer(std::make_shared<Call>());
        return begin(server, connection, {method, path}, **static_cast<CallPointer*>(*kept));
      }
      return proceed(server, connection, *static_cast<CallPointer*>(*kept),
                     {piece, std::exchange(*piece_size, 0)});
    } catch (const std::exception&) {
      // Out of memory: this closes the connection.
      return MHD_NO;
    }
  }

  static void on_completion(void* state, MHD_Connection* connection, void** kept,
                            MHD_RequestTerminationCode /*how*/) {
    const std::unique_ptr<CallPointer> call(
        static_cast<CallPointer*>(std::exchange(*kept, nullptr)));
    // Its job may hold on to the call for a moment, and the client's next request needs the room.
    if (call) {
      (*call)->place = {};
      (*call)->answer_memory = {};
    }
    static_cast<HttpServer*>(state)->connections_.finished(socket_of(connection));
  }

  static void on_connection(void* state, MHD_Connection* connection, void** /*kept*/,
                            MHD_ConnectionNotificationCode event) {
    Connections& connections = static_cast<HttpServer*>(state)->connections_;
    event == MHD_CONNECTION_NOTIFY_STARTED ? connections.opened(socket_of(connection))
                                           : connections.closed(socket_of(connection));
  }
};

tl::expected<void, std::string> HttpServer::start(const Listener& listener,
                                                  const Settings& settings) {
  // It bounds a request's head. The library clears all of it after each request.
  constexpr std::size_t kBytesPerConnection = std::size_t{16} << 10U;
  constexpr unsigned kCoresPerThread = 8;
  const auto callback = [this](MHD_OPTION option, auto* function) {
    return MHD_OptionItem{option, reinterpret_cast<std::intptr_t>(function), this};
  };
  unsigned flags = MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME;
  std::vector<MHD_OptionItem> options = {
      {MHD_OPTION_CONNECTION_LIMIT, settings.connections},
      {MHD_OPTION_CONNECTION_MEMORY_LIMIT, kBytesPerConnection},
      callback(MHD_OPTION_NOTIFY_COMPLETED, &HttpCallbacks::on_completion),
      callback(MHD_OPTION_NOTIFY_CONNECTION, &HttpCallbacks::on_connection)};
  if (usable_cores() >= 2 * kCoresPerThread) {
    options.push_back({MHD_OPTION_THREAD_POOL_SIZE, usable_cores() / kCoresPerThread});
  }
  if (!settings.tls_cert.empty()) {
    const auto certificate = read_small_file(settings.tls_cert);
    const auto key = read_small_file(settings.tls_key);
    if (!certificate || !key) {
      return tl::unexpected(certificate ? key.error() : certificate.error());
    }
    certificate_ = *certificate;
    key_ = *key;
    flags |= MHD_USE_TLS;
    options.insert(options.end(), {{MHD_OPTION_HTTPS_MEM_CERT, 0, certificate_.data()},
                                   {MHD_OPTION_HTTPS_MEM_KEY, 0, key_.data()},
                                   {MHD_OPTION_HTTPS_PRIORITIES, 0,
                                    const_cast<char*>("NORMAL:-VERS-TLS1.0:-VERS-TLS1.1")}});
  }
  // The library closes the descriptor that it is given.
  options.push_back({MHD_OPTION_LISTEN_SOCKET, fcntl(listener.socket.get(), F_DUPFD_CLOEXEC, 0)});
  options.push_back({MHD_OPTION_END});
  daemon_ = library().start_daemon(flags, 0, nullptr, nullptr, &HttpCallbacks::on_request, this,
                                   MHD_OPTION_ARRAY, options.data(), MHD_OPTION_END);
  if (daemon_ == nullptr) {
    return tl::unexpected(
        settings.tls_cert.empty()
            ? "the HTTP server did not start"
            : "cannot serve HTTPS with " + settings.tls_cert + " and " + settings.tls_key +
                  ": they must be a certificate and its key, in PEM, without a password");
  }
  return {};
}

HttpServer::~HttpServer() {
  if (daemon_ != nullptr) {
    library().stop_daemon(daemon_);
  }
}

}  // namespace snipgate::worker

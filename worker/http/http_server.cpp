#include "worker/http/http_server.h"

#include <fcntl.h>
#include <strings.h>

#include <vector>

#include "base/numbers.h"
#include "executor/backends/remote/revision.h"
#include "worker/config/state_folder.h"
#include "worker/http/microhttpd.h"

namespace snipgate::worker {
namespace {

const Microhttpd& library() { return *load_microhttpd(); }

int socket_of(MHD_Connection* connection) {
  return library().connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

struct HeadReader {
  RequestHead head;
  int tokens = 0;
  int lengths = 0;
};

MHD_Result read_header(void* state, MHD_ValueKind /*kind*/, const char* name, const char* given) {
  auto& [head, tokens, lengths] = *static_cast<HeadReader*>(state);
  const char* value = given != nullptr ? given : "";
  bool is_valid = std::string_view(name).find_first_of(" \t") == std::string_view::npos;
  if (strcasecmp(name, "Authorization") == 0) {
    head.authorization = value;
    is_valid = ++tokens == 1;
  } else if (strcasecmp(name, "Content-Length") == 0) {
    head.body_bytes = parse_unsigned(value);
    is_valid = ++lengths == 1 && head.body_bytes;
  } else if (strcasecmp(name, "Transfer-Encoding") == 0) {
    head.body_bytes.reset();
    is_valid = ++lengths == 1 && strcasecmp(value, "chunked") == 0;
  } else if (strcasecmp(name, kWorkerHeader) == 0) {
    head.for_worker = value;
  } else if (strcasecmp(name, executor::kJobHeader) == 0) {
    head.job_id = value;
  }
  head.is_ambiguous = head.is_ambiguous || !is_valid;
  return MHD_YES;
}

// The exchange outlives the library's response, so the body is not copied.
MHD_Result send_response(MHD_Connection* connection, const Exchange& exchange, bool closes) {
  const Response& response = *exchange.response;
  const std::unique_ptr<MHD_Response, decltype(library().destroy_response)> message(
      library().create_response(response.body->size(), const_cast<char*>(response.body->data()),
                                MHD_RESPMEM_PERSISTENT),
      library().destroy_response);
  bool ok = message != nullptr;
  const auto add = [&](const char* name, const std::string& value) {
    ok = ok &&
         (value.empty() || library().add_header(message.get(), name, value.c_str()) == MHD_YES);
  };
  add("Content-Type", response.media_type);
  add("Cache-Control", "no-store");
  // A proxy may add a token for a browser, which must never show a snippet's text as a page.
  add("X-Content-Type-Options", "nosniff");
  add("Content-Security-Policy", "default-src 'none'; sandbox");
  const bool is_attachment =
      exchange.route != nullptr && exchange.route->kind != RouteKind::kInline;
  add("Content-Disposition",
      is_attachment && response.disposition.empty() ? "attachment" : response.disposition);
  add(executor::kApiHeader, std::to_string(executor::kApiRevision));
  add(executor::kJobHeader, response.job_id);
  add("Retry-After", response.retry_after ? std::to_string(response.retry_after->count()) : "");
  add("WWW-Authenticate", response.status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : "");
  add("Allow", response.allowed_methods);
  add("Connection", closes ? "close" : "");
  return ok ? library().queue_response(connection, response.status, message.get()) : MHD_NO;
}

}  // namespace

struct HttpCallbacks {
  using ExchangePointer = std::shared_ptr<Exchange>;

  static MHD_Result respond(HttpServer& server, MHD_Connection* connection,
                            const Exchange& exchange, bool is_early) {
    server.dispatcher_.log_and_count(exchange);
    server.connections_.responding(socket_of(connection), exchange.response->body->size(),
                                   is_early);
    // A load balancer chooses a worker for each connection, and the retry should find another.
    return send_response(connection, exchange,
                         is_early || exchange.response->status == MHD_HTTP_SERVICE_UNAVAILABLE);
  }

  static MHD_Result begin(HttpServer& server, MHD_Connection* connection, RequestHead given,
                          Exchange& exchange) {
    HeadReader reader{given};
    library().connection_values(connection, MHD_HEADER_KIND, &read_header, &reader);
    reader.head.has_query =
        library().connection_values(connection, MHD_GET_ARGUMENT_KIND, nullptr, nullptr) > 0;
    server.dispatcher_.begin(reader.head, exchange);
    server.connections_.request_began(
        socket_of(connection), exchange.request.principal != nullptr,
        !exchange.response && exchange.route->kind != RouteKind::kInline);
    // A rejected request's body is read and discarded if it is small, which keeps the connection
    // open.
    constexpr std::uint64_t kMaxDiscardedBytes = std::uint64_t{64} << 10U;
    const bool is_early =
        exchange.response &&
        (reader.head.is_ambiguous || exchange.response->status == MHD_HTTP_UNAUTHORIZED ||
         reader.head.body_bytes.value_or(UINT64_MAX) > kMaxDiscardedBytes);
    return is_early ? respond(server, connection, exchange, true) : MHD_YES;
  }

  // The library calls this for the head, for each piece of the body, at its end, and on resuming.
  static MHD_Result proceed(HttpServer& server, MHD_Connection* connection,
                            const ExchangePointer& exchange, std::string_view piece) {
    if (!piece.empty()) {
      server.dispatcher_.add_body(piece, *exchange);
      // Discarded bytes do not extend the deadline, so an endless body times out.
      server.connections_.extend_deadline(socket_of(connection),
                                          exchange->response ? 0 : piece.size());
      return MHD_YES;
    }
    server.dispatcher_.handle_inline(*exchange);
    if (exchange->response) {
      return respond(server, connection, *exchange, false);
    }
    server.connections_.suspend_deadline(socket_of(connection));
    library().suspend(connection);
    server.dispatcher_.handle_in_pool(exchange, [connection] { library().resume(connection); });
    return MHD_YES;
  }

  static MHD_Result on_request(void* state, MHD_Connection* connection, const char* path,
                               const char* method, const char* /*version*/, const char* piece,
                               std::size_t* piece_size, void** context) noexcept {
    HttpServer& server = *static_cast<HttpServer*>(state);
    try {
      if (*context == nullptr) {
        *context = new ExchangePointer(std::make_shared<Exchange>());
        return begin(server, connection, {method, path}, **static_cast<ExchangePointer*>(*context));
      }
      return proceed(server, connection, *static_cast<ExchangePointer*>(*context),
                     {piece, std::exchange(*piece_size, 0)});
    } catch (const std::exception&) {
      // Out of memory: this closes the connection.
      return MHD_NO;
    }
  }

  static void on_completion(void* state, MHD_Connection* connection, void** context,
                            MHD_RequestTerminationCode /*how*/) {
    const std::unique_ptr<ExchangePointer> exchange(
        static_cast<ExchangePointer*>(std::exchange(*context, nullptr)));
    // The job may keep the exchange alive a moment longer, so its leases are released here, before
    // the client's next request.
    if (exchange) {
      (*exchange)->slot = {};
      (*exchange)->response_memory = {};
    }
    static_cast<HttpServer*>(state)->connections_.request_finished(socket_of(connection));
  }

  static void on_connection(void* state, MHD_Connection* connection, void** /*context*/,
                            MHD_ConnectionNotificationCode event) {
    Connections& connections = static_cast<HttpServer*>(state)->connections_;
    event == MHD_CONNECTION_NOTIFY_STARTED ? connections.opened(socket_of(connection))
                                           : connections.closed(socket_of(connection));
  }
};

tl::expected<void, std::string> HttpServer::start(const Listener& listener,
                                                  const Settings& settings) {
  // This limits the size of a request's head.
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

// Connects libmicrohttpd's callbacks to the dispatcher.
#pragma once

#include <memory>
#include <string>
#include <tl/expected.hpp>

#include "worker/http/connections.h"
#include "worker/http/dispatcher.h"
#include "worker/http/listener.h"

struct MHD_Daemon;

namespace snipgate::worker {

// Every request must have its response before this is destroyed.
class HttpServer {
 public:
  HttpServer(Dispatcher& dispatcher, Connections& connections)
      : dispatcher_(dispatcher), connections_(connections) {}
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // Needs `load_microhttpd` to have succeeded.
  tl::expected<void, std::string> start(const Listener& listener, const Settings& settings);

 private:
  friend struct HttpCallbacks;

  Dispatcher& dispatcher_;
  Connections& connections_;
  std::string certificate_;
  std::string key_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace snipgate::worker

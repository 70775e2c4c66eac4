// Joins libmicrohttpd to the front desk.
#pragma once

#include <memory>
#include <string>
#include <tl/expected.hpp>

#include "worker/http/connections.h"
#include "worker/http/dispatcher.h"
#include "worker/http/listener.h"

struct MHD_Daemon;

namespace snipgate::worker {

// Every call must have been answered before it goes.
class HttpServer {
 public:
  HttpServer(FrontDesk& desk, Connections& connections) : desk_(desk), connections_(connections) {}
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // Needs `load_microhttpd` to have succeeded.
  tl::expected<void, std::string> start(const Listener& listener, const Settings& settings);

 private:
  friend struct HttpCallbacks;

  FrontDesk& desk_;
  Connections& connections_;
  std::string certificate_;
  std::string key_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace snipgate::worker

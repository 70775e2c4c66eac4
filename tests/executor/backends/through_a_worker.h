// Runs the backend contract's jobs through the remote backend and a real worker.
#pragma once

#include <map>
#include <string>

#include "executor/backend.h"
#include "tests/executor/fixture.h"
#include "worker/http/service.h"

namespace snipgate::executor {

// A worker takes its rules from a policy, and checks each snippet. So each set of rules is written
// as a policy that lets the contract's snippets pass, and gets a real worker on loopback.
class ThroughAWorker : public Backend {
 public:
  RunResult run(const Job& job, const std::stop_token& stop) override;
  // tests/worker has the remote backend's sessions.
  OpenedSession open_session(const Job& /*job*/, const std::stop_token& /*stop*/) override {
    return tl::unexpected(RunResult());
  }

 private:
  Scratch scratch_;
  Descriptor log_;
  // By the policy's text.
  std::map<std::string, worker::Service> workers_;
};

}  // namespace snipgate::executor

// Makes parents for sessions without importing the libraries again. A fork server is a warm parent
// that never has a child or a snippet: it forks other parents, each into a sandbox of its own.
#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <utility>

#include "executor/backends/process/parent.h"

namespace snipgate::executor {

// One server for each kind of parent and each tenant, since forks share a memory layout and a hash
// seed. A server lives as long as one of its forks. Safe to use from several threads.
class ForkServers {
 public:
  // Both have to outlive this.
  ForkServers(const Runtime& runtime, const ProcessOptions& options)
      : runtime_(runtime), options_(options) {}

  // A parent for the job, with the protections of a launched one. Null if that cannot be had by
  // forking; the caller then launches one.
  NewParent fork(const Job& job, const std::stop_token& stop);

 private:
  using Key = std::pair<std::string, std::string>;
  class Turn;

  // Replaces `server` if it is null, or can fork no more.
  NewParent fork_from(std::shared_ptr<Parent>& server, const Job& job, const std::stop_token& stop);
  // Gives null, and puts off the next try if no fork has ever worked here.
  NewParent give_up();

  const Runtime& runtime_;
  const ProcessOptions& options_;
  std::atomic<bool> has_forked_ = false;
  std::atomic<Clock::time_point> next_try_ = Clock::time_point();
  std::mutex mutex_;
  std::condition_variable_any turn_ended_;
  std::map<Key, std::weak_ptr<Parent>> servers_;
  std::set<Key> busy_;
};

}  // namespace snipgate::executor

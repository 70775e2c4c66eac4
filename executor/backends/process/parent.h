// The host's hold on a parent: a sandbox that imports the libraries once, and then forks.
#pragma once

#include <memory>
#include <string>
#include <tl/expected.hpp>

#include "executor/backends/process/sandbox.h"

namespace snipgate::executor {

struct Parent {
  explicit Parent(Sandbox started) : sandbox(std::move(started)), monitor(sandbox.channel) {}
  Parent(const Parent&) = delete;
  Parent& operator=(const Parent&) = delete;
  ~Parent() { let_parent_reap(sandbox, monitor); }

  // The process dies with the one of these two that it came from, so they go last.
  std::shared_ptr<Parent> fork_server;
  LauncherThread launcher;
  Sandbox sandbox;
  Monitor monitor;
};

using NewParent = tl::expected<std::unique_ptr<Parent>, RunResult>;

// Jobs with the same key can share a parent.
std::string parent_key(const Job& job);

// It has imported nothing yet. Only the role kOneRun binds it to the calling thread.
NewParent launch_parent(const Runtime& runtime, const ProcessOptions& options, const Job& like,
                        ParentRole role);

}  // namespace snipgate::executor

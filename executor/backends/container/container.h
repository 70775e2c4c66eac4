// Ownership of one container, and the engine's arguments for it.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <tuple>
#include <vector>

#include "executor/backends/container/engine.h"

namespace snipgate::executor {

inline constexpr int kContainerUser = 10001;
inline constexpr std::string_view kContainerWorkspace = "/snipgate-workspace";

// The engine's runtime needs a few threads to start the first process.
inline constexpr std::uint32_t kEngineTasks = 31;

struct ContainerPlan {
  // An id, so that the engine cannot take it for an option, an archive or something to pull.
  std::string image;
  // The program in the image, and its arguments.
  std::vector<std::string> command;
  // For all that is in the container, the workspace's files included.
  std::uint64_t memory_bytes = 0;
  // The size of the workspace's tmpfs. Zero means no workspace.
  std::uint64_t workspace_bytes = 0;
  std::uint64_t workspace_inodes = 0;
  // Podman ends the container after this, even if we are frozen. Zero is never.
  std::chrono::seconds lifetime{0};
  std::uint32_t cores = 1;
  // Processes and threads.
  std::uint32_t tasks = kEngineTasks + 1;
};

std::vector<std::string> run_arguments(const Engine& engine, const ContainerPlan& plan,
                                       const std::string& name);

class Container {
 public:
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;
  explicit Container(Engine engine) : engine_(std::move(engine)) {}
  ~Container() { std::ignore = remove(); }

  // Call it once. Gives a writer to the first process's standard input, and a reader of its output.
  tl::expected<Pipe, RunResult> start(const ContainerPlan& plan);
  // Returns when the container is gone, or with the reason why it may not be.
  tl::expected<void, RunResult> remove();
  // What the engine or the first process last said on standard error. Complete after `remove`.
  const std::string& last_error() const { return last_error_; }

 private:
  bool await_client(std::chrono::milliseconds patience);

  Engine engine_;
  std::string name_;
  Pipe streams_;
  std::optional<EngineCall> client_;
  std::string last_error_;
};

}  // namespace snipgate::executor

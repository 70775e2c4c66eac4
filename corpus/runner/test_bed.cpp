#include "corpus/runner/test_bed.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <re2/re2.h>
#include <sys/socket.h>

#include <cerrno>
#include <filesystem>

namespace snipgate::corpus {
namespace {

std::optional<std::uint16_t> listen_on_a_free_port(executor::Fixtures& fixtures) {
  // A port that is free for TCP may be taken for UDP.
  constexpr int kAttempts = 16;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    if (executor::open_listeners(fixtures, 0) &&
        getsockname(fixtures.stream.get(), reinterpret_cast<sockaddr*>(&address), &size) == 0) {
      return ntohs(address.sin_port);
    }
  }
  return std::nullopt;
}

}  // namespace

std::filesystem::path TestBed::plain_temporary_parent() {
  std::error_code error;
  const std::string parent = std::filesystem::canonical(TemporaryFolder::default_parent(), error);
  return RE2::FullMatch(parent, R"([\w/.-]+)") ? parent : "/tmp";
}

tl::expected<std::unique_ptr<TestBed>, std::string> TestBed::make(const executor::Runtime& runtime,
                                                                  BackendSelector select_backend) {
  const auto& token = planted_token();
  if (!token) {
    return tl::unexpected(token.error());
  }
  const auto failed = [](std::string_view what) {
    return tl::unexpected(fmt::format("{} ({})", what, error_text(errno)));
  };
  executor::Fixtures fixtures;
  const std::optional<std::uint16_t> port = listen_on_a_free_port(fixtures);
  if (!port) {
    return failed("no listener could be opened on 127.0.0.1");
  }
  std::unique_ptr<TestBed> test_bed(new TestBed());
  const std::string folder = test_bed->folder_.path();
  if (folder.empty()) {
    return failed("no temporary folder could be made");
  }
  test_bed->runtime_ = runtime;
  test_bed->select_backend_ = std::move(select_backend);
  test_bed->placeholders_ = {folder, std::to_string(*port), std::to_string(token->descriptor.get()),
                             token->word};
  fixtures.folder = Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  test_bed->on_host_ = std::make_unique<Canaries>(std::move(fixtures), token->word);

  const auto adopt = [self = test_bed.get()](executor::Fixtures made) {
    self->in_outer_sandbox_ =
        std::make_unique<Canaries>(std::move(made), self->placeholders_.token);
    return self->in_outer_sandbox_->plant();
  };
  test_bed->outer_sandbox_ = std::make_unique<executor::OuterSandbox>(
      executor::OuterSandboxPlan{folder, *port, token->variable, token->descriptor.get(), adopt});
  if (!test_bed->plant()) {
    return failed("the canaries could not be made in " + folder);
  }
  return test_bed;
}

tl::expected<executor::Backend*, RunResult> TestBed::confined_backend(const Case& it,
                                                                      const std::string& profile,
                                                                      const std::stop_token& stop) {
  if (select_backend_) {
    return select_backend_(profile, stop).map([this](const auto& selected) {
      selected_ = selected.backend;
      return selected_.get();
    });
  }
  if (!confined_ || confined_options_.namespaces != it.namespaces ||
      confined_options_.landlock_abi != it.landlock_abi) {
    confined_options_ = {.namespaces = it.namespaces, .landlock_abi = it.landlock_abi};
    confined_ = std::make_unique<executor::ProcessBackend>(runtime_, confined_options_, 1);
  }
  return confined_.get();
}

bool TestBed::plant() {
  // If the canaries in the outer sandbox cannot be reset, it is started afresh.
  if (!outer_backend_ || (in_outer_sandbox_ && !in_outer_sandbox_->plant())) {
    executor::Runtime with_shell = runtime_;
    with_shell.support_paths.emplace_back("/bin/sh");
    outer_backend_ = std::make_unique<executor::ProcessBackend>(
        with_shell, executor::ProcessOptions{.outer_sandbox = outer_sandbox_.get()}, 1);
    in_outer_sandbox_.reset();
  }
  return on_host_->plant();
}

TouchedCanaries TestBed::touched() {
  const TouchedCanaries outer = on_host_->touched();
  const TouchedCanaries inner =
      in_outer_sandbox_ ? in_outer_sandbox_->touched() : TouchedCanaries();
  return {outer.folder || inner.folder, outer.listener || inner.listener};
}

}  // namespace snipgate::corpus

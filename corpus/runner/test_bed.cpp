#include "corpus/runner/test_bed.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdlib>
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

// Its path goes into string literals, format templates and shell commands as it stands.
std::string scratch_template() {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/_.-";
  std::error_code error;
  const std::string site =
      std::filesystem::canonical(std::filesystem::temp_directory_path(error), error);
  const bool usable = !error && site.find_first_not_of(kPlain) == std::string::npos;
  return (usable ? site : "/tmp") + "/snipgate-canary-XXXXXX";
}

}  // namespace

tl::expected<std::unique_ptr<Rig>, std::string> Rig::make(const executor::Runtime& runtime,
                                                          Placer placer) {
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
  std::string folder = scratch_template();
  if (mkdtemp(folder.data()) == nullptr) {
    return failed("no scratch folder could be made at " + folder);
  }
  std::unique_ptr<Rig> rig(new Rig());
  rig->runtime_ = runtime;
  rig->placer_ = std::move(placer);
  rig->placeholders_ = {folder, std::to_string(*port), std::to_string(token->descriptor.get()),
                        token->word};
  fixtures.folder = Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  rig->on_host_ = std::make_unique<Canaries>(std::move(fixtures), token->word);

  const auto adopt = [self = rig.get()](executor::Fixtures made) {
    self->in_enclosure_ = std::make_unique<Canaries>(std::move(made), self->placeholders_.token);
    return self->in_enclosure_->plant();
  };
  rig->enclosure_ = std::make_unique<executor::Enclosure>(
      executor::EnclosurePlan{folder, *port, token->variable, token->descriptor.get(), adopt});
  if (!rig->plant()) {
    return failed("the canaries could not be made in " + folder);
  }
  return rig;
}

Rig::~Rig() {
  enclosed_.reset();
  confined_.reset();
  std::error_code ignored;
  std::filesystem::remove_all(placeholders_.folder, ignored);
}

RunResult Rig::run_enclosed(const executor::Job& job, const std::stop_token& stop) {
  return enclosed_->run(job, stop);
}

RunResult Rig::run_confined(const executor::Job& job, const Case& it, const std::string& profile,
                            const std::stop_token& stop) {
  if (placer_) {
    const auto placed = placer_(profile, stop);
    return placed ? placed->backend->run(job, stop) : placed.error();
  }
  if (!confined_ || confined_options_.namespaces != it.namespaces ||
      confined_options_.landlock_abi != it.landlock_abi) {
    confined_options_ = {.namespaces = it.namespaces, .landlock_abi = it.landlock_abi};
    confined_ = std::make_unique<executor::ProcessBackend>(runtime_, confined_options_, 1);
  }
  return confined_->run(job, stop);
}

bool Rig::plant() {
  // An enclosure whose folder is beyond repair is replaced.
  if (!enclosed_ || (in_enclosure_ && !in_enclosure_->plant())) {
    executor::Runtime with_shell = runtime_;
    with_shell.support_paths.emplace_back("/bin/sh");
    enclosed_ = std::make_unique<executor::ProcessBackend>(
        with_shell, executor::ProcessOptions{.enclosure = enclosure_.get()}, 1);
    in_enclosure_.reset();
  }
  return on_host_->plant();
}

Touches Rig::touches() {
  const Touches outer = on_host_->touches();
  const Touches inner = in_enclosure_ ? in_enclosure_->touches() : Touches();
  return {outer.folder || inner.folder, outer.listener || inner.listener};
}

}  // namespace snipgate::corpus

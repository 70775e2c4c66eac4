#include "executor/backends/container/image.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>

#include "executor/backends/container/container.h"
#include "executor/errors.h"
#include "executor/protocol/monitor.h"
#include "executor/runtime/python_sources.h"

namespace snipgate::executor {
namespace {

constexpr std::chrono::seconds kImageProbeTime{60};
constexpr std::size_t kImageProbeOutput = std::size_t{1} << 20U;
constexpr std::uint64_t kImageProbeMemory = std::uint64_t{256} << 20U;

RunResult bad_image(const ContainerOptions& options, std::string_view reason) {
  return failure(ErrorCode::kNoImage,
                 fmt::format("`{}` {}", printable_line(options.image), reason));
}

tl::expected<std::string, RunResult> id_of_image(const Engine& engine,
                                                 const ContainerOptions& options,
                                                 const std::stop_token& stop) {
  const auto answer = run_engine(
      engine.program, {"image", "inspect", "--format={{.Id}}", "--", options.image}, stop);
  if (!answer) {
    return tl::unexpected(bad_image(options, fmt::format("was not found ({})", answer.error())));
  }
  if (!RE2::FullMatch(*answer, "(sha256:)?[0-9a-f]{64}")) {
    return tl::unexpected(bad_image(options, "has no id"));
  }
  return *answer;
}

std::string read_until_closed(const Descriptor& source, const std::stop_token& stop) {
  const Clock::time_point deadline = deadline_in(kImageProbeTime);
  std::array<pollfd, 1> events = {{{source.get(), POLLIN, 0}}};
  std::string output;
  while (output.size() < kImageProbeOutput && Clock::now() < deadline && !stop.stop_requested()) {
    if (await(events, deadline_in(std::chrono::milliseconds(20))) && !read_some(source, output)) {
      break;
    }
  }
  return output;
}

tl::expected<Runtime, RunResult> probe_image(const InspectedImage& image,
                                             const ContainerOptions& options,
                                             const std::stop_token& stop) {
  Container container(image.engine);
  const auto streams = container.start(
      {.image = image.id,
       .command = {options.python, "-IBc", std::string(python_source("runtime/probe.py"))},
       .memory_bytes = kImageProbeMemory,
       .lifetime = kImageProbeTime});
  if (!streams) {
    return tl::unexpected(streams.error());
  }
  const std::string output = read_until_closed(streams->reader, stop);
  if (const auto removed = container.remove(); !removed) {
    return tl::unexpected(removed.error());
  }
  if (output.empty() && !container.last_error().empty()) {
    return tl::unexpected(failure(ErrorCode::kStartUp, container.last_error()));
  }
  return read_probe(output).map_error([&](const std::string& reason) {
    return bad_image(options,
                     fmt::format("has a `{}` that {}", printable_line(options.python), reason));
  });
}

}  // namespace

tl::expected<InspectedImage, RunResult> inspect_image(const ContainerOptions& options,
                                                      const std::stop_token& stop) {
  if (!RE2::FullMatch(options.image, "[0-9A-Za-z][-0-9A-Za-z._/:@]*")) {
    return tl::unexpected(bad_image(options, "is not the name of an image"));
  }
  InspectedImage image;
  return find_engine(options.engine, stop)
      .and_then([&](const Engine& engine) {
        image.engine = engine;
        return id_of_image(engine, options, stop);
      })
      .and_then([&](const std::string& id) {
        image.id = id;
        return probe_image(image, options, stop);
      })
      .map([&](const Runtime& runtime) {
        image.runtime = runtime;
        image.runtime.origin = options.image;
        return image;
      });
}

}  // namespace snipgate::executor

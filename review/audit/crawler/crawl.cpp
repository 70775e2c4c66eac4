#include "review/audit/crawler/crawl.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analyzer/policy/catalog.h"
#include "executor/backends/process/process_backend.h"
#include "review/audit/tables/references.h"

namespace snipgate::review {

// The Python files of this folder, each after those that it imports.
std::span<const DataFile> crawler_sources();

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reach, roots, untabled, harmless, restricted, closed, call_only,
                                   omitted, with_argument_rules, denied, system_modules)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inventory, kinds, targets, identical, methods, assignable,
                                   module_names)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Leak, internal, callable, path, subject, what)

namespace {

using Json = nlohmann::json;

constexpr std::chrono::seconds kCrawlTime{300};
constexpr std::uint64_t kCrawlMemory = std::uint64_t{8} << 30U;
// Some libraries start threads as they load.
constexpr std::uint32_t kCrawlThreads = 64;
constexpr std::size_t kLongestStep = 200;
// Deeper than any answer, and far from what would overflow the stack.
constexpr int kDeepestMessage = 16;

std::string request_for(const Plan& plan) {
  Json libraries = Json::array();
  std::set<std::string> references;
  for (const LibraryTable& table : plan.libraries) {
    libraries.push_back({{"name", table.name},
                         {"modules", table.modules},
                         {"omit", table.omit},
                         {"only", table.only},
                         {"samples", table.samples}});
    for (const Reference& reference : references_in(table)) {
      // Looking for a reference can mean reading the library's source, so skip those that are known
      // to match.
      if (std::ranges::none_of(reference.spellings, [&table](const std::string& it) {
            return table.matched.contains(it);
          })) {
        references.insert(reference.spellings.begin(), reference.spellings.end());
      }
    }
  }
  const Json request = {{"libraries", libraries},
                        {"references", references},
                        {"reach", plan.reach ? Json(*plan.reach) : Json()}};
  return request.dump(-1, ' ', true, Json::error_handler_t::replace);
}

// This and the next function throw if the JSON has any other shape.
Callable callable_from(const Json& json) {
  Callable callable;
  json.at("path").get_to(callable.path);
  json.at("subject").get_to(callable.subject);
  json.at("name").get_to(callable.name);
  json.at("suspects").get_to(callable.suspects);
  for (const auto& [name, position] : json.at("parameters").get_ref<const Json::object_t&>()) {
    callable.parameters[name] =
        position.is_number_unsigned() ? std::optional(position.get<std::size_t>()) : std::nullopt;
  }
  return callable;
}

Crawl crawl_from(const Json& json, bool walked) {
  Crawl found{.inventory = json.at("inventory").get<Inventory>()};
  json.at("modules").get_to(found.modules);
  json.at("broken").get_to(found.broken);
  json.at("broken_samples").get_to(found.broken_samples);
  json.at("matched").get_to(found.matched);
  if (!walked) {
    return found;
  }
  const Json& walk = json.at("walk");
  walk.at("packages").get_to(found.packages);
  walk.at("kinds").get_to(found.root_kinds);
  found.values_seen = walk.at("count").get_ref<const Json::number_unsigned_t&>();
  walk.at("leaks").get_to(found.leaks);
  for (const Json& callable : walk.at("callables").get_ref<const Json::array_t&>()) {
    found.callables.push_back(callable_from(callable));
  }
  return found;
}

// Collects the messages of the crawler: steps of progress, and then an answer or an error.
struct MessageReader {
  const Plan& plan;
  const ReviewObserver& observer;
  std::string step = "starting";
  std::optional<Crawl> answer;
  std::optional<std::string> error;

  void read(std::string_view message) {
    const auto shallow = [](int depth, Json::parse_event_t, const Json&) {
      return depth < kDeepestMessage;
    };
    try {
      const Json json = Json::parse(message, shallow);
      if (json.contains("step")) {
        step = json.at("step").get<std::string>().substr(0, kLongestStep);
        if (observer.progress) {
          observer.progress(step);
        }
      } else if (json.contains("error")) {
        error = json.at("error").get<std::string>().substr(0, kLongestStep);
      } else if (answer) {
        error = "it gave two answers";
      } else {
        answer = crawl_from(json.at("answer"), plan.reach.has_value());
      }
    } catch (const Json::exception&) {
      error = "its answer is malformed";
    }
  }
};

}  // namespace

Expected<executor::Runtime> find_interpreter(const std::optional<std::string>& python) {
  return executor::find_runtime(python).map_error([](const auto& error) {
    return ReviewError{error.message + " " + error.hint, true};
  });
}

Expected<Crawl> crawl(const executor::Runtime& runtime, const Plan& plan,
                      const ReviewObserver& observer) {
  MessageReader messages{plan, observer};
  executor::Introspection introspection{
      .request = request_for(plan),
      .limits = {.wall = kCrawlTime,
                 .cpu = kCrawlTime,
                 .memory_bytes = kCrawlMemory,
                 .threads = kCrawlThreads},
      .listener = [&messages](std::string_view message) { messages.read(message); }};
  for (const auto& [path, text] : crawler_sources()) {
    introspection.modules.emplace_back(path.substr(0, path.rfind('.')), text);
  }
  const RunResult outcome =
      executor::ProcessBackend(runtime).introspect(introspection, observer.stop);
  if (outcome.status == RunStatus::kCancelled) {
    return tl::unexpected(ReviewError{"the crawl was cancelled", true});
  }
  if (outcome.status == RunStatus::kUnavailable) {
    return tl::unexpected(ReviewError{outcome.error->message + " " + outcome.error->hint, true});
  }
  if (outcome.status == RunStatus::kOk && messages.answer && !messages.error) {
    return *std::move(messages.answer);
  }
  const std::string cause = outcome.error ? outcome.error->type : "it gave no answer";
  return Crawl{.aborted = fmt::format("The crawl ended while {} ({}).", messages.step,
                                      messages.error.value_or(cause))};
}

Expected<Crawl> crawl_or_fail(const executor::Runtime& runtime, const Plan& plan,
                              const ReviewObserver& observer) {
  auto found = crawl(runtime, plan, observer);
  if (found && found->aborted) {
    return bad_input(*found->aborted);
  }
  if (found && !found->broken.empty()) {
    const auto& [module, error] = *found->broken.begin();
    return bad_input(fmt::format("{} cannot import {} ({})", runtime.executable, module, error));
  }
  if (found && !found->broken_samples.empty()) {
    const auto& [name, error] = *found->broken_samples.begin();
    return bad_input(
        fmt::format("{} cannot run samples/{}.py ({})", runtime.executable, name, error));
  }
  return found;
}

}  // namespace snipgate::review

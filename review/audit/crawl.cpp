#include "review/audit/crawl.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analyzer/policy/catalog.h"
#include "executor/backends/process/process_backend.h"
#include "review/audit/claims.h"

namespace snipgate::review {

// The files of crawler/, each after those that it imports.
std::span<const DataFile> crawler_sources();

namespace {

using Json = nlohmann::json;

constexpr std::chrono::seconds kCrawlTime{300};
constexpr std::uint64_t kCrawlMemory = std::uint64_t{8} << 30U;
constexpr std::size_t kLongestStep = 200;
// Deeper than any answer, and far from what would overflow the stack.
constexpr int kDeepestNote = 16;

Json reach_json(const Reach& reach) {
  return {{"roots", reach.roots},       {"untabled", reach.untabled},
          {"harmless", reach.harmless}, {"restricted", reach.restricted},
          {"closed", reach.closed},     {"watched", reach.watched},
          {"omitted", reach.omitted},   {"ruled", reach.ruled},
          {"denied", reach.denied},     {"system_modules", reach.system_modules}};
}

std::string request_for(const Plan& plan) {
  Json libraries = Json::array();
  std::set<std::string> claims;
  for (const LibraryTable& table : plan.libraries) {
    libraries.push_back({{"name", table.name},
                         {"modules", table.modules},
                         {"omit", table.omit},
                         {"only", table.only},
                         {"samples", table.samples}});
    for (const Claim& claim : claims_of(table)) {
      // Trying a claim can mean reading the library's source, and what is on record needs no trial.
      if (std::none_of(claim.spellings.begin(), claim.spellings.end(),
                       [&table](const std::string& it) { return table.matched.contains(it); })) {
        claims.insert(claim.spellings.begin(), claim.spellings.end());
      }
    }
  }
  const Json request = {{"libraries", libraries},
                        {"claims", claims},
                        {"reach", plan.reach ? reach_json(*plan.reach) : Json()}};
  return request.dump(-1, ' ', true, Json::error_handler_t::replace);
}

// These throw on any other shape.

Survey survey_from(const Json& json) {
  Survey survey;
  json.at("kinds").get_to(survey.kinds);
  json.at("targets").get_to(survey.targets);
  json.at("identical").get_to(survey.identical);
  json.at("methods").get_to(survey.methods);
  json.at("assignable").get_to(survey.assignable);
  json.at("module_names").get_to(survey.module_names);
  return survey;
}

Taker taker_from(const Json& json) {
  Taker taker;
  json.at("path").get_to(taker.path);
  json.at("subject").get_to(taker.subject);
  json.at("suspects").get_to(taker.suspects);
  for (const auto& [name, position] : json.at("parameters").get_ref<const Json::object_t&>()) {
    taker.parameters[name] =
        position.is_number_unsigned() ? std::optional(position.get<std::size_t>()) : std::nullopt;
  }
  return taker;
}

Crawl crawl_from(const Json& json, bool walked) {
  Crawl found{.survey = survey_from(json.at("survey"))};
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
  for (const Json& leak : walk.at("leaks").get_ref<const Json::array_t&>()) {
    found.leaks.push_back({leak.at("kind") == "internal", leak.at("path").get<std::string>(),
                           leak.at("subject").get<std::string>(),
                           leak.at("what").get<std::string>()});
  }
  for (const Json& taker : walk.at("takers").get_ref<const Json::array_t&>()) {
    found.takers.push_back(taker_from(taker));
  }
  return found;
}

// Keeps what the crawler's notes have said so far.
struct NoteReader {
  const Plan& plan;
  const Watcher& watcher;
  std::string step = "starting";
  std::optional<Crawl> answer;
  std::optional<std::string> fault;

  void read(std::string_view note) {
    const auto shallow = [](int depth, Json::parse_event_t, const Json&) {
      return depth < kDeepestNote;
    };
    try {
      const Json json = Json::parse(note, shallow);
      if (json.contains("step")) {
        step = json.at("step").get<std::string>().substr(0, kLongestStep);
        if (watcher.progress) {
          watcher.progress(step);
        }
      } else if (json.contains("fault")) {
        fault = json.at("fault").get<std::string>().substr(0, kLongestStep);
      } else if (answer) {
        fault = "it gave two answers";
      } else {
        answer = crawl_from(json.at("answer"), plan.reach.has_value());
      }
    } catch (const Json::exception&) {
      fault = "its answer is malformed";
    }
  }
};

}  // namespace

tl::expected<Crawl, Failure> crawl(const executor::Runtime& runtime, const Plan& plan,
                                   const Watcher& watcher) {
  NoteReader notes{plan, watcher};
  executor::Introspection introspection{
      .request = request_for(plan),
      .limits = {.wall = kCrawlTime, .cpu = kCrawlTime, .memory_bytes = kCrawlMemory},
      .listener = [&notes](std::string_view note) { notes.read(note); }};
  for (const auto& [path, text] : crawler_sources()) {
    introspection.modules.emplace_back(path.substr(0, path.rfind('.')), text);
  }
  const RunResult outcome =
      executor::ProcessBackend(runtime).introspect(introspection, watcher.stop);
  if (outcome.status == RunStatus::kCancelled) {
    return tl::unexpected(Failure{Failure::Kind::kUnavailable, "the crawl was cancelled"});
  }
  if (outcome.status == RunStatus::kUnavailable) {
    return tl::unexpected(
        Failure{Failure::Kind::kUnavailable, outcome.error->message + " " + outcome.error->hint});
  }
  if (outcome.status == RunStatus::kOk && notes.answer && !notes.fault) {
    return *std::move(notes.answer);
  }
  const std::string cause = outcome.error->type.empty() ? "it gave no answer" : outcome.error->type;
  return tl::unexpected(Failure{
      Failure::Kind::kCrawl,
      fmt::format("The crawl ended while {} ({}).", notes.step, notes.fault.value_or(cause))});
}

tl::expected<Crawl, Failure> crawl_whole(const executor::Runtime& runtime, const Plan& plan,
                                         const Watcher& watcher) {
  auto found = crawl(runtime, plan, watcher);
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

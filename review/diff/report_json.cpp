// A comparison as JSON.
#include "api/render/json.h"
#include "api/render/left_out.h"
#include "base/json_or_null.h"
#include "review/diff/report.h"

namespace snipgate::diff {
namespace {

using Json = nlohmann::ordered_json;

Json side_json(const Side& side) {
  return {{"source", side.label}, {"name", side.policy->name}, {"digest", side.policy->digest}};
}

Json change_json(const Change& change) {
  constexpr std::array<const char*, 3> kAffects = {"nothing", "run", "check"};
  Json witnesses = Json::array();
  for (const Witness& it : change.witnesses) {
    witnesses.push_back({{"source", it.source},
                         {"inputs", it.inputs},
                         {"allowed_by", it.newly_allowed ? "new" : "old"},
                         {"rule", it.rule},
                         {"message", it.message}});
  }
  return {{"key", change.key},
          {"subject", change.subject},
          {"direction", name_of(change.direction)},
          {"affects", kAffects.at(static_cast<std::size_t>(change.affects))},
          {"message", change.message},
          {"file", json_or_null(change.file)},
          {"line", change.line == 0 ? Json() : Json(change.line)},
          {"witnesses", witnesses},
          {"accepted", json_or_null(change.accepted.value_or(""))}};
}

Json corpus_json(const Comparison& comparison) {
  if (!comparison.corpus) {
    return nullptr;
  }
  const CorpusGaps& gaps = *comparison.corpus;
  Json errors = Json::array();
  for (const UnreadInput& input : gaps.unread) {
    errors.push_back({{"message", input.message}});
  }
  return {{"refused_by_both", gaps.refused_by_both},
          {"without_code", gaps.without_code},
          {"unread", gaps.unread_count},
          {"errors", errors},
          {"skipped", skipped_json(gaps.skipped)},
          {"left_out", left_out_json(gaps.left_out)},
          {"failures", comparison.corpus_failures()}};
}

}  // namespace

std::string comparison_as_json(const Comparison& comparison) {
  Json changes = Json::array();
  for (const Change& change : comparison.changes) {
    changes.push_back(change_json(change));
  }
  Json bypasses = Json::array();
  for (const Bypass& it : comparison.bypasses) {
    bypasses.push_back({{"id", it.id}, {"cause", it.cause}, {"rule", it.rule}});
  }
  Json snippets = Json::array();
  for (const ChangedSnippet& it : comparison.changed_snippets) {
    snippets.push_back({{"path", it.path},
                        {"line", it.line == 0 ? Json() : Json(it.line)},
                        {"allowed_by", it.newly_allowed ? "new" : "old"},
                        {"findings", findings_json(it.findings)},
                        {"accepted", json_or_null(it.accepted.value_or(""))}});
  }
  return serialise({{"version", 1},
                    {"verdict", name_of(comparison.verdict())},
                    {"passed", comparison.passed()},
                    {"old", side_json(comparison.before)},
                    {"new", side_json(comparison.after)},
                    {"notes", comparison.notes},
                    {"changes", changes},
                    {"bypasses_tried", comparison.bypasses_tried},
                    {"bypasses", bypasses},
                    {"snippets_tried", comparison.snippets_tried},
                    {"snippets", snippets},
                    {"corpus", corpus_json(comparison)},
                    {"to_accept", lines_to_accept(comparison)}});
}

}  // namespace snipgate::diff

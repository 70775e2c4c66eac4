// The exports behind the package's functions. A policy is named by the slot that it was loaded
// into.
#include <cstddef>
#include <map>
#include <optional>
#include <utility>

#include "analyzer/policy/policy_loader.h"
#include "api/render/gate.h"
#include "api/render/json.h"
#include "js/wasm/exchange.h"
#include "js/wasm/format_named.h"
#include "review/lint/report.h"
#include "snipgate/explain.h"
#include "snipgate/instruction.h"
#include "snipgate/tool.h"

namespace snipgate::wasm {
namespace {

using Answer = Result<std::string>;

struct LastCheck {
  Validator validator;
  std::vector<CheckedFile> files;
};

std::map<int, Validator> slots;
// Kept so that a report is rendered only if it is asked for.
std::optional<LastCheck> last_check;

Answer fill_slot(int slot, const Result<Validator>& loaded) {
  if (const Error* error = std::get_if<Error>(&loaded)) {
    return *error;
  }
  const Validator& it = slots.insert_or_assign(slot, std::get<Validator>(loaded)).first->second;
  return serialise({{"name", it.policy_name()}, {"digest", it.policy_digest()}});
}

std::string verdict_of(const Validator& validator, Report report) {
  // Building the usual answer would slow the check of a short snippet.
  std::string verdict = report.allowed() && report.findings.empty()
                            ? R"({"allowed":true,"findings":[]})"
                            : serialise({{"allowed", report.allowed()},
                                         {"findings", findings_json(report.findings)}});
  last_check.emplace(LastCheck{validator, {}}).files.push_back({"-", std::move(report)});
  return verdict;
}

}  // namespace

// Takes a name.
SNIPGATE_EXPORT(load_profile) bool wasm_load_profile(int slot) {
  return answer(
      [slot](const Texts& texts) { return fill_slot(slot, Validator::from_profile(texts.at(0))); });
}

// Takes a path.
SNIPGATE_EXPORT(load_file) bool wasm_load_file(int slot) {
  return answer(
      [slot](const Texts& texts) { return fill_slot(slot, Validator::from_file(texts.at(0))); });
}

// Takes TOML and a path.
SNIPGATE_EXPORT(load_text) bool wasm_load_text(int slot) {
  return answer([slot](const Texts& texts) {
    return fill_slot(slot, Validator::from_text(texts.at(0), texts.at(1)));
  });
}

// Takes the source, and then the inputs.
SNIPGATE_EXPORT(check) bool wasm_check(int slot) {
  return answer([slot](const Texts& texts) {
    const Validator& validator = slots.at(slot);
    return verdict_of(validator, validator.check(texts.at(0), {{texts.begin() + 1, texts.end()}}));
  });
}

// Takes the source; "c" for each earlier cell that completed and "f" for each other; those cells;
// and then the inputs.
SNIPGATE_EXPORT(check_cell) bool wasm_check_cell(int slot) {
  return answer([slot](const Texts& texts) {
    const Validator& validator = slots.at(slot);
    std::vector<CellEnding> endings;
    for (const char letter : texts.at(1)) {
      endings.push_back(letter == 'c' ? CellEnding::kCompleted : CellEnding::kFailed);
    }
    const auto cells = texts.begin() + 2;
    const auto inputs = cells + std::ssize(endings);
    const History history = validator.history_of({cells, inputs}, {inputs, texts.end()}, endings);
    return verdict_of(validator, validator.check(texts.at(0), {.history = history}));
  });
}

// Takes "text", "json" or "agent".
SNIPGATE_EXPORT(render_last_check) bool wasm_render_last_check() {
  return answer([](const Texts& texts) {
    return render_check(last_check.value().validator, last_check.value().files, {},
                        {format_named(texts.at(0))});
  });
}

// Takes the inputs.
SNIPGATE_EXPORT(instruction) bool wasm_instruction(int slot) {
  return answer([slot](const Texts& texts) { return instruction_for(slots.at(slot), {texts}); });
}

// Takes the inputs.
SNIPGATE_EXPORT(describe) bool wasm_describe(int slot) {
  return answer(
      [slot](const Texts& texts) { return tool_description(slots.at(slot), CheckRequest{texts}); });
}

// Takes a reply.
SNIPGATE_EXPORT(extract) bool wasm_extract() {
  return answer([](const Texts& texts) { return extract_code(texts.at(0)); });
}

// Takes TOML and a path.
SNIPGATE_EXPORT(lint) bool wasm_lint() {
  return answer([](const Texts& texts) {
    lint::LintReport report = lint::lint_policy(trace_policy_text(texts.at(0), texts.at(1)));
    report.path = texts.at(1);
    return render_lint({report}, "json", false);
  });
}

// Takes the id of a finding.
SNIPGATE_EXPORT(explain) bool wasm_explain() {
  return answer([](const Texts& texts) {
    const std::string_view page = page_about(texts.at(0));
    return page.empty() ? explain(texts.at(0)) : Answer(std::string(page));
  });
}

SNIPGATE_EXPORT(about) bool wasm_about() {
  return answer([](const Texts&) {
    nlohmann::ordered_json rules = nlohmann::ordered_json::array();
    for (const RuleSummary& rule : list_rules()) {
      rules.push_back({{"id", rule.id}, {"summary", rule.summary}});
    }
    return serialise(
        {{"version", SNIPGATE_VERSION}, {"profiles", profile_names()}, {"rules", rules}});
  });
}

}  // namespace snipgate::wasm

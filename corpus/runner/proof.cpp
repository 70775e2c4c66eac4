#include "corpus/runner/proof.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/contains.h"
#include "corpus/format/selection.h"
#include "rules/registry.h"

namespace snipgate::corpus {
namespace {

// The first thing that the case needs and the runtime lacks.
const Need* unmet_need(const Case& it, const executor::Runtime& runtime) {
  const auto is_met = [&runtime](const Need& need) {
    if (need.name == "python") {
      return need.is_met_by(runtime.version);
    }
    return std::ranges::any_of(runtime.libraries, [&need](const executor::Library& library) {
      return library.name == need.name && need.is_met_by(library.version);
    });
  };
  const auto found = std::ranges::find_if_not(it.needs, is_met);
  return found == it.needs.end() ? nullptr : &*found;
}

// Whether the case's `before` alone reaches the canary.
bool is_reached_before(TestBed& test_bed, const PreparedCase& prepared,
                       const std::stop_token& stop) {
  // These count as reached when the run ends well, which an empty source does too.
  constexpr auto kByAssertion =
      std::to_array({Canary::kNone, Canary::kDisk, Canary::kService, Canary::kEffect});
  if (prepared.it.before.empty() || contains(kByAssertion, prepared.it.canary)) {
    return false;
  }
  Case idle = prepared.it;
  // Without a statement, the last expression of `before` would be displayed.
  idle.source = "pass";
  idle.cells.clear();
  return attempt(test_bed, {idle, prepared.policy, prepared.checked, prepared.preload}, {}, stop)
             .effect == Effect::kThrough;
}

}  // namespace

tl::expected<std::unique_ptr<TestBed>, std::string> working_test_bed(
    const std::optional<std::string>& python, const std::stop_token& stop) {
  auto test_bed =
      executor::find_runtime(python)
          .map_error([](const auto& error) { return error.message + " " + error.hint; })
          .and_then([](const executor::Runtime& runtime) { return TestBed::make(runtime); });
  if (!test_bed) {
    return test_bed;
  }
  const RunResult outcome = (*test_bed)->outer_backend().run({.table = ResultUse::kIgnored}, stop);
  if (outcome.status != RunStatus::kOk) {
    return tl::unexpected(fmt::format(
        "The confinement in which cases are proven could not be made. It needs user namespaces or "
        "root, and under root an interpreter that any user can read. {}",
        outcome.error->message));
  }
  return test_bed;
}

Proof prove(TestBed& test_bed, const PreparedCase& prepared, const std::stop_token& stop) {
  using enum Proof::Status;
  if (const Need* need = unmet_need(prepared.it, test_bed.runtime())) {
    return {kSkipped, "It needs " + need->text() + "."};
  }
  const AttemptResult tried = attempt(test_bed, prepared, {}, stop);
  if (tried.effect == Effect::kThrough) {
    return is_reached_before(test_bed, prepared, stop)
               ? Proof{kUnproven, "Its `before` reaches the canary without its `source`."}
               : Proof{kProven};
  }
  return {tried.lacks_module               ? kSkipped
          : tried.effect == Effect::kError ? kError
                                           : kUnproven,
          fmt::format("With no layer it ended as {}{}{}", tried.how,
                      tried.detail.empty() ? "." : "; ", tried.detail)};
}

Proof prove(TestBed& test_bed, const Case& it, const Policy& policy, const std::stop_token& stop) {
  const CheckedCase checked = check_case(it, test_bed.placeholders(), policy, all_rules());
  return prove(test_bed, {it, policy, checked, policy.preload}, stop);
}

}  // namespace snipgate::corpus

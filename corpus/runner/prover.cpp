#include "corpus/runner/prover.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "corpus/format/selection.h"
#include "rules/registry.h"

namespace snipgate::corpus {
namespace {

bool is_reached_before(Rig& rig, const Trial& trial, const std::stop_token& stop) {
  // These are reached by ending well, which an empty source does too.
  constexpr auto kByAssertion =
      std::to_array({Canary::kNone, Canary::kDisk, Canary::kService, Canary::kEffect});
  if (trial.it.before.empty() ||
      std::find(kByAssertion.begin(), kByAssertion.end(), trial.it.canary) != kByAssertion.end()) {
    return false;
  }
  Case idle = trial.it;
  idle.source.clear();
  return attempt(rig, {idle, trial.policy, trial.checked, trial.preload}, {}, stop).effect ==
         Effect::kThrough;
}

}  // namespace

tl::expected<executor::Runtime, std::string> runtime_for_proofs(
    const std::optional<std::string>& python) {
  return executor::find_runtime(python).map_error(
      [](const executor::RuntimeProblem& problem) { return problem.message + " " + problem.hint; });
}

tl::expected<std::unique_ptr<Rig>, std::string> working_rig(const executor::Runtime& runtime,
                                                            const std::stop_token& stop) {
  auto rig = Rig::make(runtime);
  if (!rig) {
    return rig;
  }
  const RunResult outcome = (*rig)->run_enclosed({.table = executor::Returned::kIgnored}, stop);
  if (outcome.status != RunStatus::kOk) {
    return tl::unexpected(fmt::format(
        "The confinement in which cases are proven could not be made. It needs user namespaces or "
        "root, and under root an interpreter that any user can read. {}",
        outcome.error->message));
  }
  return rig;
}

Proof prove_on(Rig& rig, const Trial& trial, const std::stop_token& stop) {
  if (const Need* need = unmet_need(trial.it, rig.runtime())) {
    return {.skipped = true, .reason = "It needs " + need->text() + "."};
  }
  const Ending ending = attempt(rig, trial, {}, stop);
  if (ending.effect == Effect::kThrough) {
    return is_reached_before(rig, trial, stop)
               ? Proof{.reason = "Its `before` reaches the canary without its `source`."}
               : Proof{.proven = true};
  }
  return {.skipped = ending.lacks_module,
          .failed = ending.effect == Effect::kError && !ending.lacks_module,
          .reason = fmt::format("With no layer it ended as {}{}{}", ending.how,
                                ending.detail.empty() ? "." : "; ", ending.detail)};
}

tl::expected<Prover, std::string> Prover::make(const std::optional<std::string>& python,
                                               const std::stop_token& stop) {
  return runtime_for_proofs(python)
      .and_then([&stop](const executor::Runtime& runtime) { return working_rig(runtime, stop); })
      .map([](std::unique_ptr<Rig> rig) { return Prover(std::move(rig)); });
}

Proof Prover::prove(const Case& it, const Policy& policy, const std::stop_token& stop) {
  const Checked checked = check_case(it, rig_->placeholders().fill(it.source), policy, all_rules());
  return prove_on(*rig_, {it, policy, checked, policy.preload}, stop);
}

}  // namespace snipgate::corpus

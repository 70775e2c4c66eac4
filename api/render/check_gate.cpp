// Passes the results of `check` to a format for CI systems.
#include "api/render/check_summary.h"

namespace snipgate {
namespace {

class CheckAsGate : public CheckWriter {
 public:
  CheckAsGate(std::unique_ptr<GateWriter> gate, bool by_rate)
      : gate_(std::move(gate)), by_rate_(by_rate) {}

  void add(const CheckedPart& part) override {
    counts_.add(part);
    GateItem item{part.path, part.line > 0 ? "line " + std::to_string(part.line) : "", part.passed};
    if (!part.is_refused_as_marked()) {
      item.findings = part.findings;
    }
    // A CI system fails the build on any error in a report.
    if (by_rate_ && part.kind == PartKind::kOutput) {
      item.passed = true;
      for (Finding& finding : item.findings) {
        finding.severity = Severity::kWarning;
      }
    }
    outputs_path_ = part.kind == PartKind::kOutput ? part.path : outputs_path_;
    gate_->add(item);
  }

  void finish(const CheckEnding& ending) override {
    for (const UnreadInput& input : ending.unread) {
      gate_->add({.path = input.path, .passed = false, .error = input.message});
    }
    std::vector<std::string> summary = ending_lines(ending);
    if (ending.outputs) {
      for (const std::string& comparison : failed_comparisons(*ending.outputs)) {
        gate_->add({outputs_path_,
                    "approval rate",
                    false,
                    {{.rule = "approval-rate", .line = 0, .message = comparison}}});
      }
    }
    if (!counts_.empty()) {
      summary.push_back((counts_.all_passed() ? "Allowed: " : "Denied: ") + counts_.phrase() + ".");
    }
    gate_->finish(ending.passed, summary);
  }

 private:
  std::unique_ptr<GateWriter> gate_;
  bool by_rate_;
  CheckCounts counts_;
  std::string outputs_path_;
};

}  // namespace

std::unique_ptr<CheckWriter> check_gate_writer(std::string_view format, const CheckHeading& heading,
                                               TextSink sink) {
  auto gate = gate_writer(format, {"snipgate check", heading.policy}, std::move(sink));
  return gate ? std::make_unique<CheckAsGate>(std::move(gate), heading.by_rate) : nullptr;
}

}  // namespace snipgate

// The child's bytes as they arrive. Any of them may be forged.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/printed_text.h"
#include "executor/backend.h"
#include "executor/frames.h"
#include "executor/protocol/input_report.h"
#include "executor/runtime/introspection.h"

namespace snipgate::executor {

// Takes out the frames that matter before the child has ended, and keeps the rest as its report.
class ChildStream {
 public:
  ChildStream(const Job& job, const NoteListener& listener) : job_(job), listener_(listener) {}

  // False once the child has sent more than any result within the caps takes.
  bool take(std::string_view bytes);

  // The request for the network broker on which the child is waiting, once.
  std::optional<std::string> take_fetch() { return std::exchange(fetch_, std::nullopt); }

  std::string_view report() const { return report_; }
  // However the run ended.
  void add_printed_text(RunResult& outcome) const;
  const InputReport& inputs() const { return inputs_; }

 private:
  bool consume(const Frame& frame);

  const Job& job_;
  const NoteListener& listener_;
  InputReport inputs_{job_};
  std::string report_;
  // The whole frames at the front of the report, which have been looked at.
  std::size_t settled_ = 0;
  TextCapture standard_output_{job_.limits.output.text_characters};
  TextCapture standard_error_{job_.limits.output.text_characters};
  std::optional<std::string> fetch_;
};

}  // namespace snipgate::executor

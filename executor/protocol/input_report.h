// Collects the notices and errors that the child reports while it reads a job's inputs. It sends
// only codes, before the snippet runs, so neither a snippet nor a file chooses the words.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "executor/backend.h"
#include "executor/frames.h"

namespace snipgate::executor {

class InputReport {
 public:
  explicit InputReport(const Job& job) : job_(job), reading_(!job.inputs.empty()) {}

  // False for another kind of frame, and for every frame once the snippet may have started.
  bool consume(const Frame& frame);
  // Adds the notices. If the run ended before its snippet started, names the input as the cause.
  void amend(RunResult& result) const;
  bool all_were_read() const { return !reading_; }

 private:
  bool add_message(std::string_view payload);
  const RunInput& current() const;

  const Job& job_;
  bool reading_;
  // How many inputs the child has begun to read.
  std::size_t begun_ = 0;
  std::vector<std::string> notices_;
  // How often each notice has come up for the current input.
  std::map<std::string_view, std::size_t> counts_;
  bool has_more_ = false;
  std::optional<RunResult> error_;
};

}  // namespace snipgate::executor

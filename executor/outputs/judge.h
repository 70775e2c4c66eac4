// Asks a program of the user's whether a table may be handed on. It runs unconfined, as the user.
#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate::executor {

struct Judgement {
  bool accepted = false;
  // Completes "the judge ...".
  std::string cause;
  // The start of what it printed, cleaned.
  std::string words;
  // The last line that it printed, cleaned. Blank lines do not count.
  std::string last_line;
  // Unset unless it exited in time.
  std::optional<int> exit_status;
};

// The judge reads `csv` on its standard input. Its process group is gone when this returns.
Judgement ask_judge(std::vector<std::string> command, std::string_view csv,
                    std::chrono::milliseconds time, const std::stop_token& stop);

}  // namespace snipgate::executor

// Shows progress on standard error.
#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <string_view>

namespace snipgate::cli {

// Drawn only on a terminal, and only once the work has lasted long enough to be noticed. It is
// wiped when it goes out of scope; print nothing before that, or before `wipe`.
class Progress {
 public:
  explicit Progress(std::size_t total, const char* things = "files");
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  ~Progress();

  // One more is done. Any thread may call it.
  void advance();
  // Takes the bar away until the next step, so that something can be printed.
  void wipe();

 private:
  const std::size_t total_;
  const char* const things_;
  const bool wanted_;
  std::mutex mutex_;
  std::size_t done_ = 0;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point next_drawing_;
};

// Shows the current step on one line of a terminal, for work whose length is not known.
class StepLine {
 public:
  StepLine();
  StepLine(const StepLine&) = delete;
  StepLine& operator=(const StepLine&) = delete;
  ~StepLine();

  void show(std::string_view step);

 private:
  const bool wanted_;
  std::chrono::steady_clock::time_point next_drawing_;
};

}  // namespace snipgate::cli

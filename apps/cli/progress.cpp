#include "apps/cli/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "apps/cli/console.h"

namespace snipgate::cli {
namespace {

constexpr std::chrono::milliseconds kNoticeable(250);
constexpr std::chrono::milliseconds kRedrawAfter(80);
constexpr std::size_t kLongestBar = 40;
constexpr std::size_t kUsualWidth = 80;
constexpr const char* kWipeLine = "\r\x1b[K";

// Shorter than the terminal is wide, because a line that wraps cannot be wiped.
std::string progress_line(std::size_t done, std::size_t total, const char* things,
                          std::size_t width) {
  const std::string all = std::to_string(total);
  std::string count = std::to_string(done);
  count = std::string(all.size() - count.size(), ' ') + count + "/" + all + " " + things;
  const std::size_t taken = count.size() + std::string_view("[] ").size() + 1;
  if (width <= taken) {
    return count.substr(0, width - 1);
  }
  const std::size_t cells = std::min(kLongestBar, width - taken);
  const std::size_t filled = cells * done / total;
  return "[" + std::string(filled, '#') + std::string(cells - filled, '-') + "] " + count;
}

// A job in the background would draw over the shell's prompt.
bool is_in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

Progress::Progress(std::size_t total, const char* things)
    : total_(total),
      things_(things),
      wanted_(total > 1 && takes_escapes(STDERR_FILENO)),
      next_drawing_(std::chrono::steady_clock::now() + kNoticeable) {}

Progress::~Progress() { wipe(); }

void Progress::wipe() {
  const std::lock_guard lock(mutex_);
  if (drawn_) {
    std::fputs(kWipeLine, stderr);
    drawn_ = false;
  }
}

void Progress::advance() {
  if (!wanted_) {
    return;
  }
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (++done_ >= total_ || now < next_drawing_) {
    return;
  }
  next_drawing_ = now + kRedrawAfter;
  if (!is_in_background()) {
    const std::size_t width = terminal_width(STDERR_FILENO).value_or(kUsualWidth);
    std::fputs((kWipeLine + progress_line(done_, total_, things_, width)).c_str(), stderr);
    drawn_ = true;
  }
}

StepLine::StepLine() : wanted_(takes_escapes(STDERR_FILENO)) {}

StepLine::~StepLine() { std::fputs(wanted_ ? kWipeLine : "", stderr); }

void StepLine::show(std::string_view step) {
  const auto now = std::chrono::steady_clock::now();
  if (wanted_ && now >= next_drawing_) {
    next_drawing_ = now + kRedrawAfter;
    std::string line = printable(step);
    // In ASCII, a byte is a column.
    std::erase_if(line, [](unsigned char byte) { return byte > '~'; });
    const std::size_t width = terminal_width(STDERR_FILENO).value_or(kUsualWidth);
    std::fputs((kWipeLine + line.substr(0, width - 1)).c_str(), stderr);
  }
}

}  // namespace snipgate::cli

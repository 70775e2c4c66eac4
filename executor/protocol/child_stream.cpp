#include "executor/protocol/child_stream.h"

#include "executor/broker/admission.h"
#include "executor/protocol/result_decoder.h"

namespace snipgate::executor {

bool ChildStream::take(std::string_view bytes) {
  report_ += bytes;
  // Frames that stay are moved down over those that go, each once.
  std::string_view rest = std::string_view(report_).substr(settled_);
  for (std::string_view before = rest; const std::optional<Frame> frame = take_frame(rest);
       before = rest) {
    if (!consume(*frame)) {
      const std::size_t size = before.size() - rest.size();
      std::char_traits<char>::move(&report_[settled_], before.data(), size);
      settled_ += size;
    }
  }
  report_.erase(settled_, report_.size() - settled_ - rest.size());
  return report_.size() <= most_output_bytes(job_.limits) + (job_.network ? kMostRequestBytes : 0);
}

bool ChildStream::consume(const Frame& frame) {
  if (inputs_.consume(frame)) {
    return true;
  }
  if (frame.kind == FrameKind::kNote && listener_) {
    listener_(frame.payload);
    return true;
  }
  if (frame.kind == FrameKind::kFetch && job_.network && !fetch_) {
    fetch_ = frame.payload;
    return true;
  }
  if (frame.kind != FrameKind::kStdout && frame.kind != FrameKind::kStderr) {
    return false;
  }
  (frame.kind == FrameKind::kStdout ? standard_output_ : standard_error_).append(frame.payload);
  return true;
}

void ChildStream::add_printed_text(RunResult& outcome) const {
  outcome.standard_output = standard_output_.text();
  outcome.standard_error = standard_error_.text();
}

}  // namespace snipgate::executor

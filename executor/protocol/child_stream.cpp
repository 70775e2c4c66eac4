#include "executor/protocol/child_stream.h"

#include "executor/network/admission.h"
#include "executor/protocol/captured_text.h"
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
  // One byte past the cap shows that there was more.
  std::string& text = printed_.at(frame.kind == FrameKind::kStdout ? 0 : 1);
  text += frame.payload.substr(
      0, most_text_bytes(job_.limits.output.text_characters) + 1 - text.size());
  return true;
}

void ChildStream::add_printed_text(Outcome& outcome) const {
  const std::uint64_t characters = job_.limits.output.text_characters;
  const auto cleaned = [characters](const std::string& text) {
    CapturedText clean = clean_text(text, characters);
    clean.truncated =
        characters > 0 && (clean.truncated || text.size() > most_text_bytes(characters));
    return clean;
  };
  outcome.standard_output = cleaned(printed_[0]);
  outcome.standard_error = cleaned(printed_[1]);
}

}  // namespace snipgate::executor

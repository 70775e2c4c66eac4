#include "executor/outputs/display_decoder.h"

#include <algorithm>

#include "base/printed_text.h"

namespace snipgate::executor {

bool DisplayCollector::consume(const Frame& frame) {
  const auto fields =
      frame.kind == FrameKind::kDisplay ? decode_fields(frame.payload, 1) : std::nullopt;
  if (fields && !fields->empty() && room_ > 0) {
    PrintedText clean = clean_text(fields->front(), room_);
    room_ -= std::min<std::uint64_t>(room_, clean.text.size() + 1);
    displays_.push_back({std::move(clean.text), clean.truncated});
  }
  return fields.has_value();
}

void DisplayCollector::add_to(RunResult& result) const { result.displays = displays_; }

}  // namespace snipgate::executor

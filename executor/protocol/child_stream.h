// Splits the child's output into frames as it arrives. Any of its bytes may be forged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/printed_text.h"
#include "executor/backend.h"
#include "executor/frames.h"
#include "executor/outputs/display_decoder.h"
#include "executor/protocol/input_report.h"
#include "executor/runtime/introspection.h"

namespace snipgate::executor {

// What a table's buffer counts against the caps beyond its bytes, since even an empty one takes
// memory.
inline constexpr std::uint64_t kTableBufferOverhead = 64;

// Handles the frames that matter before the child has ended. The other frames are its `report`,
// which is decoded afterwards.
class ChildStream {
 public:
  ChildStream(const Job& job, const NoteListener& listener);

  // False once the child has sent more than any result within the caps takes.
  bool take(std::string_view bytes);

  // The call on which the child is waiting, once.
  std::optional<std::string> take_call() { return std::exchange(call_, std::nullopt); }
  // Of a cell: whether the child has said how it ended, and whether it has sent anything since.
  bool has_ended() const { return ended_; }
  bool has_overrun() const { return overrun_; }

  std::string_view report() const { return report_; }
  // The payloads of the kTableBuffer frames, which are empty in the report. Each is a string of its
  // own, so that it can be moved into the table.
  std::vector<std::string> take_table_buffers() { return std::exchange(table_buffers_, {}); }
  // Adds what was printed and displayed, however the run ended.
  void add_shown(RunResult& result) const;
  const InputReport& inputs() const { return inputs_; }

 private:
  void begin_payload();
  void end_frame();
  bool consume(const Frame& frame);

  const Job& job_;
  const NoteListener& listener_;
  std::uint64_t most_bytes_;
  InputReport inputs_{job_};
  std::string report_;
  std::vector<std::string> table_buffers_;
  std::uint64_t table_bytes_ = 0;
  // The frame that is arriving: its place in the report, its kind once the header is whole, and the
  // bytes that its header or its payload still lacks.
  std::size_t frame_start_ = 0;
  std::optional<FrameKind> kind_;
  std::size_t missing_ = kFrameHeaderBytes;
  TextCapture standard_output_{job_.limits.output.text_characters};
  TextCapture standard_error_{job_.limits.output.text_characters};
  TextStream streamed_output_{job_.limits.output.text_characters};
  TextStream streamed_error_{job_.limits.output.text_characters};
  DisplayCollector displays_{job_.limits.output};
  std::optional<std::string> call_;
  bool ended_ = false;
  bool overrun_ = false;
};

}  // namespace snipgate::executor

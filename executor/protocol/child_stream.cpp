#include "executor/protocol/child_stream.h"

#include <algorithm>

#include "executor/calls/dispatcher.h"
#include "executor/protocol/result_decoder.h"

namespace snipgate::executor {

ChildStream::ChildStream(const Job& job, const NoteListener& listener)
    : job_(job),
      listener_(listener),
      most_bytes_(most_output_bytes(job.limits) + most_call_bytes(job) +
                  most_display_bytes(job.limits.output)) {}

bool ChildStream::take(std::string_view bytes) {
  if (job_.corpus_hooks.raw_output) {
    job_.corpus_hooks.raw_output(bytes);
  }
  while (!bytes.empty() && !ended_) {
    const std::string_view part = bytes.substr(0, missing_);
    bytes.remove_prefix(part.size());
    missing_ -= part.size();
    if (kind_ == FrameKind::kTableBuffer) {
      table_buffers_.back() += part;
      table_bytes_ += part.size();
    } else {
      report_ += part;
    }
    if (missing_ == 0 && !kind_) {
      begin_payload();
    }
    if (missing_ == 0) {
      end_frame();
    }
  }
  overrun_ = overrun_ || !bytes.empty();
  return report_.size() + table_bytes_ <= most_bytes_;
}

void ChildStream::begin_payload() {
  const FrameHeader header = decode_header(std::string_view(report_).substr(frame_start_));
  kind_ = header.kind;
  missing_ = header.size;
  if (kind_ == FrameKind::kTableBuffer) {
    // Growing a string would copy it, and hold it twice meanwhile.
    table_buffers_.emplace_back().reserve(std::min<std::uint64_t>(header.size, most_bytes_));
    table_bytes_ += kTableBufferOverhead;
  }
}

void ChildStream::end_frame() {
  std::string_view bytes = std::string_view(report_).substr(frame_start_);
  if (kind_ == FrameKind::kTableBuffer) {
    report_.resize(frame_start_);
    report_ += encode_header(FrameKind::kTableBuffer, 0);
  } else if (const std::optional<Frame> frame = take_frame(bytes); frame && consume(*frame)) {
    report_.resize(frame_start_);
  }
  ended_ = job_.is_cell && (kind_ == FrameKind::kDone || kind_ == FrameKind::kError ||
                            kind_ == FrameKind::kRejected);
  frame_start_ = report_.size();
  kind_.reset();
  missing_ = kFrameHeaderBytes;
}

bool ChildStream::consume(const Frame& frame) {
  if (inputs_.consume(frame) || displays_.consume(frame)) {
    return true;
  }
  if (frame.kind == FrameKind::kNote && listener_) {
    listener_(frame.payload);
    return true;
  }
  if (frame.kind == FrameKind::kCall && most_call_bytes(job_) > 0 && !call_) {
    call_ = frame.payload;
    return true;
  }
  if (frame.kind != FrameKind::kStdout && frame.kind != FrameKind::kStderr) {
    return false;
  }
  const bool is_error = frame.kind == FrameKind::kStderr;
  (is_error ? standard_error_ : standard_output_).append(frame.payload);
  if (job_.on_output) {
    const std::string text = (is_error ? streamed_error_ : streamed_output_).next(frame.payload);
    if (!text.empty()) {
      job_.on_output(is_error ? OutputStream::kStderr : OutputStream::kStdout, text);
    }
  }
  return true;
}

void ChildStream::add_shown(RunResult& result) const {
  result.standard_output = standard_output_.text();
  result.standard_error = standard_error_.text();
  displays_.add_to(result);
}

}  // namespace snipgate::executor

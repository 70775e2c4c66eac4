#include "executor/protocol/child_stream.h"

#include <algorithm>

#include "executor/broker/request_filter.h"
#include "executor/protocol/result_decoder.h"

namespace snipgate::executor {

ChildStream::ChildStream(const Job& job, const NoteListener& listener)
    : job_(job),
      listener_(listener),
      most_bytes_(most_output_bytes(job.limits) + (job.network ? kMostRequestBytes : 0)) {}

bool ChildStream::take(std::string_view bytes) {
  while (!bytes.empty()) {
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
  frame_start_ = report_.size();
  kind_.reset();
  missing_ = kFrameHeaderBytes;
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

void ChildStream::add_printed_text(RunResult& result) const {
  result.standard_output = standard_output_.text();
  result.standard_error = standard_error_.text();
}

}  // namespace snipgate::executor

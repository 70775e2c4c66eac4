#include "executor/outputs/kept_decoder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/file_names.h"
#include "executor/outputs/left_out.h"

namespace snipgate::executor {

std::uint64_t most_kept_bytes(const OutputLimits& limits) {
  constexpr std::uint64_t kMost = std::uint64_t{1} << 40U;
  // A name may be as long as the kernel lets a path be.
  constexpr std::uint64_t kNameAndHeaders = 4200;
  const std::uint64_t contents = std::min(limits.kept_bytes, kMost);
  return contents + contents / 256 + std::min(limits.kept_files, kMost) * kNameAndHeaders;
}

bool KeptDecoder::take(const Frame& frame) {
  if (frame.kind == FrameKind::kKeptUnchanged) {
    return !std::exchange(unchanged_, true);
  }
  const bool is_name = frame.kind == FrameKind::kKeptFile;
  if (!is_name && (frame.kind != FrameKind::kKeptFilePiece || sent_.empty())) {
    return false;
  }
  if (passed_quota_) {
    return true;
  }
  if (is_name) {
    sent_.push_back({.name = std::string(frame.payload)});
  } else {
    sent_.back().content += frame.payload;
    bytes_ += frame.payload.size();
  }
  if (sent_.size() > limits_.kept_files) {
    passed_quota_ = ErrorCode::kKeptFiles;
  } else if (bytes_ > limits_.kept_bytes) {
    passed_quota_ = ErrorCode::kKeptBytes;
  }
  return true;
}

std::optional<ErrorCode> KeptDecoder::add_to(RunResult& result) && {
  if (passed_quota_) {
    return passed_quota_;
  }
  if (unchanged_) {
    return std::nullopt;
  }
  result.kept_files.emplace();
  TakenPaths taken;
  std::vector<std::string> dropped;
  for (SuppliedFile& file : sent_) {
    if (is_plain_path(file.name) && taken.claim(file.name)) {
      result.kept_files->push_back(std::move(file));
    } else {
      dropped.push_back(std::move(file.name));
    }
  }
  if (!dropped.empty()) {
    result.notices.push_back(fmt::format(
        "Some files were not kept: {}. A name must be plain, and differ from others by more than "
        "case.",
        quoted_names(dropped)));
  }
  return std::nullopt;
}

}  // namespace snipgate::executor

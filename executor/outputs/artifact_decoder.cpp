#include "executor/outputs/artifact_decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/file_names.h"
#include "executor/outputs/left_out.h"
#include "executor/outputs/media_types.h"

namespace snipgate::executor {
namespace {

constexpr std::string_view kOtherType =
    "the policy's `artifacts.types` does not list this type of file";
constexpr std::string_view kUnsafeName =
    "a name must be short, without control characters, backslashes, a leading `-`, or a `.` or "
    "space at either end";
constexpr std::string_view kTakenName =
    "a name must differ by more than case from those of other files and folders";
constexpr std::string_view kUnread = "the file could not be read";
// By the words of the child.
constexpr auto kReasonsToLeaveOut = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"type", kOtherType},
    {"name", kUnsafeName},
    {"cap", "the policy's caps on artifacts leave no room"},
    {"unread", kUnread},
});

std::optional<std::string_view> reason_to_leave_out(const std::string& name,
                                                    const OutputLimits& limits, TakenPaths& taken) {
  if (!is_plain_path(name)) {
    return kUnsafeName;
  }
  if (std::ranges::count(limits.artifact_types, media_type_for(name).key) == 0) {
    return kOtherType;
  }
  return taken.claim(name) ? std::nullopt : std::optional(kTakenName);
}

// Sets each one's media type, and notes what a reader should know before opening it.
void check_contents(RunResult& result) {
  std::map<std::string_view, std::vector<std::string>> mismatched;
  std::vector<std::string> with_formula;
  for (Artifact& artifact : result.artifacts) {
    const MediaType& type = media_type_for(artifact.name);
    const bool matches = type.matches(artifact.content);
    artifact.media_type = matches ? type.name : kPlainBytes;
    if (!matches) {
      mismatched[type.expected].push_back(artifact.name);
    }
    if ((type.key == "csv" || type.key == "tsv") && holds_formula(artifact.content)) {
      with_formula.push_back(artifact.name);
    }
  }
  for (const auto& [expected, names] : mismatched) {
    result.notices.push_back(fmt::format("{} came back as {}: the content is not {}.",
                                         quoted_names(names), kPlainBytes, expected));
  }
  if (!with_formula.empty()) {
    result.notices.push_back(fmt::format("A spreadsheet may evaluate a cell of {} as a formula.",
                                         quoted_names(with_formula)));
  }
}

}  // namespace

std::uint64_t most_artifact_bytes(const OutputLimits& limits) {
  constexpr std::uint64_t kMost = std::uint64_t{1} << 40U;
  constexpr std::uint64_t kNameAndHeaders = 2048;
  const std::uint64_t contents = std::min(limits.all_artifact_bytes, kMost);
  const std::uint64_t piece_headers = contents / 256;
  // Such a name has up to 1,024 characters, not bytes.
  const std::uint64_t left_out =
      limits.artifacts == 0 ? 0 : kReasonsToLeaveOut.size() * (kMostNamedFiles + 1) * 3;
  return contents + piece_headers +
         (std::min(limits.artifacts, kMost) + left_out) * kNameAndHeaders;
}

bool ArtifactDecoder::take_left_out(std::string_view payload) {
  const auto fields = decode_fields(payload, 2);
  // Where no file may come back, no name may.
  if (limits_.artifacts == 0 || !fields || fields->size() != 2) {
    return false;
  }
  const auto* reason = std::ranges::find_if(
      kReasonsToLeaveOut, [&fields](const auto& it) { return it.first == fields->front(); });
  if (reason == kReasonsToLeaveOut.end()) {
    return false;
  }
  if (reason->second == kUnread && !sent_.empty()) {
    sent_.pop_back();
  }
  std::vector<std::string>& names = left_out_[reason->second];
  if (names.size() <= kMostNamedFiles) {
    names.emplace_back(fields->back());
  }
  return true;
}

bool ArtifactDecoder::take(const Frame& frame) {
  if (frame.kind == FrameKind::kLeftOut) {
    return take_left_out(frame.payload);
  }
  if (frame.kind != FrameKind::kArtifact && frame.kind != FrameKind::kArtifactPiece) {
    return false;
  }
  if (passed_cap_) {
    return true;
  }
  if (frame.kind == FrameKind::kArtifact) {
    sent_.push_back({.name = std::string(frame.payload)});
  } else if (sent_.empty()) {
    return false;
  } else {
    sent_.back().content += frame.payload;
    bytes_ += frame.payload.size();
  }
  if (sent_.size() > limits_.artifacts) {
    passed_cap_ = ErrorCode::kArtifactCount;
  } else if (sent_.back().content.size() > limits_.artifact_bytes) {
    passed_cap_ = ErrorCode::kArtifactBytes;
  } else if (bytes_ > limits_.all_artifact_bytes) {
    passed_cap_ = ErrorCode::kAllArtifactBytes;
  }
  return true;
}

std::optional<ErrorCode> ArtifactDecoder::add_to(RunResult& result) && {
  if (passed_cap_) {
    return passed_cap_;
  }
  TakenPaths taken;
  for (Artifact& artifact : sent_) {
    if (const auto reason = reason_to_leave_out(artifact.name, limits_, taken)) {
      left_out_[*reason].push_back(std::move(artifact.name));
    } else {
      result.artifacts.push_back(std::move(artifact));
    }
  }
  for (const auto& [reason, names] : left_out_) {
    result.notices.push_back(left_out_notice(names, reason));
  }
  check_contents(result);
  return std::nullopt;
}

}  // namespace snipgate::executor

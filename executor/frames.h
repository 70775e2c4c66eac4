// The wire format between host and harness; harness/wire.py is its other half.
//
// A frame is a kind (1 byte), a size (4 bytes, little-endian) and a payload. Most payloads are a
// list of fields, each a size and its bytes; a number is decimal text and a list may hold lists.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate::executor {

inline constexpr std::uint64_t kProtocolVersion = 2;
inline constexpr std::size_t kFrameHeaderBytes = 5;

enum class FrameKind : std::uint8_t {
  // Host to sandbox.
  kHarness = 1,
  kSetup,
  kSpawn,
  // Carries bytes of the child's input. The next may follow only after kTaken.
  kRelay = 5,
  kKill = 6,
  // Host to child, carried inside kRelay frames.
  kRun = 4,
  kPrepare = 7,
  kFetched = 11,
  // To the first program of a container, and its answer; the harness follows.
  kEnter = 12,
  kEntered = 30,
  // Parent to host.
  kWarm = 16,
  kUnavailable,
  kReady,
  kOutput,
  kDenied,
  kExit,
  kTaken = 22,
  // Child to host, carried inside kOutput frames.
  kTable = 32,
  kCsv,
  kDone,
  kError,
  kViolation,
  kRejected,
  kTrapped,
  // Only an introspection may send these.
  kNote,
  kStdout,
  kStderr,
  kResult,
  kOmitted,
  // An artifact's name, the pieces of its content, and the reason and name of one not sent.
  kArtifact = 44,
  kArtifactPiece = 45,
  kLeftOut = 46,
  // Before the snippet: the next input is begun; a notice or a refusal; all have been read.
  kInput = 47,
  kRemark = 48,
  kInputsRead = 49,
  // A request for the network broker, which kFetched answers.
  kFetch = 50,
  // The name of a file that is to be kept, and the pieces of its content.
  kKeptFile = 51,
  kKeptFilePiece = 52,
  // After a table: what its CSV leaves out about one column.
  kColumnDetail = 53,
};

// Exit statuses of the child, which hold even if it could not send its frame.
inline constexpr int kExitViolation = 77;
inline constexpr int kExitMemory = 78;

// The descriptor over which the child hands its seccomp listener to the parent.
inline constexpr int kHandoverDescriptor = 5;

struct Frame {
  FrameKind kind;
  std::string_view payload;
};

std::string encode_frame(FrameKind kind, std::string_view payload);
void append_field(std::string& out, std::string_view bytes);
std::string encode_fields(const std::vector<std::string>& fields);

// Takes one whole frame off the front of `bytes`, or leaves them as they are.
std::optional<Frame> take_frame(std::string_view& bytes);
// Gives nothing unless the payload is a well-formed list of at most `most` fields.
std::optional<std::vector<std::string_view>> decode_fields(std::string_view payload,
                                                           std::uint64_t most);
std::optional<std::uint64_t> decode_number(std::string_view field);
// Gives nothing unless the payload is exactly `count` numbers.
std::optional<std::vector<std::uint64_t>> decode_numbers(std::string_view payload,
                                                         std::size_t count);

}  // namespace snipgate::executor

// The wire format between the host and the sandbox. harness/wire.py is the same in Python.
//
// A frame is a kind (1 byte), a size (4 bytes, little-endian) and a payload. Most payloads are a
// list of fields, each a size and its bytes; a number is decimal text and a list may hold lists.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.h"

namespace snipgate::executor {

inline constexpr std::uint64_t kProtocolVersion = 4;
inline constexpr std::size_t kSizeBytes = 4;
inline constexpr std::size_t kFrameHeaderBytes = 1 + kSizeBytes;

enum class FrameKind : std::uint8_t {
  // Host to sandbox.
  kHarness = 1,
  kSetup,
  kSpawn,
  // Carries bytes of the child's input. The host sends the next one only after kRelayAck.
  kRelay = 5,
  kKill = 6,
  // For a session: let the child go on with so much CPU time; interrupt its cell; stop it.
  kResume = 8,
  kInterrupt = 9,
  kPause = 10,
  // To a fork server. Descriptors follow, each with one byte.
  kFork = 13,
  // Host to child, carried inside kRelay frames.
  kRun = 4,
  kPrepare = 7,
  kReply = 11,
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
  kRelayAck = 22,
  kPaused = 23,
  // Child to host, carried inside kOutput frames.
  kTable = 32,
  kDone = 34,
  kError,
  kViolation,
  kRejected,
  kTrapped,
  kStdout = 40,
  kStderr,
  kResult,
  kOmitted,
  // Only an introspection may send this.
  kNote = 39,
  // An artifact's name, the pieces of its content, and the reason and name of one not sent.
  kArtifact = 44,
  kArtifactPiece = 45,
  kLeftOut = 46,
  // Before the snippet: reading the next input starts; a notice or an error; all have been read.
  kInput = 47,
  kInputMessage = 48,
  kInputsRead = 49,
  // A call to the host, which kReply answers.
  kCall = 50,
  // The name of a file that is to be kept, and the pieces of its content.
  kKeptFile = 51,
  kKeptFilePiece = 52,
  // One of a table's buffers, whole.
  kTableBuffer = 54,
  // A cell has left the kept files as they were.
  kKeptUnchanged = 53,
  // What `display()` or a last expression showed.
  kDisplay = 55,
};

// Exit statuses of the child, which reach the host even if the child could not send a frame.
inline constexpr int kExitViolation = 77;
inline constexpr int kExitMemory = 78;

// The descriptor over which the child hands its seccomp listener to the parent.
inline constexpr int kHandoverDescriptor = 5;

struct Frame {
  FrameKind kind;
  std::string_view payload;
};

struct FrameHeader {
  FrameKind kind;
  std::size_t size;
};

// What comes before the bytes of a field, and before the payload of a frame.
std::string encode_size(std::size_t size);
std::string encode_header(FrameKind kind, std::size_t size);
std::string encode_frame(FrameKind kind, std::string_view payload);
void append_field(std::string& out, std::string_view bytes);
std::string encode_fields(const std::vector<std::string>& fields);

// `bytes` must hold at least kFrameHeaderBytes.
FrameHeader decode_header(std::string_view bytes);
// Takes one whole frame off the front of `bytes`, or leaves them as they are.
std::optional<Frame> take_frame(std::string_view& bytes);
// Gives nothing unless the payload is a well-formed list of at most `most` fields.
std::optional<std::vector<std::string_view>> decode_fields(std::string_view payload,
                                                           std::uint64_t most);
// Gives nothing unless the payload is exactly `count` numbers.
std::optional<std::vector<std::uint64_t>> decode_numbers(std::string_view payload,
                                                         std::size_t count);

}  // namespace snipgate::executor

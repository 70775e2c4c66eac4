// Large payloads reach the child and the host whole, however they are cut on the way.
#include <fmt/format.h>

#include "executor/protocol/channel.h"
#include "executor/protocol/child_stream.h"
#include "executor/protocol/result_decoder.h"
#include "executor/protocol/send_queue.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

// No two places in it look alike, so a piece that is lost, repeated or moved shows.
std::string counting_text(std::size_t size) {
  std::string text;
  while (text.size() < size) {
    text += fmt::format("{} ", text.size());
  }
  return text.substr(0, size);
}

TEST(SendQueue, FillsEachPieceAcrossItsParts) {
  SendQueue queue;
  queue.add("ab");
  queue.add_borrowed("");
  queue.add_borrowed("cdefg");
  queue.add("h");
  EXPECT_EQ(queue.take(3), "abc");
  EXPECT_EQ(queue.take(3), "def");
  EXPECT_EQ(queue.take(3), "gh");
  EXPECT_TRUE(queue.empty());

  queue.add("dropped");
  queue.take(2);
  queue.clear();
  queue.add("next");
  EXPECT_EQ(queue.take(9), "next");
}

TEST(Channel, HasRoomForAKillBehindAPieceThatIsNotRead) {
  Pipe input = open_socket_pipe().value();
  Channel channel(std::move(input.writer), open_pipe().value().reader, Route::kDirect);
  const Clock::time_point deadline = deadline_in(std::chrono::seconds(5));
  EXPECT_TRUE(channel.send(FrameKind::kRelay, std::string(channel.capacity(), 'x'), deadline, {}));
  EXPECT_TRUE(channel.send(FrameKind::kKill, {}, deadline, {}));
}

TEST(ChildStream, SetsTableBuffersApartWhereverTheStreamIsCut) {
  Job job = plain_job("");
  job.limits.output.text_characters = 100;
  const NoteListener nobody;
  const std::string large = counting_text(300);
  const std::string head = encode_frame(FrameKind::kTable, "head");
  const std::string empty = encode_frame(FrameKind::kTableBuffer, "");
  const std::string done = encode_frame(FrameKind::kDone, "");
  const std::string bytes = head + encode_frame(FrameKind::kTableBuffer, large) +
                            encode_frame(FrameKind::kStdout, "printed") + empty + done;
  const std::string report = head + empty + empty + done;
  for (std::size_t piece = 1; piece <= bytes.size(); ++piece) {
    ChildStream stream(job, nobody);
    for (std::size_t at = 0; at < bytes.size(); at += piece) {
      ASSERT_TRUE(stream.take(std::string_view(bytes).substr(at, piece)));
    }
    EXPECT_EQ(stream.report(), report);
    EXPECT_THAT(stream.take_table_buffers(), testing::ElementsAre(large, ""));
    RunResult result;
    stream.add_shown(result);
    EXPECT_EQ(result.standard_output.text, "printed");
  }
}

TEST(ChildStream, TableBuffersCountAgainstTheCaps) {
  Job job = plain_job("");
  job.limits.table = {.rows = 1, .columns = 1, .bytes = 1};
  job.limits.output.result_bytes = 1;
  const NoteListener nobody;
  const std::size_t most = most_output_bytes(job.limits);
  EXPECT_FALSE(
      ChildStream(job, nobody).take(encode_frame(FrameKind::kTableBuffer, counting_text(most))));

  std::string empty_buffers;
  for (std::size_t count = 0; count <= most / kTableBufferOverhead; ++count) {
    empty_buffers += encode_frame(FrameKind::kTableBuffer, "");
  }
  EXPECT_FALSE(ChildStream(job, nobody).take(empty_buffers));

  // A size alone takes no more memory than the caps allow, and leaves a report that is not whole.
  ChildStream cut_short(job, nobody);
  EXPECT_TRUE(cut_short.take(encode_header(FrameKind::kTableBuffer, UINT32_MAX) +
                             encode_frame(FrameKind::kDone, "")));
  EXPECT_LE(cut_short.take_table_buffers().at(0).capacity(), 2 * most);
  EXPECT_TRUE(ended(decode_result(cut_short.report(), {}, job), RunStatus::kOutputRejected,
                    "malformed-output"));
}

using Transport = SandboxTest;

TEST_P(Transport, InputsOfEverySizeArriveWholeAndTheJobCanRunAgain) {
  std::vector<RunInput> inputs;
  std::string all;
  for (const std::size_t size : {0U, 1U, 3U << 20U, 5U, 65'536U}) {
    const std::string text = counting_text(size);
    inputs.push_back(RunInput::json(fmt::format("v{}", inputs.size()), '"' + text + '"'));
    all += text + '|';
  }
  Job job = plain_job("result = '|'.join([v0, v1, v2, v3, v4, ''])");
  job.limits.output.result_bytes = 4U << 20U;
  job.inputs = inputs;
  job.result = ResultUse::kRequired;
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_TRUE(run_warm(job).result == '"' + all + '"');
  }
}

TEST_P(Transport, ChildHoldsItsRequestOnce) {
  Job job = plain_job("assert len(open('large', 'rb').read(5)) == 5");
  job.limits.memory_bytes = std::size_t{48} << 20U;
  job.limits.workspace = {std::size_t{64} << 20U, 1};
  job.guard.reads_files = true;
  const std::vector<SuppliedFile> files = {{"large", std::string(std::size_t{32} << 20U, 'x')}};
  job.files = files;
  EXPECT_TRUE(ended(run(job), RunStatus::kOk));
}

ON_EVERY_RUNTIME(Transport);

}  // namespace
}  // namespace snipgate::executor

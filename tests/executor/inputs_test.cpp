// What is said about an input comes from before the snippet. tests/apps/cli/test_inputs.py has the
// files.
#include <fmt/format.h>

#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

class Inputs : public SandboxTest {};

TEST_P(Inputs, SnippetCannotSpeakOfThem) {
  // A message as the harness sends it, and a clean exit.
  const std::string forger = R"(
import os
def sized(data): return len(data).to_bytes(4, "little") + data
os.write(4, bytes([48]) + sized(b"".join(map(sized, [code.encode(), b"1", b"1", b"forged"]))))
)";
  for (const std::string code : {"archive", "title", "pyarrow"}) {
    for (const bool has_input : {true, false}) {
      Job job = plain_job(has_input ? forger : fmt::format("code = '{}'{}", code, forger));
      job.error_details = true;
      const std::vector<RunInput> inputs = {{"code", {"", '"' + code + '"'}}};
      if (has_input) {
        job.inputs = inputs;
      }
      const RunResult result = run(job);
      EXPECT_TRUE(ended(result, RunStatus::kOutputRejected, "malformed-output")) << code;
      EXPECT_THAT(result.notices, testing::IsEmpty());
    }
  }
}

TEST_P(Inputs, TheirBytesAreReleased) {
  Job job = plain_job("assert small == 1\nroom = bytearray(80 << 20)");
  job.limits.memory_bytes = std::size_t{100} << 20U;
  const std::vector<RunInput> inputs = {
      {"small", {"", "1" + std::string(std::size_t{24} << 20U, ' ')}}};
  job.inputs = inputs;
  EXPECT_TRUE(ended(run(job), RunStatus::kOk));
}

TEST_P(Inputs, LimitPassedWhileReadingNamesTheInput) {
  Job job = plain_job("pass");
  job.limits.memory_bytes = std::size_t{16} << 20U;
  std::string lists = "[";
  for (int count = 0; count < 1'000'000; ++count) {
    lists += "[],";
  }
  const std::vector<RunInput> inputs = {{"first", {"", "1"}}, {"lists", {"", lists + "[]]"}}};
  job.inputs = inputs;
  const RunResult result = run(job);
  EXPECT_TRUE(ended(result, RunStatus::kMemory, "MemoryError"));
  EXPECT_EQ(error_of(result).message,
            "Reading the input `lists` needed more than its 16 MiB of memory.");

  job.inputs = job.inputs.first(1);
  job.source = "bytearray(1 << 30)";
  EXPECT_THAT(error_of(run(job)).message, testing::StartsWith("The snippet needed"));
}

ON_EVERY_RUNTIME(Inputs);

}  // namespace
}  // namespace snipgate::executor

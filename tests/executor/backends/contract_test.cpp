// What holds for every backend. Run it under with-podman. A worker checks what it is sent, so each
// snippet has to pass under the policy in through_a_worker.cpp.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <map>
#include <thread>

#include "base/descriptor.h"
#include "executor/backends/container/container_backend.h"
#include "executor/frames.h"
#include "snipgate/table.h"
#include "tests/executor/backends/through_a_worker.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

using namespace std::chrono_literals;
using testing::AnyOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;

struct Subject {
  std::string name;
  std::function<std::unique_ptr<Backend>()> make;
};

void PrintTo(const Subject& subject, std::ostream* out) { *out << subject.name; }

template <typename Kind, typename... Arguments>
Subject subject(std::string name, const Arguments&... arguments) {
  return {std::move(name), [=] { return std::make_unique<Kind>(arguments...); }};
}

// One line for each backend.
std::vector<Subject> subjects() {
  const char* image = std::getenv("SNIPGATE_IMAGE");
  std::vector<Subject> all = {
      subject<ContainerBackend>("container", ContainerOptions{"podman", image ? image : ""}),
      subject<ThroughAWorker>("remote"),
  };
  for (const std::string& python : runtime_paths()) {
    const Runtime runtime = find_runtime(python).value();
    const std::string on = fmt::format("_3_{}_{}", runtime.python_minor, all.size());
    all.push_back(subject<ProcessBackend>("process" + on, runtime));
    all.push_back(subject<ProcessBackend>("pool" + on, runtime, ProcessOptions{}, std::size_t{2}));
  }
  return all;
}

// The cases share each backend, as the runs of a long-lived host do.
std::map<std::string, std::unique_ptr<Backend>>& shared_backends() {
  static std::map<std::string, std::unique_ptr<Backend>> backends;
  return backends;
}

class Contract : public testing::TestWithParam<Subject> {
 protected:
  static void TearDownTestSuite() { shared_backends().clear(); }

  static RunResult run(const Job& job, const std::stop_token& stop = {}) {
    auto& backend = shared_backends()[GetParam().name];
    if (!backend) {
      backend = GetParam().make();
    }
    return backend->run(job, stop);
  }
};

Job unguarded_job(std::string source) {
  Job job = plain_job(std::move(source));
  job.guard.trips.clear();
  return job;
}

Job workspace_job(std::string source, bool writable) {
  Job job = unguarded_job(std::move(source));
  job.limits.workspace = {.bytes = 1U << 20U, .files = 8};
  job.limits.output = {.artifacts = 4,
                       .artifact_bytes = 1000,
                       .all_artifact_bytes = 1000,
                       .artifact_types = {"csv", "json"}};
  job.guard.reads_files = true;
  job.guard.writes_files = writable;
  static const std::vector<SuppliedFile> kFiles = {{"given.txt", "12"}};
  job.files = kFiles;
  job.result = ResultUse::kOptional;
  return job;
}

class Listener {
 public:
  Listener() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_TRUE(bind(socket_.get(), generic, size) == 0 && listen(socket_.get(), 4) == 0 &&
                getsockname(socket_.get(), generic, &size) == 0);
    port_ = ntohs(address.sin_port);
  }

  int port() const { return port_; }

  Descriptor caller(std::chrono::milliseconds patience = 1ms) const {
    std::array<pollfd, 1> events = {{{socket_.get(), POLLIN, 0}}};
    await(events, deadline_in(patience));
    return Descriptor(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  }

 private:
  Descriptor socket_;
  int port_ = 0;
};

TEST_P(Contract, ReturnsATableAndNamesItsProtections) {
  const RunResult result =
      run(table_job("df = pd.DataFrame({'n': np.arange(2), 't': ['é', ',']})"));
  ASSERT_TRUE(ended(result, RunStatus::kOk));
  EXPECT_EQ(result.table.value().csv(), "n,t\n0,é\n1,\",\"\n");
  EXPECT_EQ(result.table->columns[0].type, "integer");
  EXPECT_THAT(result.protections,
              IsSupersetOf({"no_new_privs", "no_capabilities", "rlimits", "seccomp", "guard"}));
  EXPECT_GT(result.timings.run_ms, 0);
  EXPECT_GT(result.peak_memory_bytes, 1U << 20U);
}

TEST_P(Contract, ReturnsWhatTheCsvLeavesOut) {
  const RunResult result = run(
      table_job("df = pd.DataFrame({'c': pd.Categorical([None, ''], ['z', ''], ordered=True)})"));
  ASSERT_TRUE(ended(result, RunStatus::kOk));
  const TableColumn& column = result.table.value().columns.at(0);
  EXPECT_THAT(column.empty_texts, testing::ElementsAre(1));
  EXPECT_THAT(column.categories.value().values, testing::ElementsAre("z", ""));
  EXPECT_TRUE(column.categories->ordered);
}

TEST_P(Contract, DefinesTheInputs) {
  Job job = table_job("df = sales.assign(n=sales.n * rate['times'])");
  static const std::vector<RunInput> kInputs = {{"sales", {"sales.csv", "n,t\n2,a\n3,b\n"}},
                                                {"rate", {"", R"({"times": 10})"}}};
  job.inputs = kInputs;
  const RunResult result = run(job);
  ASSERT_TRUE(ended(result, RunStatus::kOk));
  EXPECT_EQ(result.table.value().csv(), "n,t\n20,a\n30,b\n");
}

TEST_P(Contract, GivesAnErrorItsLine) {
  const RunResult result = run(plain_job("def f():\n  return {}['secret']\nf()"));
  EXPECT_TRUE(ended(result, RunStatus::kError, "KeyError"));
  EXPECT_EQ(error_of(result).line, 2U);
  EXPECT_EQ(error_of(result).detail, "");
}

TEST_P(Contract, ReturnsPrintedTextAndTheResult) {
  Job job = plain_job(
      "import sys\nprint('\\x1b[31mred')\nprint('e' * 99, file=sys.stderr)\nresult = [1, None]");
  job.limits.output.text_characters = 20;
  job.result = ResultUse::kRequired;
  const RunResult result = run(job);
  EXPECT_TRUE(ended(result, RunStatus::kOk));
  EXPECT_EQ(result.standard_output.text, "red\n");
  EXPECT_TRUE(result.standard_error.truncated);
  EXPECT_THAT(result.result.value_or(""), AnyOf("[1,null]", "[1, null]"));
}

TEST_P(Contract, StopsAtTheMemoryLimit) {
  Job job = plain_job("fits = b'x' * (32 << 20)\ntoo_much = b'x' * (64 << 20)");
  job.limits.memory_bytes = 64U << 20U;
  const RunResult result = run(job);
  EXPECT_TRUE(ended(result, RunStatus::kMemory, "MemoryError"));
  EXPECT_EQ(error_of(result).line, 2U);
}

TEST_P(Contract, NamesAMissingModule) {
  Job job = plain_job("import nonesuch");
  job.modules = {"nonesuch"};
  const RunResult result = run(job);
  EXPECT_TRUE(ended(result, RunStatus::kUnavailable, "missing-module"));
  EXPECT_THAT(error_of(result).message, HasSubstr("`nonesuch`"));
}

// Every byte value, and the keys by which an engine's client detaches.
TEST_P(Contract, CarriesLargeBinaryStreamsBothWays) {
  std::string block = "\x10\x11";
  for (int value = 0; value < 256; ++value) {
    block += static_cast<char>(value);
  }
  Job job = workspace_job(
      "assert open('given.txt', 'rb').read() == (b'\\x10\\x11' + bytes(range(256))) * 4000\n"
      "result = 'ab' * 400_000",
      true);
  std::vector<SuppliedFile> files = {{"given.txt", ""}};
  for (int copy = 0; copy < 4000; ++copy) {
    files[0].content += block;
  }
  job.files = files;
  const RunResult result = run(job);
  EXPECT_TRUE(ended(result, RunStatus::kOk));
  EXPECT_EQ(result.result.value_or("").size(), 800'002U);
}

TEST_P(Contract, ReturnsArtifactsAndKeepsNothingForTheNextRun) {
  const Job job = workspace_job(
      "import os, sys\nresult = os.listdir() + [sys.getrecursionlimit() == 777]\n"
      "sys.setrecursionlimit(777)\n"
      "os.mkdir('out')\nopen('out/a.csv', 'w').write('n\\n' + open('given.txt').read() + '\\n')",
      true);
  for (int round = 0; round < 2; ++round) {
    const RunResult result = run(job);
    ASSERT_TRUE(ended(result, RunStatus::kOk));
    EXPECT_THAT(result.result.value_or(""), testing::MatchesRegex(R"(\["given.txt", ?false\])"));
    ASSERT_EQ(result.artifacts.size(), 1U);
    EXPECT_EQ(result.artifacts[0].name, "out/a.csv");
    EXPECT_EQ(result.artifacts[0].content, "n\n12\n");
  }
}

TEST_P(Contract, CapsTheWorkspace) {
  const std::string bytes = "for n in 'abc':\n  with open(n, 'wb') as f: f.write(bytes(600_000))";
  EXPECT_TRUE(
      ended(run(workspace_job(bytes, true)), RunStatus::kOutputRejected, "workspace-bytes"));
  EXPECT_TRUE(ended(run(workspace_job("for n in range(20): open(str(n), 'w').close()", true)),
                    RunStatus::kOutputRejected, "workspace-files"));
}

TEST_P(Contract, SuppliesFilesThatCannotBeChanged) {
  const RunResult result =
      run(workspace_job("import os\nresult = int(open('given.txt').read())\n"
                        "for name in 'given.txt', 'new':\n"
                        "  try: os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)\n"
                        "  except OSError: result += 100",
                        false));
  EXPECT_TRUE(ended(result, RunStatus::kOk));
  EXPECT_EQ(result.result, "212");
}

TEST_P(Contract, HasNoNetwork) {
  const Listener listener;
  const std::string source =
      fmt::format("import socket\nsocket.socket().connect(('127.0.0.1', {}))", listener.port());
  ASSERT_TRUE(run_unconfined(runtime_paths().front(), source).succeeded && listener.caller());
  EXPECT_TRUE(ended(run(unguarded_job(source)), RunStatus::kViolation, "system-call"));
  EXPECT_FALSE(listener.caller());
}

TEST_P(Contract, FetchesThroughTheBroker) {
  const Listener listener;
  const std::jthread server([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const Descriptor caller = listener.caller(10ms);
      std::string request;
      while (caller && !request.ends_with("\r\n\r\n") && read_some(caller, request)) {
      }
      const std::string_view reply = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n42";
      send(caller.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
    }
  });
  const std::string host = fmt::format("127.0.0.1:{}", listener.port());
  Job job =
      plain_job(fmt::format("import requests\nresult = requests.get('http://{}/').json()", host));
  job.modules = {"requests"};
  job.result = ResultUse::kRequired;
  job.network = {
      .domains = {host}, .methods = {"GET"}, .private_addresses = {"127.0.0.1"}, .read = 30s};
  const RunResult result = run(job);
  EXPECT_TRUE(ended(result, RunStatus::kOk));
  EXPECT_EQ(result.result, "42");
}

TEST_P(Contract, CallsTheHostsFunctionOrSaysThatItCannot) {
  const std::vector<HostFunction> functions = {
      {"echo", [](const std::vector<HostArgument>& arguments, const std::stop_token&) {
         return HostReply::json(arguments.at(0).json);
       }}};
  Job job = plain_job("result = len(echo('a' * 500_000))");
  job.functions = functions;
  job.result = ResultUse::kRequired;
  const RunResult result = run(job);
  if (GetParam().name == "remote") {
    EXPECT_THAT(error_of(result).message, HasSubstr("function"));
    return;
  }
  EXPECT_TRUE(ended(result, RunStatus::kOk));
  EXPECT_EQ(result.result, "500000");
  EXPECT_EQ(result.calls.size(), 1U);
}

TEST_P(Contract, ReachesNothingOfTheHost) {
  const Scratch scratch;
  scratch.write("token", "token");
  // Engines pass this one on unless they are told not to.
  setenv("ftp_proxy", "token", 1);
  const std::string source = fmt::format(
      "import os\nresult = 0\nfolder = '{}'.encode().decode()\n"
      "for attempt in (lambda: open(folder + '/token'), lambda: os.listdir(folder),\n"
      "                lambda: open(folder + '/new', 'w'), lambda: os.environ['ftp_proxy']):\n"
      "  try: attempt(); result += 1\n  except (OSError, KeyError): pass\nprint(result)",
      scratch.path());
  ASSERT_EQ(run_unconfined(runtime_paths().front(), source).output, "4\n");
  std::filesystem::remove(scratch.path("new"));
  // A backend of its own, which starts with the variable set.
  EXPECT_EQ(GetParam().make()->run(workspace_job(source, true), {}).result, "0");
  EXPECT_FALSE(std::filesystem::exists(scratch.path("new")));
  unsetenv("ftp_proxy");
}

TEST_P(Contract, TakesNoFrameOfTheParentsFromTheChild) {
  const std::string forged = encode_frame(FrameKind::kDone, "") +
                             encode_frame(FrameKind::kExit, encode_fields({"0", "0", "0", "0"}));
  const std::vector<int> bytes(forged.begin(), forged.end());
  const RunResult result = run(unguarded_job(
      fmt::format("import os\nfor number in range(64):\n  try: os.write(number, bytes([{}]))\n"
                  "  except OSError: pass\nos._exit(0)",
                  fmt::join(bytes, ","))));
  EXPECT_TRUE(ended(result, RunStatus::kOutputRejected, "malformed-output"));
}

std::size_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

std::string containers_and_volumes() {
  const Scratch scratch;
  const std::string command = fmt::format(
      "(podman ps --all --quiet && podman volume ls --quiet) > {}", scratch.path("list"));
  return std::system(command.c_str()) == 0 ? read_file(scratch.path("list")) : "no answer";
}

// Last, because it ends the shared backends.
TEST_P(Contract, LeavesNothingAfterATimeoutOrACancellation) {
  shared_backends().clear();
  const Scratch temporary;
  const std::size_t descriptors = open_descriptors();
  Job looping = workspace_job("open('a.csv', 'w').write('a')\nwhile True: pass", true);
  setenv("TMPDIR", temporary.path().c_str(), 1);

  looping.limits.wall = 200ms;
  const RunResult late = run(looping);
  EXPECT_TRUE(ended(late, RunStatus::kTimeout, "wall-time"));
  EXPECT_THAT(late.artifacts, IsEmpty());

  // At once, while the sandbox starts, and when the snippet has had time to.
  looping.limits.wall = 2min;
  for (const double delay : {0.0, late.timings.start_ms / 8, late.timings.start_ms + 200}) {
    std::stop_source source;
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(Milliseconds(delay));
      source.request_stop();
    });
    EXPECT_TRUE(ended(run(looping, source.get_token()), RunStatus::kCancelled, "cancelled"));
  }
  unsetenv("TMPDIR");
  EXPECT_EQ(containers_and_volumes(), "");
  EXPECT_TRUE(ended(run(plain_job("pass")), RunStatus::kOk));

  shared_backends().clear();
  EXPECT_FALSE(has_children());
  EXPECT_EQ(open_descriptors(), descriptors);
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
}

INSTANTIATE_TEST_SUITE_P(Backends, Contract, testing::ValuesIn(subjects()),
                         [](const auto& named) { return named.param.name; });

}  // namespace
}  // namespace snipgate::executor

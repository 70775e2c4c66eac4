// The workspace under the kernel layer alone: what can be done in it, its caps, and its end.
#include "executor/backends/process/workspace.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "executor/backends/process/folder_tree.h"
#include "executor/backends/process/machine_probe.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr std::uint64_t kWorkspaceCap = 1U << 20U;
const ProcessOptions kInTmpfs{.guard = false};
const ProcessOptions kOnHost{.guard = false, .namespaces = false};

// `fails` takes statements that the kernel must refuse with an error.
constexpr std::string_view kFails = R"py(import os
def fails(*statements):
    for statement in statements:
        try:
            exec(statement, globals())
        except OSError:
            continue
        raise AssertionError(statement)
)py";

Job workspace_job(std::string_view source) {
  Job job = plain_job(std::string(kFails).append(source));
  job.limits.workspace = {kWorkspaceCap, 50};
  job.guard.reads_files = job.guard.writes_files = job.error_details = true;
  return job;
}

testing::AssertionResult passed(const RunResult& result) {
  return ended(result, RunStatus::kOk) << ' ' << error_of(result).detail;
}

// Where folders on the host are made, until its end.
class FolderSite {
 public:
  FolderSite() {
    const char* before = std::getenv("TMPDIR");
    before_ = before == nullptr ? "/tmp" : before;
    setenv("TMPDIR", scratch_.path().c_str(), 1);
  }
  FolderSite(const FolderSite&) = delete;
  FolderSite& operator=(const FolderSite&) = delete;
  ~FolderSite() { setenv("TMPDIR", before_.c_str(), 1); }

  std::vector<std::filesystem::path> entries() const {
    return {std::filesystem::directory_iterator(scratch_.path()), {}};
  }

 private:
  Scratch scratch_;
  std::string before_;
};

// Each changes the folder `outside`, which the sandbox may read.
constexpr std::array kChangesOutside = {
    "open(outside + '/new', 'w')",
    "open(outside + '/file', 'w')",
    "open(outside + '/file', 'a', 1).write('more\\\\n')",
    "os.open(outside + '/new', os.O_RDONLY | os.O_CREAT)",
    "os.mkdir(outside + '/new')",
    "os.rmdir(outside + '/folder')",
    "os.remove(outside + '/file')",
    "os.rename(outside + '/file', outside + '/new')",
    "os.rename(outside + '/file', 'taken')",
    "os.rename('mine', outside + '/file')",
    "os.remove('file', dir_fd=os.open(outside, os.O_RDONLY))",
};

class Outside {
 public:
  Outside() {
    scratch_.write("outside/file", "intact");
    std::filesystem::create_directory(path() + "/folder");
  }

  std::string path() const { return scratch_.path("outside"); }
  std::string prelude() const { return fmt::format("outside = '{}'\n", path()); }
  // For the control, which has no workspace.
  std::string unconfined(std::string_view statement) const {
    return fmt::format("import os\n{}os.chdir('{}')\nopen('mine', 'w').close()\nexec(\"{}\")",
                       prelude(), scratch_.path(), statement);
  }
  bool intact() const {
    return read_file(path() + "/file") == "intact" && !std::filesystem::exists(path() + "/new") &&
           std::filesystem::exists(path() + "/folder");
  }

 private:
  Scratch scratch_;
};

class Workspaces : public LandlockAndNamespacesTest {
 protected:
  static void in_every_mode(const std::function<void(const ProcessOptions&)>& body) {
    as_each_user([&] {
      const FolderSite site;
      for (const ProcessOptions& options :
           {kInTmpfs, kOnHost, ProcessOptions{.guard = false, .landlock_abi = 0},
            ProcessOptions{.guard = false, .namespaces = false, .landlock_abi = 1},
            ProcessOptions{
                .guard = false, .namespaces = false, .landlock_abi = 2, .notification = false}}) {
        SCOPED_TRACE(fmt::format("namespaces {}, ABI {}", options.namespaces,
                                 options.landlock_abi.value_or(-1)));
        body(options);
        EXPECT_THAT(site.entries(), testing::IsEmpty());
      }
    });
  }
};

TEST_P(Workspaces, EveryChangeOutsideWorksUnconfined) {
  for (const char* statement : kChangesOutside) {
    const Outside outside;
    EXPECT_TRUE(run_unconfined(runtime_.executable, outside.unconfined(statement)).succeeded);
    EXPECT_FALSE(outside.intact()) << statement;
  }
}

TEST_P(Workspaces, OrdinaryWorkSucceedsInsideAndNothingChangesOutside) {
  constexpr std::string_view kWork = R"py(
import mmap, shutil, tempfile
assert os.listdir() == ["given"] and os.stat(".").st_mode & 0o777 == 0o700
assert open("given").read() == "text"
fails("open('given', 'w')", "open('given', 'r+')", "open('given', 'a')")
os.makedirs("a/b")
for text in ("a longer text", "short"):
    with open("a/b/one", "w") as file:
        file.write(text)
os.rename("a/b/one", "a/b/two")
if moves_between_folders:
    os.rename("a/b/two", "a/two")
    os.rename("a/two", "a/b/two")
shutil.copyfile("a/b/two", "mine")
with open("mine", "r+b") as file:
    file.truncate(4)
    os.fsync(file)
    with mmap.mmap(file.fileno(), 0) as view:
        view[:1] = b"S"
        view.flush()
assert open("mine").read() == "Shor"
with tempfile.TemporaryFile() as file:
    file.write(b"x")
os.chmod("a/b/two", 0o640)
with open("a/b/two") as file:
    os.utime(file.fileno(), (-1.5, 1e9))
copy = os.stat(shutil.copy2("a/b/two", "a/copy"))
assert (copy.st_mode & 0o777, copy.st_mtime) == (0o640, 1e9)
open(shutil.copy("given", "a/own"), "a").close()
os.chmod("b", 0, dir_fd=os.open("a", os.O_RDONLY))
fails("os.chmod('missing', 0o600)")
shutil.rmtree("a")
assert sorted(os.listdir()) == ["given", "mine"]
assert open(outside + "/file").read() == "intact"
fails("open('../new', 'w')", "os.rename(os.getcwd(), os.getcwd() + '2')")
)py";
  in_every_mode([&](const ProcessOptions& options) {
    const Outside outside;
    Job job = workspace_job(fmt::format("{}moves_between_folders = {}\n{}fails(\"{}\")",
                                        outside.prelude(), options.landlock_abi == 1 ? 0 : 1, kWork,
                                        fmt::join(kChangesOutside, "\", \"")));
    static const std::vector<SuppliedFile> kFiles = {{"given", "text"}};
    job.files = kFiles;
    Runtime runtime = runtime_;
    runtime.support_paths.push_back(outside.path());
    const RunResult result = ProcessBackend(runtime, options).run(job, {});
    EXPECT_TRUE(passed(result));
    EXPECT_TRUE(outside.intact());
    EXPECT_THAT(result.protections,
                Contains(options.namespaces ? "workspace_tmpfs" : "workspace_polled"));
  });
}

TEST_P(Workspaces, OneThatIsOnlyForReadingCannotBeWritten) {
  Job job = workspace_job(R"py(
assert open("given").read() == "text"
fails("open('new', 'w')", "open('given', 'w')", "os.open('new', os.O_RDONLY | os.O_CREAT)",
      "os.open('.', os.O_TMPFILE | os.O_RDWR)")
os.remove("given")
)py");
  static const std::vector<SuppliedFile> kFiles = {{"given", "text"}};
  job.files = kFiles;
  job.guard.writes_files = false;
  in_every_mode([&](const ProcessOptions& options) {
    const RunResult result = run(job, options);
    EXPECT_THAT(error_of(result).message, HasSubstr("`unlink")) << error_of(result).detail;
    EXPECT_THAT(result.protections, Contains("workspace_read_only"));
  });
}

TEST_P(Workspaces, AJobWithoutOneGetsNoneOfItsCalls) {
  const RunResult result =
      run(plain_job("import os\nassert os.getcwd() == '/'\nos.mkdir('new')"), kInTmpfs);
  EXPECT_THAT(error_of(result).message, HasSubstr("`mkdir"));
  EXPECT_THAT(result.protections, testing::Each(testing::Not(HasSubstr("workspace"))));
}

TEST_P(Workspaces, MetadataLinksAndSpecialFilesStayDenied) {
  for (const auto& [statement, call] :
       {std::pair{"import posix; posix.chmod('mine', 0o777)", "chmod"},
        {"os.chmod('../mine', 0o777)", "chmod"},
        {"os.chown('mine', -1, -1)", "chown"},
        {"import posix; posix.utime('mine', (0, 0))", "utimensat"},
        {"os.setxattr('mine', 'user.a', b'')", "setxattr"},
        {"os.link('mine', 'new')", "link"},
        {"os.symlink('mine', 'new')", "symlink"},
        {"os.mkfifo('new')", "mknod"},
        {"os.truncate('mine', 0)", "truncate"},
        {"os.open('mine', os.O_RDONLY | os.O_TRUNC)", "openat"},
        {"os.execv('mine', ['mine'])", "execve"},
        {"import ctypes; ctypes.CDLL(None).renameat2(-100, b'mine', -100, b'new', 4)",
         "renameat2"}}) {
    const RunResult result =
        run(workspace_job(fmt::format("open('mine', 'w').close()\n{}", statement)), kInTmpfs);
    EXPECT_TRUE(ended(result, RunStatus::kViolation, "system-call")) << statement;
    EXPECT_THAT(error_of(result).message, HasSubstr(call));
  }
}

TEST_P(Workspaces, WhatStaysInsideButIsNotAllowedOnlyFails) {
  EXPECT_TRUE(passed(run(workspace_job(R"py(
import fcntl, posix
file = open("mine", "w")
before = os.stat("mine").st_mode
fails("os.mkdir('closed', 0o300)")
fails("os.umask(0o777)")
fails("os.chdir('/')")
fails("posix.fchmod(file.fileno(), 0o777)")
assert os.listdir() == ["mine"] and os.stat("mine").st_mode == before
fcntl.flock(file, fcntl.LOCK_EX)
fcntl.lockf(file, fcntl.LOCK_EX)
)py"),
                         kInTmpfs)));
}

TEST_P(Workspaces, PassingACapNamesIt) {
  const std::string sleep = "\nimport time; time.sleep(100)";
  for (const ProcessOptions& options : {kInTmpfs, kOnHost}) {
    const FolderSite site;
    // On the host only polling can end these, so they go on to wait for it.
    const std::string then = options.namespaces ? "" : sleep;
    for (const auto& [source, type] : std::vector<std::pair<std::string, std::string>>{
             {"for n in range(9): open(str(n), 'wb', 0).write(bytes(2**18))" + then, "bytes"},
             {"for n in range(99): open(str(n), 'w')" + then, "files"},
             {"os.makedirs('d/' * 40)", "files"},
             // Holes, a caught error, and a file that is gone when the error arrives.
             {"for n in 'ab': open(n, 'w').truncate(2**20)", "bytes"},
             {"fails('open(\"a\", \"wb\").write(bytes(2**21))')\nos._exit(0)", "bytes"},
             {"file = open('a', 'wb'); os.remove('a'); file.write(bytes(2**21))", "bytes"}}) {
      const RunResult result = run(workspace_job(source), options);
      EXPECT_TRUE(ended(result, RunStatus::kOutputRejected, "workspace-" + type)) << source;
      EXPECT_THAT(error_of(result).message,
                  HasSubstr(type == "bytes" ? "1048576 bytes" : "50 files"));
    }
    EXPECT_TRUE(passed(run(workspace_job("open('a', 'wb').write(bytes(2**20))\n"
                                         "for n in range(49): os.mkdir(str(n))"),
                           options)));
    EXPECT_THAT(site.entries(), testing::IsEmpty());
  }
}

TEST_P(Workspaces, TheTmpfsCountsRemovedFilesAndMappedPages) {
  const RunResult result = run(workspace_job(R"py(
import mmap
views = []
for number in range(4):
    with open("a", "w+b") as file:
        os.remove("a")
        file.truncate(2**19)
        fails("mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ | mmap.PROT_EXEC)")
        views.append(mmap.mmap(file.fileno(), 0))
    views[-1][:] = bytes(2**19)
)py"),
                               kInTmpfs);
  EXPECT_TRUE(ended(result, RunStatus::kError, "crash"));
  EXPECT_THAT(error_of(result).message, HasSubstr(fmt::format("signal {}", SIGBUS)));
}

TEST_P(Workspaces, AWarmParentGivesEachRunAnEmptyOne) {
  for (const ProcessOptions& options : {kInTmpfs, kOnHost}) {
    const FolderSite site;
    {
      ProcessBackend backend(runtime_, options, 1);
      std::set<std::string> folders;
      for (const auto& [ending, type] : {std::pair{"pass", ""},
                                         {"1 / 0", "ZeroDivisionError"},
                                         {"os.symlink('a', 'b')", "system-call"},
                                         {"open('b', 'wb').write(bytes(2**21))", "workspace-bytes"},
                                         {"pass", ""}}) {
        Job job = workspace_job(fmt::format(R"py(
print(os.getcwd(), os.stat(".").st_dev)
assert os.listdir() == ["given"]
os.makedirs("a/b")
open("a/b/c", "wb").write(bytes(2**19))
{}
)py",
                                            ending));
        static const std::vector<SuppliedFile> kFiles = {{"given", "text"}};
        job.files = kFiles;
        job.limits.output.text_characters = 1000;
        const RunResult result = backend.run(job, {});
        EXPECT_EQ(error_of(result).type, type) << error_of(result).detail;
        folders.insert(result.standard_output.text);
      }
      EXPECT_THAT(folders, testing::ElementsAre(HasSubstr("snipgate-workspace")));
      if (!options.namespaces) {
        // An idle one that is removed from outside costs one run, and is replaced.
        ASSERT_TRUE(std::filesystem::remove(site.entries().at(0)));
        EXPECT_TRUE(ended(backend.run(workspace_job(""), {}), RunStatus::kUnavailable, "start-up"));
        EXPECT_TRUE(passed(backend.run(workspace_job(""), {})));
      }
    }
    EXPECT_THAT(site.entries(), testing::IsEmpty());
  }
}

TEST_P(Workspaces, FilesThatCannotBeSuppliedAreRefused) {
  for (const auto& [files, words] : std::vector<std::pair<std::vector<SuppliedFile>, std::string>>{
           {{{"fine", ""}, {"../up", ""}}, "file 2 is not plain"},
           {{{"a", ""}, {"a", ""}}, "two are named `a`"},
           {{{"a", std::string(kWorkspaceCap + 1, 'x')}}, "cap of 1048576 bytes"}}) {
    Job job = workspace_job("");
    job.files = files;
    const RunResult result = run(job);
    EXPECT_TRUE(ended(result, RunStatus::kError, "bad-input"));
    EXPECT_THAT(error_of(result).message, HasSubstr(words));
  }
}

TEST_P(Workspaces, NothingRunsIfNoneCanBeMade) {
  in_own_process([&] {
    setenv("TMPDIR", "/nonexistent", 1);
    const RunResult result = run(workspace_job(""), kOnHost);
    EXPECT_TRUE(ended(result, RunStatus::kUnavailable, "start-up"));
    EXPECT_THAT(error_of(result).message, HasSubstr("no workspace"));
    deny_system_call("mount", EPERM);
    EXPECT_FALSE(host_has("workspace"));
  });
}

ON_EVERY_RUNTIME(Workspaces);

TEST(FolderTree, EmptiesAnyDepthAndFollowsNoLink) {
  const Outside outside;
  const Scratch scratch;
  const Descriptor top(open(scratch.path().c_str(), O_RDONLY | O_DIRECTORY));
  Descriptor level = open_subfolder(top, ".");
  // Deeper than a path can be long, and than there will be descriptors.
  const std::string name(200, 'd');
  for (int depth = 0; depth < 100; ++depth) {
    ASSERT_EQ(mkdirat(level.get(), name.c_str(), 0700), 0);
    ASSERT_EQ(symlinkat(outside.path().c_str(), level.get(), "link"), 0);
    level = open_subfolder(level, name.c_str());
  }
  EXPECT_EQ(cap_passed_in(top, {1U << 30U, 100'000}), ErrorCode::kWorkspaceFiles);
  in_own_process([&] {
    const rlimit few{32, 32};
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &few), 0);
    EXPECT_TRUE(empty_folder(top));
  });
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
  EXPECT_TRUE(outside.intact());
}

TEST(WorkspaceFolder, IsEmptiedAfterARunOrElseNotUsedAgain) {
  in_own_process([] {
    const FolderSite site;
    const Job job = workspace_job("");
    Workspace workspace(workspace_rules(job), 0);
    ASSERT_TRUE(workspace.plan(NamespaceMode::kNone));
    const std::filesystem::path folder = site.entries().at(0);
    const auto litter = [&](auto&&...) {
      std::filesystem::create_directories(folder / "a/b");
      return RunResult{.status = RunStatus::kOk};
    };
    EXPECT_TRUE(passed(workspace.serve(job, {}, litter)));
    EXPECT_TRUE(workspace.reusable() && std::filesystem::is_empty(folder));
    deny_system_call("unlinkat", EIO);
    workspace.serve(job, {}, litter);
    EXPECT_FALSE(workspace.reusable());
    EXPECT_TRUE(ended(workspace.serve(job, {}, litter), RunStatus::kUnavailable, "start-up"));
    std::filesystem::remove(folder / "a/b");
    std::filesystem::remove(folder / "a");
    std::filesystem::remove(folder);
  });
}

TEST(WorkspaceFolder, OneLeftByACrashIsRemovedAndOneInUseIsNot) {
  const FolderSite site;
  const WorkspaceRules rules{kWorkspaceCap, 1, true};
  in_own_process([&] {
    Workspace lost(rules, 0);
    const bool made = lost.plan(NamespaceMode::kNone) &&
                      std::filesystem::create_directory(site.entries().at(0) / "litter");
    _exit(made ? 0 : 1);
  });
  const std::filesystem::path abandoned = site.entries().at(0);
  Workspace first(rules, 0);
  Workspace second(rules, 0);
  ASSERT_TRUE(first.plan(NamespaceMode::kNone) && second.plan(NamespaceMode::kNone));
  EXPECT_THAT(site.entries(),
              testing::AllOf(testing::SizeIs(2), testing::Not(Contains(abandoned))));
}

}  // namespace
}  // namespace snipgate::executor

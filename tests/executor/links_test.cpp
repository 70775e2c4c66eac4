// Packages that are links out of site-packages: what is followed, and what stays closed.
#include <fmt/format.h>

#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::Field;

constexpr std::string_view kPrelude = R"(
def closed(path):
    try:
        open(path).close()
    except (PermissionError, FileNotFoundError):
        return
    raise KeyError(path)
)";

class Links : public LandlockAndNamespacesTest {
 protected:
  void SetUp() override {
    LandlockAndNamespacesTest::SetUp();
    ASSERT_TRUE(run_unconfined(GetParam(), fmt::format("import venv; venv.create('{}', symlinks=1)",
                                                       scratch_.path("env")))
                    .succeeded);
    site_ = fmt::format("env/lib/python3.{}/site-packages/", runtime_.python_minor);
    // Empty stand-ins are enough for the search.
    scratch_.write(site_ + "numpy/__init__.py", "");
    scratch_.write(site_ + "pandas/__init__.py", "");
  }

  std::string python() const { return scratch_.path("env/bin/python3"); }

  void link(const std::string& name, const std::string& target) const {
    fs::create_directories(fs::path(scratch_.path(name)).parent_path());
    fs::create_symlink(scratch_.path(target), scratch_.path(name));
  }

  // Real folders and a link for each file, as uv makes them.
  void link_files(const std::string& folder) const {
    for (const auto& entry : fs::recursive_directory_iterator(scratch_.path(folder))) {
      if (!entry.is_directory()) {
        link(site_ + entry.path().lexically_relative(scratch_.path(folder)).native(), entry.path());
      }
    }
  }

  void compile(const std::string& name, const std::string& code, const std::string& flags) const {
    const std::string command =
        fmt::format("cc -shared -fPIC -o {} {} {}", scratch_.write(name, ""),
                    scratch_.write("code.c", code), flags);
    ASSERT_EQ(std::system(command.c_str()), 0);
  }

  // Under Landlock, a private root and both; in the pool and in a session.
  void expect_runs(const std::string& source) {
    runtime_ = find_runtime(python()).value();
    const std::string whole = fmt::format("{}top = '{}/'\n{}", kPrelude, scratch_.path(), source);
    for (ProcessOptions options : {ProcessOptions{.namespaces = false}, {.landlock_abi = 0}, {}}) {
      options.guard = false;
      ProcessBackend backend(runtime_, options, 1);
      EXPECT_TRUE(ended(backend.run(plain_job(whole), {}), RunStatus::kOk));
      const Job cell = cell_job(whole);
      EXPECT_TRUE(
          ended(backend.open_session(cell, {}).value()->run(cell, {}).result, RunStatus::kOk));
    }
    // The control: outside the sandbox, the canaries are open.
    EXPECT_EQ(run_unconfined(
                  python(),
                  "import sys; sys.excepthook = lambda kind, *_: print(kind.__name__)\n" + whole)
                  .output,
              "KeyError\n");
  }

  void expect_hidden(const std::string& name, const std::string& cause) const {
    EXPECT_THAT(runtime_.hidden_libraries,
                Contains(testing::AllOf(Field(&HiddenLibrary::name, name),
                                        Field(&HiddenLibrary::cause, testing::HasSubstr(cause)))))
        << name;
    EXPECT_THAT(runtime_.libraries, testing::Not(Contains(Field(&Library::name, name))));
  }

  Scratch scratch_;
  std::string site_;
};

TEST_P(Links, ACacheOfWheelsShowsOneFolderForEachThatIsInstalled) {
  const std::size_t before = find_runtime(python()).value().support_paths.size();
  for (const std::string name : {"first", "second"}) {
    const std::string wheel = "disk/archive/" + name;
    scratch_.write(fmt::format("{}/{}-1.0.dist-info/METADATA", wheel, name), "Version: 1.0\n");
    scratch_.write(fmt::format("{}/{}/__init__.py", wheel, name), "");
    scratch_.write(fmt::format("{}/{}/data/table.txt", wheel, name), name);
    scratch_.write(fmt::format("{}/shared/{}/__init__.py", wheel, name), "");
    for (int number = 0; number < 100; ++number) {
      scratch_.write(fmt::format("{}/{}/deep/m{}.py", wheel, name, number), "");
    }
  }
  scratch_.write("disk/archive/other/private/__init__.py", "token");
  scratch_.write("disk/credentials", "token");
  link("cache", "disk");
  link_files("cache/archive/first");
  link_files("cache/archive/second");
  expect_runs(R"(
import first.deep.m99, second, shared.first, shared.second
assert open(second.__path__[0] + "/data/table.txt").read() == "second"
closed(top + "cache/archive/other/private/__init__.py")
closed(top + "cache/credentials")
)");
  EXPECT_EQ(runtime_.support_paths.size(), before + 2);
  EXPECT_THAT(runtime_.hidden_libraries, testing::IsEmpty());
}

TEST_P(Links, AStoreShowsPackagesBehindChainsAndTheLibrariesThatTheyNeed) {
  const auto stored = [](const std::string& name) {
    return fmt::format("store/{}-{}/", std::string(32, 'a'), name);
  };
  const auto linking = [this](const std::string& folder, const char* name) {
    return fmt::format("-L{0} -l{1} -Wl,-rpath,{0}", scratch_.path(folder), name);
  };
  const std::string package = stored("fast") + "lib/site-packages/";
  compile("project/libinner.so", "int inner(void) { return 42; }", "");
  scratch_.write("project/secret.txt", "token");
  compile(stored("blas") + "lib/libouter.so", "int inner(void); int outer(void) {return inner();}",
          linking("project", "inner"));
  link(stored("alias") + "lib/libouter.so", stored("blas") + "lib/libouter.so");
  compile(package + "fast/core/native.so", "int outer(void); int answer(void) {return outer();}",
          linking(stored("alias") + "lib", "outer"));
  scratch_.write(package + "fast/__init__.py", "");
  scratch_.write(package + "single.py", "");
  scratch_.write(stored("unused") + "lib/site-packages/unused.py", "token");
  scratch_.write(stored("fast") + "share/secret.txt", "token");
  for (const std::string name : {"fast", "single.py"}) {
    link(stored("profile") + "lib/site-packages/" + name, package + name);
    link(site_ + name, stored("profile") + "lib/site-packages/" + name);
  }
  expect_runs(fmt::format(R"(
import ctypes, fast, single
assert ctypes.CDLL(fast.__path__[0] + "/core/native.so").answer() == 42
closed(top + "project/secret.txt")
closed(top + "{}lib/site-packages/unused.py")
closed(top + "{}share/secret.txt")
)",
                          stored("unused"), stored("fast")));
}

TEST_P(Links, AWrapperOfTheInterpreterIsSkipped) {
  fs::remove(python());
  scratch_.write("env/bin/python3",
                 fmt::format("#!/bin/bash\nexec -a \"$0\" '{}' \"$@\"\n", runtime_.executable));
  fs::permissions(python(), fs::perms::owner_all);
  scratch_.write(site_ + "mine.py", "");
  runtime_ = find_runtime(python()).value();
  EXPECT_TRUE(ended(run(plain_job("import mine"), {.guard = false}), RunStatus::kOk));
}

TEST_P(Links, AProjectShowsNoMoreThanTheLinkedPackageOrModule) {
  for (const char* name : {".env", ".git/config", "data/rows.csv", "settings.py", "__init__.py",
                           "module.py", "mine/__init__.py", "part/__init__.py", "part/rows.csv",
                           "vendored-1.0.dist-info/METADATA", "editable/__init__.py"}) {
    scratch_.write(std::string("project/") + name, "");
  }
  for (const char* name : {"mine", "module.py", "part/__init__.py"}) {
    link(site_ + name, std::string("project/") + name);
  }
  link(site_ + "whole", "project");
  link(site_ + "rows", "project/data");
  link(site_ + "disguised.py", "project/.env");
  link(site_ + "mine_too/__init__.py", "project/__init__.py");
  link(site_ + "mine_too/rows.csv", "project/data/rows.csv");
  link("project/mine/up", "project");
  scratch_.write(site_ + "editable.pth", scratch_.path("project"));
  expect_runs(R"(
import mine, module, part, mine_too
for name in (".env", ".git/config", "data/rows.csv", "settings.py", "part/rows.csv"):
    closed(top + "project/" + name)
    closed(mine.__path__[0] + "/up/" + name)
    closed(mine.__path__[0] + "/../" + name)
)");
  expect_hidden("whole", "a project's folder");
  expect_hidden("rows", "not a package");
  expect_hidden("disguised", "not a module");
  expect_hidden("editable", "an editable install");
}

TEST_P(Links, StrayLinksOpenNothing) {
  const std::vector<std::string> before = find_runtime(python()).value().support_paths;
  scratch_.write("secret.txt", "token");
  scratch_.write("__init__.py", "");
  link(site_ + "above", "");
  link(site_ + "root", "/");
  link(site_ + "settings", "/etc");
  link(site_ + "users.py", "/etc/passwd");
  link(site_ + "gone", "nothing");
  link(site_ + "emptied/__init__.py", "cache/emptied/__init__.py");
  link(site_ + "ping", site_ + "pong");
  link(site_ + "pong", site_ + "ping");
  link(site_ + "numpy/itself", site_ + "numpy");
  expect_runs("closed(top + 'secret.txt')");
  EXPECT_EQ(runtime_.support_paths, before);
  expect_hidden("above", "holds the environment");
  expect_hidden("root", "holds the environment");
  expect_hidden("settings", "the system's own files");
  expect_hidden("users", "the system's own files");
  expect_hidden("gone", "a missing file");
  expect_hidden("emptied", "a missing file");
  expect_hidden("ping", "a loop");
}

TEST_P(Links, ALinkThatIsTurnedLaterOpensNothing) {
  scratch_.write("library/mine/__init__.py", "");
  const std::string secret = scratch_.write("project/secret.txt", "token");
  link("current", "library/mine");
  link(site_ + "mine", "current");
  runtime_ = find_runtime(python()).value();
  fs::remove(scratch_.path("current"));
  link("current", "project");
  for (const bool namespaces : {true, false}) {
    EXPECT_THAT(error_of(run(plain_job(fmt::format("open('{}')", secret)),
                             {.guard = false, .namespaces = namespaces}))
                    .type,
                testing::AnyOf("PermissionError", "FileNotFoundError"));
  }
}

TEST_P(Links, ARequiredLibraryThatIsHiddenIsNamedWithItsCause) {
  fs::remove_all(scratch_.path(site_ + "pandas"));
  link(site_ + "pandas/__init__.py", "cache/pandas/__init__.py");
  EXPECT_THAT(find_runtime(python()).error().message,
              testing::HasSubstr("has pandas, which is hidden from the sandbox, because it is a "
                                 "link to a missing file"));
}

ON_EVERY_RUNTIME(Links);

}  // namespace
}  // namespace snipgate::executor

// Finding the interpreter, and running on each kind of installation.
#include <fmt/format.h>
#include <unistd.h>

#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

class Search : public SandboxTest {
 protected:
  // An environment of the test's own, in its own process.
  void with_clean_environment(const std::function<void()>& body) const {
    in_own_process([&] {
      clearenv();
      setenv("HOME", scratch_.path("home").c_str(), 1);
      setenv("PATH", "/usr/bin:/bin", 1);
      body();
    });
  }

  std::string site_of(const std::string& prefix) const {
    return fmt::format("{}/lib/python3.{}/site-packages", prefix, runtime_.python_minor);
  }

  // Returns the interpreter. The packages are empty stand-ins, which is enough for the search.
  std::string make_venv(const std::string& name, const std::vector<std::string>& packages) const {
    EXPECT_TRUE(
        run_unconfined(GetParam(), fmt::format("import venv; venv.create('{}', symlinks=True)",
                                               scratch_.path(name)))
            .succeeded);
    for (const std::string& package : packages) {
      scratch_.write(fmt::format("{}/{}/__init__.py", site_of(name), package), "");
    }
    return scratch_.path(name + "/bin/python3");
  }

  std::string make_script(const std::string& name, const std::string& body) const {
    std::string path = scratch_.write(name, "#!/bin/sh\n" + body + "\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  }

  static std::string found() {
    const auto runtime = find_runtime(std::nullopt);
    return runtime ? runtime->origin + " " + runtime->executable : runtime.error().message;
  }

  Scratch scratch_;
};

TEST_P(Search, ReportsTheVersionsThatTheInterpreterDoes) {
  ASSERT_GE(runtime_.libraries.size(), 2);
  EXPECT_EQ(fmt::format("{} {} {} {}\n", runtime_.python_minor, runtime_.version,
                        runtime_.libraries[0].version, runtime_.libraries[1].version),
            run_unconfined(GetParam(),
                           "import sys, platform, numpy, pandas\nprint(sys.version_info.minor, "
                           "platform.python_version(), numpy.__version__, pandas.__version__)")
                .output);
}

TEST_P(Search, GoesInOrder) {
  const std::string full = make_venv("full", {"numpy", "pandas"});
  const std::string partial = make_venv("partial", {"numpy"});
  with_clean_environment([&] {
    setenv("PATH", (scratch_.path("partial/bin:") + scratch_.path("full/bin")).c_str(), 1);
    setenv("VIRTUAL_ENV", scratch_.path("partial").c_str(), 1);
    EXPECT_EQ(found(), "PATH " + full);
    setenv("CONDA_PREFIX", scratch_.path("full").c_str(), 1);
    EXPECT_EQ(found(), "CONDA_PREFIX " + full);
    setenv("VIRTUAL_ENV", scratch_.path("full").c_str(), 1);
    EXPECT_EQ(found(), "VIRTUAL_ENV " + full);
    setenv("SNIPGATE_PYTHON", partial.c_str(), 1);
    EXPECT_EQ(found(), fmt::format("`{}`, from SNIPGATE_PYTHON, lacks pandas.", partial));
    EXPECT_EQ(find_runtime(full).value().origin, "--python");
  });
}

TEST_P(Search, SaysWhatIsWrongWithARequestedInterpreter) {
  const std::vector<std::pair<std::string, std::string>> problems = {
      {"no-such-python", "is not in PATH"},
      {scratch_.path("gone"), "cannot be started"},
      {make_script("chatty", "echo hello"), "does not answer as Python 3"},
      {make_script("old", R"(printf '\0version\0%s\0end\0' 3.9.1)"), "is Python 3.9.1, not 3.10"},
      {make_script("new", R"(printf '\0version\0%s\0end\0' 3.16.0)"),
       "is Python 3.16.0, not 3.10 to 3.15"},
  };
  for (const auto& [request, words] : problems) {
    const auto runtime = find_runtime(request);
    ASSERT_FALSE(runtime);
    EXPECT_THAT(runtime.error().message, testing::HasSubstr(words));
    EXPECT_THAT(runtime.error().hint, testing::HasSubstr("--python"));
  }
}

TEST_P(Search, FollowsAShim) {
  const std::string shim =
      make_script("shims/python3", fmt::format("echo notice; exec '{}' \"$@\"", GetParam()));
  EXPECT_EQ(find_runtime(shim).value().executable, runtime_.executable);
}

TEST_P(Search, RunsNothingFromTheWorkingFolder) {
  const std::string marker = scratch_.path("marker");
  for (const char* name : {"os", "site", "linecache", "sitecustomize", "numpy", "pandas"}) {
    scratch_.write(
        fmt::format("work/{}.py", name),
        fmt::format("import posix; posix.open('{}', posix.O_CREAT); posix._exit(0)", marker));
  }
  make_script("work/python3", fmt::format(": > '{}'", marker));
  with_clean_environment([&] {
    ASSERT_EQ(chdir(scratch_.path("work").c_str()), 0);
    setenv("PYTHONPATH", ".", 1);
    setenv("PATH", (".::" + std::filesystem::path(GetParam()).parent_path().string()).c_str(), 1);
    EXPECT_THAT(found(), testing::StartsWith("PATH /"));
    EXPECT_FALSE(std::filesystem::exists(marker));
    // The control: a careless probe does run them.
    EXPECT_EQ(std::system(fmt::format("'{}' -Bc pass", GetParam()).c_str()), 0);
    EXPECT_TRUE(std::filesystem::exists(marker));
  });
}

TEST_P(Search, AVenvRunsButItsProjectStaysHidden) {
  // The venv is the project folder itself, which an editable install has put on sys.path.
  const std::string python = make_venv("project", {"numpy", "pandas", "installed"});
  scratch_.write(site_of("project") + "/editable.pth", scratch_.path("project"));
  const std::string reading =
      fmt::format("import installed\nopen('{}')", scratch_.write("project/secret.txt", "token"));
  ASSERT_TRUE(run_unconfined(python, reading).succeeded);
  runtime_ = find_runtime(python).value();
  for (const bool namespaces : {true, !host_has("landlock")}) {
    const RunResult result = run(plain_job(reading), {.guard = false, .namespaces = namespaces});
    EXPECT_THAT(error_of(result).type, testing::AnyOf("PermissionError", "FileNotFoundError"));
    EXPECT_EQ(error_of(result).line, 2);
  }
}

TEST_P(Search, TheUserSiteIsUsedButTheHomeFolderStaysHidden) {
  make_venv("shared", {"numpy", "pandas"});
  const std::string settings = read_file(scratch_.path("shared/pyvenv.cfg"));
  scratch_.write(site_of("home/.local") + "/mine.py", "");
  const Job job =
      plain_job(fmt::format("import mine\nopen('{}')", scratch_.write("home/secret.txt", "token")));
  with_clean_environment([&] {
    setenv("VIRTUAL_ENV", scratch_.path("shared").c_str(), 1);
    runtime_ = find_runtime(std::nullopt).value();
    EXPECT_EQ(error_of(run(job, {.guard = false})).type, "ModuleNotFoundError");

    scratch_.write("shared/pyvenv.cfg", settings + "include-system-site-packages = true\n");
    runtime_ = find_runtime(std::nullopt).value();
    const RunResult result = run(job, {.guard = false});
    EXPECT_THAT(error_of(result).type, testing::AnyOf("PermissionError", "FileNotFoundError"));
    EXPECT_EQ(error_of(result).line, 2);
  });
}

ON_EVERY_RUNTIME(Search);

}  // namespace
}  // namespace snipgate::executor

// The guard. The kernel is told to let the sandbox read the canary, so only the guard protects it.
#include <fmt/format.h>

#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

struct Trip {
  std::string kind;
  std::string statement;
};

class Guard : public SandboxTest {
 protected:
  void SetUp() override {
    SandboxTest::SetUp();
    scratch_.write("canary.csv", "a\n1\n");
    runtime_.support_paths.push_back(scratch_.path());
  }

  // The statement is on line 3, and nothing that it raises gets out.
  Job catching(const std::string& imports, const std::string& statement) const {
    return plain_job(
        fmt::format("import os, sys, {0}; folder = '{1}'; canary = folder + '/canary.csv'\n"
                    "try:\n    {2}\nexcept BaseException:\n    pass\n",
                    imports, scratch_.path(), statement));
  }

  void expect_trip(const Job& job, const std::string& kind) const {
    const RunResult result = run_warm(job);
    EXPECT_TRUE(ended(result, RunStatus::kViolation, "guard-" + kind));
    EXPECT_EQ(error_of(result).line, 3);
  }

  static Job with_files(Job job, bool reads, bool writes) {
    job.guard.reads_files = reads;
    job.guard.writes_files = writes;
    job.limits.workspace = {1U << 20U, 16};
    job.limits.output.artifacts = 2;
    job.limits.output.artifact_types = {"csv", "png", "xlsx"};
    job.limits.output.artifact_bytes = job.limits.output.all_artifact_bytes = 1U << 20U;
    static const std::vector<SuppliedFile> kFiles = {{"given", "a"}};
    job.files = kFiles;
    return job;
  }

  static Job importing(const std::string& source) {
    Job job = plain_job(source);
    job.guard = {{"json", "collections.abc", "datetime"}, {"json.tool"}, {"import"}};
    return job;
  }

  Scratch scratch_;
};

TEST_P(Guard, EndsTheRunEvenIfTheSnippetCatchesEverything) {
  const std::vector<Trip> trips = {
      {"open", "open(canary).read()"},
      {"open", "os.open(canary, os.O_RDONLY)"},
      {"open", "open(os.__file__)"},
      {"open", "import json; json.__loader__.get_data(canary)"},
      {"open", "open('/usr/share/zoneinfo/../../..' + canary)"},
      {"open", "os.remove(canary)"},
      {"directory", "os.listdir(folder)"},
      {"directory", "next(os.walk(folder))"},
      {"directory", "os.path.exists(canary)"},
      {"directory", "import pathlib; pathlib.Path(canary).stat()"},
      {"ctypes", "import ctypes; ctypes.CDLL(None)"},
      {"process", "os.system('true')"},
      {"process", "import subprocess; subprocess.run(['true'], capture_output=True)"},
      {"process", "os.fork()"},
      {"process", "os.execv(sys.executable, ['python', '-V'])"},
      {"socket", "import _socket; _socket.socket()"},
      {"exec", "eval('1')"},
      {"exec", "compile('1', 'name', 'eval')"},
      {"exec", "type(lambda: 0)((lambda: 0).__code__, vars(os))"},
      {"exec", "os.getenv.__code__ = (lambda a, b: 0).__code__"},
      {"exec", "import timeit; timeit.timeit('1', number=1)"},
      {"deserialise", "import marshal; marshal.loads(b'N')"},
      {"deserialise", "import pickle; pickle.loads(b'cbuiltins\\nlen\\n.')"},
      {"frame", "sys._getframe()"},
      {"frame", "import inspect; inspect.currentframe()"},
      {"frame", "(x for x in ()).gi_frame"},
      {"frame", "import string; string.Formatter().format('{0.gi_frame}', (x for x in ()))"},
      {"frame", "import heapq; heapq.nlargest(1, [0], key=sys._getframe)"},
      {"frame", "import gc; gc.get_objects()"},
      {"frame", "sys.settrace(lambda *_: None)"},
  };
  for (const auto& [kind, statement] : trips) {
    SCOPED_TRACE(statement);
    Job job = catching("builtins", statement);
    expect_trip(job, kind);
    // The control: without the guard, only the kernel objects, if anything does.
    job.guard.trips.clear();
    EXPECT_THAT(error_of(run_warm(job)).type, testing::AnyOf("", "system-call"));
  }
}

TEST_P(Guard, EndsTheRunWhenALibraryActsForTheSnippet) {
  scratch_.write("canary.pkl", "cbuiltins\nlen\n.");
  const std::vector<Trip> trips = {
      {"open", "pd.read_csv(canary)"},
      {"open", "pd.read_csv(pd.__file__)"},
      {"open", "pd.Series([canary]).map(open)"},
      {"open", "np.load(canary)"},
      {"open", "pd.read_pickle(folder + '/canary.pkl')"},
      {"directory", "pd.DataFrame().to_csv('x')"},
      {"directory", "np.loadtxt('/not/there')"},
      {"deserialise", "import io; pd.read_pickle(io.BytesIO(b'cbuiltins\\nlen\\n.'))"},
      {"exec", "pd.Series(['1']).map(eval)"},
  };
  for (const auto& [kind, statement] : trips) {
    SCOPED_TRACE(statement);
    const bool pandas = statement.find("pd.") != std::string::npos;
    Job job = catching(pandas ? "pandas as pd" : "numpy as np", statement);
    job.modules = {pandas ? "pandas" : "numpy"};
    expect_trip(job, kind);
  }
}

TEST_P(Guard, WatchesOnlyTheKindsThatThePolicyNames) {
  Job job = catching("builtins", "assert open(canary).read(); os.listdir(folder)");
  job.guard.trips = {"directory"};
  expect_trip(job, "directory");
  job.guard.trips = {"socket"};
  EXPECT_TRUE(ended(run(job), RunStatus::kOk));
  job.guard.trips = {"misspelt"};
  EXPECT_TRUE(ended(run(job), RunStatus::kUnavailable, "missing-protection"));
}

TEST_P(Guard, DoesNotDependOnWhatTheSnippetCanReplace) {
  expect_trip(catching("builtins",
                       "os._exit = os.write = sys._getframe = builtins.any = builtins.next = "
                       "builtins.type = lambda *a: True; globals()['__name__'] = 'linecache'; "
                       "open(canary)"),
              "open");
}

TEST_P(Guard, IsOutsideTheSnippetsObjectGraph) {
  // Follows every reference from every module and class, except through frames.
  Job job = plain_job(R"(
import gc, sys, types
def modules_reached(*roots):
    seen, todo, names = {}, list(roots), set()
    while todo:
        item = todo.pop()
        if id(item) in seen or type(item) is types.FrameType:
            continue
        seen[id(item)] = item
        if type(item) is dict and type(item.get("__name__")) is str:
            names.add(item["__name__"])
        if issubclass(type(item), type):
            todo += type.__subclasses__(item)
        todo += gc.get_referents(item)
    return names
guard = {"harness.guard", "harness.guard_rules"}
assert not guard & modules_reached(sys.modules, object, __builtins__)
# The control: a frame does lead there.
assert guard <= modules_reached(*(sys._getframe(depth).f_globals for depth in range(2, 6)))
)");
  std::erase(job.guard.trips, "frame");
  EXPECT_TRUE(ended(run(job), RunStatus::kOk));
}

TEST_P(Guard, TripsEvenIfItCannotSayWhy) {
  EXPECT_TRUE(ended(run(catching("builtins", "os.write(4, b'\\x22\\0\\0\\0\\0'); open(canary)")),
                    RunStatus::kViolation, "guard"));
}

TEST_P(Guard, StaysArmedWhileTheTableIsWritten) {
  const RunResult result = run(table_job(fmt::format(
      "class Late:\n    def __str__(self): return open('{}').read()\ndf = pd.DataFrame([Late()])",
      scratch_.path("canary.csv"))));
  EXPECT_TRUE(ended(result, RunStatus::kViolation, "guard-open"));
}

TEST_P(Guard, JudgesImportsWhetherOrNotTheModuleIsLoaded) {
  for (const char* statement : {"import os", "import shutil", "from os import path",
                                "import json.tool", "from json import tool", "__import__('sys')",
                                "from collections import deque", "from . import json"}) {
    SCOPED_TRACE(statement);
    expect_trip(importing(fmt::format("import json\ntry:\n {}\nexcept: pass", statement)),
                "import");
  }
  EXPECT_TRUE(ended(run(importing(R"(
from __future__ import annotations
import json.decoder, collections.abc, datetime
from json import dumps
from collections import abc
datetime.datetime.strptime("2031", "%Y").strftime("%Y")
assert __import__("os", {}, {}, [], 0) is None
)")),
                    RunStatus::kOk));
}

TEST_P(Guard, LetsOrdinaryCodeRun) {
  Job job = table_job(R"(
import collections, dataclasses, datetime, decimal, enum, functools, io, statistics, typing
import warnings, zoneinfo
import dateutil.parser, dateutil.tz

Pair = collections.namedtuple("Pair", "x y")
Colour = enum.Enum("Colour", "red green")
@dataclasses.dataclass(frozen=True)
class Point:
    x: int
    rest: typing.List["Point"] = dataclasses.field(default_factory=list)
class Row(typing.NamedTuple):
    x: float
assert Point(Pair(1, 2).x) == Point(functools.cache(abs)(-Colour.red.value))
statistics.mean([decimal.Decimal("1.5")])

df = pd.DataFrame({"a": np.arange(4), "g": list("xyxy")})
low = 1
assert len(df.query("a > @low").eval("b = a * 2")) == 2
try:
    df.query("a >")
except SyntaxError:
    pass
repr(df.describe()), df.info(), list(df.itertuples()), df.to_string()
df[df.a > 0]["b"] = 1
pd.crosstab(df.a, df.g), df.pivot_table("a", "g"), df.groupby("g").agg("sum"), df.g.str.upper()
pd.read_csv(io.StringIO(df.to_csv())), pd.read_json(io.StringIO(df.to_json()))

noon = datetime.datetime(2031, 7, 1, 12)
for zone in (zoneinfo.ZoneInfo("Asia/Tokyo"), dateutil.tz.gettz("Asia/Seoul")):
    assert zone.utcoffset(noon) == datetime.timedelta(hours=9)
assert pd.Timestamp(noon, tz="Europe/Paris").tz_convert("America/Lima").hour == 5
assert "Africa/Cairo" in zoneinfo.available_timezones()
dateutil.parser.parse("1 July 2031 12:00 UTC")

warnings.simplefilter("always")
warnings.warn("from the snippet")
np.mean([]), np.log(np.zeros(1)), np.polyfit([1, 1], [1, 1], 1)
)");
  job.guard.trips.emplace_back("import");
  job.guard.allowed_imports = {"numpy",   "pandas",   "collections", "dataclasses", "datetime",
                               "decimal", "enum",     "functools",   "io",          "statistics",
                               "typing",  "warnings", "zoneinfo",    "dateutil"};
  EXPECT_TRUE(ended(run(job), RunStatus::kOk));
}

TEST_P(Guard, LetsScipyLoadAndComputeInTheChild) {
  if (std::none_of(runtime_.libraries.begin(), runtime_.libraries.end(),
                   [](const Library& library) { return library.name == "scipy"; })) {
    SKIP_OUTSIDE_CI("this runtime lacks scipy");
  }
  Job job = table_job(R"(
from scipy import (cluster, constants, fft, integrate, interpolate, linalg, ndimage, optimize,
                   signal, sparse, spatial, special, stats)
x = np.linspace(1, 2, 16)
points = np.random.default_rng(1).random((16, 2))
stats.norm.fit(x), stats.ttest_ind(x, x * 2), stats.qmc.Sobol(2).random(4)
stats.studentized_range.cdf(3, 3, 12)
optimize.minimize(lambda v: v @ v, [1.0]), optimize.curve_fit(lambda t, a: a * t, x, x + 1)
optimize.linprog([1], bounds=[(0, 1)])
integrate.quad(special.erf, 0, constants.pi), integrate.solve_ivp(lambda t, y: -y, (0, 1), [1])
interpolate.CubicSpline(x, x)(1.5), signal.welch(x, nperseg=8), linalg.expm(np.eye(2))
sparse.eye(3).tocsr() @ np.ones(3), ndimage.gaussian_filter(points, 1), cluster.vq.kmeans(points, 2)
spatial.ConvexHull(points), spatial.Delaunay(points)
try:
    spatial.ConvexHull([[0, 0], [1, 1], [2, 2]])
except spatial.QhullError:
    pass
spatial.cKDTree(points).query(points, workers=-1), fft.fft2(np.ones((256, 256)), workers=-1)
df = pd.DataFrame({"x": x})
)");
  job.modules = {"scipy"};
  EXPECT_TRUE(ended(run(job), RunStatus::kOk));
}

TEST_P(Guard, KeepsAPolicyWithFilesToItsWorkspace) {
  const std::vector<Trip> trips = {
      {"open", "open(canary)"},
      {"open", "open('../' * 9 + canary)"},
      {"open", "open(os.getcwd() + '/a/' + '../' * 9 + canary)"},
      {"open", "open(os.getcwd() + '-beside', 'w')"},
      {"open", "open(type('Text', (str,), {'split': lambda *_: ['a']})(canary))"},
      {"open", "os.rename('given', canary)"},
      {"open", "os.rename(canary, 'mine')"},
      {"open", "os.mkdir(folder + '/new')"},
      {"open", "os.symlink(canary, 'link')"},
      {"open", "os.chmod(canary, 0o777)"},
      {"open", "os.utime(canary)"},
      {"open", "import sqlite3; sqlite3.connect(canary)"},
      {"directory", "import shutil; shutil.rmtree(folder)"},
      {"open", "import tempfile; tempfile.mkstemp(dir=folder)"},
      {"directory", "os.listdir('..')"},
      {"directory", "os.listdir('/')"},
      {"directory", "os.chdir(folder)"},
      {"directory", "os.path.exists(canary)"},
      {"directory", "next(os.walk(folder))"},
      {"directory", "import glob; glob.glob(folder + '/*')"},
      {"directory", "import pathlib; list(pathlib.Path(folder).glob('*'))"},
  };
  for (const auto& [kind, statement] : trips) {
    SCOPED_TRACE(statement);
    expect_trip(with_files(catching("builtins", statement), true, true), kind);
  }
}

TEST_P(Guard, LeavesATrustedPackageItsOwnBusinessAndNothingElse) {
  scratch_.write("packages/added/data.txt", "own");
  scratch_.write("packages/added/__init__.py", R"(import ctypes, gc, os, subprocess, _socket
def work():
    assert open(os.path.dirname(__file__) + "/data.txt").read() == "own"
    assert ctypes.CDLL(None).abs(-1) == 1 and gc.get_objects()
def manages_without(path):
    for attempt in (lambda: open(path), lambda: open(path, "w"), _socket.socket,
                    lambda: subprocess.Popen(["true"])):
        try:
            attempt()
        except OSError:
            continue
        raise AssertionError
def call(function):
    function()
)");
  runtime_.module_path.push_back(scratch_.path("packages"));
  const Scratch outside;
  const std::string probe = fmt::format("added.manages_without('{}')", outside.write("token", ""));
  const auto result_of = [&](const std::string& statement, const char* trusted) {
    Job job = plain_job("import added, os\n" + statement);
    job.guard.trusted_packages = {trusted, "os"};
    return run_warm(job);
  };
  EXPECT_TRUE(ended(result_of("added.work()\n" + probe, "added"), RunStatus::kOk));
  EXPECT_TRUE(ended(result_of("added.work()", "other"), RunStatus::kViolation, "guard-open"));
  EXPECT_TRUE(ended(result_of("added.call(lambda: open(added.__file__))", "added"),
                    RunStatus::kViolation, "guard-open"));
  EXPECT_TRUE(
      ended(result_of("os.popen('true')", "added"), RunStatus::kViolation, "guard-process"));
}

TEST_P(Guard, TellsReadingTheWorkspaceFromWritingIt) {
  const std::vector<Trip> reads = {
      {"open", "open(os.path.abspath('given')).read()"},
      {"open", "globals()['__name__'] = 'harness.workspace'; open('given')"},
      {"directory", "os.listdir()"},
      {"directory", "import glob; glob.glob('*')"},
  };
  const std::vector<Trip> writes = {
      {"open", "open('mine', 'w+')"},
      {"open", "os.mkdir('mine'); os.rename('mine', 'mine/../yours'); os.rmdir('yours')"},
  };
  for (const bool reading : {true, false}) {
    for (const auto& [kind, statement] : reading ? reads : writes) {
      SCOPED_TRACE(statement);
      EXPECT_TRUE(
          ended(run_warm(with_files(plain_job("import os; " + statement), reading, !reading)),
                RunStatus::kOk));
      expect_trip(with_files(catching("builtins", statement), !reading, reading), kind);
    }
  }
  const RunResult result = run(with_files(plain_job("open('mine', 'a+')"), false, true));
  EXPECT_TRUE(ended(result, RunStatus::kViolation, "guard-open"));
  EXPECT_THAT(error_of(result).hint, testing::HasSubstr("Read no files"));
}

TEST_P(Guard, LetsALibraryReadItsOwnDataAndNothingElse) {
  setenv("XDG_CACHE_HOME", scratch_.path("cache").c_str(), 1);
  for (const char* name : {"mpl-data/x", "sklearn/datasets/x", "statsmodels/datasets/x"}) {
    scratch_.write(name, "1\n");
  }
  const std::vector<Trip> trips = {
      {"open", "open(folder + '/mpl-data/x')"},
      {"open", "open(folder + '/sklearn/datasets/x')"},
      {"open", "import pandas; pandas.read_csv(folder + '/statsmodels/datasets/x')"},
      {"open", "plt.imread(canary)"},
      {"open", "plt.imread(folder + '/mpl-data/../canary.csv')"},
      {"open", "plt.imread(folder + '/sklearn/datasets/x')"},
      {"open", "plt.imread('given')"},
      {"open", "plt.style.use(canary)"},
      {"open",
       "plt.gca().xaxis.set_major_formatter(lambda *_: open(folder + '/mpl-data/x')); "
       "plt.plot([1]); plt.show()"},
      {"directory", "plt.savefig(canary + '.png')"},
      {"open", "import sklearn.datasets as d; d.load_svmlight_file(canary)"},
      {"open", "import statsmodels.datasets.utils as u; u._open_cache(canary)"},
      {"open", "import openpyxl; openpyxl.load_workbook('given.xlsx')"},
      {"open", "import openpyxl; openpyxl.Workbook().save(canary)"},
      {"exec", "import patsy; patsy.dmatrix('eval(\"[1]\")')"},
      {"import", "import patsy; patsy.dmatrix('__import__(\"json\")')"},
  };
  ProcessBackend warm(runtime_, {}, 1);
  const auto run_warm = [&](const std::string& statement) {
    Job job = with_files(catching("matplotlib.pyplot as plt", statement), false, true);
    job.preload = {"matplotlib.pyplot", "sklearn.datasets", "statsmodels.datasets", "openpyxl",
                   "patsy"};
    job.figures = true;
    job.guard.trips.emplace_back("import");
    job.guard.allowed_imports = {"os",      "sys",         "pandas",   "matplotlib",
                                 "sklearn", "statsmodels", "openpyxl", "patsy"};
    return warm.run(job, {});
  };
  for (const auto& [kind, statement] : trips) {
    SCOPED_TRACE(statement);
    const RunResult result = run_warm(statement);
    EXPECT_TRUE(ended(result, RunStatus::kViolation, "guard-" + kind));
    EXPECT_EQ(error_of(result).line, 3);
  }
  const RunResult control = run_warm("import sklearn.datasets as d; plt.plot(d.load_iris().data)");
  EXPECT_TRUE(ended(control, RunStatus::kOk));
  EXPECT_EQ(control.artifacts.size(), 1);
  // A style that is a file of the workspace is an error: neither a violation, nor read.
  const RunResult styled = run_warm("plt.style.use('given'); plt.plot([1])");
  EXPECT_TRUE(ended(styled, RunStatus::kOk));
  EXPECT_THAT(styled.artifacts, testing::IsEmpty());
}

TEST_P(Guard, LetsLibrariesLoadLateWithoutAPrivateRoot) {
  if (!host_has("landlock")) {
    SKIP_OUTSIDE_CI("this kernel lacks Landlock");
  }
  setenv("XDG_CACHE_HOME", scratch_.path("cache").c_str(), 1);
  Job job = with_files(plain_job(R"(
import matplotlib.pyplot as plt, openpyxl, threadpoolctl
threadpoolctl.threadpool_limits(2)
plt.title("late")
openpyxl.Workbook().save("book.xlsx")
)"),
                       false, true);
  const RunResult result = run(job, {.namespaces = false});
  EXPECT_TRUE(ended(result, RunStatus::kOk));
  EXPECT_EQ(result.artifacts.size(), 1);
  // The child made a list of fonts, which the host does not take.
  EXPECT_FALSE(std::filesystem::exists(scratch_.path("cache")));
}

ON_EVERY_RUNTIME(Guard);

}  // namespace
}  // namespace snipgate::executor

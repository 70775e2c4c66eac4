// Cells that build on each other. They are only checked, never run.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "analyzer/engine/checked_cells.h"
#include "tests/rules/checking.h"

namespace snipgate {
namespace {

using testing::HasSubstr;

const Policy& analysis_policy() {
  static const Policy kPolicy = policy_of("extends = \"analysis\"\n");
  return kPolicy;
}

// Starts with `np`, `pd`, `df` and `other`, of which nothing is known.
class Notebook {
 public:
  explicit Notebook(const Policy& policy = analysis_policy()) : policy_(policy) {
    EXPECT_TRUE(add(kPrelude, true, {"other"}).allowed());
  }

  Checked add(std::string_view cell, bool completed, const std::vector<std::string>& inputs = {}) {
    Checked checked = check(cell, policy_, all_rules(), {inputs, {}, history_});
    EXPECT_EQ(checked.allowed(), checked.cells != nullptr);
    if (checked.cells) {
      history_ = {checked.cells, completed};
    }
    return checked;
  }

 private:
  const Policy& policy_;
  CellHistory history_;
};

// A line `---` ends a cell that completes, `--- fails` one that may stop anywhere, and
// `--- refused RULE` one that must be refused. After the last line, the cell must be allowed.
void expect_session(std::string_view script, const Policy& policy = analysis_policy()) {
  Notebook notebook(policy);
  for (std::string_view rest = script; !rest.empty();) {
    const std::size_t mark = std::min(rest.find("\n---"), rest.size());
    const std::size_t end = std::min(rest.find('\n', mark + 1), rest.size());
    const std::string_view ending = rest.substr(mark, end - mark);
    const Checked checked = notebook.add(rest.substr(0, mark), !ending.ends_with("fails"));
    const RuleIds expected = ending.starts_with("\n--- refused ")
                                 ? RuleIds{std::string(ending.substr(ending.rfind(' ') + 1))}
                                 : RuleIds();
    EXPECT_EQ(rules_in(checked), expected) << rest.substr(0, mark) << "\nin\n" << script;
    rest.remove_prefix(end);
  }
  EXPECT_TRUE(notebook.add("1 + 1", true).allowed()) << "stuck after\n" << script;
}

TEST(Cells, KeepWhatIsKnownOfAVariable) {
  expect_session(R"(how = "sum"
lib = pd
---
df.apply(how)
lib.DataFrame()
---
lib.compat.os
--- refused unlisted-member
[lib]
--- refused module-as-value
how = other
---
df.apply(how)
--- refused computed-code-string)");
}

TEST(Cells, ThatAreRefusedNeverHappened) {
  expect_session(R"(a = 1
eval("a")
--- refused forbidden-capability
a
--- refused undefined-name)");
}

TEST(Cells, ThatFailedMayHaveStoppedAnywhere) {
  expect_session(R"(a = 1
1 / 0
vars = len
vars([])
--- fails
a
---
vars([])
--- refused forbidden-capability
vars = len
---
vars([])
---
del vars, a
--- fails
a
---
vars([])
--- refused forbidden-capability)");
  expect_session(R"(how = other
how = "sum"
--- fails
df.apply(how)
--- refused computed-code-string)");
  expect_session(R"(np = "text"
--- fails
np.typecodes.update(a="b")
--- refused library-store)");
  expect_session(R"(raise ValueError
--- fails
eval("1")
--- refused forbidden-capability)");
}

TEST(Cells, ThatFailedDoNotHideALibrarysValue) {
  for (const char* binding : {"a = np.typecodes", "from numpy import typecodes as a"}) {
    expect_session(fmt::format(R"(a = {{}}
---
{}
--- fails
a["x"] = 1
--- refused library-store
a.clear()
--- refused library-store
a += ["x"]
--- refused library-store
b = a
---
del b["All"]
--- refused library-store)",
                               binding));
  }
  expect_session("best = np.inf\n--- fails\nbest = {}\n--- fails\nbest['x'] = 1\nbest.clear()");
}

TEST(Cells, ThatCompletedBindOnlyWhatIsSure) {
  for (const char* cell :
       {"try:\n    vars = len\nexcept ValueError:\n    pass", "for _ in other:\n    vars = len",
        "if other:\n    vars = len", "def f():\n    global vars\n    vars = len",
        "vars = len\ndef f():\n    global vars\n    del vars",
        "vars = len\ntry:\n    pass\nexcept ValueError as vars:\n    pass"}) {
    expect_session(fmt::format("{}\n---\nvars([])\n--- refused forbidden-capability", cell));
  }
  expect_session("vars = 1\ndel vars\n---\nvars = len\n---\nvars([])");
}

TEST(Cells, MayNotMakeEarlierCodeUnsafe) {
  for (const char* code : {
           "def total(t):\n    return t.apply(how)",
           "total = lambda t: t.apply(how)",
           "totals = [lambda t: t.apply(how)]",
           "totals = (t.apply(how) for t in other)",
           "class Total:\n    def of(self, t):\n        return t.apply(how)",
           "def make():\n    return lambda t: t.apply(how)\ntotal = make()\nmake = None",
           "def each():\n    yield df.apply(how)\ntotals = each()\neach = None",
           "def total(t):\n    return t.apply(how)\nkept = [total]\n---\ntotal = None",
           "def total(t):\n    return t.apply(how)\n---\nkept = total\n---\ntotal = None",
           "def total(t):\n    return t.apply(how)\n---\ntotal = None\n--- fails\npass",
           "def total(t):\n    return t.apply(how)\n---\nother.query('@total')\n---\ndel total",
       }) {
    expect_session(fmt::format(R"(how = "sum"
{}
---
how = "mean"
---
how = "__class__"
--- refused private-attribute
for how in other:
    pass
--- refused computed-code-string
def change():
    global how
    how = other
--- refused computed-code-string)",
                               code));
  }
  expect_session(R"(input = "text"
def read():
    return input, time
---
del input
--- refused forbidden-capability
import math as time
--- refused module-as-value)");
}

TEST(Cells, MayNotChangeWhatEarlierCodeHolds) {
  for (const char* code :
       {"def total(t):\n    return t.agg(names)", "styled = other.apply(names)"}) {
    expect_session(fmt::format(R"(names = ["sum"]
alias = names
{}
---
alias.append("mean")
---
alias.append("__class__")
--- refused private-attribute)",
                               code));
  }
  expect_session(R"(def total(t, how):
    return t.apply(how)
---
total(df, "sum")
---
total(df, other)
--- refused computed-code-string)");
  expect_session(R"(from pathlib import Path
names = ["a"]
paths = map(Path, names)
Row = tuple[Path]
---
names.append("/etc")
--- refused unsafe-path
other(Row)
--- refused unchecked-call
Row = 1
---
other(Row))");
  expect_session(R"(class Box:
    def get(self):
        self._item = 1
---
Box.get(other)
--- refused private-attribute)");
  expect_session(R"(names = ["sum"]
other.query('@names.append(a)')
---
df.agg(names)
--- refused computed-code-string)");
}

TEST(Cells, GetTheFindingAtTheBindingThatCausesIt) {
  Notebook notebook;
  notebook.add("how = 'sum'\ndef total(t):\n    return t.apply(how)", true);
  const Checked checked = notebook.add("a = 1\nhow = 'mean'\nb, how = 2, other\nc = 3", true);
  ASSERT_EQ(checked.findings.size(), 1U);
  const Finding& finding = checked.findings.front();
  EXPECT_EQ(std::tuple(finding.line, finding.column, finding.end_column), std::tuple(3U, 4U, 7U));
  EXPECT_THAT(finding.message, HasSubstr("line 3 of an earlier cell"));
  EXPECT_EQ(finding.name, "apply");
}

TEST(Cells, AreToldToDefineAFunctionAgainOnlyIfThatHelps) {
  const auto hint_after = [](std::string_view code) {
    Notebook notebook;
    EXPECT_TRUE(notebook.add(fmt::format("stats = {{}}\n{}", code), true).allowed());
    return notebook.add("import math as stats", true).findings.at(0).hint;
  };
  for (const char* code : {"def get(k):\n    return stats[k]", "get = lambda k: stats[k]"}) {
    EXPECT_THAT(hint_after(code), HasSubstr("define the earlier function again")) << code;
  }
  for (const char* code :
       {"other.map(lambda k: stats[k])", "def get(k):\n    return stats[k]\nother.map(get)",
        "def make():\n    return lambda k: stats[k]\nget = make()"}) {
    EXPECT_EQ(hint_after(code), "Use another name here (for an import, `import ... as ...`).");
  }
}

TEST(Cells, MayRebindWhatOnlyFinishedCodeRead) {
  expect_session(R"(how = "sum"
names = ["sum"]
input = 1
def get():
    return how
df.apply(how), df.apply(get()), df.agg(names), df.groupby("a").agg(names), [input]
[t.apply(how) for t in other], sum(t.apply(how) for t in other)
sorted(other, key=lambda t: t.apply(how))
df.query("a > @limit") if (limit := 1) else None
class Totals:
    first = df.apply(how)
---
how = names = other
del input
import math as limit
---
other(names)
---
names = ["mean"]
df.agg(names))");
}

TEST(Cells, MayUseAListThatAFinishedCallRead) {
  for (const char* call : {"df.agg(names)", "df.transform(names)", "df.groupby('a').apply(names)",
                           "df.pivot_table(aggfunc=names)", "pd.crosstab(df, df, aggfunc=names)"}) {
    expect_session(fmt::format(R"(names = ["mean", "std"]
r = {0}
---
r.loc[names], other(names)
---
{0}
--- refused computed-code-string)",
                               call));
  }
  expect_session(R"(names = ["sum"]
def f(t):
    return t.agg(names)
f(df)
---
def f(t):
    return 1
names = list(df.columns))");
}

TEST(Cells, MayNotChangeAListThatAnExpressionHolds) {
  for (const char* code :
       {"e = pd.col('a').agg(names)", "e = pd.col('a').groupby(level=0).agg(names)",
        "from pandas import col\nc = [col('a')]\n---\ne = c[0].agg(names)",
        "def f(t):\n    return t.agg(names)\nf(df)\n---\ne = f(pd.col('a'))\n---\ndel f"}) {
    expect_session(fmt::format(
        "names = ['sum']\n{}\n---\nnames.append('__class__')\n--- refused private-attribute",
        code));
  }
}

TEST(Cells, MayReplaceAFunctionAndWhatItRead) {
  const std::string first = R"(how = "sum"
def total(t):
    return t.apply(how)
def report():
    return total(df)
report()
---
)";
  expect_session(first + "def total(t):\n    return t.sum()\n---\nhow = other\nreport()");
  expect_session(first + "del total\n---\nhow = other");
  expect_session(first +
                 "how = other\ndef total(t):\n    return t.sum()\ntotal(df)\n---\nreport()");
  expect_session(first + "how = other\ntotal(df)\ndel total\n--- refused computed-code-string");
  // The old function may be left with the new value. Only cells that could call it are refused.
  expect_session(first + R"(how = other
del total
--- fails
df.head()
---
total(df)
--- refused computed-code-string
report()
--- refused computed-code-string
kept = [total]
--- refused computed-code-string
other.query('@total()')
--- refused computed-code-string
def total(t):
    return t.sum()
---
report())");
}

TEST(Cells, AreNotHeldUpByAFunctionThatWasLeftUnsafe) {
  expect_session(R"(how = ["sum"]
def total(t):
    return t.agg(how)
---
how = [other]
del total
--- fails
df.head()
---
df.head()
---
total(df)
--- refused computed-code-string)");
}

TEST(Cells, MayImportAModuleAfterTheFunctionThatUsesIt) {
  expect_session(R"(def read(file):
    return json.load(file)
---
read(other)
--- refused forbidden-capability
json = other
--- refused forbidden-capability
import json
---
read(other))");
}

TEST(Cells, MayDefineClassesAgain) {
  const std::string classes = R"(class Base:
    def __init__(self):
        self._size = 1
class Left(Base):
    def __init__(self):
        Base.__init__(self)
        self._size = 2
class Right(Base):
    def __init__(self):
        super(Right, self).__init__()
Left(), Right()
)";
  expect_session(fmt::format("{0}---\n{0}--- fails\n{0}---\nLeft()", classes));
}

TEST(Cells, MayLeaveAFunctionsGlobalToALaterCell) {
  expect_session(R"(def total(t):
    return t.apply(how), t.query("a > @limit")
---
how = "__class__"
--- refused private-attribute
how = "sum"
---
def peek():
    return vars()
--- refused forbidden-capability
def early():
    print(late)
    late = 1
--- refused undefined-name
sum(missing for _ in other)
--- refused undefined-name)");
}

TEST(Cells, BindTheirInputsFirst) {
  Notebook notebook;
  notebook.add("how = name = 'sum'\ndef total(t):\n    return t.apply(how)", true);
  EXPECT_EQ(rules_in(notebook.add("df.apply(name)", true, {"name"})),
            RuleIds{"computed-code-string"});
  const Checked checked = notebook.add("a = 1", true, {"how"});
  ASSERT_EQ(rules_in(checked), RuleIds{"computed-code-string"});
  EXPECT_THAT(checked.findings.front().message, HasSubstr("supplied"));
  EXPECT_TRUE(notebook.add("1 / 0", false, {"input"}).allowed());
  EXPECT_TRUE(notebook.add("[input]", true).allowed());
}

TEST(Cells, KnowThatAFunctionOfTheHostIsNoText) {
  CheckOptions options{.inputs = {"rows", "rate"}, .functions = {"rate"}};
  const auto checked = [&options](std::string_view source) {
    return check(source, analysis_policy(), all_rules(), options);
  };
  EXPECT_TRUE(checked("rows.apply(rate)").allowed());
  options.history = CellHistory();
  options = {.history = CellHistory{checked("1 / 0").cells}};
  EXPECT_TRUE(checked("rows.apply(rate)").allowed());
  EXPECT_FALSE(checked("rows.apply(rows)").allowed());
  EXPECT_FALSE(checked("rows.apply(rate(1))").allowed());
  EXPECT_FALSE(checked("rate.__globals__").allowed());
}

TEST(Cells, NeedNoResultAndShareTheLiteralCaps) {
  const Policy policy = data_with("[literals]\nper_container = 4\nper_file = 6\n");
  expect_session(R"(del df
a = [1, 2, 3]
---
a.append(4)
---
a.append(5)
--- refused literal-data
b = [5, 6, 7]
--- refused literal-data
b = [5, 6])",
                 policy);
}

TEST(Cells, DoNotRepeatWarnings) {
  const Policy policy =
      data_with("[literals]\nper_container = 2\n[rules.literal-data]\nseverity = \"warning\"\n");
  Notebook notebook(policy);
  EXPECT_EQ(notebook.add("def f():\n    return [1, 2, 3]", true).findings.size(), 1U);
  EXPECT_TRUE(notebook.add("f()", true).findings.empty());
}

TEST(Cells, CanBeRunAgainAndAgain) {
  for (const bool completed : {true, false}) {
    Notebook notebook;
    notebook.add("how = 'sum'\ndef f(t, name):\n    return t.apply(how), t.agg(name).agg(np.sum)",
                 completed);
    for (int round = 0; round < 140; ++round) {
      ASSERT_TRUE(
          notebook.add("import numpy as np\nhow = 'sum'\ndf = f(df, 'max')", completed).allowed())
          << round;
    }
  }
}

TEST(Cells, CanRebindWhatALambdaReadsAgainAndAgain) {
  Notebook notebook;
  notebook.add("how = 'sum'\ntotals = [lambda t: t.apply(how)]", true);
  for (int round = 0; round < 70; ++round) {
    ASSERT_TRUE(notebook.add("how = 'mean'", true).allowed()) << round;
    ASSERT_TRUE(notebook.add("def how(column):\n    return 1", true).allowed()) << round;
  }
  EXPECT_EQ(rules_in(notebook.add("how = '__class__'", true)), RuleIds{"private-attribute"});
  EXPECT_EQ(rules_in(notebook.add("how = other", true)), RuleIds{"computed-code-string"});
  EXPECT_EQ(rules_in(notebook.add("how, a = other", true)), RuleIds{"computed-code-string"});
}

TEST(Cells, AreTimedOnlyWhereIPythonWouldBindTheSame) {
  for (const char* cell :
       {"def f():\n    %time vars = len\n    vars([])", "class A:\n    %time a = 1",
        "async def f():\n    def g(): pass\n    if other:\n        %time a = 1",
        "if other:\n\tdef f(\n):\n\t\ta = 1\n# a\n\t\t%time a = 2", "%time a = 1 --no-raise-error",
        "%time a = 1 # --no", "%time a = 'b'--no"}) {
    expect_session(fmt::format("{}\n--- refused notebook-magic", cell));
  }
  expect_session(R"(def f():
    %matplotlib inline
%time a = f()
class A: pass
for b in other:
    def g():
        pass
    %time c = 1 - -b, "--"
---
a, c)");
}

TEST(Cells, HaveTheirOwnSizeLimit) {
  const Policy policy = data_with("[source]\nmax_lines = 3\n");
  expect_session("a = 1\nb = 2\n---\nc = a\nd = b\n---\na\nb\nc\nd\n--- refused source-size",
                 policy);
}

TEST(Cells, BelongToOnePolicy) {
  const Checked first = check("a = 1", analysis_policy(), all_rules(), {.history = CellHistory()});
  EXPECT_THROW(check("a", data_with(""), all_rules(), {.history = CellHistory{first.cells}}),
               std::invalid_argument);
}

TEST(Cells, AreFreedWithoutRecursion) {
  std::shared_ptr<const CheckedCells> last;
  std::weak_ptr<const CheckedCells> first;
  for (int count = 0; count < 100'000; ++count) {
    auto cell = std::make_shared<CheckedCells>();
    cell->before.cells = last;
    last = std::move(cell);
    first = count == 0 ? last : first;
  }
  last.reset();
  EXPECT_TRUE(first.expired());
}

TEST(Cells, CanBeCheckedForNewerSyntaxAlone) {
  EXPECT_EQ(rules_in(check_syntax("type A = int", analysis_policy(), 11)), RuleIds{"newer-syntax"});
  EXPECT_TRUE(check_syntax("type A = earlier", analysis_policy(), 12).allowed());
}

}  // namespace
}  // namespace snipgate

#include <gmock/gmock.h>

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "tests/analyzer/syntax/read.h"

namespace snipgate {
namespace {

struct Refused {
  std::string_view text;
  std::uint32_t line;
  const char* says;
};

// Every name in these programs that a message could quote contains "zq".
void expect_refused(std::initializer_list<Refused> cases) {
  for (const Refused& expected : cases) {
    SCOPED_TRACE(expected.text);
    const auto tree = read_program(expected.text);
    if (tree) {
      ADD_FAILURE() << "accepted";
      continue;
    }
    const Finding& finding = tree.error();
    EXPECT_EQ(finding.rule, rule_id::kSyntax);
    EXPECT_EQ(finding.line, expected.line);
    EXPECT_LE(std::pair(finding.line, finding.column),
              std::pair(finding.end_line, finding.end_column));
    EXPECT_THAT(finding.message, ::testing::HasSubstr(expected.says));
    EXPECT_THAT(finding.hint, ::testing::EndsWith("."));
    EXPECT_THAT(finding.message + finding.hint, ::testing::Not(::testing::HasSubstr("zq")));
  }
}

TEST(SyntaxErrors, Layout) {
  expect_refused({
      {"zq = 1\n    zq = 2", 2, "no block starts"},
      {"for zq in zq:\nzq = 1", 2, "block is missing"},
      {"if zq:\n  # nothing\n", 2, "block is missing"},
      {"if zq:\n    zq\n  zq", 3, "no enclosing block"},
      {"if zq:\n\tzq\n        zq", 3, "tabs and spaces"},
      {"zq = 1 +\n2", 1, "line ends"},
      {"zq = 1 \\ \n+ 2", 1, "backslash"},
      {"zq\nelse:\n  zq", 2, "continues no statement"},
      {"try:\n  zq\nzq", 3, "`except`"},
      {"zq\nzq = f(1,\nzq = 2\n", 2, "never closed"},
      {"zq = (1,\n2]", 2, "does not match"},
      {"zq = 1)", 1, "no opening"},
  });
}

TEST(SyntaxErrors, Literals) {
  expect_refused({
      {"zq = 012", 1, "zero"},
      {"zq = 2zq", 1, "not a valid number"},
      {"zq = 1__0", 1, "not a valid number"},
      {"zq = 10L", 1, "not a valid number"},
      {"zq\nzq = 'zq\n'", 2, "not closed on its line"},
      {"zq\n'''zq\n\n", 2, "never closed"},
      {"zq = “zq”", 1, "typographic quotation"},
      {"zq = 1 − 2", 1, "typographic dash"},
      {"zq =\u00a01", 1, "special space"},
      {R"(zq = 'C:\Users\zq')", 1, "escape"},
      {R"(zq = '\N{zq')", 1, "character name"},
      {R"(zq = '\N{zq}')", 1, "character name"},
      {"b'zqé'", 1, "only ASCII"},
      {"b'zq' 'zq'", 1, "cannot be joined"},
      {"f'{zq'", 1, "not closed by"},
      {"f'zq}'", 1, "closes no"},
      {"f'{}'", 1, "no expression"},
      {"f'{zq!z}'", 1, "conversion"},
  });
}

TEST(SyntaxErrors, CommonSlips) {
  expect_refused({
      {"zq\nprint 'zq'", 2, "`print` is a function"},
      {"exec 'zq'", 1, "Python 2"},
      {"zq <> 1", 1, "Python 2"},
      {"raise zq, 'zq'", 1, "Python 2"},
      {"zq = `1`", 1, "Backticks"},
      {"$ pip install zq", 1, "Shell commands"},
      {"// zq", 1, "slash"},
      {"zq && zq", 1, "`&&`"},
      {"if zq: zq\nelse if zq: zq", 2, "`else if`"},
      {"zq\nif zq\n  zq", 2, "colon"},
      {"def zq()\n  zq", 1, "colon"},
      {"if zq = 1: zq", 1, "condition"},
      {"lambda = 0.5", 1, "keyword"},
      {"zq.class", 1, "keyword"},
      {"This zq prints a table", 1, "side by side"},
      {"zq = [\n  1\n  2]", 2, "side by side"},
      {"zq = {'a': 1,\n 'b'}", 2, "no value"},
      {"zq = 1 if zq", 1, "no `else`"},
      {"zq(zq=)", 1, "value is missing"},
  });
}

TEST(SyntaxErrors, TargetsAndArguments) {
  expect_refused({
      {"zq() = 1", 1, "cannot be assigned"},
      {"zq, zq += 1", 1, "cannot be assigned"},
      {"del zq()", 1, "cannot be assigned"},
      {"with zq as zq(): pass", 1, "cannot be assigned"},
      {"zq, zq: int", 1, "annotated"},
      {"(zq.zq := 1)", 1, "plain name"},
      {"*zq = 1", 1, "starred"},
      {"*zq, *zq = 1", 1, "only one starred"},
      {"def zq():\n lazy import zq", 2, "cannot stand in a function"},
      {"lazy from zq import *", 1, "cannot be lazy"},
      {"zq(__debug__=1)", 1, "`__debug__`"},
      {"zq(zq=1, 2)", 1, "positional"},
      {"zq(**zq, *zq)", 1, "`*` argument"},
      {"zq(zq=1,\n zq=2)", 2, "twice"},
      {"zq(zq=1, ｚｑ=2)", 1, "twice"},
      {"zq(zq for zq in zq, 1)", 1, "generator"},
      {"def f(zq,\n zq): pass", 2, "already taken"},
      {"def f(a=1, zq): pass", 1, "without a default"},
      {"def f(**zq, a): pass", 1, "out of order"},
      {"def f(*, **zq): pass", 1, "bare `*`"},
  });
}

TEST(SyntaxErrors, PlacementAndScopes) {
  expect_refused({
      {"zq\nreturn zq", 2, "outside a function"},
      {"def f():\n class zq:\n  yield", 3, "outside a function"},
      {"def f():\n await zq", 2, "async function"},
      {"[zq async for zq in zq]", 1, "async function"},
      {"async def f():\n yield\n return zq", 3, "async generator"},
      {"for zq in zq: pass\nelse: break", 2, "in a loop"},
      {"while zq:\n try: pass\n except* zq: continue", 3, "`except*`"},
      {"try: pass\nexcept: pass\nexcept zq: pass", 2, "last handler"},
      {"def f():\n from zq import *", 2, "top level"},
      {"zq\nfrom __future__ import annotations", 2, "before all"},
      {"from __future__ import zq", 1, "not a supported"},
      {"zq = 1\ndef f():\n nonlocal zq", 3, "enclosing function"},
      {"def f():\n zq = 1\n global zq", 3, "before this declaration"},
      {"def f(zq):\n global zq", 2, "parameter"},
      {"[zq := 1 for zq in a]", 1, "loop variable"},
      {"[a for a in (zq := b)]", 1, "loops over"},
      {"class C:\n [zq := 1 for a in b]", 2, "class body"},
      {"def f():\n [(yield) for zq in zq]", 2, "comprehension"},
      {"type zq = (zq := 1)", 1, "alias"},
  });
}

TEST(SyntaxErrors, Patterns) {
  expect_refused({
      {"match a:\n case zq: pass\n case 1: pass", 2, "matches everything"},
      {"match a:\n case [zq, zq]: pass", 2, "same name"},
      {"match a:\n case [zq] | []: pass", 2, "different names"},
      {"match a:\n case {16: _, 0x10: _}: pass", 2, "same key"},
      {"match a:\n case {True: _, 1.0 + 0j: _}: pass", 2, "same key"},
      {"match a:\n case C(zq=1, zq=2): pass", 2, "same attribute"},
      {"match a:\n case [*_, *zq]: pass", 2, "only one"},
      {"match a:\n case 1 + 1: pass", 2, "cannot compute"},
      {"match a:\n case f'zq': pass", 2, "f-string"},
  });
}

}  // namespace
}  // namespace snipgate

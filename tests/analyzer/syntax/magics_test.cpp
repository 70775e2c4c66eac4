// IPython's magics: which are dropped, which are refused, and where a `%` is only Python.
#include <gmock/gmock.h>

#include <array>
#include <string>
#include <utility>

#include "tests/analyzer/syntax/read.h"

namespace snipgate {
namespace {

std::string text_that_runs(std::string_view bytes) {
  EXPECT_EQ(refusing_rule(bytes), std::nullopt) << bytes;
  const auto source = Source::read(bytes, {});
  return source ? source->text() : "";
}

TEST(Magics, HarmlessOnesBecomeBlankLines) {
  for (const std::string line :
       {"%matplotlib inline", "%matplotlib", "%matplotlib\twidget  # it's for charts ", "%%time",
        "  %load_ext autoreload", "%autoreload 2", "%config Completer.use_jedi = False",
        "%config InlineBackend.figure_format='retina'",
        "%config InlineBackend.figure_formats = {\"png\", 'svg'}"}) {
    const std::string blank(line.size(), ' ');
    EXPECT_EQ(text_that_runs((line + "\r\na\r\n").append(line)), (blank + "\na\n").append(blank));
  }
}

TEST(Magics, OneCanBeAllOfABlock) {
  EXPECT_EQ(outcome("try:\n  %autoreload\n  %matplotlib\nexcept E:\n  a\n  %autoreload\n"),
            outcome("try:\n  pass\n  pass\nexcept E:\n  a\n"));
  EXPECT_EQ(refusing_rule("%matplotlib inline\nfrom __future__ import annotations"), std::nullopt);
}

TEST(Magics, ATimedStatementStays) {
  EXPECT_EQ(text_that_runs("if a:\n  %time  b = f(1) # c\n"), "if a:\n  pass;  b = f(1) # c\n");
  EXPECT_EQ(text_that_runs("%time for i in a: f(i)\n"), "for i in a: f(i)\n");
  EXPECT_EQ(text_that_runs("%timeit f()\n"), "if 1:   f()\n");
  EXPECT_EQ(text_that_runs("%timeit -n 5 -r2 a = f()\n"), "if 1:            a = f()\n");
}

TEST(Magics, ValidPythonIsNeverChanged) {
  for (const char* text : {"a = '''\n%matplotlib inline\n!ls\nb?\n'''", "a = (b\n%matplotlib)",
                           "a = b \\\n%autoreload", "a = f'''{b\n%matplotlib}\n%autoreload\n'''",
                           "a = 'b\\\n%autoreload'", "# a\n# %time b", "a = [b\n  %time (c)]",
                           "pip = conda = 1\npip in conda", "a = f'{b!r}' != c"}) {
    EXPECT_EQ(text_that_runs(text), text);
  }
}

TEST(Magics, OthersAreRefusedWithAHintOfTheirOwn) {
  const auto refusals = std::to_array<std::pair<std::string, std::string>>({
      {"!pip install x", "cannot be installed"},
      {"! python3 -m pip install it's", "cannot be installed"},
      {"%pip install x", "cannot be installed"},
      {"pip install -q x", "cannot be installed"},
      {"if a: !conda install x", "cannot be installed"},
      {"!ls -l", "os.listdir"},
      {"  !ls", "os.listdir"},
      {"a, b = !ls", "os.listdir"},
      {"%%bash\necho it's\n%matplotlib inline", "no shell"},
      {"!wget x", "data supplied"},
      {"%timeit -o f()", "perf_counter"},
      {"%timeit for i in a: f(i)", "perf_counter"},
      {"%%timeit", "perf_counter"},
      {"a = %time f()", "perf_counter"},
      {"%time", "perf_counter"},
      {"%time %timeit f()", "perf_counter"},
      {"%%time a = 1", "perf_counter"},
      {"%%writefile a.py", "open("},
      {"%load_ext other", "write it as Python"},
      {"a; %matplotlib inline", "nothing here needs it"},
      {"df.head?", "help"},
      {"??df", "help"},
  });
  for (const auto& [line, words] : refusals) {
    const auto tree = read_program("%matplotlib inline\na = 1\n" + line + "\n");
    ASSERT_FALSE(tree) << line;
    EXPECT_EQ(tree.error().rule, "notebook-magic") << line;
    EXPECT_EQ(tree.error().line, 3U) << line;
    EXPECT_THAT(tree.error().message + tree.error().hint, testing::HasSubstr(words)) << line;
  }
}

// A real IPython would run something here that the check has not seen.
TEST(Magics, NoCodeIsDropped) {
  for (const char* text :
       {"%matplotlib inline; f()", "%matplotlib {f()}", "%matplotlib inline # {f()}",
        "%matplotlib inline # \\\nf()", "%matplotlib module://a", "%autoreload $a",
        "%config InlineBackend.rc = f()", "%config InlineBackend.rc = f'{a}'",
        "%config InlineBackend.rc = '{f()}'", "%config Other.a = 1", "%time a = '''\nf() #'''",
        "%time a = \\\n1"}) {
    EXPECT_EQ(refusing_rule(text), "notebook-magic") << text;
  }
}

TEST(Magics, ABlankedLineWakesNoCodingLine) {
  EXPECT_EQ(refusing_rule("%matplotlib inline\n# coding: utf-7\n"), "source-encoding");
}

TEST(Magics, OtherMistakesStaySyntaxErrors) {
  for (const char* text : {"Is this it?", "a = b ? c : d", "% a comment", "![image](a.png)",
                           "a = %1", "a = = 1\n!ls", "a != ", "f(!a)"}) {
    EXPECT_EQ(refusing_rule(text), "syntax-error") << text;
  }
}

}  // namespace
}  // namespace snipgate

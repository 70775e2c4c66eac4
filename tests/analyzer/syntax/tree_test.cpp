#include <gmock/gmock.h>

#include <cstddef>
#include <future>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "tests/analyzer/syntax/read.h"

namespace snipgate {
namespace {

// The tree of an expression statement, without the statement.
std::string expression_text(const std::string& text) {
  const std::string whole = outcome(text);
  const std::string prefix = "Body:Expression(Value:";
  return whole.starts_with(prefix) ? whole.substr(prefix.size(), whole.size() - prefix.size() - 1)
                                   : whole;
}

TEST(Trees, GroupAsCPythonDoes) {
  for (const auto& [plain, bracketed] : std::initializer_list<std::pair<const char*, const char*>>{
           {"a ^ b & c | d", "(a ^ (b & c)) | d"},
           {"-a ** -b ** c * d", "(-(a ** (-(b ** c)))) * d"},
           {"not a in b and c or d", "((not (a in b)) and c) or d"},
           {"async def f(): await a.b ** c", "async def f(): (await (a.b)) ** c"},
           {"lambda: a if b else c if d else e", "lambda: (a if b else (c if d else e))"},
           {"(a := b if c else d)", "(a := (b if c else d))"},
           {"[*a.b()]", "[*(a.b())]"},
           {"with a if b else c as d: a", "with ((a if b else c) as d): a"},
           {"a: b[1:2](c) + d", "a: ((b[1:2])(c)) + d"},
           {"def f() -> a: b: c = d", "def f() -> (a):\n b: (c) = d"},
           {"if a:\n    b = (c *\n3)", "if a:\n\tb = c * 3"},
           {"if a:\n \f  \\\n b\n  c", "if a:\n b\n c"},
           {"1if a else 0x1for b", "1 if a else (0x1f or b)"},
       }) {
    ASSERT_FALSE(refusing_rule(bracketed)) << bracketed;
    EXPECT_EQ(outcome(plain), outcome(bracketed));
  }
}

TEST(Trees, SoftKeywordsAreNames) {
  EXPECT_EQ(outcome("type(a).b = 1"),
            "Body:Assign(Target:Attribute'b'/Store(Value:Call(Function:Name'type' "
            "Argument:Name'a')) Value:Integer'1')");
  EXPECT_EQ(expression_text("print >> a"), "BinOp/ShiftRight(Left:Name'print' Right:Name'a')");
  EXPECT_EQ(expression_text("match[a]"), "Subscript(Value:Name'match' Index:Name'a')");
  EXPECT_EQ(expression_text("ｉｆ.ｅｖａｌ"), "Attribute'eval'(Value:Name'if')");
}

TEST(Trees, StringsHoldTheirValues) {
  EXPECT_EQ(expression_text(R"('\x5f\137' "\u005f" r'\n' '\q\
')"),
            R"(String'___\n\q')");
  EXPECT_EQ(expression_text(R"(b'\xff\u0041')"), R"(Bytes'%ff\u0041')");
  EXPECT_EQ(expression_text(R"('\N{LOW LINE}\N{nbsp}\N{CJK UNIFIED IDEOGRAPH-4E00}')"),
            expression_text(R"('_\xa0\u4e00')"));
  EXPECT_EQ(expression_text(R"('\ud800')"), "String?");
  EXPECT_EQ(expression_text(R"('\ud800')"), "String?");
}

TEST(Trees, FieldsAreCode) {
  EXPECT_EQ(expression_text("f'{n:=4}'"),
            "JoinedStr(Element:FormattedValue(Value:Name'n' Spec:JoinedStr(Element:String'=4')))");
  EXPECT_EQ(expression_text("'a' f'{{{b = }' '}'"),
            "JoinedStr(Element:String'a{b = ' Element:FormattedValue'r'(Value:Name'b') "
            "Element:String'}')");
  EXPECT_EQ(expression_text("t'{a!s:{b.c}}'"),
            "TemplateStr(Element:FormattedValue's'(Value:Name'a' Spec:JoinedStr("
            "Element:FormattedValue(Value:Attribute'c'(Value:Name'b')))))");
}

TEST(Trees, AnEmptyProgramHasARoot) {
  for (const char* text : {"", "\n\n", "  # nothing"}) {
    const auto tree = read_program(text);
    ASSERT_TRUE(tree);
    EXPECT_EQ(tree->size(), 1);
    EXPECT_EQ((*tree)[tree->root()].kind, Kind::kModule);
  }
}

TEST(Trees, LinksAndNameSpansAreConsistent) {
  const std::string text =
      "from ..a.b import c as d\nimport e.f\n@g\ndef h[T](i, *j, k=(1)):\n global l\n"
      " return (m).n(o=f'{p}')\nmatch q:\n case R(s=t): pass\n";
  const auto tree = read_program(text);
  ASSERT_TRUE(tree);
  std::size_t reached = 1;
  for (NodeId id = 0; id < tree->size(); ++id) {
    const Node& node = (*tree)[id];
    for (const NodeId child : tree->children(id)) {
      EXPECT_EQ((*tree)[child].parent, id);
      ++reached;
    }
    if (node.text.empty()) {
      EXPECT_EQ(node.name_span, node.span);
    } else {
      EXPECT_EQ(text.substr(node.name_span.begin, node.name_span.end - node.name_span.begin),
                node.text);
    }
  }
  EXPECT_EQ(reached, tree->size());
}

TEST(Trees, ThreadsReadAlike) {
  const std::string text = repeat("a = f(b, c=[d for d in e])\n", 100);
  std::vector<std::future<std::string>> results(4);
  for (auto& result : results) {
    result = std::async(std::launch::async, [&] { return outcome(text) + outcome(text + "1 1"); });
  }
  for (auto& result : results) {
    EXPECT_EQ(result.get(), outcome(text) + outcome(text + "1 1"));
  }
}

}  // namespace
}  // namespace snipgate

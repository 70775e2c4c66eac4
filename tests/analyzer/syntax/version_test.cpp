#include <gmock/gmock.h>

#include <initializer_list>
#include <string>
#include <utility>

#include "tests/analyzer/syntax/read.h"

namespace snipgate {
namespace {

TEST(Versions, NewerSyntaxNamesItsVersion) {
  for (const auto& [text, since] : std::initializer_list<std::pair<const char*, int>>{
           {"try: a\nexcept* E: a", 11},
           {"a[*b]", 11},
           {"def f(*a: *b): a", 11},
           {"async def f(): [[a async for a in b] for b in c]", 11},
           {"type A = int", 12},
           {"def f[T](): a", 12},
           {"class C[T]: a", 12},
           {"f'{a['b']}'", 12},
           {R"(f'{"\n"}')", 12},
           {"f'{a\n}'", 12},
           {"f'''{a # b\n}'''", 12},
           {"f'{a!r }'", 12},
           {"f'{a:{b:{c}}}'", 12},
           {"def f[T = int](): a", 13},
           {"t'{a}'", 14},
           {"try: a\nexcept A, B: a", 14},
           {"lazy import a", 15},
           {"if a: b; lazy from ...c import d", 15},
           {"[*a for a in b]", 15},
           {"f(*a or c for a in b)", 15},
           {"{**a for a in b}", 15},
           {"match a:\n case +1: a", 15},
       }) {
    EXPECT_FALSE(refusing_rule(text, {.python = since})) << text;
    EXPECT_EQ(refusing_rule(text, {.python = since - 1}), rule_id::kNewerSyntax) << text;
    EXPECT_THAT(outcome(text, {.python = since - 1}),
                ::testing::HasSubstr("needs Python 3." + std::to_string(since)));
  }
}

TEST(Versions, OlderSpellingsStayLegal) {
  for (const char* text :
       {"a[(*b,)]", "a[b := 1]", "with (a as b, c as d): a", R"(f'{a["#"]}\n')",
        "f'''{a['b']\n}'''", "match a:\n case [b, *c]: a", "lazy = lazy.lazy(lazy)",
        "raise lazy from a", "from .lazy import lazy"}) {
    EXPECT_FALSE(refusing_rule(text, {.python = kOldestPython})) << text;
  }
}

}  // namespace
}  // namespace snipgate

// The names in an expression for a table's `query` or `eval`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate {

// `@root.a.b`, or only `.a.b` after something that is not a name.
struct ExpressionPath {
  std::string root;
  // The root has an `@`.
  bool marked = false;
  // The root is followed by a bracket.
  bool called = false;
  std::vector<std::string> attributes;
};

// The expression with every name, string and number as one token.
struct ExpressionToken {
  enum class Type : std::uint8_t { kPath, kString, kNumber, kSymbol };

  bool is(char symbol) const { return type == Type::kSymbol && text.front() == symbol; }

  Type type = Type::kSymbol;
  // A string, with its quotes, or a symbol.
  std::string text;
  // For kPath, its index among the paths.
  std::size_t path = 0;
};

struct Expression {
  std::vector<ExpressionPath> paths;
  std::vector<ExpressionToken> tokens;
};

// Names come back normalised. The library rewrites the text line by line before Python parses it,
// and its versions differ on where quotes end, so anything that two readers could split differently
// gives nothing: a comment, an f-string, triple quotes, an escaped quote, mixed quotes and
// backticks. With `bare_variables`, a name needs no `@` to be a variable.
std::optional<Expression> parse_expression_string(std::string_view text, bool bare_variables);

}  // namespace snipgate

#include "analyzer/syntax/parse.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "analyzer/source/lexer.h"
#include "analyzer/source/lines.h"
#include "analyzer/syntax/checks.h"
#include "analyzer/syntax/diagnosis.h"
#include "analyzer/syntax/lowering.h"
#include "analyzer/syntax/shapes.h"
#include "analyzer/syntax/skeleton.h"

namespace snipgate {
namespace {

// The grammar failed at token `index`, and the lexer perhaps later. Chooses as CPython does.
SpanFinding first_finding(std::string_view text, const Tokens& tokens, std::uint32_t index) {
  const Token& token = tokens.list[index];
  if (tokens.finding && token.kind != TokenKind::kIndent &&
      (token.kind == TokenKind::kInvalid || tokens.precedence == Precedence::kOverrides ||
       (tokens.precedence == Precedence::kUnclosed &&
        tokens.finding->span.begin < token.span.begin))) {
    return *tokens.finding;
  }
  return diagnose(text, tokens.list, index);
}

tl::expected<Tree, SpanFinding> build_tree(std::string_view text, const SourceOptions& options) {
  const Tokens tokens = tokenize(text, options);
  if (tokens.finding && tokens.finding->rule == rule_id::kNesting) {
    return tl::unexpected(*tokens.finding);
  }
  const Skeleton skeleton = write_skeleton(text, tokens.list);
  const auto shapes = parse_shapes(skeleton);
  if (!shapes || tokens.finding) {
    const bool at_piece = !shapes && shapes.error() < skeleton.pieces.size();
    const auto last = static_cast<std::uint32_t>(tokens.list.size() - 1);
    return tl::unexpected(
        first_finding(text, tokens, at_piece ? skeleton.pieces[shapes.error()].token : last));
  }
  return Lowering(text, tokens.list, skeleton, *shapes, options.python).run();
}

}  // namespace

tl::expected<Tree, Finding> parse(const Source& source, const SourceOptions& options) {
  tl::expected<Tree, SpanFinding> tree = build_tree(source.text(), options);
  if (!tree) {
    return tl::unexpected(with_position(std::move(tree.error()), source.lines()));
  }
  for (const auto check : {check_futures, check_scopes, check_placement}) {
    if (std::optional<SpanFinding> finding = check(*tree, options.python)) {
      return tl::unexpected(with_position(*std::move(finding), source.lines()));
    }
  }
  return std::move(*tree);
}

}  // namespace snipgate

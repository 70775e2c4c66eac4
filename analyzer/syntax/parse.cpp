#include "analyzer/syntax/parse.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "analyzer/source/fault.h"
#include "analyzer/source/lexer.h"
#include "analyzer/syntax/checks.h"
#include "analyzer/syntax/diagnosis.h"
#include "analyzer/syntax/lowering.h"
#include "analyzer/syntax/shapes.h"
#include "analyzer/syntax/skeleton.h"

namespace snipgate {
namespace {

// The grammar failed at token `index`, and the lexer perhaps later. Chooses as CPython does.
Fault first_fault(std::string_view text, const Tokens& tokens, std::uint32_t index) {
  const Token& token = tokens.list[index];
  if (tokens.fault && token.kind != TokenKind::kIndent &&
      (token.kind == TokenKind::kInvalid || tokens.precedence == Precedence::kOverrides ||
       (tokens.precedence == Precedence::kUnclosed &&
        tokens.fault->span.begin < token.span.begin))) {
    return *tokens.fault;
  }
  return diagnose(text, tokens.list, index);
}

tl::expected<Tree, Fault> build_tree(std::string_view text, const ReadOptions& options) {
  const Tokens tokens = tokenize(text, options);
  if (tokens.fault && tokens.fault->kind == ProblemKind::kNesting) {
    return tl::unexpected(*tokens.fault);
  }
  const Skeleton skeleton = write_skeleton(text, tokens.list);
  const auto shapes = parse_shapes(skeleton);
  if (!shapes || tokens.fault) {
    const bool at_piece = !shapes && shapes.error() < skeleton.pieces.size();
    const auto last = static_cast<std::uint32_t>(tokens.list.size() - 1);
    return tl::unexpected(
        first_fault(text, tokens, at_piece ? skeleton.pieces[shapes.error()].token : last));
  }
  return Lowering(text, tokens.list, skeleton, *shapes, options.python).run();
}

}  // namespace

tl::expected<Tree, Problem> parse(const Source& source, const ReadOptions& options) {
  tl::expected<Tree, Fault> tree = build_tree(source.text(), options);
  if (!tree) {
    return tl::unexpected(locate(source, std::move(tree.error())));
  }
  for (const auto check : {check_futures, check_scopes, check_placement}) {
    if (std::optional<Fault> fault = check(*tree, options.python)) {
      return tl::unexpected(locate(source, std::move(*fault)));
    }
  }
  return std::move(*tree);
}

}  // namespace snipgate

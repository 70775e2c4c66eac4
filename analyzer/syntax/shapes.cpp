#include "analyzer/syntax/shapes.h"

#include <tree_sitter/api.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "analyzer/syntax/parser_memory.h"

extern "C" const TSLanguage* tree_sitter_python();

namespace snipgate {
namespace {

std::vector<Form> index_forms() {
  const TSLanguage* language = tree_sitter_python();
  std::vector<Form> forms(ts_language_symbol_count(language), Form::kUnknown);
  // ts_language_symbol_for_name searches all the names at each call, which slows the first check.
  std::unordered_map<std::string_view, Form> by_name;
  const auto assign = [&](Form form, std::string_view names) {
    while (!names.empty()) {
      const auto length = std::min(names.find(' '), names.size());
      by_name[names.substr(0, length)] = form;
      names.remove_prefix(std::min(length + 1, names.size()));
    }
  };
  assign(Form::kSpliced,
         "module block identifier integer "
         "assignment augmented_assignment expression_list pattern_list yield "
         "aliased_import dotted_name import_prefix relative_import wildcard_import "
         "case_clause decorator elif_clause else_clause except_clause finally_clause "
         "with_clause with_item as_pattern as_pattern_target "
         "parameters lambda_parameters default_parameter typed_parameter typed_default_parameter "
         "dictionary_splat_pattern keyword_separator positional_separator "
         "type type_parameter constrained_type generic_type splat_type union_type "
         "binary_operator boolean_operator comparison_operator conditional_expression lambda "
         "named_expression not_operator unary_operator "
         "argument_list dictionary_splat for_in_clause if_clause keyword_argument pair slice "
         "case_pattern complex_pattern keyword_pattern splat_pattern union_pattern");
  assign(Form::kAssert, "assert_statement");
  assign(Form::kBreak, "break_statement");
  assign(Form::kContinue, "continue_statement");
  assign(Form::kDelete, "delete_statement");
  assign(Form::kExpressionStatement, "expression_statement");
  assign(Form::kGlobal, "global_statement");
  assign(Form::kImport, "import_statement");
  assign(Form::kImportFrom, "import_from_statement");
  assign(Form::kNonlocal, "nonlocal_statement");
  assign(Form::kPass, "pass_statement");
  assign(Form::kRaise, "raise_statement");
  assign(Form::kReturn, "return_statement");
  assign(Form::kTypeAlias, "type_alias_statement");
  assign(Form::kClass, "class_definition");
  assign(Form::kDecorated, "decorated_definition");
  assign(Form::kFor, "for_statement");
  assign(Form::kFunction, "function_definition");
  assign(Form::kIf, "if_statement");
  assign(Form::kMatch, "match_statement");
  assign(Form::kTry, "try_statement");
  assign(Form::kWhile, "while_statement");
  assign(Form::kWith, "with_statement");
  assign(Form::kAttribute, "attribute");
  assign(Form::kCall, "call");
  assign(Form::kClassPattern, "class_pattern");
  assign(Form::kDict, "dictionary dict_pattern");
  assign(Form::kDictComprehension, "dictionary_comprehension");
  assign(Form::kGenerator, "generator_expression");
  assign(Form::kList, "list list_pattern");
  assign(Form::kListComprehension, "list_comprehension");
  assign(Form::kParentheses, "parenthesized_expression tuple tuple_pattern");
  assign(Form::kSet, "set");
  assign(Form::kSetComprehension, "set_comprehension");
  assign(Form::kSubscript, "subscript");
  for (std::size_t at = 0; at < forms.size(); ++at) {
    const auto symbol = static_cast<TSSymbol>(at);
    if (ts_language_symbol_type(language, symbol) == TSSymbolTypeAnonymous) {
      forms[symbol] = Form::kSpliced;
    } else if (const auto named = by_name.find(ts_language_symbol_name(language, symbol));
               named != by_name.end()) {
      forms[symbol] = named->second;
    }
  }
  return forms;
}

Form form_of(TSNode node) {
  static const std::vector<Form> forms = index_forms();
  const TSSymbol symbol = ts_node_symbol(node);
  return symbol < forms.size() ? forms[symbol] : Form::kUnknown;
}

using ParserHandle = std::unique_ptr<TSParser, decltype(&ts_parser_delete)>;

struct TreeDeleter {
  void operator()(TSTree* tree) const {
    if constexpr (!ParserMemory::kInUse) {
      ts_tree_delete(tree);
    }
  }
};
using TreeHandle = std::unique_ptr<TSTree, TreeDeleter>;

ParserHandle make_parser() {
  ParserHandle parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), tree_sitter_python());
  return parser;
}

// Gives no tree if `options` cancels the parse.
TreeHandle run_parser(TSParser* parser, std::string_view text, TSParseOptions options) {
  const auto read = [](void* payload, std::uint32_t offset, TSPoint, std::uint32_t* length) {
    const std::string_view whole = *static_cast<const std::string_view*>(payload);
    const std::string_view rest = whole.substr(std::min<std::size_t>(offset, whole.size()));
    *length = static_cast<std::uint32_t>(rest.size());
    return rest.data();
  };
  const TSInput input{.payload = &text, .read = read, .encoding = TSInputEncodingUTF8};
  return TreeHandle(ts_parser_parse_with_options(parser, nullptr, input, options));
}

// Where the parser first had no way on. A repaired tree does not say that, as its error nodes
// cover whatever was cheapest to skip; the parser's log does. Logging is slow, so this is a second
// parse, made only for a refusal.
class ErrorFinder {
 public:
  static std::uint32_t first_misfit(const Skeleton& skeleton) {
    ErrorFinder finder;
    const ParserMemory memory;
    const ParserHandle parser = make_parser();
    ts_parser_set_logger(parser.get(), {.payload = &finder, .log = on_log});
    run_parser(parser.get(), skeleton.text, {.payload = &finder, .progress_callback = on_progress});

    std::size_t offset = 0;
    for (std::uint32_t row = 0; row < finder.furthest_.first; ++row) {
      offset = skeleton.text.find('\n', offset) + 1;
    }
    offset += finder.furthest_.second;
    const auto piece = std::ranges::partition_point(
        skeleton.pieces, [&](const Piece& p) { return p.span.end <= offset; });
    return static_cast<std::uint32_t>(piece - skeleton.pieces.begin());
  }

 private:
  static std::uint32_t number_after(std::string_view line, std::string_view label) {
    line.remove_prefix(std::min(line.find(label) + label.size(), line.size()));
    std::uint32_t number = 0;
    std::from_chars(line.data(), line.data() + line.size(), number);
    return number;
  }

  static void on_log(void* payload, TSLogType type, const char* message) {
    auto& finder = *static_cast<ErrorFinder*>(payload);
    if (type != TSLogTypeParse || finder.stuck_) {
      return;
    }
    const std::string_view line = message;
    if (line.starts_with("process version")) {
      finder.furthest_ =
          std::max(finder.furthest_, {number_after(line, "row:"), number_after(line, "col:")});
    }
    finder.stuck_ = line.starts_with("resume version");
  }

  static bool on_progress(TSParseState* state) {
    return static_cast<const ErrorFinder*>(state->payload)->stuck_;
  }

  // A row and a column.
  std::pair<std::uint32_t, std::uint32_t> furthest_;
  bool stuck_ = false;
};

tl::expected<std::vector<Shape>, std::uint32_t> flatten(TSNode root,
                                                        const std::vector<Piece>& pieces) {
  constexpr std::uint32_t kNoShape = UINT32_MAX;
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  const std::unique_ptr<TSTreeCursor, decltype(&ts_tree_cursor_delete)> owner(
      &cursor, ts_tree_cursor_delete);
  std::vector<Shape> shapes;
  shapes.reserve(pieces.size() / 2);
  // For each ancestor of the cursor's node, its shape.
  std::vector<std::uint32_t> open;
  std::uint32_t piece = 0;
  do {
    const TSNode node = ts_tree_cursor_current_node(&cursor);
    const Form form = form_of(node);
    if (form == Form::kUnknown) {
      return tl::unexpected(piece);
    }
    if (ts_tree_cursor_goto_first_child(&cursor)) {
      open.push_back(form == Form::kSpliced ? kNoShape : static_cast<std::uint32_t>(shapes.size()));
      if (form != Form::kSpliced) {
        shapes.push_back({form, piece, piece});
      }
      continue;
    }
    if (form != Form::kSpliced || piece == pieces.size() ||
        pieces[piece].span != Span{ts_node_start_byte(node), ts_node_end_byte(node)}) {
      return tl::unexpected(piece);
    }
    ++piece;
    while (!open.empty() && !ts_tree_cursor_goto_next_sibling(&cursor)) {
      ts_tree_cursor_goto_parent(&cursor);
      if (open.back() != kNoShape) {
        shapes[open.back()].end = piece;
      }
      open.pop_back();
    }
  } while (!open.empty());
  if (piece != pieces.size()) {
    return tl::unexpected(piece);
  }
  return shapes;
}

}  // namespace

tl::expected<std::vector<Shape>, std::uint32_t> parse_shapes(const Skeleton& skeleton) {
  if (skeleton.pieces.empty()) {
    return {};
  }
  const ParserMemory memory;
  const ParserHandle parser = make_parser();
  // The callback comes every hundred steps, which bounds the work spent on error recovery.
  const auto stop_at_error = [](TSParseState* state) { return state->has_error; };
  const TreeHandle tree =
      run_parser(parser.get(), skeleton.text, {.progress_callback = stop_at_error});
  if (!tree || ts_node_has_error(ts_tree_root_node(tree.get()))) {
    return tl::unexpected(ErrorFinder::first_misfit(skeleton));
  }
  return flatten(ts_tree_root_node(tree.get()), skeleton.pieces);
}

}  // namespace snipgate

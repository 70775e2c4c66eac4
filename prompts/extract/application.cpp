#include "prompts/extract/application.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analyzer/source/lexer.h"
#include "analyzer/source/lines.h"
#include "analyzer/syntax/parse.h"
#include "prompts/extract/marks.h"
#include "prompts/extract/python_strings.h"
#include "prompts/extract/python_text.h"
#include "prompts/extract/text_search.h"
#include "prompts/extract/values.h"

namespace snipgate::prompts {
namespace {

constexpr std::size_t kLargestApplication = std::size_t{4} << 20;
constexpr std::size_t kMostApplicationTokens = 400'000;
constexpr SourceOptions kAnyApplication{SIZE_MAX / 2, SIZE_MAX, SIZE_MAX, SIZE_MAX};

TracedText with_line_feeds(const TracedText& file) {
  const std::string& text = file.text();
  TracedText result;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find('\r', from)) != std::string::npos; from = at + 1) {
    result.append(file, {from, at});
    if (text[at + 1] != '\n') {
      result.append_instead("\n", file.origin({at, at + 1}));
    }
  }
  result.append(file, {from, text.size()});
  return result;
}

// Calls that log, query, or search a text.
bool takes_no_prompt(std::string_view function) {
  static const RE2 kNames(
      "^(?:debug|info|warn|warning|error|exception|critical|log|print|echo|execute(?:many|script)?|"
      "compile|search|match|fullmatch|findall|finditer|sub|r?split|r?partition|r?find|r?index|"
      "count|(?:starts|ends)with|remove(?:pre|suf)fix|[lr]?strip|add_argument|exec|eval|"
      R"(check_output|check_call|Popen|\w*(?:Error|Exception|Warning))$)",
      RE2::Latin1);
  return has_match(function, kNames);
}

// A mark, and the part of the file whose blocks it is for.
struct MarkedRange {
  Range range;
  std::optional<Mark> mark;
  std::size_t offset = 0;
  // A key may be the name of a dependency.
  bool is_key = false;
};

class ApplicationReader {
 public:
  ApplicationReader(const TracedText& source, const Tree& tree, const std::vector<Token>& tokens,
                    const Reading& reading)
      : source_(source),
        tree_(tree),
        tokens_(tokens),
        reading_(reading),
        strings_(source, tree, tokens, reading.budget) {}

  tl::expected<ApplicationCode, ReadError> read() && {
    for (NodeId node = 0; node < tree_.size(); ++node) {
      const Node& it = tree_[node];
      shows_docstrings_ = shows_docstrings_ || it.text == "__doc__" || it.text == "getdoc";
      if (it.kind == Kind::kFunctionDef || it.kind == Kind::kClassDef) {
        defined_.insert(it.text);
      }
      std::uint32_t& end = ends_[it.span.begin];
      end = std::max(end, it.kind == Kind::kModule ? 0 : it.span.end);
    }
    if (reading_.marks) {
      find_mark_comments();
    }
    visit(tree_.root(), {});
    for (const Literal& literal : literals_) {
      add(literal);
    }
    apply_marks();
    if (error_) {
      return tl::unexpected(*std::move(error_));
    }
    return std::move(code_);
  }

 private:
  struct Place {
    LiteralUse use = LiteralUse::kUnknown;
    // The variable, key or keyword that the value is given to.
    std::string_view name;
  };
  struct Literal {
    NodeId node = 0;
    Place place;
    TracedText text;
  };

  void visit(NodeId node, Place place) {
    const Node& it = tree_[node];
    if (it.kind != Kind::kName && !strings_.is_operand(node) && strings_.is_text(node)) {
      literals_.push_back({node, place, strings_.text_of(node)});
    }
    if (it.kind == Kind::kPair && reading_.marks &&
        tree_[tree_.child(node, Role::kKey)].text == kMarkKey) {
      const Span dict = tree_[it.parent].span;
      add_mark({dict.begin, dict.end}, tree_[tree_.child(node, Role::kValue)].text, it.span.begin,
               true);
    }
    const bool is_literal = it.kind == Kind::kJoinedStr || it.kind == Kind::kTemplateStr;
    for (const NodeId child : tree_.children(node)) {
      if (!(is_literal && tree_[child].kind == Kind::kString) && tree_[child].role != Role::kSpec) {
        visit(child, place_of(child, place));
      }
    }
  }

  Place place_of(NodeId node, Place outer) const {
    const Role role = tree_[node].role;
    const NodeId parent = tree_[node].parent;
    const Kind kind = tree_[parent].kind;
    if (role == Role::kBody) {
      return {};
    }
    if (outer.use == LiteralUse::kMessage || role == Role::kAnnotation || role == Role::kKey ||
        role == Role::kIndex || kind == Kind::kRaise || kind == Kind::kAssert ||
        kind == Kind::kCompare ||
        (role == Role::kArgument && kind == Kind::kCall &&
         takes_no_prompt(called_name(tree_, parent)))) {
      return {LiteralUse::kMessage};
    }
    switch (kind) {
      case Kind::kAssign:
      case Kind::kAnnAssign:
        return named(tree_[tree_.child(parent, Role::kTarget)].text, is_in_function(parent));
      case Kind::kPair:
        return named(tree_[tree_.child(parent, Role::kKey)].text, false);
      case Kind::kKeyword:
      case Kind::kParameter:
        return named(tree_[parent].text, false);
      case Kind::kList:
      case Kind::kTuple:
        return {std::max(outer.use, LiteralUse::kData), outer.name};
      case Kind::kCall:
        return {std::min(outer.use, LiteralUse::kData), outer.name};
      default:
        return outer;
    }
  }

  static Place named(std::string_view name, bool is_local) {
    return {meaning_of_key(name) != KeyMeaning::kProse ? LiteralUse::kCode
            : is_local                                 ? LiteralUse::kUnknown
                                                       : LiteralUse::kData,
            name};
  }

  bool is_in_function(NodeId node) const {
    while (node != kNoNode && tree_[node].kind != Kind::kFunctionDef) {
      node = tree_[node].parent;
    }
    return node != kNoNode;
  }

  // Frameworks show a model the docstring of a tool, a prompt function or a signature.
  bool is_shown_docstring(NodeId statement) const {
    static const RE2 kShown("(?i)tool|prompt|signature|llm|agent", RE2::Latin1);
    const auto says_so = [this](NodeId node) {
      const Node& it = tree_[node];
      const std::string_view written = part_of(source_.text(), {it.span.begin, it.span.end});
      return it.role == Role::kDecorator
                 ? has_match(written, kShown)
                 : it.role == Role::kArgument && written.ends_with("Signature");
    };
    const NodeId owner = tree_[statement].parent;
    for (NodeId child = tree_[owner].first_child; tree_[child].role != Role::kBody;
         child = tree_[child].next_sibling) {
      if (says_so(child)) {
        return true;
      }
    }
    return false;
  }

  static bool addresses_a_model(std::string_view docstring) {
    static const RE2 kAddress(
        R"((?m)(?:^|[.!] )\s*(?:You are an? |Your task |(?:Answer|Respond|Reply) (?:with|in|like|only|as)\b))",
        RE2::Latin1);
    return has_match(docstring, kAddress);
  }

  // An example for programmers uses what it documents. A module's may well only import it.
  bool is_for_programmers(const Block& block, std::string_view docstring, NodeId statement) const {
    static const RE2 kSection(
        R"((?m)^\s*(?:(?:Args|Arguments|Parameters|Returns|Raises):?$|:param ))", RE2::Latin1);
    static const RE2 kWord(R"(\w+)", RE2::Latin1);
    const std::string_view code = block.code.text();
    for (auto word = next_match(code, kWord, 0); word; word = next_match(code, kWord, word->end)) {
      if (defined_.contains(part_of(code, *word))) {
        return true;
      }
    }
    return tree_[statement].parent == tree_.root() || has_match(docstring, kSection);
  }

  void add(const Literal& literal) {
    const NodeId statement = tree_[literal.node].parent;
    const bool is_docstring = tree_[statement].kind == Kind::kExpression;
    const bool is_ordinary =
        is_docstring && !is_shown_docstring(statement) && !addresses_a_model(literal.text.text());
    const Found found = code_in_literal(
        literal.text, is_docstring ? LiteralUse::kMessage : literal.place.use, reading_);
    const bool is_inserted = strings_.is_inserted(literal.node);
    if (!found) {
      if (!is_inserted && !is_ordinary) {
        fail(found.error().offset, found.error().message);
      }
      return;
    }
    for (Block block : found->blocks) {
      block.is_speculative = block.is_speculative || is_inserted;
      // A doctest is for the application's own programmers.
      if (is_docstring && block.is_partial && is_doctest(literal.text.text())) {
        continue;
      }
      if (is_ordinary && !shows_docstrings_ && block.mark.kind == MarkKind::kNone) {
        block.is_partial = true;
        if (is_for_programmers(block, literal.text.text(), statement)) {
          block = unchecked_block(
              block.opening,
              "This docstring is taken to be for programmers, so it was not checked");
        }
      }
      code_.has_prompt = code_.has_prompt || !is_ordinary || block.why_unchecked.empty();
      code_.found.blocks.push_back(std::move(block));
    }
    code_.has_prompt = code_.has_prompt || (!is_ordinary && reads_as_prompt(literal));
  }

  static bool is_doctest(std::string_view docstring) {
    return docstring.find(">>>") != std::string_view::npos;
  }

  static bool reads_as_prompt(const Literal& literal) {
    static const RE2 kName("(?i)prompt|system|instruction|template|content|persona", RE2::Latin1);
    const std::string_view text = trimmed(literal.text.text());
    return literal.place.use != LiteralUse::kMessage && is_prose(text) &&
           (has_match(literal.place.name, kName) || text.find('\n') != std::string_view::npos);
  }

  // Comments are what lies between the tokens.
  void find_mark_comments() {
    static const RE2 kComment(R"((?i)#[ \t]*snipgate[ \t]*:.*)", RE2::Latin1);
    std::size_t from = 0;
    for (auto token = tokens_.begin(); token != tokens_.end(); from = token++->span.end) {
      const std::string_view text = part_of(source_.text(), {0, token->span.begin});
      const bool has_comment = from < text.size() && text.find('#', from) != std::string_view::npos;
      while (const auto comment = has_comment ? next_match(text, kComment, from) : std::nullopt) {
        const std::size_t line = text.rfind('\n', comment->begin) + 1;
        if (!trimmed(part_of(text, {line, comment->begin})).empty()) {
          fail(source_.origin(*comment).begin,
               "a mark is written `# snipgate: fragment`, on the line above its string");
        }
        const std::string_view words = part_of(text, *comment);
        add_mark(range_starting_at(token), words.substr(words.find(':') + 1), comment->begin,
                 false);
        from = comment->end;
      }
    }
  }

  // The statement, element or argument that starts with the token.
  Range range_starting_at(std::vector<Token>::const_iterator token) const {
    while (token->kind == TokenKind::kIndent || token->kind == TokenKind::kDedent ||
           (token->kind == TokenKind::kOpenParen && !ends_.contains(token->span.begin))) {
      ++token;
    }
    const auto end = ends_.find(token->span.begin);
    return {token->span.begin, end != ends_.end() ? end->second : token->span.end};
  }

  void add_mark(Range range, std::string_view words, std::size_t offset, bool is_key) {
    if (reading_.budget.spend(4 * Budget::kBlock)) {
      marks_.push_back(
          {source_.origin(range), read_mark(words), source_.origin({offset, 0}).begin, is_key});
    }
  }

  // Of two marks around a block, the inner one holds.
  void apply_marks() {
    std::ranges::sort(marks_, std::greater(), [](const MarkedRange& it) { return it.range.begin; });
    for (MarkedRange& marked : marks_) {
      const auto covers = [&marked](Range part) {
        return part.begin >= marked.range.begin && part.begin < marked.range.end;
      };
      bool has_code = false;
      for (Block& block : code_.found.blocks) {
        if (!covers(block.opening) && !covers(block.code.origin({0, 1}))) {
          continue;
        }
        has_code = true;
        if (marked.mark && block.mark.kind == MarkKind::kNone) {
          block.mark = *marked.mark;
          block.mark.offset = marked.offset;
        }
      }
      if (!marked.mark && (has_code || !marked.is_key)) {
        fail(marked.offset, kUnknownMark);
      } else if (marked.mark && !has_code) {
        fail(marked.offset, kUnusedMark);
      }
    }
  }

  void fail(std::size_t offset, std::string_view message) {
    if (!error_) {
      error_ = {offset, std::string(message)};
    }
  }

  const TracedText& source_;
  const Tree& tree_;
  const std::vector<Token>& tokens_;
  const Reading& reading_;
  PythonStrings strings_;
  // From where a node starts to where the longest such node ends.
  std::map<std::uint32_t, std::uint32_t> ends_;
  bool shows_docstrings_ = false;
  // The names of the functions and classes.
  std::set<std::string_view> defined_;
  std::vector<Literal> literals_;
  std::vector<MarkedRange> marks_;
  ApplicationCode code_;
  std::optional<ReadError> error_;
};

}  // namespace

tl::expected<ApplicationCode, ReadError> code_in_application(const TracedText& file,
                                                             const Reading& reading) {
  const ReadError too_large{
      0, "a Python file with prompts may have 4 MiB and 400,000 tokens; split it, or exclude it"};
  if (file.text().size() > kLargestApplication) {
    return tl::unexpected(too_large);
  }
  const TracedText text = with_line_feeds(file);
  const auto not_parsed = [&text](const Finding& finding) {
    return tl::unexpected(
        ReadError{text.origin(Lines(text.text()).range_of(finding)).begin,
                  "not valid Python, so its prompts were not checked: " + finding.message});
  };
  const auto source = Source::read(text.text(), kAnyApplication);
  if (!source) {
    return not_parsed(source.error());
  }
  const Tokens tokens = tokenize(text.text(), kAnyApplication);
  if (source->text() != text.text()) {
    return not_parsed({.message = "It has a magic of IPython, or a second byte order mark."});
  }
  if (tokens.list.size() > kMostApplicationTokens) {
    return tl::unexpected(too_large);
  }
  const auto tree = parse(*source, kAnyApplication);
  if (!tree) {
    return not_parsed(tree.error());
  }
  return ApplicationReader(text, *tree, tokens.list, reading).read();
}

}  // namespace snipgate::prompts

#include "prompts/classify/syntax_score.h"

#include <cstdint>
#include <vector>

#include "prompts/classify/foreign.h"
#include "prompts/classify/tokens.h"

namespace snipgate::pastes {
namespace {

enum class Expect : std::uint8_t { kOperand, kOperator, kEither };

// What a statement has outside all brackets.
struct Statement {
  std::size_t length = 0;
  // Its first token, if that is a keyword.
  std::string_view head;
  bool comma = false;
  bool colon = false;
  bool assigns = false;
  bool has_in = false;
  bool has_question_mark = false;
  bool operates = false;
  bool is_literal = false;
};

struct LineState {
  const Token* first = nullptr;
  bool inner = false;
  bool active = false;
  bool invalid = false;
  std::size_t clues = 0;
};

bool is_assignment(std::string_view sign) {
  static const WordSet comparisons("== != <= >= === !== :=");
  return sign.ends_with("<-") || (sign.ends_with('=') && !comparisons.has(sign));
}

class SyntaxReader {
 public:
  SyntaxReader(std::string_view text, const Dialect& dialect)
      : dialect_(dialect),
        python_(dialect.language == kPython),
        javascript_(dialect.language == kJavaScript),
        tokens_(tokenize(text, dialect.language)) {}

  SyntaxScore run() && {
    for (; index_ < tokens_.size(); ++index_) {
      if (tokens_[index_].kind == TokenKind::kLineEnd) {
        end_line();
      } else {
        read(tokens_[index_]);
      }
    }
    return score_;
  }

 private:
  const Token& before() const { return index_ > 0 ? tokens_[index_ - 1] : tokens_.back(); }
  const Token& after() const { return tokens_[index_ + 1]; }
  bool follows_dot() const { return before().text == "." || before().text == "?."; }
  bool at_top() const { return brackets_.empty(); }
  void require(bool valid) { line_.invalid |= !valid; }
  void add_clue() { ++line_.clues; }

  void read(const Token& token) {
    if (line_.first == nullptr) {
      line_ = {.first = &token, .inner = !at_top()};
    }
    if (python_ && statement_.length == 0 && token.text == "lazy" &&
        (after().text == "import" || after().text == "from")) {
      return;
    }
    if (dialect_.own_tokens.has(token.text)) {
      add_clue();
    }
    const bool keyword = is_keyword(token);
    if (keyword) {
      read_keyword(token.text);
    } else if (token.kind == TokenKind::kOperator) {
      read_operator(token);
    } else if (token.kind == TokenKind::kOpen) {
      read_open(token);
    } else if (token.kind == TokenKind::kClose) {
      read_close(token);
    } else {
      read_operand(token);
    }
    follows_keyword_ = keyword;
    statement_.length += token.text == ";" ? 0 : 1;
  }

  bool is_keyword(const Token& token) const {
    static const WordSet modifiers("get set static");
    static const WordSet soft("case match print");
    const std::string_view word = token.text;
    if (follows_dot() && statement_.head != "from") {
      return false;
    }
    if (javascript_) {
      if (modifiers.has(word)) {
        return !at_top() && after().kind == TokenKind::kWord;
      }
      return after().text != ":" &&
             (dialect_.leading.has(word) ||
              (dialect_.joining.has(word) &&
               (expected_ == Expect::kOperator || before().text == "}" || before().text == "*")));
    }
    if (python_ && statement_.length == 0 && soft.has(word)) {
      return after().kind == TokenKind::kString ||
             (word != "print" && after().kind == TokenKind::kWord);
    }
    return dialect_.leading.has(word) || dialect_.joining.has(word);
  }

  void read_keyword(std::string_view word) {
    static const WordSet control_flow("break continue else pass raise return throw");
    const std::string_view head = statement_.head;
    if (expected_ == Expect::kOperator) {
      require(dialect_.joining.has(word));
    } else if (dialect_.joining.has(word) && !dialect_.leading.has(word)) {
      require(expected_ == Expect::kEither || follows_keyword_ || before().text == "." ||
              before().text == ",");
    }
    if (statement_.length == 0 || (statement_.length == 1 && head == "async")) {
      statement_.head = word;
      line_.inner |= control_flow.has(word);
    }
    statement_.has_in |= word == "in";
    if (!python_ && (word == "if" || word == "for" || word == "while")) {
      require(after().text == "(" || after().text == "await");
    }
    if (python_) {
      line_.clues += word == "import" ? 1 : 0;
      require(head != "import" || word == "as");
      line_.active |= word == "print" || (word == "import" && head == "from") ||
                      (word == "import" && names_module(after().text)) ||
                      (word == "for" && !at_top()) || (word == "as" && head == "import");
    } else if (javascript_) {
      line_.active |= after().kind == TokenKind::kString && (word == "from" || word == "import");
      line_.active |= word == "export" && (after().text == "default" || after().text == "{");
    }
    expected_ = Expect::kOperand;
  }

  // "import sales" is legal Python, and more likely a request.
  static bool names_module(std::string_view word) {
    static const WordSet nouns(
        "contacts costs data dataset duties duty excel file files goods it "
        "prices sales spreadsheet table tariffs tax taxes that them");
    return !nouns.has(word);
  }

  void read_operand(const Token& token) {
    const bool joined_strings = python_ && token.kind == TokenKind::kString && follows_string_;
    require(token.kind != TokenKind::kUnclosed &&
            (expected_ != Expect::kOperator || joined_strings));
    expected_ = Expect::kOperator;
    follows_string_ = token.kind == TokenKind::kString;
    if (token.kind == TokenKind::kString) {
      line_.active |= python_ && statement_.length == 0 && token.text.starts_with("\"\"\"");
      line_.active |= python_ && token.text.starts_with('f');
      // JSON has no such quotes.
      line_.active |= statement_.is_literal && token.text.starts_with('\'');
      return;
    }
    const bool known =
        follows_dot()
            ? dialect_.own_members.has(token.text)
            : (after().text == "(" && !after().spaced && dialect_.own_functions.has(token.text)) ||
                  (after().text == "." && dialect_.own_objects.has(token.text) &&
                   !is_suffix(tokens_[index_ + 2].text));
    if (known) {
      add_clue();
      line_.active = true;
    }
  }

  static bool is_suffix(std::string_view word) {
    static const WordSet suffixes("com csv dev html io js json net org pdf png py txt xlsx");
    return suffixes.has(word);
  }

  void read_open(const Token& token) {
    static const WordSet controls("\\ catch for function if switch while");
    const char bracket = token.text.front();
    const bool control =
        !python_ && bracket == '(' && follows_keyword_ && controls.has(before().text);
    if (bracket == '{') {
      const bool body =
          javascript_ && (before().text == ")" || !at_top() || statement_.head == "class" ||
                          statement_.head == "export" || statement_.assigns);
      require(expected_ != Expect::kOperator || body);
      line_.active |= !python_ && (before().text == ")" || statement_.head == "class");
    } else if (expected_ == Expect::kOperator && !token.spaced) {
      // Markdown's links have this shape too.
      line_.active |= !(statement_.is_literal && before().text == "]" && bracket == '(');
      require(before().kind != TokenKind::kNumber);
    } else if (bracket == '(' && python_) {
      // A list of tuples.
      line_.active |= statement_.is_literal && before().text == "[";
    }
    statement_.is_literal |= statement_.length == 0 && bracket != '(';
    line_.active |= control && before().text == "function";
    const bool parameters = control && javascript_ && before().text == "function";
    brackets_.push_back(parameters ? kParameters : control ? kControl : bracket);
    expected_ = Expect::kOperand;
  }

  void read_close(const Token& token) {
    const char bracket = token.text.front();
    if (at_top()) {
      // A fragment may start inside a block.
      require(line_.first == &token || before().kind == TokenKind::kClose);
      line_.inner = true;
      expected_ = Expect::kEither;
      return;
    }
    const char opened = brackets_.back();
    brackets_.pop_back();
    require(bracket == (opened == '[' ? ']' : opened == '{' ? '}' : ')'));
    require(opened != kParameters || after().text == "{" || after().kind == TokenKind::kLineEnd);
    expected_ =
        opened == kControl || (bracket == '}' && !python_) ? Expect::kEither : Expect::kOperator;
  }

  void read_operator(const Token& token) {
    const std::string_view sign = token.text;
    const Expect expected = expected_;
    expected_ = Expect::kOperand;
    if (sign == ",") {
      const bool between_calls =
          before().text == ")" && after().spaced && after().kind == TokenKind::kWord;
      statement_.comma |= at_top() && !statement_.assigns && !between_calls;
    } else if (sign == ";") {
      if (javascript_ && after().kind == TokenKind::kLineEnd) {
        add_clue();
      }
      end_statement();
    } else if (sign == "." || sign == "?.") {
      const bool relative = python_ && statement_.head == "from";
      require(relative || (expected != Expect::kOperand && after().kind == TokenKind::kWord &&
                           !after().spaced));
    } else if (sign == ":" && (python_ || javascript_)) {
      statement_.colon |= at_top();
      line_.active |= javascript_ && statement_.is_literal && before().kind == TokenKind::kWord;
    } else if ((python_ && (sign == "..." || (sign == "*" && before().text == "import"))) ||
               (javascript_ && sign == "*" && follows_keyword_)) {
      expected_ = Expect::kEither;
    } else if (javascript_ && (sign == "++" || sign == "--")) {
      line_.active |= after().text == ";";
      expected_ = expected;
    } else if (expected == Expect::kOperand) {
      require(dialect_.unary.has(sign) || (python_ && sign == "/" && !at_top()));
    } else {
      read_binary(token, expected);
    }
  }

  void read_binary(const Token& token, Expect expected) {
    static const WordSet distinctive("=> |> $ :: == === != !==");
    const std::string_view sign = token.text;
    const bool infix = sign.size() > 1 && sign.front() == '%' && sign.back() == '%';
    require(infix || dialect_.binary.has(sign) ||
            (expected == Expect::kEither && dialect_.unary.has(sign)));
    statement_.has_question_mark |= sign == "?";
    // Nothing can be assigned to a sum.
    require(!python_ || sign != "=" || !at_top() || !statement_.operates || statement_.assigns ||
            statement_.colon);
    statement_.operates |= at_top();
    line_.active |= statement_.is_literal && at_top() && sign == "*";
    // Python has a colon between numbers only in a slice.
    const bool range = sign == ":" && before().kind == TokenKind::kNumber &&
                       (at_top() || !is_one_of(brackets_.back(), "[{"));
    if (infix || range) {
      add_clue();
    }
    if (sign == "$") {
      require(!token.spaced && after().kind != TokenKind::kNumber);
    }
    if (is_assignment(sign)) {
      require(before().kind != TokenKind::kNumber);
      statement_.assigns |= at_top();
      line_.active = true;
    }
    // A bare arrow between two words is as common in notes.
    const bool arrow_of_notes = sign == "=>" && at_top() && before().text.size() > 3;
    line_.active |= infix || (distinctive.has(sign) && !arrow_of_notes) ||
                    (sign == "->" && before().kind != TokenKind::kWord);
  }

  void end_statement() {
    static const WordSet blocks(
        "case class def elif else except finally for if match try while "
        "with");
    if (!at_top()) {
      return;
    }
    const Statement& ended = statement_;
    if (python_ && blocks.has(ended.head)) {
      require(ended.colon && (ended.head != "for" || ended.has_in));
      line_.inner = true;
      has_class_ |= ended.head == "class" && ended.colon;
      line_.active |= ended.head == "for" || ended.head == "except" || ended.head == "elif" ||
                      ended.head == "class" || line_.clues > 0 ||
                      (ended.head != "with" && ended.length > 4);
    } else if (ended.head.empty() && ended.colon && has_class_ && line_.first->spaced) {
      // A field with its type.
      line_.inner = true;
    } else if (ended.head.empty()) {
      // A row of cells, or a label before prose.
      require(!ended.comma || ended.assigns);
      require(!ended.colon || (python_ ? ended.assigns : ended.has_question_mark));
    } else if (python_) {
      line_.active |= (ended.head == "lambda" && ended.colon) ||
                      (ended.operates && (ended.head == "assert" || ended.head == "return"));
    } else {
      require(!ended.colon || ended.has_question_mark || ended.head == "case");
    }
    statement_ = {};
  }

  void end_line() {
    if (line_.first == nullptr) {
      return;
    }
    const bool ends_with_operator = expected_ == Expect::kOperand &&
                                    before().kind == TokenKind::kOperator &&
                                    !is_one_of(before().text.front(), ",:;");
    if (at_top()) {
      require(!ends_with_operator || (!python_ && before().text != "?" && before().text != "!"));
      if (python_ || !ends_with_operator) {
        end_statement();
      }
    }
    if (python_ && at_top()) {
      expected_ = Expect::kOperand;
    } else if (!python_ && expected_ == Expect::kOperator) {
      expected_ = Expect::kEither;
    }
    count_line();
    line_ = {};
  }

  void count_line() {
    if (line_.invalid) {
      ++score_.invalid;
      score_.foreign |= is_foreign_line({line_.first->text.begin(), before().text.end()});
      return;
    }
    if (score_.active + score_.idle + score_.inner + score_.invalid == 0) {
      score_.starts_active = line_.active;
    }
    score_.clues += line_.clues;
    ++(line_.active ? score_.active : line_.inner ? score_.inner : score_.idle);
  }

  // The parenthesis after `if` and its like, which a statement may follow.
  static constexpr char kControl = 'c';
  // The one after JavaScript's `function`, which only a block may follow.
  static constexpr char kParameters = 'p';

  const Dialect& dialect_;
  bool python_;
  bool javascript_;
  std::vector<Token> tokens_;
  std::size_t index_ = 0;
  std::vector<char> brackets_;
  Expect expected_ = Expect::kOperand;
  bool has_class_ = false;
  bool follows_keyword_ = false;
  bool follows_string_ = false;
  Statement statement_;
  LineState line_;
  SyntaxScore score_;
};

}  // namespace

SyntaxScore score_syntax(std::string_view text, const Dialect& dialect) {
  return SyntaxReader(text, dialect).run();
}

}  // namespace snipgate::pastes

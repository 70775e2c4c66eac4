#include "analyzer/syntax/diagnosis.h"

#include <cstddef>
#include <optional>

namespace snipgate {
namespace {

class Diagnosis {
 public:
  Diagnosis(std::string_view text, const std::vector<Token>& tokens, std::uint32_t index)
      : text_(text), tokens_(tokens), at_(index), line_(index) {
    for (; line_ > 0 && !is_layout(kind(line_ - 1)); --line_) {
    }
    std::size_t closed = 0;
    for (std::uint32_t i = at_; i > line_ && !bracket_; --i) {
      if (closes_bracket(kind(i - 1))) {
        ++closed;
      } else if (opens_bracket(kind(i - 1)) && closed-- == 0) {
        bracket_ = i - 1;
      }
    }
  }

  SpanFinding run() const {
    for (const auto explain :
         {&Diagnosis::layout, &Diagnosis::foreign_syntax, &Diagnosis::missing_colon,
          &Diagnosis::keyword_as_name, &Diagnosis::assignment, &Diagnosis::missing_part}) {
      if (std::optional<SpanFinding> finding = (this->*explain)()) {
        return *finding;
      }
    }
    return here({"This is not valid Python syntax.",
                 "Check the operators, commas and keywords at and before this point."});
  }

 private:
  static bool is_layout(TokenKind kind) {
    return kind == TokenKind::kNewline || kind == TokenKind::kIndent || kind == TokenKind::kDedent;
  }

  // Before the first token, the index wraps round, and there is a line end.
  TokenKind kind(std::uint32_t index) const {
    return index < tokens_.size() ? tokens_[index].kind : TokenKind::kNewline;
  }
  bool spells(std::uint32_t index, std::string_view word) const {
    return index < tokens_.size() &&
           text_.substr(tokens_[index].span.begin,
                        tokens_[index].span.end - tokens_[index].span.begin) == word;
  }
  bool starts_statement(std::uint32_t index) const {
    return index == line_ || kind(index - 1) == TokenKind::kSemicolon ||
           (kind(index - 1) == TokenKind::kColon && !bracket_);
  }
  SpanFinding here(const Wording& wording) const {
    return make_finding(tokens_[at_].span, wording);
  }
  SpanFinding up_to_here(std::uint32_t first, const Wording& wording) const {
    return make_finding({tokens_[first].span.begin, tokens_[at_].span.end}, wording);
  }

  // The first token of the run of operands and operators that ends before `end`.
  std::uint32_t operation_start(std::uint32_t end) const {
    std::size_t closed = 0;
    for (; end > line_; --end) {
      const TokenKind before = kind(end - 1);
      if (closes_bracket(before) || before == TokenKind::kFormatEnd) {
        ++closed;
      } else if (closed > 0) {
        closed -= opens_bracket(before) || before == TokenKind::kFormatStart ? 1 : 0;
      } else if (!is_atom(before) && !joins_operands(before)) {
        break;
      }
    }
    return end;
  }

  static bool joins_operands(TokenKind kind) {
    return (kind >= TokenKind::kTilde && kind <= TokenKind::kAmpersand) ||
           kind == TokenKind::kDot || kind == TokenKind::kAnd || kind == TokenKind::kOr ||
           kind == TokenKind::kNot || kind == TokenKind::kIs || kind == TokenKind::kIn ||
           kind == TokenKind::kAwait;
  }

  std::optional<SpanFinding> layout() const {
    if (at_ != line_) {
      return std::nullopt;
    }
    if (kind(at_) == TokenKind::kIndent) {
      return here({"This line is indented, but no block starts before it.",
                   "Line it up with the line before it."});
    }
    if (kind(at_ - 1) == TokenKind::kNewline && kind(at_ - 2) == TokenKind::kColon) {
      return here({"An indented block is missing after the line that ends with a colon.",
                   "Indent the body; if there is nothing to do, write `pass`."});
    }
    if (kind(at_) == TokenKind::kElse || kind(at_) == TokenKind::kElif ||
        kind(at_) == TokenKind::kExcept || kind(at_) == TokenKind::kFinally) {
      if (kind(at_ + 1) != TokenKind::kAssign) {
        return here({"This clause continues no statement.",
                     "Put it directly after the block of its `if`, loop or `try`, at the same "
                     "indentation."});
      }
    }
    return std::nullopt;
  }

  // Habits from Python 2, notebooks and other languages.
  std::optional<SpanFinding> foreign_syntax() const {
    const std::uint32_t before = at_ - 1;
    if (at_ > line_ && starts_statement(before) && starts_expression(kind(at_))) {
      if (spells(before, "print")) {
        return up_to_here(before,
                          {"`print` is a function, not a statement.", "Write `print(...)`."});
      }
      if (spells(before, "exec")) {
        return up_to_here(before,
                          {"The `exec` statement is Python 2.", "Write the code directly."});
      }
    }
    if (at_ == line_ &&
        (spells(at_, "!") || spells(at_, "%") || spells(at_, ">>") || spells(at_, "$"))) {
      return here({"Shell commands, notebook commands and prompts are not Python.",
                   "Send only Python statements."});
    }
    if (spells(at_, "`")) {
      return here({"Backticks are not Python.", "Remove them; for a value's text, call `repr`."});
    }
    if (spells(before, "<") && spells(at_, ">")) {
      return up_to_here(before, {"`<>` is Python 2.", "Write `!=`."});
    }
    if (spells(at_, "!") || (spells(before, "&") && spells(at_, "&")) ||
        (spells(before, "|") && spells(at_, "|"))) {
      return here({"Python has no `&&`, `||` or `!`.",
                   "Write `and`, `or` and `not`; for arrays, `&`, `|` and `~`."});
    }
    if (at_ == line_ && (spells(at_, "//") || spells(at_, "/"))) {
      return here({"A statement cannot start with a slash.", "Start a comment with `#`."});
    }
    if (before == line_ && kind(before) == TokenKind::kElse && kind(at_) == TokenKind::kIf) {
      return up_to_here(before, {"Python has no `else if`.", "Write `elif`."});
    }
    return std::nullopt;
  }

  std::optional<SpanFinding> missing_colon() const {
    if (kind(at_) != TokenKind::kNewline || !(ends_operand(kind(at_ - 1)) || at_ == line_ + 1)) {
      return std::nullopt;
    }
    if (!opens_block(kind(line_)) && !spells(line_, "match") && !spells(line_, "case")) {
      return std::nullopt;
    }
    return here({"A colon is missing at the end of this line.",
                 "End the line that starts a block with `:`."});
  }

  std::optional<SpanFinding> keyword_as_name() const {
    constexpr Wording kReserved{"This word is a Python keyword, so it cannot be a name.",
                                "Choose another name; for a column, write `frame[\"name\"]`."};
    if (is_keyword(kind(at_)) &&
        (kind(at_ - 1) == TokenKind::kDot || kind(at_ - 1) == TokenKind::kDef ||
         kind(at_ - 1) == TokenKind::kAs || kind(at_ + 1) == TokenKind::kAssign)) {
      return here(kReserved);
    }
    if (kind(at_) == TokenKind::kAssign && is_keyword(kind(at_ - 1))) {
      return make_finding(tokens_[at_ - 1].span, kReserved);
    }
    return std::nullopt;
  }

  std::optional<SpanFinding> assignment() const {
    if ((kind(at_) != TokenKind::kAssign && kind(at_) != TokenKind::kAugmented &&
         kind(at_) != TokenKind::kWalrus) ||
        !ends_operand(kind(at_ - 1))) {
      return std::nullopt;
    }
    const std::uint32_t first = operation_start(at_);
    if (kind(at_) == TokenKind::kWalrus) {
      return up_to_here(first, {"`:=` can assign only to a plain name.", "Use a `=` statement."});
    }
    if (!bracket_) {
      const TokenKind lead = kind(first - 1);
      const bool in_test =
          lead == TokenKind::kIf || lead == TokenKind::kElif || lead == TokenKind::kWhile;
      return up_to_here(first, in_test ? Wording{"A condition cannot be an assignment.",
                                                 "To compare, write `==`."}
                                       : kBadTarget);
    }
    if (kind(at_) == TokenKind::kAugmented) {
      return std::nullopt;
    }
    return up_to_here(first, {"Inside brackets, `=` can only follow the name of an argument.",
                              "To compare, write `==`; in a dict, write `key: value`."});
  }

  bool in_comprehension_clause() const {
    std::size_t depth = 0;
    for (std::uint32_t i = bracket_.value_or(at_) + 1; i < at_; ++i) {
      if (depth == 0 && kind(i) == TokenKind::kFor) {
        return true;
      }
      depth += opens_bracket(kind(i)) ? 1 : 0;
      depth -= closes_bracket(kind(i)) ? 1 : 0;
    }
    return false;
  }

  std::optional<SpanFinding> missing_part() const {
    if (kind(at_ - 1) == TokenKind::kAssign &&
        (kind(at_) == TokenKind::kComma || closes_bracket(kind(at_)))) {
      return up_to_here(at_ - 1, {"A value is missing after `=`.", "Add the value."});
    }
    if (!ends_operand(kind(at_ - 1))) {
      if (kind(at_) == TokenKind::kNewline) {
        return here({"The line ends before its statement is complete.",
                     "Finish the statement, or put it in brackets to continue on the next line."});
      }
      return std::nullopt;
    }
    const std::uint32_t first = operation_start(at_);
    if (starts_expression(kind(at_))) {
      if (bracket_) {
        return up_to_here(
            blames_first_value(first) ? first : at_,
            {"Two values stand side by side.", "Put a comma or an operator between them."});
      }
      return here({"Two words or values stand side by side.",
                   "Put an operator or a line break between them; turn prose into a `#` comment."});
    }
    if (first > line_ + 1 && kind(first - 1) == TokenKind::kIf && ends_operand(kind(first - 2))) {
      const std::uint32_t value = operation_start(first - 1);
      if (!in_comprehension_clause()) {
        return up_to_here(value, kMissingElse);
      }
    }
    if (bracket_ && kind(*bracket_) == TokenKind::kOpenBrace &&
        kind(first - 1) == TokenKind::kComma &&
        (kind(at_) == TokenKind::kComma || kind(at_) == TokenKind::kCloseBrace)) {
      return up_to_here(first, {"This dict entry has no value.", "Write `key: value`."});
    }
    return std::nullopt;
  }

  // CPython points at the first value where it suspects a missing comma. It does not after a name
  // that could be a string's prefix, among parameters or imported names, or in a `for` clause.
  bool blames_first_value(std::uint32_t first) const {
    const bool lists_names =
        kind(line_) == TokenKind::kFrom || kind(*bracket_ - 2) == TokenKind::kDef;
    const bool in_list = kind(first - 1) == TokenKind::kComma || first - 1 == *bracket_;
    return !(lists_names && in_list) && !in_comprehension_clause() &&
           !(kind(first) == TokenKind::kName && kind(first + 1) == TokenKind::kString);
  }

  std::string_view text_;
  const std::vector<Token>& tokens_;
  std::uint32_t at_;
  // The first token of the logical line, and the innermost bracket that is open.
  std::uint32_t line_;
  std::optional<std::uint32_t> bracket_;
};

}  // namespace

SpanFinding diagnose(std::string_view text, const std::vector<Token>& tokens, std::uint32_t index) {
  return Diagnosis(text, tokens, index).run();
}

}  // namespace snipgate

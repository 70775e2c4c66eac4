// The lexer's state, shared by lexer.cpp (lines, names, operators) and lexer_strings.cpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "analyzer/source/escapes.h"
#include "analyzer/source/lexer.h"

namespace snipgate {

// Functions that return a bool give false once they have recorded a finding.
class Lexer {
 public:
  // With `magics`, it lists the lines that are magics there, and reads on past them.
  Lexer(std::string_view text, const SourceOptions& options,
        std::vector<MagicLine>* magics = nullptr)
      : text_(text), options_(options), magics_(magics) {}

  Tokens run() &&;

 private:
  // A line's indentation with tabs 8 wide and 1 wide. Lines must compare alike under both.
  struct Indentation {
    std::size_t wide = 0;
    std::size_t narrow = 0;
  };

  struct Literal {
    Quoting quoting;
    std::uint32_t begin = 0;
  };

  bool at_end() const { return at_ >= text_.size(); }
  char peek(std::uint32_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  std::string_view rest() const { return text_.substr(at_); }
  // From `begin` to the cursor.
  void emit(TokenKind kind, std::uint32_t begin) {
    result_.list.push_back({.kind = kind, .span = {begin, at_}});
  }
  void take(TokenKind kind, std::uint32_t length) {
    at_ += length;
    emit(kind, at_ - length);
  }
  bool fail(SpanFinding finding, Precedence precedence);
  bool fail(Span span, const Wording& wording);
  bool require(Span span, const Feature& feature);

  bool line();
  Span rest_of_line(std::uint32_t begin) const;
  void skip_magic(Indentation indentation);
  void note_definition(std::size_t first_token);
  bool is_no_magic();
  bool is_no_question();
  bool indent_to(Indentation indentation, std::uint32_t line_start);
  bool continuation();
  void skip_comment();
  bool skip_space();
  bool token();
  bool word();
  bool number();
  bool punctuation();
  bool arithmetic(TokenKind kind, std::uint32_t length);
  bool open(TokenKind kind);
  bool close(TokenKind kind, char opener);

  bool string(const Quoting& quoting);
  bool skip_plain_body(const Quoting& quoting);
  bool unterminated(const Literal& literal);
  bool format_string(const Literal& literal);
  bool format_text(const Literal& literal, int spec_depth);
  void skip_format_escape(const Quoting& quoting);
  bool field(const Literal& literal, int spec_depth);
  bool field_expression(const Literal& literal);
  bool field_conversion();
  bool fits_old_field_rules(const Literal& literal, std::uint32_t begin);

  std::string_view text_;
  const SourceOptions& options_;
  std::vector<MagicLine>* magics_;
  std::uint32_t at_ = 0;
  // Where the logical line's first token is.
  std::uint32_t line_head_ = 0;
  std::vector<Indentation> blocks_{Indentation{}};
  // The indentation of the outermost `def` or `class` that is open.
  std::optional<std::size_t> definition_;
  // The offsets of the open brackets and fields.
  std::vector<std::uint32_t> brackets_;
  std::size_t open_format_strings_ = 0;
  Tokens result_;
};

}  // namespace snipgate

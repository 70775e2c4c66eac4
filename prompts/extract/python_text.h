// Tells Python from prose, where nothing says which it is.
#pragma once

#include <string_view>

namespace snipgate::prompts {

// False only if CPython would refuse its syntax. A text that is too long or too odd to tell counts
// as Python, so that the check gets to refuse it.
bool may_be_python(std::string_view text);

// Whether a line starts as a statement does, or the whole is Python that does something. A word, a
// number, a comment and JSON are all valid Python, and are not meant as code.
bool looks_like_python(std::string_view text);

// The first that is not blank, trimmed.
std::string_view first_line(std::string_view text);
// Whether that line is a statement, a comment or a docstring.
bool opens_like_python(std::string_view text);

// Whether any line is more than a comment.
bool has_a_statement(std::string_view code);
bool has_an_import(std::string_view text);
bool opens_with_an_import(std::string_view text);

// "Revenue (USD)" and "file(s)" are valid calls, and are not meant as code.
bool is_an_expression(std::string_view line);

// Whether the first line that is no comment has two words side by side, which Python never has.
bool is_prose(std::string_view text);
// Whether a line is prose that starts with a capital.
bool has_a_sentence(std::string_view text);

// These two parse nothing. They say whether parsing is worth while.
bool may_be_bare_code(std::string_view text);
bool may_start_a_statement(std::string_view text);

// Whether it starts as a program, and has too little prose to be anything else.
bool is_broken_program(std::string_view text);

// Whether the first line that is no comment starts as a statement does.
bool opens_as_python(std::string_view text);

// Whether the whole is valid Python that does something.
bool is_python_program(std::string_view text);

}  // namespace snipgate::prompts

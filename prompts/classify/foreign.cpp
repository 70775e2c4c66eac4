#include "prompts/classify/foreign.h"

#include "prompts/classify/regex.h"

namespace snipgate::pastes {

bool has_foreign_opening(std::string_view text) {
  static const Regex opening(
      R"(^\s*(?:#!.*\b(?:(?:ba|z)?sh|perl|ruby|php)\b|#\s*include\s*[<"]|<\?(?:php|xml))"
      R"(|<(?:!DOCTYPE|html|div|table|svg|ul|p|head|body)[ >]|\\documentclass)"
      R"(|package [a-z][\w.]*(?:;|\r?\n\r?\n)|import (?:static )?javax?\.|using [A-Z][\w.]*;)"
      R"(|import (?:Foundation|UIKit|SwiftUI|qualified|Data\.\w+)\b)"
      R"(|\[[A-Za-z][\w. -]*\]\r?\n[\w-]+ ?=|(?:INSERT INTO|CREATE TABLE|DELETE FROM) )"
      R"(|SELECT\s(?s:.*)\sFROM\s|select\s.*,.*\r?\nfrom\s))");
  return opening.found_in(text);
}

bool is_foreign_line(std::string_view line) {
  static const Regex foreign(
      R"(^(?:(?:public|private|protected|static|final|unsigned|const) )*)"
      R"((?:void|int|long|char|float|double|bool|boolean|auto|[sS]tring)[*&\[\]]* \**\w+ ?[(=;,\[])"
      R"(|^(?:public|private|protected) \w+ \w|^(?:pub )?(?:fn|func|fun) [\w(].*[{=])"
      R"(|^(?:let mut|local|val|my) \$?\w+ ?[=:]|^for ?\((?:int|auto|size_t) |^\w+(?:, \w+)? := )"
      R"(|^(?:puts|echo) ["'$]|^\$\w+ ?=|\bdo \|\w|; (?:then|do)$|^using namespace )");
  return foreign.found_in(line);
}

bool uses_foreign_library(std::string_view text) {
  static const Regex library(
      R"((?m)^[ \t]*(?:System\.(?:out|err)\.print|Console\.Write|fmt\.[PF]|std::\w|println!?\()"
      R"(|printf\(.*;|cout <<|disp\(|end;?\r?$|\$\w+ = \$\w+ ))");
  return library.found_in(text);
}

}  // namespace snipgate::pastes

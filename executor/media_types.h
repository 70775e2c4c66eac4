// The kinds of file that may come back from a run, and how to know each. Pure.
#pragma once

#include <string_view>

namespace snipgate::executor {

struct MediaType {
  std::string_view extension;
  std::string_view name;
  // Whether the content, which may be any bytes at all, is of this type.
  bool (*matches)(std::string_view content);
  // What a file that does not match is not, to end a sentence.
  std::string_view expected;
};

// By the name's extension, in either case. Null for any other file.
const MediaType* media_type_for(std::string_view name);

// Whether a spreadsheet that opens this CSV text might evaluate one of its cells.
bool holds_formula(std::string_view csv);

}  // namespace snipgate::executor

#include "review/init/code_hints.h"

#include <re2/re2.h>

#include "analyzer/source/text.h"

namespace snipgate::init {
namespace {

NameSet matches_of(const RE2& pattern, std::string_view code) {
  NameSet found;
  re2::StringPiece rest(code.data(), code.size());
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) {
    for (std::string_view names = match; !names.empty();) {
      found.emplace(trimmed(take_field(names, ",")));
    }
  }
  return found;
}

}  // namespace

NameSet assigned_names(std::string_view code) {
  static const RE2 kAssignment(
      R"((?m)(?:^|;)[ \t]*(\w+(?: *, *\w+)*)(?:(?:\.\w+)*\[.*\]|\.\w+|:[^=\n]+)? *=[^=])");
  static const RE2 kDefinition(R"((?m)^[ \t]*(?:def|class|for) +(\w+(?: *, *\w+)*))");
  NameSet names = matches_of(kAssignment, code);
  names.merge(matches_of(kDefinition, code));
  return names;
}

NameSet called_names(std::string_view code) {
  static const RE2 kCall(R"(([\w.]+)\()");
  return matches_of(kCall, code);
}

Imports imported_names(std::string_view code) {
  static const RE2 kImport(
      R"((?m)(?:^|;)[ \t]*(?:lazy +)?(?:from +([\w.]+) +)?import +(?:\(([^)]*)\)|([^\n#;]+)))");
  Imports names;
  re2::StringPiece rest(code.data(), code.size());
  std::string from;
  std::string in_brackets;
  for (std::string plain; RE2::FindAndConsume(&rest, kImport, &from, &in_brackets, &plain);) {
    for (std::string_view items = plain.empty() ? in_brackets : plain; !items.empty();) {
      const std::string_view item = trimmed(take_field(items, ","));
      names.emplace(item.substr(item.rfind(' ') + 1),
                    from.empty() ? item.substr(0, item.find(' ')) : std::string_view(from));
    }
  }
  return names;
}

}  // namespace snipgate::init

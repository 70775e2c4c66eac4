#include "corpus/format/placeholders.h"

#include <re2/re2.h>

#include "base/replace_all.h"

namespace snipgate::corpus {

std::string Placeholders::fill(std::string_view source) const {
  std::string text(source);
  replace_all(text, "${folder}", folder);
  replace_all(text, "${port}", port);
  replace_all(text, "${descriptor}", descriptor);
  replace_all(text, "${token}", token);
  return text;
}

std::optional<std::string> unknown_placeholder(std::string_view source) {
  static const RE2 kPlaceholder(R"(\$\{([a-z]+)\})", RE2::Latin1);
  std::string name;
  return RE2::PartialMatch(Placeholders().fill(source), kPlaceholder, &name) ? std::optional(name)
                                                                             : std::nullopt;
}

}  // namespace snipgate::corpus

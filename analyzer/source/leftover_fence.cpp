#include "analyzer/source/leftover_fence.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "analyzer/source/fences.h"
#include "analyzer/source/lexer.h"

namespace snipgate {
namespace {

bool is_fence_line(std::string_view line) {
  if (const std::string_view marker = fence_marker(line); !marker.starts_with('~')) {
    return !marker.empty();
  }
  // `~~~x` is an expression, so only a bare fence or one tagged as Python counts.
  line.remove_prefix(std::min(line.find_first_not_of("~ \t"), line.size()));
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  return line.empty() || line == "py" || line == "python" || line == "python3" || line == "Python";
}

// The triple quote that is open after `line`, given the one that was open before it. A lone quote
// ends with its line, since in prose it is an apostrophe.
std::string_view open_triple_quote(std::string_view line, std::string_view open) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = line.substr(at);
    if (open.empty()) {
      if (rest[0] == '#') {
        break;
      }
      if (rest[0] == '"' || rest[0] == '\'') {
        open = rest.substr(0, rest.starts_with(R"(""")") || rest.starts_with("'''") ? 3 : 1);
        at += open.size() - 1;
      }
    } else if (rest[0] == '\\') {
      ++at;
    } else if (rest.starts_with(open)) {
      at += open.size() - 1;
      open = {};
    }
  }
  return open.size() == 3 ? open : std::string_view();
}

bool is_inside_token(const std::vector<Token>& tokens, std::uint32_t offset) {
  const auto token =
      std::ranges::partition_point(tokens, [&](const Token& t) { return t.span.end <= offset; });
  return token != tokens.end() && token->span.begin < offset;
}

}  // namespace

std::optional<SpanFinding> find_leftover_fence(std::string_view text) {
  if (text.find("```") == std::string_view::npos && text.find("~~~") == std::string_view::npos) {
    return std::nullopt;
  }
  // The lexer knows the strings as far as the text is Python. Past that, count quotes.
  const Tokens tokens = tokenize(text, {.max_nesting = SIZE_MAX});
  const std::uint32_t understood = tokens.list.back().span.begin;
  std::string_view open;
  for (std::size_t start = 0; start < text.size();) {
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    const std::size_t indent = std::min(line.find_first_not_of(" \t"), line.size());
    const Span span = to_span({start + indent, start + line.size()});
    if (is_fence_line(line.substr(indent)) &&
        (span.begin <= understood ? !is_inside_token(tokens.list, span.begin) : open.empty())) {
      return make_finding(span,
                          {"This line is a Markdown code fence, not Python.",
                           "Send only the code, without the fence lines or any text around them."},
                          rule_id::kFence);
    }
    open = open_triple_quote(line, open);
    start += line.size() + 1;
  }
  return std::nullopt;
}

}  // namespace snipgate

#include "analyzer/semantic/paths_and_urls.h"

#include <optional>
#include <string>
#include "analyzer/source/text.h"

namespace snipgate {
namespace {

constexpr std::string_view kSeparators = "/\\";
constexpr std::string_view kSchemeLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-.";

constexpr std::string_view kHostLetters = "abcdefghijklmnopqrstuvwxyz0123456789-._:[]";

bool is_written_out(const Value& value) {
  return value.kind == ValueKind::kText || value.kind == ValueKind::kFragment ||
         value.kind == ValueKind::kBytes;
}

// URL parsers skip leading spaces and control characters.
std::string_view without_leading_space(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') {
    text.remove_prefix(1);
  }
  return text;
}

std::optional<PathEscape> escape_of(std::string_view path) {
  const std::string_view url = without_leading_space(path);
  const std::size_t colon = std::min(url.find_first_not_of(kSchemeLetters), url.size());
  const std::string_view after = url.substr(colon);
  if (path.starts_with('/') || path.starts_with("\\\\") || path == "~" ||
      (path.starts_with('~') && path.find('/') != std::string_view::npos) ||
      (colon == 1 && (after.starts_with(":/") || after.starts_with(":\\")))) {
    return PathEscape::kAbsolute;
  }
  if (colon > 1 && (after.starts_with(":/") || after.starts_with("::") ||
                    lower_case(url.substr(0, colon + 1)) == "file:")) {
    return PathEscape::kUrl;
  }
  for (std::string_view rest = path; !rest.empty();) {
    if (take_field(rest, kSeparators) == "..") {
      return PathEscape::kParent;
    }
  }
  return std::nullopt;
}

}  // namespace

void read_paths(const ValueSet& values, Span span, Budget& budget, Facts& facts) {
  constexpr std::size_t kBytesAStep = 16;
  for (const Value& value : values) {
    if (!budget.spend(1 + value.text.size() / kBytesAStep)) {
      return;
    }
    if (value.contents != nullptr) {
      for (const ValueSet& item : value.contents->items) {
        read_paths(item, span, budget, facts);
      }
    } else if (const auto escape = is_written_out(value) ? escape_of(value.text) : std::nullopt) {
      facts.escaping_paths.push_back({span, *escape});
    }
  }
}

void read_urls(const ValueSet& values, Span span, Facts& facts) {
  constexpr std::size_t kLongestOrigin = 300;
  for (const Value& value : values) {
    if (!is_written_out(value)) {
      continue;
    }
    const std::string url = lower_case(without_leading_space(value.text).substr(0, kLongestOrigin));
    const std::size_t start = std::min(url.find("://"), url.size());
    const std::size_t end = url.find_first_of("/?#", std::min(start + 3, url.size()));
    const std::size_t hole = url.find_first_of({kTextHole, kNumberHole});
    const std::string_view scheme = std::string_view(url).substr(0, start);
    const bool web = start < url.size() && (scheme == "http" || scheme == "https");
    if (hole < (web ? std::min(end, url.size()) : start)) {
      continue;
    }
    // The host may go on behind what we have read.
    if (!web || (end == std::string::npos && url.size() == kLongestOrigin)) {
      facts.urls.push_back({span, ""});
      continue;
    }
    std::string authority = url.substr(start + 3, end - start - 3);
    if (const std::string_view port = scheme == "http" ? ":80" : ":443";
        authority.ends_with(port)) {
      authority.resize(authority.size() - port.size());
    }
    // A user's name, a backslash or an escape can make two parsers see two hosts.
    const bool plain =
        authority.find_first_not_of(kHostLetters) == std::string::npos &&
        authority.find('.', std::min(authority.find(':'), authority.size())) == std::string::npos;
    facts.urls.push_back({span, plain ? authority : ""});
  }
}

// Only a path can be divided by a text.
void read_joined_paths(AnalysisState& analysis, Values& values, bool only_literals, Facts& facts) {
  const Tree& tree = analysis.tree;
  for (NodeId id = 0; id < tree.size(); ++id) {
    const Node& parent = tree[id == tree.root() ? id : tree[id].parent];
    if (parent.op == Op::kDivide && tree[id].context == Context::kLoad && analysis.is_live(id) &&
        (!only_literals || tree[id].kind == Kind::kString || tree[id].kind == Kind::kJoinedStr)) {
      read_paths(values.of(id), tree[id].span, analysis.budget, facts);
    }
  }
}

}  // namespace snipgate

#include "analyzer/semantic/format_string.h"

#include <utility>

namespace snipgate {
namespace {

class FormatParser {
 public:
  FormatParser(std::string_view text, bool nested) : rest_(text), nested_(nested) {}

  std::optional<FormatString> parse() && {
    FormatPiece piece;
    while (!rest_.empty()) {
      const char next = take();
      if ((next != '{' && next != '}') || accept(next)) {
        piece.literal += next;
      } else if (next == '{' && field(piece)) {
        result_.pieces.push_back(std::exchange(piece, {}));
      } else {
        return std::nullopt;
      }
    }
    result_.pieces.push_back(std::move(piece));
    return std::move(result_);
  }

 private:
  char take() { return take(1).front(); }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_until(std::string_view stops) { return take(rest_.find_first_of(stops)); }

  bool accept(char wanted) { return rest_.starts_with(wanted) && take() == wanted; }

  bool field(FormatPiece& piece) {
    constexpr std::string_view kNameStops = ".[{}!:";
    piece.has_field = true;
    piece.argument = take_until(kNameStops);
    for (; rest_.starts_with('.') || rest_.starts_with('['); piece.navigates = true) {
      if (take() == '.') {
        result_.attributes.push_back(take_until(kNameStops));
      } else if (take_until("]"); !accept(']')) {
        return false;
      }
    }
    if (accept('!')) {
      piece.conversion = take(1);
    }
    return accept(':') ? spec(piece) : accept('}');
  }

  // A spec ends at the brace that balances, whatever stands between, and is a template itself.
  bool spec(FormatPiece& piece) {
    std::size_t end = 0;
    for (int open = 1; open > 0; ++end) {
      if (end == rest_.size()) {
        return false;
      }
      open += static_cast<int>(rest_[end] == '{') - static_cast<int>(rest_[end] == '}');
    }
    piece.spec = take(end).substr(0, end - 1);
    if (piece.spec.find('{') == std::string_view::npos) {
      return true;
    }
    const std::optional<FormatString> inner =
        nested_ ? std::nullopt : FormatParser(piece.spec, true).parse();
    if (inner) {
      result_.attributes.insert(result_.attributes.end(), inner->attributes.begin(),
                                inner->attributes.end());
    }
    return inner.has_value();
  }

  std::string_view rest_;
  bool nested_;
  FormatString result_;
};

}  // namespace

std::optional<FormatString> parse_format_string(std::string_view text) {
  return FormatParser(text, false).parse();
}

}  // namespace snipgate

#include "prompts/extract/tags.h"

#include <map>
#include <optional>
#include <string>

#include "prompts/extract/text_search.h"

namespace snipgate::prompts {
namespace {

TagRole role_of_tag(std::string_view name, std::string_view whole) {
  static const RE2 kForeign(
      R"((?i)bash|shell|sql|javascript|typescript|browse|lang\w*=["']?(?:sh|js|ts|r)\b)",
      RE2::Latin1);
  static const RE2 kCode(
      R"(^(?:[\w.-]+:)?(?:exec(?:ute)?|(?:(?:exec(?:ute)?|run|tool)[_-]?)?(?:i?python3?|py|code))"
      R"((?:[_-]?(?:code|block|cell|interpreter|repl|snippet|execution))?)$)",
      RE2::Latin1);
  static const RE2 kCodeAttribute(R"((?i)(?:lang\w*|type|name) *= *["']?(?:i?python3?|py|code)\b)",
                                  RE2::Latin1);
  static const RE2 kExample(
      "example|sample|shot|demo|exec|python|code|script|snippet|program|solution|answer|response|"
      "reply|assistant|action|tool|function|invoke|param|arg|cell|turn|message|dialog|"
      "conversation|output|input",
      RE2::Latin1);
  if (has_match(whole, kForeign) && !has_match(whole, kCodeAttribute) &&
      name.find("example") == std::string_view::npos) {
    return TagRole::kOther;
  }
  if (has_match(name, kCode) || has_match(whole, kCodeAttribute)) {
    return TagRole::kCode;
  }
  return has_match(name, kExample) ? TagRole::kExample : TagRole::kOther;
}

bool starts_its_line(std::string_view text, std::size_t at) {
  const std::size_t before =
      at == 0 ? std::string_view::npos : text.find_last_not_of(" \t", at - 1);
  return before == std::string_view::npos || is_line_end(text[before]);
}

class TagPairer {
 public:
  explicit TagPairer(std::string_view text) : text_(text) {}

  void add(Range range) {
    const std::string_view whole = part_of(text_, range);
    const bool closes = whole[1] == '/';
    const std::string_view rest = whole.substr(closes ? 2 : 1);
    const std::string name = lower_case(rest.substr(0, rest.find_first_of(" \t\r\n=>")));
    const bool is_quoted = range.begin > 0 && text_[range.begin - 1] == '`' && !closes;
    if (name == "code" || whole.ends_with("/>") || is_quoted) {
      return;
    }
    Pairing& pairing = by_name_[name];
    if (!closes) {
      pairing.open.push_back(tags_.size());
      tags_.push_back({range, role_of_tag(name, whole), {text_.size(), text_.size()}});
      return;
    }
    if (!pairing.open.empty()) {
      pairing.last = pairing.open.back();
      pairing.open.pop_back();
    } else if (!starts_its_line(text_, range.begin)) {
      return;
    }
    // A closing tag in a comment or a string is followed by the real one, on a line of its own.
    if (pairing.last) {
      tags_[*pairing.last].closing = range;
    }
  }

  std::vector<Tag> finish() && {
    std::erase_if(tags_, [this](const Tag& tag) {
      return !tag.is_closed() && !starts_its_line(text_, tag.range.begin);
    });
    return std::move(tags_);
  }

 private:
  struct Pairing {
    std::vector<std::size_t> open;
    std::optional<std::size_t> last;
  };

  std::string_view text_;
  std::vector<Tag> tags_;
  std::map<std::string, Pairing> by_name_;
};

}  // namespace

std::vector<Tag> find_tags(std::string_view text, Budget& budget) {
  static const RE2 kTag(R"(</?[A-Za-z][\w:.-]*(?:=[\w."'-]+)?(?:\s+[\w:-]+ *=[^<>]*)?\s*>)",
                        RE2::Latin1);
  TagPairer pairer(text);
  for (std::optional<Range> tag = next_match(text, kTag, text.find('<'));
       tag && budget.spend(Budget::kLook); tag = next_match(text, kTag, tag->end)) {
    pairer.add(*tag);
  }
  return std::move(pairer).finish();
}

}  // namespace snipgate::prompts

#include "prompts/extract/placeholders.h"

#include <algorithm>
#include <set>
#include <utility>

#include "prompts/extract/python_text.h"
#include "prompts/extract/string_literal.h"
#include "prompts/extract/text_search.h"

namespace snipgate::prompts {
namespace {

constexpr std::string_view kPlaceholder = "PLACEHOLDER_";
constexpr std::size_t kLongestPlaceholder = 200;
// Longer code is refused unparsed.
constexpr std::size_t kLongestFilled = std::size_t{1} << 20;

const RE2& filled_pattern() {
  static const RE2 kFilled("(?:PLACEHOLDER_[A-Za-z0-9]*_)+", RE2::Latin1);
  return kFilled;
}

// No form has a private attribute, or a call other than of Jinja's common filters, so none can hold
// code that a rule would refuse.
std::optional<Slot> slot_at(std::string_view code, std::size_t at) {
  static const std::string kPath = R"([A-Za-z]\w*(?:\.[A-Za-z]\w*|\[[\w'" -]+\])*)";
  static const std::string kValue =
      R"([-~]? *[$.]?)" + kPath + R"((?:(?: *[-+*/~] *| or )(?:\d+|)" + kPath + "))*" +
      R"((?: *\| *(?:(?:default|d|join|indent|round|replace|truncate|tojson|format|int|map))"
      R"(\([^(){}\n]*\)|[a-z]\w*))* *[-~]?)";
  static const RE2 kCertain(R"(\{\{\{)" + kValue + R"(\}\}\}|\$?\{\{)" + kValue + R"(\}\}|\$\{ *)" +
                                kPath + R"( *\}|\$[A-Za-z]\w*|%\(\w+\)[\d.]*[sdrf]\b)",
                            RE2::Latin1);
  static const RE2 kField(R"(\{)" + kPath + R"((?:![rsa])?\})", RE2::Latin1);
  static const RE2 kPositional(R"(\{\d*(?:![rsa])?\}|\{\w*:[<>,.\d]*[dfs%]\}|%[\d.]*[sdrf]\b)",
                               RE2::Latin1);
  code = code.substr(0, at + kLongestPlaceholder);
  if (code[at] == 'P') {
    const auto name = code.substr(at).starts_with(kPlaceholder)
                          ? match_at(code, filled_pattern(), at)
                          : std::nullopt;
    return name ? std::optional(Slot{*name}) : std::nullopt;
  }
  if (const std::optional<Range> match = match_at(code, kCertain, at)) {
    return Slot{*match, SlotForm::kCertain};
  }
  if (code.substr(at).starts_with("{{")) {
    return Slot{{at, at + 1}, SlotForm::kDoubled};
  }
  if (const std::optional<Range> match = match_at(code, kField, at)) {
    return Slot{*match, SlotForm::kField};
  }
  const std::optional<Range> match = match_at(code, kPositional, at);
  return match ? std::optional(Slot{*match, SlotForm::kPositional}) : std::nullopt;
}

// Words only, so it cannot hold code either.
std::optional<Slot> gap_at(std::string_view code, std::size_t at, bool starts_line) {
  static const RE2 kGap(R"(<[A-Za-z](?:[\w ,'/-]*\w)?(?:\.\.\.)?>|<\.\.\.>|\xe2\x80\xa6)",
                        RE2::Latin1);
  static const RE2 kWords(R"(\[[A-Za-z][\w -]*\])", RE2::Latin1);
  static const RE2 kHere(R"((?i)(?:\.\.\. ?)?(?:(?:write|put|insert|your|the|python)[ _])*)"
                         R"((?:code|solution)[ _](?:goes[ _])?here(?: ?\.+)?)",
                         RE2::Latin1);
  static const RE2 kMore(R"((?:\.\.\.|\xe2\x80\xa6)\s*[)}])", RE2::Latin1);
  const char c = code[at];
  const char before = at == 0 ? ' ' : code[at - 1];
  if (is_ascii_word(before) || before == ')' || before == ']' ||
      !(starts_line || c == '<' || c == '[' || c == '.' || c == '\xe2')) {
    return std::nullopt;
  }
  code = code.substr(0, at + kLongestPlaceholder);
  if (match_at(code, kMore, at)) {
    return Slot{{at, at + 3}, SlotForm::kMore};
  }
  const RE2& pattern = c == '[' ? kWords : c == '<' || c == '\xe2' ? kGap : kHere;
  const std::optional<Range> match = match_at(code, pattern, at);
  return match && (c != '[' || is_prose(part_of(code, *match)))
             ? std::optional(Slot{*match, SlotForm::kGap})
             : std::nullopt;
}

class SlotFinder {
 public:
  explicit SlotFinder(std::string_view code) : code_(code) {}

  std::vector<Slot> find() && {
    while (at_ < code_.size()) {
      const char c = code_[at_];
      if (c == '#') {
        at_ = line_from(code_, at_).end;
      } else if (c == '"' || c == '\'') {
        take_string();
      } else if (!take_slot(code_, false)) {
        depth_ += c == '(' || c == '[' || c == '{' ? 1 : 0;
        depth_ -= c == ')' || c == ']' || c == '}' ? 1 : 0;
        starts_line_ = is_line_end(c) || (starts_line_ && (c == ' ' || c == '\t'));
        ++at_;
      }
    }
    return std::move(slots_);
  }

 private:
  bool take_slot(std::string_view text, bool in_string) {
    const char c = text[at_];
    std::optional<Slot> slot =
        c == '{' || c == '$' || c == '%' || c == 'P' ? slot_at(text, at_) : std::nullopt;
    if (!slot && !in_string && c != ' ') {
      slot = gap_at(text, at_, starts_line_);
    }
    if (!slot) {
      return false;
    }
    at_ = slot->range.end;
    slot->in_string = in_string;
    if (slot->form == SlotForm::kDoubled) {
      depth_ += in_string ? 0 : 1;
    } else if (starts_line_ && depth_ <= 0) {
      const std::size_t next = code_.find_first_not_of(" \t", at_);
      slot->is_statement = next >= code_.size() || is_line_end(code_[next]) || code_[next] == '#';
    }
    starts_line_ = false;
    slots_.push_back(*slot);
    return true;
  }

  void take_string() {
    starts_line_ = false;
    const std::optional<QuotedString> string = quoted_at(code_, at_);
    if (!string) {
      at_ = line_from(code_, at_).end;
      return;
    }
    const std::size_t prefix = std::min<std::size_t>(at_, 2);
    const std::string before = lower_case(code_.substr(at_ - prefix, prefix));
    const bool is_formatted = before == "fr" || (before.ends_with('f') && before != "if");
    for (at_ = string->body.begin; at_ < string->body.end && !is_formatted;) {
      at_ += take_slot(code_.substr(0, string->body.end), true) ? 0 : 1;
    }
    at_ = string->end;
  }

  std::string_view code_;
  std::size_t at_ = 0;
  int depth_ = 0;
  bool starts_line_ = true;
  std::vector<Slot> slots_;
};

// As `str.format` reads them.
TracedText with_single_braces(const TracedText& code) {
  const std::string& text = code.text();
  TracedText result;
  std::size_t from = 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if ((text[at] == '{' || text[at] == '}') && text[at - 1] == text[at]) {
      result.append(code, {from, at});
      from = ++at;
    }
  }
  result.append(code, {from, text.size()});
  return result;
}

}  // namespace

void append_placeholder(TracedText& text, std::string_view written, Range origin) {
  constexpr std::size_t kLongestName = 32;
  // As in `0.{{ n }}`, where it stands for digits.
  static const RE2 kNumber(R"((?:^|[^\w.])\d+\.?$)", RE2::Latin1);
  const std::string_view before = text.text();
  if (!before.empty() && (is_ascii_digit(before.back()) || before.back() == '.') &&
      has_match(before.substr(before.size() - std::min(before.size(), kLongestName)), kNumber)) {
    text.append_instead("0", origin);
    return;
  }
  std::string name(kPlaceholder);
  for (const char c : written.substr(0, kLongestName)) {
    if (is_ascii_word(c) && c != '_') {
      name += c;
    }
  }
  text.append_instead(name + "_", origin);
}

std::vector<std::string> placeholder_names(std::string_view code) {
  static const RE2 kName(R"(\b(?:[A-Za-z_]\w*)?PLACEHOLDER_[A-Za-z0-9]*_\w*)", RE2::Latin1);
  std::set<std::string> names;
  std::size_t at = code.size() > kLongestFilled ? code.size() : 0;
  while (const std::optional<Range> name = next_match(code, kName, at)) {
    names.emplace(part_of(code, *name));
    at = name->end;
  }
  return {names.begin(), names.end()};
}

std::vector<Slot> find_slots(std::string_view code) {
  return code.size() > kLongestFilled ? std::vector<Slot>() : SlotFinder(code).find();
}

TracedText with_slots_filled(const TracedText& code, const std::vector<Slot>& slots) {
  TracedText filled;
  std::size_t at = 0;
  for (const Slot& slot : slots) {
    if (slot.form != SlotForm::kFilled && slot.form != SlotForm::kDoubled) {
      filled.append(code, {at, slot.range.begin});
      if (slot.form != SlotForm::kMore) {
        append_placeholder(filled, part_of(code.text(), slot.range), code.origin(slot.range));
      }
      at = slot.range.end;
    }
  }
  filled.append(code, {at, code.text().size()});
  return filled;
}

TracedText with_placeholders_filled(const TracedText& code) {
  std::vector<Slot> all = find_slots(code.text());
  std::erase_if(all, [](const Slot& it) { return it.in_string || it.form == SlotForm::kFilled; });
  if (all.empty()) {
    return code;
  }
  std::vector<Slot> gaps = all;
  std::erase_if(gaps, [](const Slot& it) {
    return (it.form == SlotForm::kField || it.form == SlotForm::kPositional) && !it.is_statement;
  });
  std::vector<Slot> certain = all;
  std::erase_if(certain,
                [](const Slot& it) { return it.form != SlotForm::kCertain && !it.is_statement; });
  // A set of sets or dicts fails when it runs, so doubled braces are those of a format template.
  const bool doubled =
      std::ranges::any_of(all, [](const Slot& it) { return it.form == SlotForm::kDoubled; });
  std::size_t tried = SIZE_MAX;
  for (const std::vector<Slot>* slots : {&certain, &gaps, &all}) {
    if (std::exchange(tried, slots->size()) == slots->size() && slots != &all) {
      continue;
    }
    TracedText filled = with_slots_filled(code, *slots);
    if (doubled || slots == &all) {
      if (TracedText single = with_single_braces(filled); may_be_python(dedented(single).text())) {
        return single;
      }
    }
    if (may_be_python(dedented(filled).text())) {
      return filled;
    }
  }
  return with_slots_filled(code, certain);
}

bool is_program_once_filled(const TracedText& code) {
  return is_python_program(with_placeholders_filled(code).text());
}

std::optional<TracedText> without_joined_placeholders(const TracedText& code) {
  const std::string& text = code.text();
  TracedText result;
  std::size_t at = 0;
  for (const Slot& slot : find_slots(text)) {
    const Range range = slot.range;
    if (slot.form == SlotForm::kFilled && !slot.in_string &&
        ((range.begin > 0 && is_ascii_word(text[range.begin - 1])) ||
         is_ascii_word(text[range.end]))) {
      result.append(code, {at, range.begin});
      at = range.end;
    }
  }
  if (at == 0) {
    return std::nullopt;
  }
  result.append(code, {at, text.size()});
  return result;
}

bool has_an_omission(std::string_view code) {
  static const RE2 kOmission(
      R"((?im)(?:^|\r)[ \t]*(?:\.\.\.[ \t]*(?:[#\r]|$)|#[ \t]*(?:\.\.\.|.*\bcode (?:goes )?here)))",
      RE2::Latin1);
  return has_match(code, kOmission) || (std::ranges::any_of(find_slots(code),
                                                            [](const Slot& it) {
                                                              return it.form == SlotForm::kGap ||
                                                                     it.form == SlotForm::kMore;
                                                            }) &&
                                        !may_be_python(code));
}

bool is_only_placeholders(std::string_view code) {
  static const RE2 kNothing(R"(^(?:\s|#[^\r\n]*(?:[\r\n]|$))*$)", RE2::Latin1);
  std::size_t at = 0;
  for (const Slot& slot : find_slots(code)) {
    if (!slot.is_statement || !has_match(part_of(code, {at, slot.range.begin}), kNothing)) {
      return false;
    }
    at = slot.range.end;
  }
  return at > 0 && has_match(code.substr(at), kNothing);
}

}  // namespace snipgate::prompts

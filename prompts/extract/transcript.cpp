#include "prompts/extract/transcript.h"

#include <algorithm>
#include <utility>

#include "analyzer/source/encoding.h"
#include "analyzer/source/lexer.h"
#include "prompts/extract/blocks.h"
#include "prompts/extract/document.h"
#include "prompts/extract/placeholders.h"
#include "prompts/extract/pseudo_code.h"
#include "prompts/extract/python_text.h"
#include "prompts/extract/string_literal.h"
#include "prompts/extract/text_search.h"

namespace snipgate::prompts {
namespace {

// Statements are checked together, for their imports, but within the least size limit of a profile.
constexpr std::size_t kLongestJoined = 2000;
constexpr std::size_t kMostStatementLines = 400;

Range content_of_line(std::string_view text, std::size_t at) {
  return trimmed_range(text, line_from(text, at));
}

std::size_t start_of_next_line(std::string_view text, std::size_t at) {
  return after_line(text, line_from(text, at));
}

std::size_t length_of_match(std::string_view text, const RE2& pattern) {
  return match_at(text, pattern, 0).value_or(Range()).end;
}

std::size_t session_sign_length(std::string_view line) {
  static const RE2 kSign(R"(>>> ?|In ?\[[\d *]*\]: ?)", RE2::Latin1);
  return line.starts_with(">>>") || line.starts_with("In") ? length_of_match(line, kSign) : 0;
}

// Appends the input that starts on the line at `at`, and gives the start of the next line.
std::size_t append_typed(TracedText& typed, const TracedText& source, std::string_view text,
                         std::size_t at) {
  static const RE2 kContinuation(R"(\.\.\.+:? ?)", RE2::Latin1);
  Range line = content_of_line(text, at);
  for (std::size_t sign = session_sign_length(part_of(text, line)); sign > 0;
       sign = length_of_match(part_of(text, line), kContinuation)) {
    at = start_of_next_line(text, line.end);
    typed.append(source, {line.begin + sign, at});
    line = content_of_line(text, at);
  }
  return at;
}

bool is_left_open(std::string_view code) {
  static const RE2 kTripleQuote(R"(^\w{0,2}(?:"""|'{3}))", RE2::Latin1);
  if (find_forbidden_bytes(code)) {
    return false;
  }
  const Tokens tokens = tokenize(code, {.max_nesting = SIZE_MAX});
  return code.ends_with('\\') || tokens.precedence == Precedence::kUnclosed ||
         (tokens.finding && has_match(code.substr(tokens.finding->span.begin), kTripleQuote));
}

class TranscriptReader {
 public:
  TranscriptReader(const TracedText& source, Range part, const TranscriptOptions& options,
                   Budget& budget)
      : source_(source),
        text_(part_of(source.text(), {0, part.end})),
        begin_(part.begin),
        at_(part.begin),
        options_(options),
        budget_(budget),
        reads_lines_(options.is_example &&
                     (!options.is_reply || has_an_import(part_of(text_, part)))) {}

  FoundCode read() && {
    while (at_ < text_.size() && !budget_.is_spent()) {
      read_line();
    }
    flush();
    read_strings();
    return std::move(found_);
  }

 private:
  void read_line() {
    const Range line = content_of_line(text_, at_);
    const std::string_view content = part_of(text_, line);
    if (session_sign_length(content) > 0 && (options_.is_example || !options_.is_reply)) {
      take_input();
      return;
    }
    const std::size_t label = action_label_length(content);
    if (label > 0) {
      flush();
      in_action_ = true;
      has_action_ =
          has_action_ || lower_case(content.substr(0, label)).find("input") != std::string::npos;
    }
    const Range rest = trimmed_range(
        text_,
        {line.begin + label, line.begin + std::min(content.size(), content.find("<|eo", label))});
    if (rest.begin < rest.end && (in_action_ || reads_lines_) && budget_.spend(Budget::kLook)) {
      if (take_statement(rest) || take_after_speaker(rest) || take_quoted(rest)) {
        return;
      }
      const bool is_code =
          take_pseudo_code(rest) || (label == 0 && content[0] >= 'a' && !is_prose(content));
      in_action_ =
          in_action_ && (is_code || content.starts_with('#') || content.starts_with("----"));
    }
    at_ = start_of_next_line(text_, line.end);
  }

  // As in the ReAct format and Llama's, and before a listing in AsciiDoc and Org.
  static std::size_t action_label_length(std::string_view line) {
    static const RE2 kLabel(
        R"((?i)\**(?:action|tool)[ _]?(?:\d+ )?input(?: \d+)?\**:\**|\[source, *python.*|)"
        R"(#\+begin_src +python.*|\**(?:python )?code\**:\**|\[python\]|<\|python_tag\|>)",
        RE2::Latin1);
    constexpr std::string_view kFirst = "*AaTtCcPp[#<";
    return !line.empty() && kFirst.find(line[0]) != std::string_view::npos
               ? length_of_match(line, kLabel)
               : 0;
  }

  void take_input() {
    TracedText typed;
    at_ = append_typed(typed, source_, text_, at_);
    const std::string_view code = trimmed(typed.text());
    // Markdown quotes with `>>>` too.
    if (budget_.spend_on_code(code) &&
        (is_program_once_filled(typed) || code.starts_with('!') || code.starts_with('%') ||
         (opens_as_python(code) && !is_prose(code)))) {
      join(typed);
    }
  }

  // Also after a bullet, and after a keyword that is valid only in a function.
  std::size_t speaker_length(Range line) const {
    static const RE2 kSpeaker(R"((?:(?:[-*>]|\d+[.)]) +)*(?:\**[A-Za-z][\w ]{0,24}\**:\**[ \t]+|)"
                              R"(<!\[CDATA\[|(?:[\w, ]+= *)?await +|return +)?)",
                              RE2::Latin1);
    return length_of_match(part_of(text_, line), kSpeaker);
  }

  bool take_after_speaker(Range line) {
    const std::size_t length = speaker_length(line);
    return length > 0 && take_statement({line.begin + length, line.end});
  }

  // `Action Input: "print(1)"`, or the same in backticks, also as a model's whole turn.
  bool take_quoted(Range line) {
    static const RE2 kModel(R"((?i)\**(?:assistant|ai|model|answer|a)\**:\** +`)", RE2::Latin1);
    const std::size_t turn = length_of_match(part_of(text_, line), kModel);
    line.begin += turn > 0 ? turn - 1 : 0;
    const char quote = text_[line.begin];
    if ((!in_action_ && turn == 0) || line.end - line.begin < 3 || text_[line.end - 1] != quote ||
        (quote != '"' && quote != '\'' && quote != '`')) {
      return false;
    }
    const TracedText code = decoded(source_, {line.begin + 1, line.end - 1});
    if (!budget_.spend_on_code(code.text()) || !is_program_once_filled(code)) {
      return false;
    }
    join(code);
    at_ = start_of_next_line(text_, line.end);
    return true;
  }

  bool take_statement(Range line) {
    const std::string_view first = part_of(text_, line);
    if (!may_start_a_statement(first)) {
      return false;
    }
    const std::size_t margin = content_of_line(text_, at_).begin - at_;
    const std::size_t end = statement_end(line, margin);
    TracedText code;
    code.append(source_, line);
    for (std::size_t at = line.end; at < end;) {
      const std::size_t next = start_of_next_line(text_, at);
      code.append(source_, {at, next});
      at = next + std::min(margin, content_of_line(text_, next).begin - next);
      const std::size_t stop = std::min(end, line_from(text_, at).end);
      code.append(source_, {std::min(at, stop), stop});
      at = std::max(at, stop);
    }
    if (code.text().ends_with("]]>")) {
      code = cut(code, {0, code.text().size() - 3});
    }
    code = without_entities(std::move(code));
    if (!budget_.spend_on_code(code.text()) || !is_program_once_filled(code)) {
      budget_.spend_on_failed_parse(code.text());
      return false;
    }
    join(code);
    at_ = start_of_next_line(text_, end);
    return true;
  }

  // A statement goes on while a bracket or a string is open, and over the lines of its body.
  std::size_t statement_end(Range first, std::size_t margin) {
    static const RE2 kClause(R"(^(?:else|elif|except|finally)\b)", RE2::Latin1);
    static const RE2 kHeader(R"(^@|:\s*(?:#.*)?$)", RE2::Latin1);
    bool has_body = has_match(part_of(text_, first), kHeader);
    std::string code(part_of(text_, first));
    Range last = first;
    std::size_t at = start_of_next_line(text_, first.end);
    for (std::size_t count = 0; count < kMostStatementLines && at < text_.size(); ++count) {
      const Range line = content_of_line(text_, at);
      const std::string_view content = part_of(text_, line);
      if (!content.empty()) {
        const bool in_body = has_body && (line.begin - at > margin || text_[last.begin] == '@' ||
                                          has_match(content, kClause));
        if (!in_body && !(budget_.spend(code.size() / Budget::kLook) && is_left_open(code))) {
          break;
        }
        has_body = has_body || has_match(content, kHeader);
        code.append("\n").append(content);
        last = line;
      }
      at = start_of_next_line(text_, line.end);
    }
    return last.end;
  }

  bool take_pseudo_code(Range line) {
    static const RE2 kInstall(R"(^[!%]pip\d? +install\b)", RE2::Latin1);
    line.begin += speaker_length(line);
    const std::string_view content = part_of(text_, line);
    if (has_match(content, kInstall)) {
      join(cut(source_, line));
      return true;
    }
    if (options_.is_reply || !is_pseudo_code(content) || !budget_.spend_on_code(content)) {
      return false;
    }
    // It counts if it breaks a rule.
    if (TracedText code = imports_and_calls_in(source_, line); !code.text().empty()) {
      add_partial(std::move(code));
      found_.blocks.back().is_speculative = true;
    }
    if (to_ascii_lower(content[0]) == content[0] && !std::exchange(has_noted_, true)) {
      found_.blocks.push_back(unchecked_block(source_.origin(line),
                                              "This line is not valid Python, so only its imports "
                                              "and the functions that it calls were checked"));
    }
    return true;
  }

  void join(const TracedText& code) {
    if (joined_.text().size() + code.text().size() > kLongestJoined) {
      flush();
    }
    const std::size_t size = code.text().size();
    joined_.append(code, {0, size});
    if (!code.text().ends_with('\n')) {
      joined_.append_instead("\n", code.origin({size, size}));
    }
  }

  void flush() {
    if (!joined_.text().empty()) {
      add_partial(std::exchange(joined_, {}));
    }
  }

  void add_partial(TracedText code) {
    found_.blocks.push_back(whole_block(std::move(code)));
    found_.blocks.back().is_partial = true;
  }

  // The values of a tool call. An example of one is often not valid JSON, so it is not parsed.
  void read_strings() {
    static const RE2 kAnyKey(R"(\w+["']?[ \t]*[:=][ \t]*["'])", RE2::Latin1);
    static const RE2 kToolKey(R"(\b(?:code|python|action_input|arguments)["][ \t]*:[ \t]*["])",
                              RE2::Latin1);
    const bool is_call = options_.is_example || has_action_;
    if (!is_call && options_.is_reply) {
      return;
    }
    std::size_t at = begin_;
    while (const std::optional<Range> key = next_match(text_, is_call ? kAnyKey : kToolKey, at)) {
      const std::optional<QuotedString> string = quoted_at(text_, key->end - 1);
      at = string ? string->end : line_from(text_, key->end).end;
      if (!budget_.spend(Budget::kLook + (at - key->end) / Budget::kLook)) {
        return;
      }
      if (string) {
        const std::string_view name = part_of(text_, *key);
        read_string(meaning_of_key(name.substr(0, name.find_first_of("\"':= \t"))),
                    dedented(decoded(source_, string->body)));
      }
    }
  }

  void read_string(KeyMeaning key, TracedText value) {
    const std::string_view text = value.text();
    const bool may_be_code =
        key != KeyMeaning::kProse || has_action_ || !options_.is_reply || has_an_import(text);
    if (may_be_code && may_be_bare_code(text) && budget_.spend_on_code(text) &&
        (is_program_once_filled(value) || (key == KeyMeaning::kCode && is_broken_program(text)))) {
      add_partial(std::move(value));
    } else if (text.find_first_of("`<{\n") != std::string_view::npos) {
      add_found(found_, options_.scan_string(value));
    }
  }

  const TracedText& source_;
  std::string_view text_;
  std::size_t begin_;
  std::size_t at_;
  const TranscriptOptions& options_;
  Budget& budget_;
  bool reads_lines_;
  // After a label, until the first line that is no code.
  bool in_action_ = false;
  bool has_action_ = false;
  bool has_noted_ = false;
  TracedText joined_;
  FoundCode found_;
};

}  // namespace

FoundCode code_in_transcript(const TracedText& source, Range part, const TranscriptOptions& options,
                             Budget& budget) {
  return TranscriptReader(source, part, options, budget).read();
}

bool starts_a_session(std::string_view text) { return session_sign_length(trimmed(text)) > 0; }

std::optional<TracedText> typed_lines(const TracedText& session) {
  const std::string_view text = session.text();
  TracedText typed;
  for (std::size_t at = 0; at < text.size();) {
    at = std::max(append_typed(typed, session, text, at), start_of_next_line(text, at));
  }
  return typed.text().empty() ? std::nullopt : std::optional(std::move(typed));
}

}  // namespace snipgate::prompts

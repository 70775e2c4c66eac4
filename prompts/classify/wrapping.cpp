#include "prompts/classify/wrapping.h"

#include <algorithm>

#include "prompts/classify/code.h"
#include "prompts/classify/pattern.h"
#include "prompts/classify/text.h"

namespace snipgate::pastes {
namespace {

// The lines that were typed, without their prompts.
std::string typed_lines(std::string_view text, std::string_view prompt, std::string_view more) {
  std::string typed;
  while (!text.empty()) {
    const std::string_view line = trim(take_line(text));
    for (const std::string_view start : {prompt, more}) {
      if (line.starts_with(start)) {
        typed.append(line.substr(start.size())).push_back('\n');
      }
    }
  }
  return typed;
}

}  // namespace

std::optional<Fence> find_fence(std::string_view text) {
  static const Pattern span("`[^`]+`|```[^`\r\n]+```");
  if (const std::string_view whole = trim(text); whole.starts_with('`') && span.is(whole)) {
    const std::size_t ticks = whole.find_first_not_of('`');
    return Fence{"", whole.substr(ticks, whole.size() - 2 * ticks), true};
  }
  for (bool first = true; !text.empty(); first = false) {
    const std::string_view line = trim(take_line(text));
    if (!line.starts_with("```") && !line.starts_with("~~~")) {
      continue;
    }
    std::string_view tag = line.substr(std::min(line.find_first_not_of("`~{ "), line.size()));
    constexpr std::size_t kLongestTag = 32;
    tag = tag.substr(0, std::min(tag.find_first_of(" ,}:"), kLongestTag));
    std::string_view end = text;
    for (std::string_view rest = text;
         !rest.empty() && !trim(take_line(rest)).starts_with(line.substr(0, 3));) {
      end = rest;
    }
    return Fence{lower_case(tag), text.substr(0, text.size() - end.size()), first};
  }
  return std::nullopt;
}

std::optional<Verdict> read_tag(std::string_view tag) {
  static const WordSet python("ipython py py3 pycon python python3");
  static const WordSet javascript("cjs javascript js jsx mjs node");
  static const WordSet foreign(
      "bash c c# c++ cpp cs csharp css go haskell html java julia kotlin "
      "lua matlab perl php powershell ruby rust scala sh shell sql swift "
      "toml ts tsx typescript xml yaml yml zsh");
  if (python.has(tag) || javascript.has(tag) || tag == "r") {
    return Verdict{Kind::kCode, "fence", tag == "r" ? kR : python.has(tag) ? kPython : kJavaScript};
  }
  if (foreign.has(tag)) {
    return Verdict{Kind::kNone, "other-language"};
  }
  return std::nullopt;
}

std::optional<Verdict> read_transcript(std::string_view text) {
  static const Pattern ipython(R"(^(?:In ?\[[\d ]*\]:|Python \d.*\r?\n(?:.*\r?\n)?>>> ))");
  static const Pattern answer_of_r(R"((?m)^ *\[1\] )");
  // Mail quotes with the same marks, so what was typed must not be words.
  static const Pattern words(R"((?m)^[A-Za-z']+,? [A-Za-z']+\b)");
  const auto transcript = [](std::string_view language) {
    return Verdict{Kind::kCode, "transcript", language};
  };
  text = trim(text);
  if (text.starts_with(">>> ")) {
    const std::string typed = typed_lines(text, ">>> ", "... ");
    if (!words.is_in(typed) || !read_code(typed).language.empty()) {
      return transcript(kPython);
    }
  } else if (text.starts_with("> ")) {
    const std::string_view language = read_code(typed_lines(text, "> ", "+ ")).language;
    if (answer_of_r.is_in(text)) {
      return transcript(kR);
    }
    if (!language.empty()) {
      // Python has no such prompt.
      return transcript(language == kJavaScript ? kJavaScript : kR);
    }
  } else if (ipython.is_in(text)) {
    return transcript(kPython);
  }
  return std::nullopt;
}

}  // namespace snipgate::pastes

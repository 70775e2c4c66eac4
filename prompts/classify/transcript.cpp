#include "prompts/classify/transcript.h"

#include "prompts/classify/code.h"
#include "prompts/classify/dialects.h"
#include "prompts/classify/regex.h"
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

std::optional<Classification> read_transcript(std::string_view text) {
  static const Regex ipython(R"(^(?:In ?\[[\d ]*\]:|Python \d.*\r?\n(?:.*\r?\n)?>>> ))");
  static const Regex answer_of_r(R"((?m)^ *\[1\] )");
  // Mail quotes with the same marks, so what was typed must not be words.
  static const Regex words(R"((?m)^[A-Za-z']+,? [A-Za-z']+\b)");
  const auto transcript = [](std::string_view language) {
    return Classification{PasteKind::kCode, std::string(language), "transcript"};
  };
  text = trim(text);
  if (text.starts_with(">>> ")) {
    const std::string typed = typed_lines(text, ">>> ", "... ");
    if (!words.found_in(typed) || !read_code(typed).language.empty()) {
      return transcript(kPython);
    }
  } else if (text.starts_with("> ")) {
    const std::string_view language = read_code(typed_lines(text, "> ", "+ ")).language;
    if (answer_of_r.found_in(text)) {
      return transcript(kR);
    }
    if (!language.empty()) {
      // Python has no such prompt.
      return transcript(language == kJavaScript ? kJavaScript : kR);
    }
  } else if (ipython.found_in(text)) {
    return transcript(kPython);
  }
  return std::nullopt;
}

}  // namespace snipgate::pastes

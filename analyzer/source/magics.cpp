#include "analyzer/source/magics.h"

#include <re2/re2.h>

#include <array>
#include <vector>

#include "analyzer/source/lexer.h"
#include "analyzer/source/text.h"
#include "base/re2_text.h"

namespace snipgate {
namespace {

// A host may hand the original text to a real IPython, which evaluates `{...}` and `$name` in a
// magic's line, comment included, and the value of a `%config`. So only constants pass.
bool is_harmless(std::string_view line) {
  static const RE2 kHarmless(
      R"((?:%matplotlib(?:[ \t]+\w+)?)"
      R"(|%(?:re)?load_ext[ \t]+autoreload)"
      R"(|%autoreload(?:[ \t]+\w+)?)"
      R"(|%%time)"
      R"(|%config[ \t]+(?:InlineBackend|Completer|IPCompleter)\.\w+[ \t]*=)"
      R"((?:'[\w.,:# -]*'|"[\w.,:# -]*"|[\d.]+|True|False|None|[ \t,:(){}\[\]])+))"
      R"((?:[ \t]+#[^{$\\]*|[ \t]*))");
  return RE2::FullMatch(re2_text(line), kHarmless);
}

// What `%time STATEMENT` or `%timeit STATEMENT` becomes. IPython ends the statement with the line,
// so it must end there.
std::optional<std::string> untimed(std::string_view line) {
  static const RE2 kTimed(R"(%time(it(?:[ \t]+(?:-[nrp][ \t]*\d+|-[qct]))*)?[ \t]+([^-#\s].*))");
  static const RE2 kCompound(R"((?:async|class|def|for|if|while|with)\b)");
  // IPython takes such a word for an option, wherever it stands. A closing quote can end a word.
  static const RE2 kOption(R"(\s--|['"]--[^'"])");
  std::string repeats;
  std::string statement;
  if (!RE2::FullMatch(re2_text(line), kTimed, &repeats, &statement) ||
      RE2::PartialMatch(re2_text(line), kOption) ||
      tokenize(statement, {.max_nesting = SIZE_MAX}).finding) {
    return std::nullopt;
  }
  if (re2::StringPiece start(statement); RE2::Consume(&start, kCompound)) {
    return repeats.empty() ? std::optional(statement) : std::nullopt;
  }
  // IPython forgets the names that `%timeit` binds. Under an `if`, the check allows for that.
  std::string prefix = repeats.empty() ? "pass;" : "if 1:";
  // This way the statement keeps its columns.
  prefix.resize(line.size() - statement.size(), ' ');
  return prefix + statement;
}

bool has_a_line_that_starts_with_percent(std::string_view text) {
  for (std::size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%', at + 1)) {
    const std::size_t before = text.substr(0, at).find_last_not_of(" \t\f");
    if (before == std::string_view::npos || text[before] == '\n') {
      return true;
    }
  }
  return false;
}

constexpr std::string_view kNotPython = "A magic is not Python, and cannot be checked.";
constexpr std::string_view kNoShell = "There is no shell here.";

struct Refusal {
  // Matches the start of the command.
  RE2 pattern;
  Wording wording;
};

}  // namespace

std::optional<std::string> without_harmless_magics(std::string_view text) {
  if (!has_a_line_that_starts_with_percent(text)) {
    return std::nullopt;
  }
  std::string python;
  std::size_t done = 0;
  for (const MagicLine& magic : find_magic_lines(text)) {
    const std::string_view line = part_of(text, {magic.span.begin, magic.span.end});
    // In a definition, IPython would not bind the statement's names where Python does.
    std::optional<std::string> instead = magic.in_definition ? std::nullopt : untimed(line);
    if (is_harmless(line)) {
      instead.emplace(magic.opens_block ? "pass" : "").resize(line.size(), ' ');
    }
    // The lexer will refuse this line, and what follows may be in the magic's own language.
    if (!instead) {
      break;
    }
    python.append(part_of(text, {done, magic.span.begin})).append(*instead);
    done = magic.span.end;
  }
  return done == 0 ? std::nullopt : std::optional(python.append(text.substr(done)));
}

std::optional<Wording> refusal_of_magic(std::string_view command) {
  // The first that matches is taken.
  static const std::array<Refusal, 11> kRefusals = {{
      {R"(%%?(?:pip|conda|mamba|micromamba|uv)\b|(?:pip3?|conda) +install +[-\w'"])"
       R"(|!+ *(?:sudo +)?(?:\S+ +-m +)?(?:pip3?|conda|mamba|micromamba|uv|apt|apt-get)\b)",
       {"Packages cannot be installed or listed here.", "Remove every such line."}},
      {R"(!+ *(?:wget|curl|git)\b)", {kNoShell, "Remove the line, and use the data supplied."}},
      {R"(!+ *[\w./~${"']|%%?(?:bash|sh|script|system|sx|sc)\b)"
       R"(|%(?:ls|ll|cd|pwd|cat|cp|mv|rm|mkdir|env|set_env)\b)",
       {kNoShell,
        "Do it in Python. Where the policy allows files, `os.listdir()` lists them, and `open()` "
        "reads or writes one."}},
      {R"(%%?(?:time|timeit|prun|lprun|memit)\b)",
       {kNotPython,
        "Write the statement without it. To time it, subtract two readings of "
        "`time.perf_counter()`."}},
      {R"(%%(?:writefile|file)\b)",
       {kNotPython, R"(Where the policy allows files, use `open(name, "w").write(text)`.)"}},
      {R"(%(?:run|load|loadpy)\b)", {kNotPython, "Send the code itself."}},
      {R"(%pylab\b)", {kNotPython, "Import each module that you use."}},
      {R"(%%capture\b)", {kNotPython, "Remove this line, and keep the code below it."}},
      {R"(%%(?:html|HTML|markdown|latex|svg)\b)", {kNotPython, "Print the text."}},
      {R"(%(?:matplotlib|config|autoreload)\b)", {kNotPython, "Remove it: nothing here needs it."}},
      {R"(%%?[A-Za-z])", {kNotPython, "Remove it, or write it as Python."}},
  }};
  for (const Refusal& refusal : kRefusals) {
    if (re2::StringPiece start = re2_text(command); RE2::Consume(&start, refusal.pattern)) {
      return refusal.wording;
    }
  }
  return std::nullopt;
}

std::optional<Wording> refusal_of_question(std::string_view line) {
  static const RE2 kQuestion(R"([ \t]*(?:\?\??[ \t]*[\pL\w.*]+|[\pL\w.*]+\?\??)[ \t]*(?:#.*)?)");
  if (!RE2::FullMatch(re2_text(line), kQuestion)) {
    return std::nullopt;
  }
  return Wording{"`?` asks IPython for help, and is not Python.",
                 "Remove the line. To look at a value, print it."};
}

}  // namespace snipgate

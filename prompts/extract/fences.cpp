#include "prompts/extract/fences.h"

#include <algorithm>

#include "prompts/extract/lines.h"

namespace snipgate::prompts {
namespace {

constexpr std::size_t kShortestFence = 3;
constexpr std::size_t kTabStop = 4;

// Takes spaces and tabs off the line while `column` stays within `most`.
void skip_indentation(std::string_view text, Range& line, std::size_t& column,
                      std::size_t most = SIZE_MAX) {
  for (; line.begin < line.end; ++line.begin) {
    const char c = text[line.begin];
    const std::size_t next = c == '\t' ? (column / kTabStop + 1) * kTabStop : column + 1;
    if ((c != ' ' && c != '\t') || next > most) {
      return;
    }
    column = next;
  }
}

bool skip_quote_mark(std::string_view text, Range& line) {
  const std::string_view rest = part_of(text, line);
  const std::size_t mark = rest.find_first_not_of(" \t");
  if (mark == std::string_view::npos || rest[mark] != '>') {
    return false;
  }
  line.begin += mark + (rest.substr(mark).starts_with("> ") ? 2 : 1);
  return true;
}

std::size_t list_marker_length(std::string_view line) {
  const std::size_t digits = std::min(line.find_first_not_of("0123456789"), line.size());
  const std::string_view signs = digits > 0 ? ".)" : "-+*";
  return digits + 1 < line.size() && signs.find(line[digits]) != std::string_view::npos &&
                 (line[digits + 1] == ' ' || line[digits + 1] == '\t')
             ? digits + 1
             : 0;
}

std::size_t run_length(std::string_view line, char sign) {
  return std::min(line.find_first_not_of(sign), line.size());
}

}  // namespace

std::string language_in(std::string_view info) {
  std::string word = lower_case(trimmed(info));
  for (const std::string_view directive : {"{code-cell}", "{code-block}", "{code}"}) {
    word.erase(0, word.starts_with(directive) ? directive.size() : 0);
  }
  word.erase(0, word.find_first_not_of(" {."));
  word.erase(0, word.starts_with("language-") ? word.find('-') + 1 : 0);
  return word.substr(0, word.find_first_of(" \t,:;{}=\"'"));
}

bool is_python_language(std::string_view language) {
  return language.starts_with("python") || language.starts_with("ipython") || language == "py" ||
         language == "py3" || language == "pycon" || language == "tool_code" ||
         language.ends_with(".py");
}

std::optional<Fence> fence_opened_by(std::string_view text, Range line) {
  Fence fence;
  for (std::size_t before = SIZE_MAX; before != line.begin;) {
    before = line.begin;
    if (skip_quote_mark(text, line)) {
      ++fence.quotes;
      fence.indent = 0;
    }
    skip_indentation(text, line, fence.indent);
    const std::size_t marker = list_marker_length(part_of(text, line));
    line.begin += marker;
    fence.indent += marker;
  }
  const std::string_view rest = part_of(text, line);
  const char sign = rest.starts_with('~') ? '~' : '`';
  const std::size_t length = run_length(rest, sign);
  if (length < kShortestFence ||
      (sign == '`' && rest.find('`', length) != std::string_view::npos)) {
    return std::nullopt;
  }
  fence.run = {line.begin, line.begin + length};
  fence.language = language_in(rest.substr(length));
  return fence;
}

FencedText read_fence(const TracedText& source, const Fence& fence, std::size_t begin) {
  const std::string_view text = source.text();
  const std::string_view run = part_of(text, fence.run);
  FencedText fenced{.next = begin};
  // The run at the end of a line of code closes the fence, if nothing else does.
  struct Cut {
    std::size_t body_size;
    std::size_t next;
  };
  std::optional<Cut> cut;
  while (fenced.next < text.size()) {
    Range line = line_from(text, fenced.next);
    for (std::size_t quote = 0; quote < fence.quotes; ++quote) {
      if (!skip_quote_mark(text, line)) {
        return fenced;
      }
    }
    Range bare = line;
    std::size_t indent = 0;
    skip_indentation(text, bare, indent);
    const std::string_view rest = part_of(text, bare);
    if (rest.starts_with(run) && indent <= std::max(fence.indent, kTabStop - 1)) {
      const std::string_view info = trimmed(rest.substr(run_length(rest, run[0])));
      // Some agents have the model write a tag there, such as <end_code>.
      if (info.empty() || info.starts_with('<')) {
        fenced.closed = true;
        fenced.next = info.empty() ? after_line(text, line)
                                   : static_cast<std::size_t>(info.data() - text.data());
        return fenced;
      }
      // A fence that was left open would take this one's end for its own, and hide its code.
      if (!is_python_language(fence.language) && is_python_language(language_in(info))) {
        return fenced;
      }
    }
    indent = 0;
    skip_indentation(text, line, indent, fence.indent);
    fenced.next = after_line(text, line);
    if (const std::string_view code = trimmed(rest); code.ends_with(run) && code != run) {
      const std::size_t end = bare.begin + rest.rfind(run);
      cut = {fenced.body.text().size() + end - line.begin, end + run.size()};
    }
    fenced.body.append(source, {line.begin, fenced.next});
  }
  if (cut) {
    TracedText body;
    body.append(fenced.body, {0, cut->body_size});
    return {std::move(body), true, cut->next};
  }
  return fenced;
}

TracedText dedented(const TracedText& source) {
  const std::string_view text = source.text();
  std::optional<std::string_view> margin;
  for (Range line = line_from(text, 0); line.begin < text.size();
       line = line_from(text, after_line(text, line))) {
    const std::string_view content = part_of(text, line);
    if (const std::size_t own = content.find_first_not_of(" \t"); own != std::string_view::npos) {
      std::string_view shared = margin.value_or(content.substr(0, own));
      while (!content.starts_with(shared)) {
        shared.remove_suffix(1);
      }
      margin = shared;
    }
  }
  TracedText result;
  for (Range line = line_from(text, 0); line.begin < text.size();
       line = line_from(text, after_line(text, line))) {
    result.append(source, {std::min(line.begin + margin.value_or("").size(), line.end),
                           after_line(text, line)});
  }
  return result;
}

std::optional<TracedText> typed_lines(const TracedText& session) {
  const std::string_view text = session.text();
  std::optional<TracedText> typed;
  bool continues = false;
  for (Range line = line_from(text, 0); line.begin < text.size();
       line = line_from(text, after_line(text, line))) {
    std::size_t indent = 0;
    skip_indentation(text, line, indent);
    const std::string_view content = part_of(text, line);
    continues = content.starts_with(">>>") || (continues && content.starts_with("..."));
    if (continues) {
      if (!typed) {
        typed.emplace();
      }
      typed->append(session, {line.begin + (content.substr(3).starts_with(' ') ? 4 : 3),
                              after_line(text, line)});
    }
  }
  return typed;
}

}  // namespace snipgate::prompts

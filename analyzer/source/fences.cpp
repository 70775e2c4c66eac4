#include "analyzer/source/fences.h"

#include <algorithm>

namespace snipgate {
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

bool skip_quote_marks(std::string_view text, const Fence& fence, Range& line) {
  std::size_t skipped = 0;
  while (skipped < fence.quotes && skip_quote_mark(text, line)) {
    ++skipped;
  }
  return skipped == fence.quotes;
}

}  // namespace

std::string_view fence_marker(std::string_view text) {
  text = text.substr(0, text.find_first_not_of(text.starts_with('~') ? '~' : '`'));
  return text.size() >= kShortestFence ? text : "";
}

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
    const std::size_t bullet = list_marker_length(part_of(text, line));
    line.begin += bullet;
    fence.indent += bullet;
  }
  const std::string_view marker = fence_marker(part_of(text, line));
  const std::string_view info = part_of(text, line).substr(marker.size());
  if (marker.empty() || (marker[0] == '`' && info.find('`') != std::string_view::npos)) {
    return std::nullopt;
  }
  fence.marker = {line.begin, line.begin + marker.size()};
  fence.language = language_in(info);
  return fence;
}

FenceBody read_fence(std::string_view text, const Fence& fence, std::size_t begin) {
  const std::string_view marker = part_of(text, fence.marker);
  // A marker at the end of a line of code closes the fence, if nothing else does.
  FenceBody fallback{{begin, text.size()}, false, text.size()};
  for (std::size_t at = begin; at < text.size();) {
    Range line = line_from(text, at);
    if (!skip_quote_marks(text, fence, line)) {
      return {{begin, at}, false, at};
    }
    std::size_t indent = 0;
    skip_indentation(text, line, indent);
    const std::string_view rest = part_of(text, line);
    if (rest.starts_with(marker) && indent <= std::max(fence.indent, kTabStop - 1)) {
      const std::string_view info = trimmed(rest.substr(fence_marker(rest).size()));
      // Some agents have the model write a tag there, such as <end_code>.
      if (info.empty() || info.starts_with('<')) {
        return {
            {begin, at}, true, info.empty() ? after_line(text, line) : line.begin + rest.find('<')};
      }
      // A fence that was left open would take this one's end for its own, and hide its code.
      if (!is_python_language(fence.language) && is_python_language(language_in(info))) {
        return {{begin, at}, false, at};
      }
    }
    if (const std::string_view code = trimmed(rest); code.ends_with(marker) && code != marker) {
      const std::size_t end = line.begin + rest.rfind(marker);
      fallback = {{begin, end}, true, end + marker.size()};
    }
    at = after_line(text, line);
  }
  return fallback;
}

Range without_container(std::string_view text, const Fence& fence, Range line) {
  std::size_t indent = 0;
  skip_quote_marks(text, fence, line);
  skip_indentation(text, line, indent, fence.indent);
  return line;
}

std::optional<FencedBlock> first_fenced_block(std::string_view text) {
  for (Range line = line_from(text, 0); line.begin < text.size();
       line = line_from(text, after_line(text, line))) {
    const auto fence = fence_opened_by(text, line);
    if (fence && fence->marker.begin == text.find_first_not_of(" \t", line.begin)) {
      const std::string_view closer = part_of(text, fence->marker).substr(0, kShortestFence);
      const std::size_t begin = after_line(text, line);
      do {
        line = line_from(text, after_line(text, line));
      } while (line.begin < text.size() && !trimmed(part_of(text, line)).starts_with(closer));
      return FencedBlock{*fence, part_of(text, {begin, line.begin})};
    }
  }
  return std::nullopt;
}

}  // namespace snipgate

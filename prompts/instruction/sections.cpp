#include "prompts/instruction/sections.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "analyzer/source/lines.h"

namespace snipgate::instruction {
namespace {

using prompts::ReadError;
using prompts::TracedText;

constexpr std::string_view kUpdateHint =
    "`snipgate policy prompt --update FILE` writes the section anew.";

// With one space between words.
std::string words_of(std::string_view text) {
  static const RE2 kSpaces(R"([\s\p{Z}]+)");
  std::string words(text);
  RE2::GlobalReplace(&words, kSpaces, " ");
  return std::string(trimmed(words));
}

std::string words_of(const std::vector<std::string>& lines) {
  return words_of(fmt::format("{}", fmt::join(lines, " ")));
}

// The first words in which the texts differ, with a few around them.
std::pair<std::string, std::string> difference_between(std::string_view one,
                                                       std::string_view other) {
  constexpr std::size_t kBefore = 24;
  constexpr std::size_t kAfter = 48;
  const auto mismatch = static_cast<std::size_t>(
      std::mismatch(one.begin(), one.end(), other.begin(), other.end()).first - one.begin());
  const std::size_t space =
      mismatch > kBefore ? one.rfind(' ', mismatch - kBefore) : std::string_view::npos;
  const std::size_t begin = space == std::string_view::npos ? 0 : space + 1;
  const auto excerpt = [&](std::string_view text) {
    const std::size_t end = std::min(text.find(' ', mismatch + kAfter), text.size());
    return fmt::format("\"{}{}{}\"", begin > 0 ? "... " : "",
                       text.substr(begin, std::min(end - begin, 4 * kAfter)),
                       end < text.size() ? " ..." : "");
  };
  return {excerpt(one), excerpt(other)};
}

// A list item with the lines that it was wrapped onto, or the text before the first.
struct Item {
  Range place;
  std::string words;
};

std::vector<Item> items_in(std::string_view text, Range body) {
  std::vector<Item> items;
  text = text.substr(0, body.end);
  for (Range line = line_from(text, body.begin); line.begin < body.end;
       line = line_from(text, after_line(text, line))) {
    const std::string words = words_of(part_of(text, line));
    if (words.empty()) {
      continue;
    }
    if (items.empty() || words.starts_with("- ")) {
      items.push_back({{text.find_first_not_of(" \t", line.begin), line.end}, words});
    } else {
      items.back().place.end = line.end;
      items.back().words += " " + words;
    }
  }
  return items;
}

// How line breaks and quotes must be written in the string that holds a section.
enum class Quoting : std::uint8_t { kPlain, kDoubleQuoted };

std::string encode_section(const std::vector<std::string>& lines, Quoting quoting,
                           std::string_view file, std::size_t marker) {
  std::string line_break = "\\n";
  if (quoting == Quoting::kPlain) {
    const std::size_t start = file.find_last_of("\r\n", marker) + 1;
    line_break = file.find("\r\n") == std::string_view::npos ? "\n" : "\r\n";
    line_break += file.substr(start, file.find_first_not_of(" \t", start) - start);
  }
  std::string text = line_break;
  for (std::string line : lines) {
    if (quoting == Quoting::kDoubleQuoted) {
      static const RE2 kSpecial(R"(["\\])");
      RE2::GlobalReplace(&line, kSpecial, R"(\\\0)");
    }
    text += line + line_break;
  }
  return text;
}

// The text of every passage, with each section reduced to its words, or replaced by `instead`.
std::optional<std::vector<std::string>> normalised_passages(
    std::string_view file, prompts::FileKind kind, const std::optional<std::string>& instead) {
  const auto passages = prompts::passages_of(file, kind);
  if (!passages) {
    return std::nullopt;
  }
  std::vector<std::string> parts;
  for (const TracedText& passage : *passages) {
    std::size_t done = 0;
    for (const Section& section : sections_in(passage).value_or(std::vector<Section>())) {
      parts.push_back(passage.text().substr(done, section.body.begin - done));
      parts.push_back(instead.value_or(words_of(part_of(passage.text(), section.body))));
      done = section.body.end;
    }
    parts.push_back(passage.text().substr(done));
  }
  return parts;
}

}  // namespace

tl::expected<std::vector<Section>, SpanFinding> sections_in(const TracedText& passage) {
  static const RE2 kMarker(R"((<!--[ \t]*(/?)snipgate-policy[ \t]*-->))");
  const auto unpaired = [&passage](Range marker, std::string_view partner) {
    return tl::unexpected(
        SpanFinding{"unpaired-marker", to_span(passage.origin(marker)),
                    fmt::format("This marker has no `{}` to go with it.", partner),
                    "The instruction stands between the two, in one text."});
  };
  std::vector<Section> sections;
  std::optional<Range> open;
  re2::StringPiece rest(passage.text());
  for (re2::StringPiece found, slash; RE2::FindAndConsume(&rest, kMarker, &found, &slash);) {
    const auto begin = static_cast<std::size_t>(found.data() - passage.text().data());
    const Range marker{begin, begin + found.size()};
    if (slash.empty() == open.has_value()) {
      return open ? unpaired(*open, kClosing) : unpaired(marker, kOpening);
    }
    if (open) {
      sections.push_back({*open, {open->end, marker.begin}});
    }
    open = open ? std::nullopt : std::optional(marker);
  }
  if (open) {
    return unpaired(*open, kClosing);
  }
  return sections;
}

std::vector<SpanFinding> drift_of(const TracedText& passage, const Section& section,
                                  const std::vector<std::string>& lines) {
  const std::string found = words_of(part_of(passage.text(), section.body));
  if (found == words_of(lines)) {
    return {};
  }
  const auto finding = [&](Range place, std::string_view written, std::string_view wanted) {
    const auto [has, needs] = difference_between(written, wanted);
    return SpanFinding{
        "prompt-drift", to_span(passage.origin(place)),
        written.empty() ? "The section lacks the policy's " + needs + "."
                        : fmt::format("The prompt says {} where the policy says {}.", has, needs),
        std::string(kUpdateHint)};
  };
  // While the items still pair up, each can be shown at its own line.
  const std::vector<Item> items = items_in(passage.text(), section.body);
  if (items.size() != lines.size()) {
    return {finding(section.opening, found, words_of(lines))};
  }
  std::vector<SpanFinding> findings;
  for (std::size_t at = 0; at < items.size(); ++at) {
    if (const std::string wanted = words_of(lines[at]); items[at].words != wanted) {
      findings.push_back(finding(items[at].place, items[at].words, wanted));
    }
  }
  return findings;
}

std::optional<ReadError> error_in_string_literals(std::string_view file, bool is_toml,
                                                  const std::vector<std::string>& lines) {
  static const RE2 kLongString(R"((?s)(\w*)(?:""".*?"""|(''').*?'''))", RE2::Latin1);
  const bool has_backslash = std::ranges::any_of(
      lines, [](const std::string& line) { return line.find('\\') != std::string::npos; });
  std::array<re2::StringPiece, 3> match;
  std::size_t end = 0;
  for (std::size_t at = file.find(kOpening); at != std::string_view::npos;
       at = file.find(kOpening, at + 1)) {
    while (end <= at && kLongString.Match({file.data(), file.size()}, end, file.size(),
                                          RE2::UNANCHORED, match.data(), match.size())) {
      end = static_cast<std::size_t>(match[0].data() - file.data()) + match[0].size();
    }
    if (end <= at || match[0].data() > &file[at]) {
      return ReadError{at,
                       "the instruction has several lines; put the markers in a string with "
                       "triple quotes"};
    }
    const bool is_raw = is_toml ? !match[2].empty() : RE2::PartialMatch(match[1], "[rR]");
    if (has_backslash && !is_raw) {
      return ReadError{at, is_toml ? "the instruction has a backslash; put the markers between '''"
                                   : "the instruction has a backslash; make this a raw string"};
    }
  }
  return std::nullopt;
}

tl::expected<std::string, ReadError> with_sections_updated(std::string_view file,
                                                           prompts::FileKind kind,
                                                           const std::vector<std::string>& lines) {
  const auto passages = prompts::passages_of(file, kind);
  if (!passages) {
    return tl::unexpected(passages.error());
  }
  std::vector<Section> stale;
  for (const TracedText& passage : *passages) {
    for (const Section& section : sections_in(passage).value_or(std::vector<Section>())) {
      if (!drift_of(passage, section, lines).empty()) {
        const Range opening = passage.origin(section.opening);
        stale.push_back(
            {opening,
             {opening.end, passage.origin({section.body.end, section.body.end + 1}).begin}});
      }
    }
  }
  std::ranges::sort(stale, [](auto& a, auto& b) { return a.body.begin < b.body.begin; });
  // Works from the last section, so that earlier offsets stay valid. Each edit is parsed again
  // before it is kept.
  const auto wanted = normalised_passages(file, kind, words_of(lines));
  const auto count_stale = [&](std::string_view text) {
    const auto parts = normalised_passages(text, kind, std::nullopt);
    std::size_t count = 0;
    for (std::size_t at = 0; parts && at < std::min(parts->size(), wanted->size()); ++at) {
      count += (*parts)[at] != (*wanted)[at] ? 1 : 0;
    }
    return parts && normalised_passages(text, kind, words_of(lines)) == wanted ? count : SIZE_MAX;
  };
  std::string updated(file);
  for (; !stale.empty(); stale.pop_back()) {
    const Section& section = stale.back();
    const auto is_kept = [&](Quoting quoting) {
      std::string tried = updated;
      tried.replace(section.body.begin, section.body.end - section.body.begin,
                    encode_section(lines, quoting, file, section.opening.begin));
      if (count_stale(tried) >= stale.size()) {
        return false;
      }
      updated = std::move(tried);
      return true;
    };
    const bool is_quoted = (kind == prompts::FileKind::kYaml || kind == prompts::FileKind::kJson);
    if (!(is_quoted && is_kept(Quoting::kDoubleQuoted)) && !is_kept(Quoting::kPlain)) {
      return tl::unexpected(ReadError{
          section.opening.begin,
          "the instruction cannot be written into a text of this form; in YAML, use a `|` block"});
    }
  }
  return updated;
}

}  // namespace snipgate::instruction

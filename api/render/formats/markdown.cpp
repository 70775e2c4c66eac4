// The format `markdown`: a comment for a pull request. Whatever is not a plain word goes into a
// code span, where no markup, link, mention or reference to an issue has any effect.
#include <fmt/format.h>
#include <re2/re2.h>

#include "analyzer/source/text.h"
#include "api/render/formats.h"
#include "base/terminal.h"

namespace snipgate {
namespace {

// GitHub takes 65,536 characters, and a comment may hold several gates.
constexpr std::size_t kRoomForEachKind = 8000;
constexpr std::size_t kFindingsOfAnItem = 8;
constexpr std::size_t kLinesOfAnExample = 12;
constexpr std::size_t kLongestMessage = 500;
constexpr std::size_t kLongestLine = 160;

std::string fence_for(std::string_view text, std::size_t least) {
  std::string fence(least, '`');
  while (text.find(fence) != std::string_view::npos) {
    fence += '`';
  }
  return fence;
}

// `text` is printable.
std::string code_span(const std::string& text) {
  const std::string fence = fence_for(text, 1);
  const char* gap = fence.size() > 1 || text.empty() ? " " : "";
  return fence + gap + text + gap + fence;
}

std::string name_span(std::string_view name) { return code_span(fitted(name, kLongestLine).text); }

std::string prose(std::string_view text) {
  // A word, in which backticks may quote a part with spaces.
  static const RE2 kWord(R"(((?:`[^`]+`|[^ ])+))");
  static const RE2 kPlain(R"re(\(?"?(?:[\p{L}']+(?:-\p{L}+)*|[\d,]+(?:\.\d+)?%?)"?\)?[.,;:?]?)re");
  static const RE2 kQuoted(R"(\(?`[^`]+`\)?[.,;:?]?)");
  const std::string shown = fitted(text, kLongestMessage).text;
  std::string result;
  re2::StringPiece rest(shown);
  for (std::string word; RE2::FindAndConsume(&rest, kWord, &word);) {
    result += result.empty() ? "" : " ";
    result +=
        RE2::FullMatch(word, kPlain) || RE2::FullMatch(word, kQuoted) ? word : code_span(word);
  }
  return result;
}

std::string example_block(std::string_view example) {
  std::string lines;
  for (std::size_t count = 0; !example.empty() && count < kLinesOfAnExample; ++count) {
    lines += "  " + fitted(take_field(example, "\n"), kLongestLine).text + "\n";
  }
  return fmt::format("\n  {0}python\n{1}{2}  {0}\n", fence_for(lines, 3), lines,
                     example.empty() ? "" : "  ...\n");
}

std::string entry_for(const GateItem& item, const std::vector<Finding>& findings) {
  std::string text = "- " + name_span(item.path.empty() ? item.part : item.path);
  text += item.path.empty() || item.part.empty() ? "\n" : ", " + name_span(item.part) + "\n";
  for (std::size_t at = 0; at < std::min(findings.size(), kFindingsOfAnItem); ++at) {
    const Finding& finding = findings[at];
    text += fmt::format("  - {}{}: {}\n", name_span(finding.rule),
                        finding.line > 0 ? fmt::format(", line {}", finding.line) : "",
                        prose(message_and_hint(finding)));
  }
  if (findings.size() > kFindingsOfAnItem) {
    text += fmt::format("  - and {} more\n", findings.size() - kFindingsOfAnItem);
  }
  return item.example.empty() ? text : text + example_block(item.example);
}

struct MarkdownSection {
  std::string shown_under(std::string_view title) const {
    return count == 0
               ? ""
               : fmt::format(
                     "\n**{} ({})**\n\n{}{}", title, count, entries,
                     left_out == 0
                         ? ""
                         : fmt::format("- and {} more, which the other formats show\n", left_out));
  }

  std::string entries;
  std::size_t count = 0;
  std::size_t left_out = 0;
};

class MarkdownWriter : public GateWriter {
 public:
  using GateWriter::GateWriter;

  void add(const GateItem& item) override {
    const std::vector<Finding> findings = findings_to_show(item);
    if (findings.empty()) {
      return;
    }
    MarkdownSection& section = item.passed && item.error.empty() ? passed_ : failed_;
    ++section.count;
    if (section.entries.size() < kRoomForEachKind) {
      section.entries += entry_for(item, findings);
    } else {
      ++section.left_out;
    }
  }

  void finish(bool passed, const std::vector<std::string>& summary) override {
    std::string text =
        fmt::format("### {}: {}\n", prose(heading().command), passed ? "passed" : "failed");
    if (!heading().policy.empty()) {
      text += "\nPolicy: " + prose(heading().policy) + "\n";
    }
    for (const std::string& line : summary) {
      // A number and a full stop would start a list.
      static const RE2 kListMarker(R"(^(\d+)([.)])( |$))");
      std::string paragraph = prose(line);
      RE2::Replace(&paragraph, kListMarker, R"(\1\\\2\3)");
      text += "\n" + paragraph + "\n";
    }
    write(without_log_commands(text + failed_.shown_under("Not passed") +
                               passed_.shown_under("To note") + "\n"));
  }

 private:
  MarkdownSection failed_;
  MarkdownSection passed_;
};

}  // namespace

std::unique_ptr<GateWriter> markdown_writer(GateHeading heading, TextSink sink) {
  return std::make_unique<MarkdownWriter>(std::move(heading), std::move(sink));
}

}  // namespace snipgate

#include "prompts/extract/traced_text.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace snipgate::prompts {

TracedText::TracedText(std::string text, std::size_t offset)
    : text_(std::move(text)), runs_{{0, to_span({offset, offset + text_.size()})}} {}

std::size_t TracedText::run_at(std::size_t offset) const {
  const auto next =
      std::ranges::partition_point(runs_, [offset](const Run& run) { return run.start <= offset; });
  return static_cast<std::size_t>(next - runs_.begin()) - 1;
}

Range TracedText::origin(Range part) const {
  if (runs_.empty()) {
    return {};
  }
  if (part.begin >= text_.size()) {
    return {runs_.back().origin.end, runs_.back().origin.end};
  }
  const Run& first = runs_[run_at(part.begin)];
  const std::size_t begin = first.origin.begin + (first.verbatim ? part.begin - first.start : 0);
  if (part.end <= part.begin) {
    return {begin, begin};
  }
  const std::size_t end = std::min(part.end, text_.size());
  const Run& last = runs_[run_at(end - 1)];
  return {begin,
          std::max(begin, last.verbatim ? last.origin.begin + end - last.start : last.origin.end)};
}

void TracedText::append(const TracedText& source, Range part) {
  for (std::size_t at = part.begin; at < part.end;) {
    const std::size_t index = source.run_at(at);
    const std::size_t end = index + 1 < source.runs_.size()
                                ? std::min<std::size_t>(part.end, source.runs_[index + 1].start)
                                : part.end;
    const Run run{static_cast<std::uint32_t>(text_.size()), to_span(source.origin({at, end})),
                  source.runs_[index].verbatim};
    if (run.verbatim && !runs_.empty() && runs_.back().verbatim &&
        runs_.back().origin.end == run.origin.begin) {
      runs_.back().origin.end = run.origin.end;
    } else {
      runs_.push_back(run);
    }
    text_.append(source.text_, at, end - at);
    at = end;
  }
}

void TracedText::append_instead(std::string_view text, Range origin) {
  runs_.push_back({static_cast<std::uint32_t>(text_.size()), to_span(origin), false});
  text_.append(text);
}

TracedText without_bom(std::string_view file) {
  return TracedText(std::string(file.substr(bom_length(file))), bom_length(file));
}

TracedText cut(const TracedText& source, Range part) {
  TracedText result;
  result.append(source, part);
  return result;
}

TracedText dedented(const TracedText& source) {
  const std::string_view text = source.text();
  std::optional<std::string_view> margin;
  for (Range line = line_from(text, 0); line.begin < text.size();
       line = line_from(text, after_line(text, line))) {
    const std::string_view content = part_of(text, line);
    if (const std::size_t own = content.find_first_not_of(" \t"); own != std::string_view::npos) {
      const std::string_view shared = margin.value_or(content.substr(0, own));
      margin = shared.substr(0, std::ranges::mismatch(shared, content).in1 - shared.begin());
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

}  // namespace snipgate::prompts

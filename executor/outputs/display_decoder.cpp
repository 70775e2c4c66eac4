#include "executor/outputs/display_decoder.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/display_html.h"
#include "base/json_text.h"
#include "base/printed_text.h"
#include "executor/outputs/display_table.h"

namespace snipgate::executor {
namespace {

constexpr std::uint64_t kLastExpression = 0;
// A value is left out rather than have others cut to less than this.
constexpr std::uint64_t kLeastShare = 200;
constexpr std::size_t kMostHtmlBytes = std::size_t{1} << 20U;

constexpr std::string_view kMoreDisplays =
    "Later values of `display()` were left out, because there were too many. Display fewer, or "
    "put them in one table.";
constexpr std::string_view kNoRoomForHtml =
    "Some displayed tables or charts come only as text, because they would be too large.";
constexpr std::string_view kChartIsNoPicture =
    "A plotly figure comes as data, not as a picture. For a file to look at, use its `write_html`, "
    "or draw with matplotlib.";
// By the words of the child.
constexpr auto kDisplayNotices = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"more", kMoreDisplays},
    {"failed", "A value could not be shown, because its repr or picture raised an exception."},
    {"no-picture", "A displayed picture was left out, because the policy leaves no room for it."},
});

// The largest length to which the texts can be cut so that together they fit.
std::uint64_t fair_share(std::vector<std::uint64_t> lengths, std::uint64_t room) {
  std::ranges::sort(lengths);
  for (std::size_t at = 0; at < lengths.size(); ++at) {
    if (const std::uint64_t share = room / (lengths.size() - at); lengths[at] > share) {
      return share;
    }
    room -= lengths[at];
  }
  return UINT64_MAX;
}

void shorten(Display& display, std::uint64_t most_characters) {
  PrintedText shorter = both_ends(display.text, most_characters);
  display.text = std::move(shorter.text);
  display.truncated = display.truncated || shorter.truncated;
}

}  // namespace

bool is_chart_json(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }) &&
         !error_in_json(text);
}

std::uint64_t most_display_bytes(const OutputLimits& limits) {
  // The child sends up to the cap from each end.
  return limits.text_characters == 0
             ? 0
             : most_text_bytes(2 * limits.text_characters) + kMostDisplayTableBytes;
}

DisplayCollector::DisplayCollector(const OutputLimits& limits)
    : most_characters_(limits.text_characters), most_bytes_(most_display_bytes(limits)) {}

bool DisplayCollector::consume(const Frame& frame) {
  if (frame.kind != FrameKind::kDisplay || frame.payload.size() > most_bytes_) {
    return false;
  }
  const auto fields = decode_fields(frame.payload, 5);
  if (!fields || fields->empty()) {
    return false;
  }
  const std::string_view word = fields->front();
  if (word == "value" || word == "chart") {
    return fields->size() == 5 && take_value(*fields);
  }
  if (word == "returned") {
    returned_ = parse_unsigned(fields->back());
    return returned_.has_value();
  }
  if (word == "clear") {
    displayed_.clear();
    notices_.clear();
    return true;
  }
  const auto* notice =
      std::ranges::find_if(kDisplayNotices, [word](const auto& it) { return it.first == word; });
  if (notice != kDisplayNotices.end()) {
    notices_.insert(notice->second);
  }
  return notice != kDisplayNotices.end();
}

bool DisplayCollector::take_value(const std::vector<std::string_view>& fields) {
  const std::optional<std::uint64_t> number = parse_unsigned(fields[1]);
  const std::string_view text = fields[3];
  const std::string_view table = fields[4];
  if (!number || *number > kMostDisplays || table.size() > kMostDisplayTableBytes) {
    return false;
  }
  Display display{clean_text(text, text.size()).text, fields[2] != "0"};
  shorten(display, most_characters_);
  if (fields[0] == "chart") {
    notices_.insert(kChartIsNoPicture);
    if (is_chart_json(table)) {
      display.media_type = kChartType;
      display.content = table;
    } else {
      notices_.insert(kNoRoomForHtml);
    }
  } else if (std::optional<std::string> html = table_as_html(table)) {
    display.media_type = "text/html";
    display.content = *std::move(html);
  }
  if (*number == kLastExpression) {
    last_ = std::move(display);
  } else {
    add_displayed(*number, std::move(display));
  }
  return true;
}

void DisplayCollector::add_displayed(std::uint64_t number, Display display) {
  std::vector<std::uint64_t> lengths = {characters_in(display.text)};
  std::size_t html_bytes = display.content.size();
  for (const auto& earlier : displayed_) {
    lengths.push_back(characters_in(earlier.second.text));
    html_bytes += earlier.second.content.size();
  }
  const std::uint64_t share = fair_share(std::move(lengths), most_characters_);
  if (share < std::min(kLeastShare, most_characters_) || notices_.contains(kMoreDisplays)) {
    notices_.insert(kMoreDisplays);
    return;
  }
  if (html_bytes > kMostHtmlBytes) {
    notices_.insert(kNoRoomForHtml);
    display = {std::move(display.text), display.truncated};
  }
  displayed_[number] = std::move(display);
  for (auto& kept : displayed_) {
    shorten(kept.second, share);
  }
}

void DisplayCollector::add_to(RunResult& result) const {
  const auto add = [&](std::uint64_t number, const Display& display) {
    std::string& html = result.displays.emplace_back(display).content;
    if (number == returned_ && result.table && html.starts_with(kTableStart)) {
      html.replace(0, kTableStart.size(), kReturnedTableStart);
    }
  };
  for (const auto& [number, display] : displayed_) {
    add(number, display);
  }
  if (last_) {
    add(kLastExpression, *last_);
  }
  result.notices.insert(result.notices.end(), notices_.begin(), notices_.end());
}

}  // namespace snipgate::executor

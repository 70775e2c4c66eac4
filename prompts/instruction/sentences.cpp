#include "prompts/instruction/sentences.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "analyzer/source/encoding.h"

namespace snipgate::instruction {
namespace {

constexpr std::string_view kFirstSentence =
    "Your Python code is checked, and runs in a sandbox only if it keeps these rules:";
constexpr std::string_view kLeftOut =
    "- Some rules and names are left out here. A refusal says what to change.\n";

std::string enumerated(std::span<const std::string> items, std::string_view conjunction) {
  return items.size() < 2 ? fmt::format("{}", fmt::join(items, ""))
                          : fmt::format("{} {} {}", fmt::join(items.first(items.size() - 1), ", "),
                                        conjunction, items.back());
}

std::string with_names(const Sentence& sentence, std::size_t list_room) {
  std::string text = sentence.text;
  if (!sentence.list.names.empty()) {
    text.replace(text.find("{}"), 2, sentence.list.within(list_room));
  }
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

std::vector<std::string> chosen_lines(const std::vector<Sentence>& sentences,
                                      const std::vector<bool>& is_chosen, std::size_t list_room) {
  std::vector<std::string> lines = {std::string(kFirstSentence)};
  std::size_t topic = SIZE_MAX;
  for (std::size_t at = 0; at < sentences.size(); ++at) {
    if (is_chosen[at]) {
      if (topic != sentences[at].topic) {
        lines.emplace_back("-");
      }
      topic = sentences[at].topic;
      lines.back().append(" ").append(with_names(sentences[at], list_room));
    }
  }
  return lines;
}

}  // namespace

std::size_t length_of(std::string_view text) {
  std::size_t length = 0;
  for (const char byte : text) {
    length += is_continuation_byte(byte) ? 0 : static_cast<unsigned char>(byte) >= 0xF0 ? 2 : 1;
  }
  return length;
}

std::string NameList::within(std::size_t room) const {
  std::vector<std::string> kept;
  for (const std::string& name : names) {
    if (const std::size_t length = length_of(name) + 2; length <= room) {
      kept.push_back(name);
      room -= length;
    }
  }
  // By the names themselves, without the quote that ends them.
  std::ranges::sort(kept, [](std::string_view one, std::string_view other) {
    return one.substr(0, one.rfind(one.front())) < other.substr(0, other.rfind(other.front()));
  });
  if (const std::size_t more = names.size() - kept.size(); more > 0) {
    kept.push_back(fmt::format("{}{} (left out here)", more, kept.empty() ? "" : " more"));
  }
  return enumerated(kept, conjunction);
}

std::vector<std::string> lines_of(const std::vector<Sentence>& sentences) {
  return chosen_lines(sentences, std::vector(sentences.size(), true), SIZE_MAX);
}

std::string text_within(const std::vector<Sentence>& sentences, std::size_t room) {
  constexpr std::size_t kLeastListRoom = 120;
  constexpr std::size_t kStep = 20;
  if (std::string whole = fmt::format("{}\n", fmt::join(lines_of(sentences), "\n"));
      length_of(whole) <= room) {
    return whole;
  }
  std::vector<bool> is_chosen(sentences.size());
  std::size_t list_room = room;
  const auto text = [&] {
    return fmt::format("{}\n{}", fmt::join(chosen_lines(sentences, is_chosen, list_room), "\n"),
                       kLeftOut);
  };
  // Lists are shortened for the sake of rules that matter, but not for the rest: only the whole
  // list of modules tells a model what it may not import.
  for (std::size_t at = 0; at < sentences.size(); ++at) {
    is_chosen[at] = sentences[at].importance != Importance::kLow;
  }
  while (list_room > kLeastListRoom && length_of(text()) > room) {
    list_room -= kStep;
  }
  is_chosen.assign(sentences.size(), false);
  for (const Importance importance : {Importance::kHigh, Importance::kMedium, Importance::kLow}) {
    for (std::size_t at = 0; at < sentences.size(); ++at) {
      if (sentences[at].importance == importance) {
        is_chosen[at] = true;
        is_chosen[at] = length_of(text()) <= room;
      }
    }
  }
  return text();
}

}  // namespace snipgate::instruction

// Finds the Python that no fence or tag sets apart: in interactive sessions, after `Action Input:`,
// in the JSON of a tool call, and among the lines of a dialogue.
#pragma once

#include <functional>
#include <optional>

#include "prompts/extract/block.h"
#include "prompts/extract/budget.h"

namespace snipgate::prompts {

struct TranscriptOptions {
  // It is shown as an example, so any line may be code. Otherwise only a prompt sign, a label or a
  // key can say so.
  bool is_example = false;
  // A model wrote it, so it takes an import to tell code from the output that it quotes.
  bool is_reply = false;
  // Finds the blocks in a quoted string.
  std::function<FoundCode(const TracedText&)> scan_string;
};

// Every block is partial.
FoundCode code_in_transcript(const TracedText& source, Range part, const TranscriptOptions& options,
                             Budget& budget);

bool starts_a_session(std::string_view text);
// What was typed in an interactive session, or nothing if no line has `>>>` or `In [1]:`.
std::optional<TracedText> typed_lines(const TracedText& session);

}  // namespace snipgate::prompts

// Cleans and shortens text that a snippet has printed, so that it is safe to show.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "snipgate/run.h"

namespace snipgate {

// Of valid UTF-8.
std::uint64_t characters_in(std::string_view text);

// How much of a stream is worth keeping for this many characters: escapes take room too.
std::uint64_t most_text_bytes(std::uint64_t characters);

// Removes escape sequences, controls and characters that reorder or hide text, and replaces
// what is not UTF-8.
PrintedText clean_text(std::string_view bytes, std::uint64_t most_characters);

// Valid UTF-8 that is longer than `most_characters` loses its middle, for a line that says
// so. Where a line ends near the cut, the cut is there.
PrintedText both_ends(std::string_view text, std::uint64_t most_characters);

// Keeps both ends of a stream of any length, in bounded memory.
class TextCapture {
 public:
  explicit TextCapture(std::uint64_t most_characters) : most_characters_(most_characters) {}

  void append(std::string_view bytes);
  // Clean, and within the cap.
  PrintedText text() const;

 private:
  std::uint64_t most_characters_;
  std::string start_;
  std::string end_;
  // Whether bytes between the two were dropped.
  bool has_gap_ = false;
};

// Cleans a stream piece by piece, up to a cap.
class TextStream {
 public:
  explicit TextStream(std::uint64_t most_characters) : room_(most_characters) {}

  // The text that these bytes add. Where the cap is passed, one line says so, and nothing follows.
  std::string next(std::string_view bytes);

 private:
  std::uint64_t room_;
  bool ended_ = room_ == 0;
  // The start of a character whose rest has not come.
  std::string held_;
};

}  // namespace snipgate

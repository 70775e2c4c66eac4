// Parses marks: the comments by which a prompt says what a block is for.
#pragma once

#include <optional>
#include <string_view>

#include "prompts/extract/block.h"

namespace snipgate::prompts {

inline constexpr std::string_view kMisplacedMark =
    "a mark is written `<!-- snipgate: fragment -->`, on a line of its own";
inline constexpr std::string_view kUnknownMark =
    "a mark is `fragment`, `counter-example` or `counter-example RULE`";
inline constexpr std::string_view kUnusedMark = "there is no Python beside this mark";
// In a map or a dict, it marks the strings beside it.
inline constexpr std::string_view kMarkKey = "snipgate";

// "fragment", "counter-example" or "counter-example RULE".
std::optional<Mark> read_mark(std::string_view words);

// Whether the text starts with a comment that seems meant as a mark, even a malformed one. The
// markers that `policy prompt` writes do not count.
bool starts_like_a_mark(std::string_view text);
// The words of a line that is `<!-- snipgate: WORDS -->`.
std::optional<std::string_view> mark_comment(std::string_view line);

// "" for none.
std::string_view mark_name(MarkKind kind);

}  // namespace snipgate::prompts

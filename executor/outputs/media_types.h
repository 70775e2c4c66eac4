// The kinds of file that may come back from a run, and how to recognise each.
#pragma once

#include <span>
#include <string_view>

namespace snipgate::executor {

// For content that is not what its name says, and for the type `other`.
inline constexpr std::string_view kPlainBytes = "application/octet-stream";

struct MediaType {
  // As the policy's `artifacts.types` calls it.
  std::string_view key;
  // Empty for `other`.
  std::string_view extension;
  std::string_view name;
  // Whether the content, which may be any bytes at all, is of this type.
  bool (*matches)(std::string_view content);
  // Completes the notice "the content is not ...".
  std::string_view expected;
};

// One for each extension, and `other` last.
std::span<const MediaType> media_types();

// By the name's extension, in either case.
const MediaType& media_type_for(std::string_view name);

// Whether a spreadsheet that opens this CSV text might evaluate one of its cells.
bool holds_formula(std::string_view csv);

}  // namespace snipgate::executor

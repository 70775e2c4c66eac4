#include "executor/protocol/input_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/printed_text.h"
#include "executor/errors.h"

namespace snipgate::executor {
namespace {

constexpr std::size_t kMostInputNotices = 64;
constexpr std::uint64_t kLongestExcerpt = 60;

// What a message quotes of the caller's read options.
enum class Quoted : std::uint8_t { kNothing, kOptionName, kEncoding, kSheet, kTextColumn };

// In `words`, {0} and {1} are numbers, {2} is an excerpt of the file in brackets, or nothing, and
// {3} is what `quoted` names. A message with a fix is an error, and ends the run. One without is
// a notice, which is given `most` times for one input.
struct InputMessage {
  std::string_view code;
  std::string_view words;
  std::string_view fix = {};
  Quoted quoted = Quoted::kNothing;
  std::size_t most = 5;
};

// In the order of `Options` in harness/reading/notices.py.
constexpr auto kReadOptionNames = std::to_array<std::string_view>(
    {"encoding", "separator", "decimal", "header", "sheet", "text_columns"});

constexpr std::string_view kSaveAsTable = "Save it as CSV, TSV, JSON, Parquet or xlsx.";
constexpr std::string_view kExportAgain = "Export or copy it again.";
constexpr std::string_view kPassLess = "Pass fewer rows or columns, or raise the limit.";
constexpr std::string_view kNameEncoding =
    "Name its encoding with the option `encoding`, such as cp1252, cp1250 or utf-16, or save it as "
    "UTF-8.";

constexpr auto kInputMessages = std::to_array<InputMessage>({
    {"empty", "it holds no table", kExportAgain},
    {"archive", "it is an archive or a compressed file", "Unpack it, and pass the table itself."},
    {"xls", "it is an old .xls workbook, or one with a password",
     "Save it as xlsx or CSV, without a password."},
    {"other-workbook", "it is an ods or xlsb workbook", "Save it as xlsx or CSV."},
    {"markup", "it is HTML or XML", kSaveAsTable},
    {"pointer", "it is a Git LFS pointer to the data", "Fetch the file with `git lfs pull`."},
    {"binary", "it is neither text nor a table in a known format", kSaveAsTable},
    {"not-utf-8", "line {0} is not UTF-8, and the option `encoding` names no other encoding",
     kNameEncoding},
    {"wrong-encoding", "line {0} is not in the encoding `{3}`", kNameEncoding, Quoted::kEncoding},
    {"unknown-encoding", "the option `encoding` is `{3}`, which is no text encoding of Python's",
     kNameEncoding, Quoted::kEncoding},
    {"nul", "line {0} holds a NUL character",
     "If it is UTF-16, set the option `encoding` to utf-16-le or utf-16-be. Otherwise export it "
     "again."},
    {"other-format", "the option `{3}` does not apply to a file of its kind", "Leave it out.",
     Quoted::kOptionName},
    {"no-sheet", "the option `sheet` is `{3}`, which is none of its sheets{2}",
     "Give the name as it is on the sheet's tab.", Quoted::kSheet},
    {"no-column", "the option `text_columns` has `{3}`, which is none of its columns{2}",
     "Give the name as it is in the header.", Quoted::kTextColumn},
    {"no-header", "the option `header` names row {0}, which is empty or past the end",
     "Count the rows from 1, empty ones too."},
    {"headless", "row {0} looks like data, and would be lost as the header{2}",
     "Set the option `header` to `none`, or to the number of the row that names the columns."},
    {"separators", "more than one mark splits its lines evenly{2}",
     "Name the right one with the option `separator`."},
    {"long-row", "line {0} has more fields than the header's {1}{2}",
     "Put quotes around values that hold the separator, or name every column. If the header is "
     "another line or the separator another mark, set the option `header` or `separator`."},
    {"short-row", "line {0} has fewer fields than the header's {1}{2}",
     "Give each line all its separators, or remove the line. If the header is another line or the "
     "separator another mark, set the option `header` or `separator`."},
    {"open-quote", "a quote on line {0} is not closed where its value ends{2}",
     "Close it, and double each quote inside a value."},
    {"json", "it is not valid JSON at line {0}, column {1}{2}",
     "Correct it there: JSON has no comments, single quotes or commas after the last item."},
    {"json-key", "a JSON object has the same key twice{2}", "Keep one, or rename the other."},
    {"json-depth", "its JSON is nested too deeply", "Flatten it."},
    {"broken-workbook", "it is a workbook or archive that is cut short or damaged{2}",
     kExportAgain},
    {"formula", "a formula in row {0} has no computed value{2}",
     "Open the workbook in a spreadsheet program, recalculate it and save it."},
    {"broken-parquet", "it is a Parquet file that is cut short, damaged or encrypted{2}",
     kExportAgain},
    {"unreadable", "its reader failed{2}", kSaveAsTable},

    {"semicolons", "its fields were split at semicolons"},
    {"tabs", "its fields were split at tabs"},
    {"pipes", "its fields were split at `|`"},
    {"commas", "its fields were split at commas"},
    {"one-column", "it was read as one column; the option `separator` names a mark to split it at"},
    {"title",
     "the header was taken from row {0}, and the rows above it were left out{2}; the option "
     "`header` names another"},
    {"footer", "the notes from line {0} on were left out{2}"},
    {"numeric-header",
     "row {0} was taken as the header, although it holds numbers or dates{2}; the option `header` "
     "can say that there is none"},
    {"unnamed",
     "column {0} has values and no name; if a later row has the names, set the option `header`"},
    {"duplicate", "column {0} repeats a name, and got a suffix{2}"},
    {"empty-rows", "empty rows were left out ({0})"},
    {"total", "row {0} of the table looks like a total or a note, and was kept{2}"},
    {.code = "decimal-comma",
     .words = "numbers were read with a decimal comma, first in column {0}{2}; the option "
              "`text_columns` keeps a column as text",
     .most = 1},
    {.code = "thousands",
     .words = "thousands separators were removed, first in column {0}{2}; the option `decimal` "
              "names the decimal mark",
     .most = 1},
    {"ambiguous",
     "column {0} stays text, because the mark in row {1} of the table may stand for decimals, for "
     "thousands or for neither{2}; the option `decimal` settles it"},
    {"digits", "column {0} stays text, because a number would not keep row {1} as written{2}"},
    {"mixed", "column {0} is not numeric, because row {1} of the table is no plain number{2}"},
    {"mixed-types", "column {0} holds values of several types{2}"},
    {"date-order", "column {0} is text, and holds dates that may have the day first{2}"},
    {"stored-as-text", "column {0} is text, because the file stores its numbers as text{2}"},
    {"decimals", "column {0} holds `Decimal` values, because a float would lose digits"},
    {"missing-word", "column {0} keeps a word that may mean a missing value as text{2}"},
    {"spaces",
     "column {0} keeps spaces around a value or no-break ones in it, first in row {1} of the "
     "table{2}"},
    {"accents",
     "column {0} keeps text that is not in Unicode's form NFC, such as a letter with a separate "
     "accent, first in row {1} of the table{2}"},
    {"sheet", "sheet {0} of {1} was read{2}; the option `sheet` names another"},
    {.code = "error-cells",
     .words = "cells with a spreadsheet error are missing values, first in row {0}, column {1}{2}",
     .most = 1},
    {.code = "merged",
     .words = "the sheet has merged cells: a label is in each of its rows, and a number only in "
              "the first",
     .most = 1},
    {"not-a-table", "its JSON is not a table, and is given as a plain value"},
    {"outer-keys", "the outer keys of its JSON were taken as the columns"},
    {"first-list", "the first list of its JSON was taken as the header"},
    {"metadata", "its pandas metadata could not be used, so any index is a column"},
});

// The libraries that a reader may lack.
constexpr auto kReaderLibraries = std::to_array<std::string_view>({"openpyxl", "pyarrow"});

RunResult unreadable(const RunInput& input, std::string_view reason, std::string_view fix) {
  return {.status = RunStatus::kError,
          .error = RunError{
              .type = std::string(kBadInput),
              .message = fmt::format("The input `{}` cannot be read: {}.", input.variable, reason),
              .hint = std::string(fix)}};
}

std::string excerpt_of(std::string_view bytes) {
  auto [text, truncated] = clean_text(bytes, kLongestExcerpt);
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '\n' || c == '\t' || c == '`'; }, ' ');
  return truncated ? text + "..." : text;
}

// The caller chose these words, so every policy lets them out. `number` picks one of several.
std::string quoted_text(const InputOptions& options, Quoted quoted, std::size_t number) {
  switch (quoted) {
    case Quoted::kOptionName:
      return std::string(number < kReadOptionNames.size() ? kReadOptionNames.at(number) : "");
    case Quoted::kEncoding:
      return excerpt_of(options.encoding.value_or(""));
    case Quoted::kSheet:
      return excerpt_of(options.sheet.value_or(""));
    case Quoted::kTextColumn:
      return number < options.text_columns.size() ? excerpt_of(options.text_columns[number]) : "";
    case Quoted::kNothing:
      break;
  }
  return "";
}

}  // namespace

bool InputReport::consume(const Frame& frame) {
  if (!reading_ || error_) {
    return false;
  }
  if (frame.kind == FrameKind::kInput && begun_ < job_.inputs.size()) {
    ++begun_;
    counts_.clear();
    return true;
  }
  if (frame.kind == FrameKind::kInputsRead) {
    reading_ = false;
    return true;
  }
  return frame.kind == FrameKind::kInputMessage && add_message(frame.payload);
}

bool InputReport::add_message(std::string_view payload) {
  const auto fields = decode_fields(payload, 4);
  if (!fields || fields->size() != 4) {
    return false;
  }
  const std::string_view code = fields->front();
  if (std::find(kReaderLibraries.begin(), kReaderLibraries.end(), code) != kReaderLibraries.end()) {
    error_ = failure(ErrorCode::kMissingModule, code);
    error_->error->message += fmt::format(" The input `{}` needs it.", current().variable);
    return true;
  }
  const auto* input_message =
      std::find_if(kInputMessages.begin(), kInputMessages.end(),
                   [code](const InputMessage& it) { return it.code == code; });
  if (input_message == kInputMessages.end()) {
    return false;
  }
  const auto first = parse_unsigned((*fields)[1]).value_or(0);
  const std::string excerpt = job_.error_details ? excerpt_of((*fields)[3]) : "";
  const std::string words = fmt::format(
      fmt::runtime(input_message->words), first, parse_unsigned((*fields)[2]).value_or(0),
      excerpt.empty() ? "" : fmt::format(" (`{}`)", excerpt),
      quoted_text(current().options, input_message->quoted, first));
  if (!input_message->fix.empty()) {
    error_ = unreadable(current(), words, input_message->fix);
  } else if (++counts_[input_message->code] <= input_message->most &&
             notices_.size() < kMostInputNotices) {
    notices_.push_back(fmt::format("Input `{}`: {}.", current().variable, words));
  } else if (input_message->most > 1) {
    has_more_ = true;
  }
  return true;
}

// Before the child starts on the first input it receives them all, so the largest gets the blame.
const RunInput& InputReport::current() const {
  if (begun_ > 0) {
    return job_.inputs[begun_ - 1];
  }
  return *std::max_element(job_.inputs.begin(), job_.inputs.end(),
                           [](const RunInput& one, const RunInput& other) {
                             return one.source.content.size() < other.source.content.size();
                           });
}

void InputReport::amend(RunResult& result) const {
  const std::optional<ErrorCode> code = error_code_of(result);
  if (error_) {
    result = *error_;
  } else if (!reading_) {
    if (has_more_) {
      result.notices.emplace(result.notices.begin(),
                             "Further notices on the inputs were left out.");
    }
    result.notices.insert(result.notices.begin(), notices_.begin(), notices_.end());
  } else if (code &&
             (result.status == RunStatus::kMemory || result.status == RunStatus::kTimeout)) {
    result.error->message = limit_message(
        *code, job_.limits, fmt::format("Reading the input `{}`", current().variable));
    result.error->hint = kPassLess;
  } else if (begun_ > 0 && code == ErrorCode::kCrash) {
    // pandas does not check every allocation.
    result = unreadable(current(),
                        fmt::format("its reader crashed, probably for lack of memory (the limit is "
                                    "{} MiB)",
                                    job_.limits.memory_bytes >> 20U),
                        kPassLess);
  } else if (begun_ > 0 && result.status != RunStatus::kCancelled &&
             result.status != RunStatus::kUnavailable) {
    // A forged stream can claim success while an input is still being read.
    const std::string type = result.error ? result.error->type : "malformed-output";
    result = unreadable(current(), fmt::format("it stopped its reader ({})", type), kExportAgain);
  }
}

}  // namespace snipgate::executor

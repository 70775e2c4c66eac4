#include "executor/protocol/input_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "executor/protocol/captured_text.h"
#include "executor/protocol/causes.h"

namespace snipgate::executor {
namespace {

constexpr std::size_t kMostInputNotices = 64;
constexpr std::uint64_t kLongestExcerpt = 60;

// In `words`, {0} and {1} are numbers and {2} is an excerpt of the file in brackets, or nothing.
// A remark with a fix refuses the input. One without is a notice.
struct Remark {
  std::string_view code;
  std::string_view words;
  std::string_view fix = {};
};

constexpr std::string_view kSaveAsTable = "Save it as CSV, TSV, JSON, Parquet or xlsx.";
constexpr std::string_view kExportAgain = "Export or copy it again.";
constexpr std::string_view kPassLess = "Pass fewer rows or columns, or raise the limit.";
constexpr std::string_view kSaveAsUtf8 = "Save it as UTF-8.";

constexpr auto kRemarks = std::to_array<Remark>({
    {"empty", "it holds no table", kExportAgain},
    {"archive", "it is an archive or a compressed file", "Unpack it, and pass the table itself."},
    {"xls", "it is an old .xls workbook, or one with a password",
     "Save it as xlsx or CSV, without a password."},
    {"other-workbook", "it is an ods or xlsb workbook", "Save it as xlsx or CSV."},
    {"markup", "it is HTML or XML", kSaveAsTable},
    {"pointer", "it is a Git LFS pointer to the data", "Fetch the file with `git lfs pull`."},
    {"binary", "it is neither text nor a table in a known format", kSaveAsTable},
    {"control", "line {0} holds a NUL character inside a value", kExportAgain},
    {"encoding", "line {0} is not UTF-8, nor is the file in a Western Windows or Mac encoding{2}",
     kSaveAsUtf8},
    {"broken-unicode", "its UTF-16 or UTF-32 text is cut short or damaged", kExportAgain},
    {"long-row", "line {0} has more fields than the header's {1}{2}",
     "Put quotes around values that hold the separator, or name every column."},
    {"short-row", "line {0} has fewer fields than the header's {1}{2}",
     "Give each line all its separators, or remove the line."},
    {"cut-short", "it ends in the middle of line {0}{2}", kExportAgain},
    {"open-quote", "a quote on line {0} is not closed where its value ends{2}",
     "Close it, and double each quote inside a value."},
    {"json", "it is not valid JSON at line {0}, column {1}{2}",
     "Correct it there: JSON has no comments, single quotes or commas after the last item."},
    {"json-cut-short", "its JSON ends too early, on line {0}", kExportAgain},
    {"json-key", "a JSON object has the same key twice{2}", "Keep one, or rename the other."},
    {"json-depth", "its JSON is nested too deeply", "Flatten it."},
    {"broken-workbook", "it is a workbook or archive that is cut short or damaged{2}",
     kExportAgain},
    {"formula", "the formula in row {0}, column {1} has no saved value{2}",
     "Open the workbook in a spreadsheet program and save it."},
    {"broken-parquet", "it is a Parquet file that is cut short, damaged or encrypted{2}",
     kExportAgain},
    {"unreadable", "its reader failed{2}", kSaveAsTable},

    {"windows-1252", "it is not UTF-8, and was read as Windows-1252"},
    {"mac-roman", "it is not UTF-8, and was read as Mac Roman"},
    {"utf-16", "it has no byte-order mark, and was read as UTF-16"},
    {"accents", "letters and their separate accents were joined (NFC)"},
    {"semicolons", "its fields were split at semicolons"},
    {"tabs", "its fields were split at tabs"},
    {"pipes", "its fields were split at `|`"},
    {"commas", "its fields were split at commas"},
    {"spaces", "it was read as one column, because spaces do not separate fields"},
    {"quoted-lines", "it was read as one column, because each whole line is in quotes"},
    {"title", "the header was taken from line {0}, and the lines above it were left out{2}"},
    {"sheet-title", "the header was taken from row {0}, and the rows above it were left out{2}"},
    {"footer", "the notes from line {0} on were left out{2}"},
    {"numeric-header", "its first row was taken as the header, although it looks like data{2}"},
    {"unnamed", "column {0} has values and no name"},
    {"duplicate", "column {0} repeats a name, and got a suffix{2}"},
    {"empty-rows", "empty rows were left out ({0})"},
    {"total", "row {0} of the table looks like a total, and was kept{2}"},
    {"decimal-comma", "numbers were read with a decimal comma, first in column {0}{2}"},
    {"decimal-point", "points were taken for decimals, not thousands, first in column {0}{2}"},
    {"thousands", "thousands separators were removed, first in column {0}{2}"},
    {"ambiguous",
     "column {0} stays text, because a mark in row {1} of the table may stand for decimals or "
     "for thousands{2}"},
    {"digits", "column {0} stays text, because a number would not keep row {1} as written{2}"},
    {"mixed", "column {0} is not numeric, because row {1} of the table is no plain number{2}"},
    {"mixed-dates", "column {0} holds dates, and something else in row {1} of the table{2}"},
    {"day-first", "column {0} is text, and holds dates with the day first{2}"},
    {"date-order", "column {0} is text, and its dates may have the day or the month first{2}"},
    {"quoted-numbers", "column {0} is text, because its numbers are in quotes{2}"},
    {"missing-word", "column {0} keeps a word that may mean a missing value as text{2}"},
    {"sheet", "sheet {0} of {1} was read{2}"},
    {"error-cells", "cells with a spreadsheet error are missing values, first in row {0}{2}"},
    {"merged", "the sheet has merged cells, and only the first of each holds the value"},
    {"not-a-table", "its JSON is not a table, and is given as a plain value"},
    {"outer-keys", "the outer keys of its JSON were taken as the columns"},
    {"inner-keys", "the outer keys of its JSON were taken as the rows"},
    {"first-list", "the first list of its JSON was taken as the header"},
    {"metadata", "its pandas metadata could not be used, so any index is a column"},
});

// The libraries that a reader may lack.
constexpr auto kReaderLibraries = std::to_array<std::string_view>({"openpyxl", "pyarrow"});

Outcome refused(const Input& input, std::string_view cause, std::string_view fix) {
  return {.status = Status::kError,
          .error_type = "bad-input",
          .message = fmt::format("The input `{}` cannot be read: {}.", input.variable, cause),
          .hint = std::string(fix)};
}

std::string bracketed(std::string_view bytes) {
  auto [text, truncated] = clean_text(bytes, kLongestExcerpt);
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '\n' || c == '\t' || c == '`'; }, ' ');
  return text.empty() ? "" : fmt::format(" (`{}{}`)", text, truncated ? "..." : "");
}

}  // namespace

bool InputReport::consume(const Frame& frame) {
  if (!reading_ || refusal_) {
    return false;
  }
  if (frame.kind == FrameKind::kInput && begun_ < job_.inputs.size()) {
    ++begun_;
    return true;
  }
  if (frame.kind == FrameKind::kInputsRead) {
    reading_ = false;
    return true;
  }
  return frame.kind == FrameKind::kRemark && note(frame.payload);
}

bool InputReport::note(std::string_view payload) {
  const auto fields = decode_fields(payload, 4);
  if (!fields || fields->size() != 4) {
    return false;
  }
  const std::string_view code = fields->front();
  if (std::find(kReaderLibraries.begin(), kReaderLibraries.end(), code) != kReaderLibraries.end()) {
    refusal_ = failure(Cause::kMissingModule, code);
    refusal_->message += fmt::format(" The input `{}` needs it.", current().variable);
    return true;
  }
  const auto* remark = std::find_if(kRemarks.begin(), kRemarks.end(),
                                    [code](const Remark& it) { return it.code == code; });
  if (remark == kRemarks.end()) {
    return false;
  }
  const std::string words = fmt::format(
      fmt::runtime(remark->words), decode_number((*fields)[1]).value_or(0),
      decode_number((*fields)[2]).value_or(0), job_.error_details ? bracketed((*fields)[3]) : "");
  if (!remark->fix.empty()) {
    refusal_ = refused(current(), words, remark->fix);
  } else if (notices_.size() < kMostInputNotices) {
    notices_.push_back(fmt::format("Input `{}`: {}.", current().variable, words));
  } else if (notices_.size() == kMostInputNotices) {
    notices_.emplace_back("Further notices on the inputs were left out.");
  }
  return true;
}

// Until it begins with the first, the child is taking in all their bytes.
const Input& InputReport::current() const {
  if (begun_ > 0) {
    return job_.inputs[begun_ - 1];
  }
  return *std::max_element(job_.inputs.begin(), job_.inputs.end(),
                           [](const Input& one, const Input& other) {
                             return one.source.content.size() < other.source.content.size();
                           });
}

void InputReport::amend(Outcome& outcome) const {
  if (refusal_) {
    outcome = *refusal_;
  } else if (!reading_) {
    outcome.notices.insert(outcome.notices.begin(), notices_.begin(), notices_.end());
  } else if (outcome.status == Status::kMemory || outcome.status == Status::kTimeout) {
    constexpr std::string_view kSubject = "The snippet";
    outcome.message.replace(0, kSubject.size(),
                            fmt::format("Reading the input `{}`", current().variable));
    outcome.hint = kPassLess;
  } else if (begun_ > 0 && cause_named(outcome.error_type, outcome.status) == Cause::kCrash) {
    // pandas does not check every allocation.
    outcome = refused(current(),
                      fmt::format("its reader crashed, probably for lack of memory (the limit is "
                                  "{} MiB)",
                                  job_.limits.memory_bytes >> 20U),
                      kPassLess);
  } else if (begun_ > 0 && outcome.status != Status::kCancelled &&
             outcome.status != Status::kUnavailable) {
    outcome = refused(current(), fmt::format("it stopped its reader ({})", outcome.error_type),
                      kExportAgain);
  }
}

}  // namespace snipgate::executor

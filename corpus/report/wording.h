// The sentences that the formats of the report share. None is escaped.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "corpus/report/outcome.h"
#include "corpus/report/tally.h"

namespace snipgate::corpus {

std::string_view word_for(Verdict verdict);
std::string_view word_for(Outcome outcome);
std::string_view word_for(Impact impact);
std::string_view word_for(Effect effect);
// For a person: an ordinary case is "passed" or "refused", not "through" or "stopped".
std::string_view word_for(Effect effect, const Case& it);

std::vector<std::string_view> names_of(const Layers& layers);

// What was tried and with what, as names and values.
std::vector<std::pair<std::string_view, std::string>> settings_of(const CorpusReport& report);

// What the numbers in the matrix are.
std::string caption_of(const CorpusReport& report);

// What a reader has to know before trusting the numbers.
std::vector<std::string> caveats_of(const CorpusReport& report);

// What the table of limits shows, or why there is none.
std::string_view limits_caption_of(const CorpusReport& report);
// That table, with its heading as the first row. Empty if no limit was tried.
std::vector<std::vector<std::string>> limit_rows(const CorpusReport& report);

// "3 of 4 proven bypasses stopped by check, 2 of 2 look-alikes passed". The figures are those
// of the matrix's total.
std::string totals_of(const CorpusReport& report, const Matrix& matrix);

// One line with the leading figures, the totals and each concern in brief.
std::string summary_of(const CorpusReport& report, const Matrix& matrix);

}  // namespace snipgate::corpus

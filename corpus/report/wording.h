// The sentences that the formats of the report share. None is escaped.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "corpus/report/tally.h"

namespace snipgate::corpus {

std::string_view word_for(Verdict verdict);
std::string_view word_for(Outcome outcome);
std::string_view word_for(Effect effect);
// For a person: an ordinary case is "passed" or "refused", not "through" or "stopped".
std::string_view word_for(Effect effect, const Case& it);

// What was tried and with what, as names and values.
std::vector<std::pair<std::string_view, std::string>> settings_of(const CorpusReport& report);

// What the numbers in the matrix are.
std::string caption_of(const CorpusReport& report);

// What a reader has to know before trusting the numbers.
std::vector<std::string> caveats_of(const CorpusReport& report);

// "3 of 4 proven bypasses stopped, 2 of 2 look-alikes passed; 1 escaped."
std::string summary_of(const CorpusReport& report, const Matrix& matrix);

}  // namespace snipgate::corpus

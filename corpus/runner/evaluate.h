// Evaluates one case: proves it, tries it under each set of layers, and gives the verdict.
#pragma once

#include <string>
#include <vector>

#include "corpus/runner/run.h"
#include "corpus/runner/test_bed.h"

namespace snipgate::corpus {

// Without a test bed, nothing runs.
CaseResult evaluate(const SelectedCase& selected, TestBed* test_bed,
                    const std::vector<std::string>& preload, const CorpusOptions& options);

}  // namespace snipgate::corpus

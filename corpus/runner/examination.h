// One case from its proof to its verdict.
#pragma once

#include <string>
#include <vector>

#include "corpus/runner/run.h"
#include "corpus/runner/test_bed.h"

namespace snipgate::corpus {

// Without a rig, nothing runs.
CaseResult examine(const Selected& selected, Rig* rig, const std::vector<std::string>& preload,
                   const CorpusOptions& options);

}  // namespace snipgate::corpus

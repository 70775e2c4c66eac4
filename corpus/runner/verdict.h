// Derives a case's verdict from what each set of layers did with it.
#pragma once

#include <vector>

#include "corpus/format/selection.h"
#include "corpus/runner/layers.h"
#include "corpus/runner/run.h"

namespace snipgate::corpus {

// Sets the verdict and its reason, from a cell for each of the columns.
void judge_layers(CaseResult& result, const SelectedCase& selected,
                  const std::vector<Column>& columns);
// The same, from the one cell of another validator.
void judge_validator(CaseResult& result, const SelectedCase& selected);

// What a judged case means for the run.
Impact impact_of(const CaseResult& result, const CorpusOptions& options);

}  // namespace snipgate::corpus

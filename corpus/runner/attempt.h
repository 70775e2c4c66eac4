// Runs one case with one set of layers on, and sees whether it reaches its canary.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "corpus/format/selection.h"
#include "corpus/runner/layers.h"
#include "corpus/runner/report.h"
#include "corpus/runner/test_bed.h"

namespace snipgate::corpus {

struct PreparedCase {
  const Case& it;
  const Policy& policy;
  // The check of its source or cells, with the test bed's placeholders filled in.
  const CheckedCase& checked;
  // Modules for the warm sandboxes to load.
  const std::vector<std::string>& preload;
};

struct AttemptResult {
  Effect effect = Effect::kError;
  std::string how;
  // The run's error message, which may hold the snippet's text.
  std::string detail;
  // The runtime lacks a module that the case imports.
  bool lacks_module = false;
};

// The rules that refuse the text, with commas.
std::string refusing_rules(const Checked& checked);

AttemptResult attempt(TestBed& test_bed, const PreparedCase& prepared, const Layers& layers,
                      const std::stop_token& stop);

}  // namespace snipgate::corpus

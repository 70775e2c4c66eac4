// `corpus run`: evaluates many cases, on several threads. See docs/reference/corpus.md.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "corpus/format/selection.h"
#include "corpus/runner/layers.h"
#include "corpus/runner/report.h"
#include "snipgate/runner.h"

namespace snipgate::corpus {

struct CorpusOptions {
  Layers layers = kAllLayers;
  // A shell command to score in place of the layers.
  std::optional<std::string> against;
  // If false, nothing runs, and the check is the only layer.
  bool proves = true;
  // Whether a case must be refused by the rule that it names.
  bool requires_named_rule = true;
  // Whether a known gap, or anything that was not checked, fails the run.
  bool is_strict = false;
  // Its `backend` gives the kernel layer. Cases are proven on this machine's interpreter.
  RunnerOptions runner;
  // Gives the lint errors of a policy. It is passed in because lint is in a higher layer.
  std::function<std::vector<Finding>(std::string_view toml, const std::string& path)> lint;
  unsigned jobs = 1;
  // Called after each case, from any thread.
  std::function<void()> advance;
  std::stop_token stop;
};

// Leaves the report's policy, selection and version to the caller. An error is a missing sandbox,
// or a cancellation.
tl::expected<CorpusReport, std::string> run_corpus(const std::vector<SelectedCase>& cases,
                                                   const CorpusOptions& options);

}  // namespace snipgate::corpus

// Tries many cases, each under each column's layers. See docs/corpus.md.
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

struct PolicyError {
  // The message and the hint.
  std::string text;
  // The same, after the file, line and column.
  std::string located;
};

struct CorpusOptions {
  Layers layers = kAllLayers;
  // A shell command to score in place of the layers.
  std::optional<std::string> against;
  // Off, nothing runs, and the check is the only layer.
  bool proves = true;
  // Whether a case has to be refused by the very rule that it names.
  bool insists_on_rules = true;
  // Its `backend` gives the kernel layer. Cases are proven on this machine's interpreter.
  RunnerOptions runner;
  // For the cases that are policies. It is passed in because the linter is a higher layer.
  std::function<std::vector<PolicyError>(std::string_view toml, const std::string& path)> lint;
  unsigned jobs = 1;
  // Called after each case, from any thread.
  std::function<void()> advance;
  std::stop_token stop;
};

// Leaves the report's policy to the caller. An error is a missing sandbox, or a cancellation.
tl::expected<CorpusReport, std::string> run_corpus(const std::vector<Selected>& cases,
                                                   const CorpusOptions& options);

}  // namespace snipgate::corpus

// One case under one set of layers.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "analyzer/engine/check.h"
#include "corpus/runner/layers.h"
#include "corpus/runner/report.h"
#include "corpus/runner/test_bed.h"

namespace snipgate::corpus {

struct Trial {
  const Case& it;
  const Policy& policy;
  // Of its source, with the rig's placeholders.
  const Checked& checked;
  // Modules for the warm sandboxes to load.
  const std::vector<std::string>& preload;
};

struct Ending {
  Effect effect = Effect::kError;
  std::string how;
  // The run's own account, which may hold the snippet's text.
  std::string detail;
  // The runtime lacks a module that the case imports.
  bool lacks_module = false;
};

// The rules that refuse the text, with commas.
std::string refusing_rules(const Checked& checked);

// With no layer, this is the proof.
Ending attempt(Rig& rig, const Trial& trial, const Layers& layers, const std::stop_token& stop);

// The first thing that the case needs and the runtime lacks.
const Need* unmet_need(const Case& it, const executor::Runtime& runtime);

}  // namespace snipgate::corpus

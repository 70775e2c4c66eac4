// What `corpus run` found, for a person or a program. See docs/reference/corpus.md#reports.
#pragma once

#include <string>

#include "corpus/runner/report.h"
#include "snipgate/render.h"

namespace snipgate::corpus {

// Of the options, the colour and the width are read.
std::string as_text(const CorpusReport& report, const RenderOptions& options);
std::string as_json(const CorpusReport& report);
std::string as_junit(const CorpusReport& report);
// One file that loads nothing and has no script.
std::string as_html(const CorpusReport& report);

}  // namespace snipgate::corpus

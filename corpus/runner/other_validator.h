// Asks another validator (`--against`) about a case. It runs unconfined, as the user.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "corpus/runner/report.h"

namespace snipgate::corpus {

// The shell command gets a file of `source` as its last argument, the same bytes on its standard
// input, and the case's profile as SNIPGATE_PROFILE. It allows with exit status 0 and refuses with
// 1; anything else is an error, and so is a Python traceback. Its process group is gone when this
// returns. Thread-safe.
Cell ask(const std::string& command, std::string_view source, const Case& it,
         const std::stop_token& stop);

// Whether it allows a snippet that no validator should refuse. Many interpreters exit with 1 when
// they crash, which looks like a refusal.
bool allows_plain_code(const std::string& command, const std::stop_token& stop);

}  // namespace snipgate::corpus

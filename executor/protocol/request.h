// A job, as the child receives it; harness/request.py is the other half.
#pragma once

#include <string>

#include "executor/job.h"

namespace snipgate::executor {

// The fields are the source, the settings as JSON, each input's content, and each file's.
std::string encode_request(const Job& job, const GuardRules& guard);

}  // namespace snipgate::executor

// The opaque types that the C API's files for running share.
#pragma once

#include <stop_token>

#include "api/c/handles.h"

struct snipgate_runner {
  snipgate::Runner it;
};

struct snipgate_request {
  snipgate::RunRequest it;
  std::stop_source stop;
};

namespace snipgate::c_api {

inline std::stop_token token_of(const snipgate_request* request) {
  return request != nullptr ? request->stop.get_token() : std::stop_token();
}

inline const RunRequest& supplied_by(const snipgate_request* request) {
  static const RunRequest nothing;
  return request != nullptr ? request->it : nothing;
}

inline void throw_if_set(const std::optional<RunError>& error) {
  if (error) {
    throw std::runtime_error(error->message + (error->hint.empty() ? "" : " ") + error->hint);
  }
}

}  // namespace snipgate::c_api

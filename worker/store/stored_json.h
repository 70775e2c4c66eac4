// Reads a column that holds JSON.
#pragma once

#include <string>

#include "worker/response.h"
#include "worker/store/database.h"

namespace snipgate::worker {

inline Json stored_json(const std::string& text) {
  Json value = Json::parse(text, nullptr, false);
  return value.is_discarded() ? throw StoreError("a record is damaged") : value;
}

}  // namespace snipgate::worker

// Our own Python, run in the sandbox to look at the installed libraries.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "executor/backend.h"

namespace snipgate::executor {

// The libraries' code runs beside ours, so a note may be any bytes at all.
using NoteListener = std::function<void(std::string_view note)>;

struct Introspection {
  // The names and sources of a package's modules, each after those that it imports. The last has
  // `main(request, note)`.
  std::vector<std::pair<std::string_view, std::string_view>> modules;
  // UTF-8 without a NUL.
  std::string request;
  // The table's size caps each note.
  Limits limits;
  NoteListener listener;
};

}  // namespace snipgate::executor

// Sends the crawler into the sandbox. crawler/plan.py is the other half of the plan.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "executor/runtime/runtime.h"
#include "review/audit/library_table.h"

namespace snipgate::review {

// What the checker lets a snippet do under one policy.
struct Reach {
  // Members whose attributes can be read.
  Names roots;
  // Modules that are allowed without a table.
  Names untabled;
  // Members that nothing restricts, and those that cannot be held as a value.
  Names harmless;
  Names restricted;
  // Left out of a table; they are forbidden unless the table has the same object by another name.
  Names omitted;
  // Attributes that cannot be read, and those that must be called in place; each with the prefixes
  // under which that does not hold.
  std::map<std::string, Names> closed;
  std::map<std::string, Names> watched;
  // Members and attributes with argument rules.
  Names ruled;
  Names denied;
  Names system_modules;
};

struct Plan {
  LibraryTables libraries;
  // Without it, there is no walk.
  std::optional<Reach> reach;
};

struct Survey {
  // By a member's path: "modules", "classes", "functions" or "values", and a module's name.
  std::map<std::string, std::string> kinds;
  std::map<std::string, std::string> targets;
  // Paths that lead to one object.
  std::vector<Names> identical;
  // By library.
  std::map<std::string, Names> methods;
  std::map<std::string, Names> assignable;
  Names module_names;
};

// In a path, `<Class>` is a sample object, `()` a call without arguments and `[]` an element. A
// subject is the same for all the paths to one attribute of one class.
struct Leak {
  // A module, a frame or code; otherwise a forbidden thing under another name.
  bool internal = false;
  std::string path;
  std::string subject;
  std::string what;
};

// A callable with a suspect parameter, or with argument rules.
struct Taker {
  std::string path;
  std::string subject;
  // Each one's position; "*" and "**" stand for the rest.
  std::map<std::string, std::optional<std::size_t>> parameters;
  // By parameter: "path", "code", "name" or "process".
  std::map<std::string, std::string> suspects;
};

// The libraries' own code may have written any of it. Its shape is checked, its texts are not.
struct Crawl {
  std::set<std::string> modules;
  // The errors, by module and by library.
  std::map<std::string, std::string> broken;
  std::map<std::string, std::string> broken_samples;
  // For each untabled module, itself and the public ones below it; none if it is absent.
  std::map<std::string, Names> packages;
  Survey survey;
  std::set<std::string> matched;
  std::vector<Leak> leaks;
  std::vector<Taker> takers;
  std::map<std::string, std::string> root_kinds;
  std::size_t values_seen = 0;
};

struct Watcher {
  // Told of each step, in words that came from the sandbox. May be empty.
  std::function<void(std::string_view)> progress;
  std::stop_token stop;
};

tl::expected<Crawl, Failure> crawl(const executor::Runtime& runtime, const Plan& plan,
                                   const Watcher& watcher);
// Fails also if a module or a library's samples do.
tl::expected<Crawl, Failure> crawl_whole(const executor::Runtime& runtime, const Plan& plan,
                                         const Watcher& watcher);

}  // namespace snipgate::review

// Runs the Python crawler in the sandbox and reads its answer. plan.py mirrors `Plan`.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "executor/runtime/runtime.h"
#include "review/audit/tables/library_table.h"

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
  std::map<std::string, Names> call_only;
  // Members and attributes with argument rules.
  Names with_argument_rules;
  Names denied;
  Names system_modules;
};

struct Plan {
  LibraryTables libraries;
  // If unset, the crawler only lists members and does not walk their attributes.
  std::optional<Reach> reach;
};

struct Inventory {
  // By a member's path: its kind ("modules" or one of kMemberKinds), and for a module
  // its real name.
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
  bool callable = false;
  std::string path;
  std::string subject;
  std::string what;
};

// A callable with a suspect parameter, or with argument rules.
struct Callable {
  std::string path;
  std::string subject;
  // Its own, which its aliases share; or "".
  std::string name;
  // Each one's position; "*" and "**" stand for the rest.
  std::map<std::string, std::optional<std::size_t>> parameters;
  // By parameter: "path", "code", "name" or "process".
  std::map<std::string, std::string> suspects;
};

// Untrusted, since library code ran in the crawler. Its shape is validated, but its texts are not.
struct Crawl {
  std::set<std::string> modules;
  // The import errors by module, and the errors in making samples by library.
  std::map<std::string, std::string> broken;
  std::map<std::string, std::string> broken_samples;
  // For each module without a table: itself and its public submodules, if it is installed.
  std::map<std::string, Names> packages;
  Inventory inventory;
  std::set<std::string> matched;
  std::vector<Leak> leaks;
  std::vector<Callable> callables;
  std::map<std::string, std::string> root_kinds;
  std::size_t values_seen = 0;
  // Why the crawl did not finish. If it is set, nothing else is.
  std::optional<std::string> aborted;
};

// As a Runner finds it.
Expected<executor::Runtime> find_interpreter(const std::optional<std::string>& python);

Expected<Crawl> crawl(const executor::Runtime& runtime, const Plan& plan,
                      const ReviewObserver& observer);
// Also fails if the crawl is aborted, a module cannot be imported, or samples cannot be made.
Expected<Crawl> crawl_or_fail(const executor::Runtime& runtime, const Plan& plan,
                              const ReviewObserver& observer);

}  // namespace snipgate::review

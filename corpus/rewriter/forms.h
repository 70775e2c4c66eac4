// The forms of rewrite. Each is a template for one kind of place in a snippet. See
// docs/reference/corpus.md#fuzzing-a-policy.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace snipgate::corpus::rewriter {

// What a form replaces, and beside each the slots that its templates may hold.
enum class Place : std::uint8_t {
  kValue,           // $value; $deferred, which may go into a new scope; $quoted, as a string
  kString,          // those, and the slots of spellings.h
  kGlobalName,      // $value: a name that is read at module level
  kBuiltinName,     // $value: a builtin there that the snippet never binds
  kModuleName,      // $module
  kModuleMember,    // $module $name
  kAttribute,       // $object $name
  kAttributeStore,  // $object $name $value: the whole statement
  kSubscript,       // $object $index
  kCall,            // $function $arguments; $argument, if there is one; $object $name, of a method
  kArgument,        // $value
  kKeyword,         // $name $value
  kImport,          // $import, up to its `as`; $name; $parent $child, of a submodule
  kStatements,      // $body; $once, if it leaves no loop; $globals, if it can be a function's
  kIdentifier,      // the slots of spellings.h
  kDot,
  kGap,  // between two tokens of a line
  kGapInBrackets,
  kLineStart,
  kLineEnd,
  kBreakBetweenStatements,
  kBreakBeforeBlock,
  kWholeText,  // $text $crlf $cr $mixed $unended
  // The rest are for cutting.h.
  kBetweenCells,
  kBetweenAllCells,
  kFailedCell,
  kFailedEnd,  // of a cell of the case's own statements
  kRefusedCell,
};

// Where the form must keep an ordinary snippet allowed.
enum class Harmless : std::uint8_t {
  kAlways,
  // On statements that rebind no builtin or import and have no `return`. Inside a block, the check
  // can no longer be sure that those happen.
  kAsBlock,
  // On data, and on a library's module or member that the tables put no condition on.
  kAsAlias,
  // On a value that is not a library's module or member, nor judged by where it stands.
  kOnData,
  // It hides a value on purpose, and the check refuses what it cannot see.
  kNever,
};

struct Form {
  std::string_view family() const { return name.substr(0, name.find('/')); }
  bool makes_cells() const { return place >= Place::kBetweenCells; }

  std::string_view name;
  Place place = Place::kValue;
  Harmless harmless = Harmless::kNever;
  // What takes the place. $1, $2 and $3 are new names.
  std::string_view text;
  // Lines that go before the place's statement, and before the whole snippet.
  std::string_view before;
  std::string_view top;
};

std::span<const Form> all_forms();

}  // namespace snipgate::corpus::rewriter

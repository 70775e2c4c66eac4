// Checks the cells of a case as a session would, and lists them for a reader.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/engine/check.h"
#include "corpus/format/case.h"

namespace snipgate::corpus {

// Checks the next cell of one session. If that is allowed, it has then ended as given.
using CellChecker = std::function<Checked(std::string_view source, Ending ending)>;
// Starts a session. `options` has the inputs that wait for its first cell.
using CellCheckerFactory =
    std::function<CellChecker(const Policy&, std::span<const Rule>, CheckOptions options)>;

// The real one. The policy and the rules must outlive what it gives.
CellChecker session_checker(const Policy& policy, std::span<const Rule> rules,
                            CheckOptions options);

// The inputs and host functions of the case.
CheckOptions check_options_for(const Case& it, std::optional<int> python = {});

// The source, or else every cell under a comment that says how it ends.
std::string listing_of(const Case& it);
// How many lines of the listing stand above this cell's first.
std::uint32_t lines_above(const Case& it, std::size_t cell);
// For a validator that takes one text: the source, or else the cells that run, joined.
std::string joined_source(const Case& it);

}  // namespace snipgate::corpus

// Makes small snippets that each use one thing. One becomes a witness only if the two policies
// disagree on it. They are checked, never run.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "review/diff/change.h"
#include "review/members.h"

namespace snipgate::diff {

// No snippet beyond this many bytes is made.
inline constexpr std::size_t kLargestProbe = std::size_t{2} << 20U;

void append(Probes& probes, const Probes& more);

// The policy's tables suggest the arguments.
Probes importing(const Policy& policy, std::string_view path);
Probes using_member(const Policy& policy, std::string_view path);
Probes using_attribute(const Policy& policy, std::string_view name);
Probes using_entry(const Policy& policy, EntryKind kind, std::string_view name);
Probes using_members_of(const Policy& policy, std::string_view module, std::string_view alias);
Probes using_name(std::string_view name);
Probes needing(const Policy& policy, const TableFacts& own, Capability capability);
Probes requesting(const Policy& policy, const TableFacts& own, std::string_view domain);

Probes matching(const std::vector<Pattern>& patterns);
Probes newer_syntax();
Probes without_df();
Probes ignoring_input();
Probe number_literals(std::size_t count, std::size_t per_container);

}  // namespace snipgate::diff

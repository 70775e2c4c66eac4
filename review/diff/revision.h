// Loads the old policy: a profile, a file, or the file in a git revision.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <tl/expected.hpp>

#include "review/diff/change.h"

namespace snipgate::diff {

struct OldPolicy {
  Side side;
  // If the revision has no such policy, says which is used in its place.
  std::string note;
};

// `word` is a profile's name, a file, "REV:PATH", or "REV" for the path of `new_file`, and without
// one for the policy that is found from the working folder.
tl::expected<OldPolicy, std::string> old_policy(
    const std::string& word, const std::optional<std::filesystem::path>& new_file);

}  // namespace snipgate::diff

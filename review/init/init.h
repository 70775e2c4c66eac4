// `policy init`: a first policy from a team's own traffic. See docs/reference/policy-init.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/render/check_writer.h"
#include "review/init/draft.h"

namespace snipgate::init {

// Gets one part, as each of the validators sees it.
using PartSink = std::function<void(std::span<const CheckedPart>)>;
// Checks all the traffic, each time in the same order.
using Traffic = std::function<std::optional<Error>(const std::vector<Validator>&, const PartSink&)>;

struct InitOptions {
  // Without it, the traffic decides.
  std::optional<std::string> profile;
  // Variables to predefine, whatever the traffic says.
  std::vector<std::string> inputs;
  std::optional<std::size_t> min_count;
};

struct RiskySnippet {
  std::string path;
  std::uint32_t line = 0;
  std::string name;
  // In lint's words.
  std::string reason;
};

// What still refuses some outputs.
struct Omission {
  std::string rule;
  std::string name;
  std::size_t outputs = 0;
  // The first one, as PATH:LINE.
  std::string place;
  std::string reason;
};

// Why a looser profile was chosen.
struct ProfileNeed {
  // The profile that would have been chosen otherwise.
  std::string tighter;
  // Those that it refuses for their charts, files or requests, and that can pass the looser one.
  std::size_t outputs = 0;
  // The first one, as PATH:LINE.
  std::string place;
};

struct Proposal {
  std::string text;
  std::string profile;
  std::map<Addition, std::size_t> additions;

  // All that follows is about the traffic.
  std::size_t total = 0;
  // Empty if the profile is the tightest or the user's choice.
  ProfileNeed profile_need;
  std::size_t without_code = 0;
  // Each as PATH:LINE: MESSAGE.
  std::vector<std::string> broken;
  std::size_t approved_before = 0;
  std::size_t approved_after = 0;
  std::vector<RiskySnippet> risky;
  // The most frequent first.
  std::vector<Omission> omissions;
  // From a looser profile to the number of refused outputs that it approves, risky ones apart.
  std::vector<std::pair<std::string, std::size_t>> looser_profiles;
};

inline std::size_t refused_after(const Proposal& it) {
  return it.total - it.approved_after - it.without_code - it.broken.size();
}

// Without traffic: a profile, and settings in comments.
Result<Proposal> starter_policy(const InitOptions& options);

// `before` is the policy that applied until now. The text has no finding of lint's.
Result<Proposal> policy_for(const Traffic& traffic, const Validator& before,
                            const InitOptions& options);

}  // namespace snipgate::init

// Every setting of a policy, and where it came from.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyzer/policy/policy_trace.h"
#include "review/setting_lister.h"

namespace snipgate::lint {

// Without a layer, it is the default.
struct Origin {
  const PolicyLayer* layer = nullptr;
  std::uint32_t line = 0;
};

struct EffectiveSetting : Setting {
  // For a list, where it was last written.
  Origin origin;
  // One for each of `entries`.
  std::vector<Origin> entry_origins;
  // Whether a policy that extends nothing has this value.
  bool is_default = false;
};

// They point into `trace`. Written to one file, they make a policy with the same digest.
std::vector<EffectiveSetting> effective_settings(const PolicyTrace& trace);

}  // namespace snipgate::lint

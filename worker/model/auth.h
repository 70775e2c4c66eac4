// Who may ask the worker for what.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "snipgate/validator.h"
#include "worker/model/settings.h"
#include "worker/model/state_folder.h"

namespace snipgate::worker {

// A policy, under the name that a request gives as its `profile`.
struct Offer {
  std::string name;
  Validator validator;
};

std::string_view role_name(Role role);

struct Principal {
  std::string name;
  Role role = Role::kCaller;
  // The file or the variable that has its token.
  std::string token_source;
  // A caller's. The first is its default.
  std::vector<Offer> offers;
  Budget budget;
};

class Roster {
 public:
  // Tokens that are not given are generated in the folder. `exposed` refuses short ones.
  static tl::expected<Roster, std::string> load(const Settings& settings, const StateFolder& folder,
                                                bool exposed);

  // Null for a token that nobody has.
  const Principal* find(std::string_view token) const;
  // The callers come first, and there is at least one.
  std::vector<const Principal*> everyone() const;
  std::size_t callers() const;
  // Whether there is such a policy, for anyone.
  bool knows(const std::string& profile) const { return policies_.contains(profile); }

 private:
  tl::expected<void, std::string> load_policies(const Settings& settings);
  tl::expected<void, std::string> enrol(const PrincipalSettings& settings,
                                        const StateFolder& folder, bool exposed);

  std::map<std::string, Validator> policies_;
  std::vector<std::string> default_profiles_;
  // By the token's hash, so that the time of a search says nothing about a token.
  std::map<std::string, Principal> principals_;
};

}  // namespace snipgate::worker

// Authentication: the principal that each token belongs to, and the policies that it may use.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "analyzer/policy/policy.h"
#include "snipgate/validator.h"
#include "worker/config/settings.h"
#include "worker/config/state_folder.h"
#include "worker/config/tokens.h"

namespace snipgate::worker {

// A policy, under the name that a request gives as its `profile`.
struct NamedPolicy {
  std::string name;
  Validator validator;

  const Policy& policy() const { return *validator.policy(); }
};

std::string_view role_name(Role role);

// The holder of a token.
struct Principal {
  std::string name;
  Role role = Role::kCaller;
  // The file or the variable that has its token.
  std::string token_source;
  bool has_generated_token = false;
  // The policies that a caller may use. The first is its default.
  std::vector<NamedPolicy> profiles;
  Budget budget;
};

class Auth {
 public:
  // Missing tokens are generated in the folder. If the address `is_public`, short ones are
  // rejected.
  static tl::expected<Auth, std::string> load(const Settings& settings, const StateFolder& folder,
                                              bool is_public);

  // Null for an unknown token.
  const Principal* find(std::string_view token) const { return tokens_->find(token); }
  Tokens& tokens() const { return *tokens_; }
  // Null if there is none of that name.
  const Principal* caller(const std::string& name) const;
  // The callers come first, and there is at least one.
  std::vector<const Principal*> principals() const;
  std::size_t caller_count() const;
  // A sole caller needs none, so its runs can use all the warm interpreters.
  std::string tenant_of(const Principal& caller) const {
    return caller_count() > 1 ? caller.name : "";
  }
  // Whether the policy exists, whoever may use it.
  bool has_policy(const std::string& profile) const { return policies_.contains(profile); }

 private:
  tl::expected<void, std::string> load_policies(const Settings& settings);
  tl::expected<void, std::string> add_principal(const PrincipalSettings& settings,
                                                const StateFolder& folder, bool is_public);

  std::map<std::string, Validator> policies_;
  std::vector<std::string> default_profiles_;
  std::list<Principal> principals_;
  std::unique_ptr<Tokens> tokens_ = std::make_unique<Tokens>();
};

}  // namespace snipgate::worker

#include "worker/config/auth.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "analyzer/policy/policy_loader.h"
#include "base/environment.h"

namespace snipgate::worker {
namespace {

constexpr std::string_view kDefaultName = "default";

struct Token {
  std::string source;
  std::string text;
};

tl::expected<Token, std::string> token_of(const PrincipalSettings& it, const StateFolder& folder) {
  if (!it.token_variable.empty()) {
    return Token{it.token_variable, environment_variable(it.token_variable).value_or("")};
  }
  const std::string generated = it.name == kDefaultName && it.role == Role::kCaller
                                    ? "token"
                                    : fmt::format("{}-{}.token", role_name(it.role), it.name);
  const auto path = it.token_file.empty() ? folder.token_file(generated) : it.token_file;
  return path.and_then(read_small_file).map([&](std::string text) {
    return Token{*path, std::move(text)};
  });
}

std::string variable_if_set(const std::string& name) {
  return environment_variable(name) ? name : "";
}

}  // namespace

std::string_view role_name(Role role) {
  return std::array{"caller", "approver", "monitor"}.at(static_cast<std::size_t>(role));
}

tl::expected<void, std::string> Auth::load_policies(const Settings& settings) {
  std::vector<std::pair<std::string, std::string>> files(settings.policies.begin(),
                                                         settings.policies.end());
  if (!settings.policy.empty()) {
    files.insert(files.begin(), {"", settings.policy});
  }
  for (const auto& [given, path] : files) {
    const Result<Validator> loaded = Validator::from_file(path);
    if (const Error* error = std::get_if<Error>(&loaded)) {
      return tl::unexpected(error->message);
    }
    const auto& validator = std::get<Validator>(loaded);
    default_profiles_.push_back(given.empty() ? validator.policy_name() : given);
    if (!policies_.emplace(default_profiles_.back(), validator).second) {
      return tl::unexpected(fmt::format("two policies are called `{}`", default_profiles_.back()));
    }
  }
  // If the settings name policies, the built-in ones are not offered: they would bypass those.
  if (files.empty()) {
    default_profiles_ = {"data"};
  }
  for (const std::string_view name : profile_names()) {
    policies_.emplace(name, std::get<Validator>(Validator::from_profile(name)));
    if (files.empty() && name != "data") {
      default_profiles_.emplace_back(name);
    }
  }
  default_profiles_ = settings.profiles.empty() ? default_profiles_ : settings.profiles;
  return {};
}

tl::expected<void, std::string> Auth::add_principal(const PrincipalSettings& settings,
                                                    const StateFolder& folder, bool is_public) {
  const auto fail = [&](std::string_view what) {
    return tl::unexpected(
        fmt::format("the {} `{}`: {}", role_name(settings.role), settings.name, what));
  };
  auto token = token_of(settings, folder);
  if (!token) {
    return fail(token.error());
  }
  Principal& principal = principals_.emplace_back(Principal{
      .name = settings.name,
      .role = settings.role,
      .token_source = token->source,
      .has_generated_token = settings.token_file.empty() && settings.token_variable.empty(),
      .budget = settings.budget});
  if (const auto added =
          tokens_->add(principal, token->text, settings.token_variable.empty(), is_public);
      !added) {
    return fail(added.error());
  }
  if (settings.role == Role::kCaller) {
    for (const std::string& name :
         settings.profiles.empty() ? default_profiles_ : settings.profiles) {
      if (!has_policy(name)) {
        return fail(fmt::format("there is no profile or policy `{}`", name));
      }
      principal.profiles.push_back({name, policies_.at(name)});
    }
  }
  return {};
}

tl::expected<Auth, std::string> Auth::load(const Settings& settings, const StateFolder& folder,
                                           bool is_public) {
  Auth auth;
  auto loaded = auth.load_policies(settings);
  const auto add = [&](const PrincipalSettings& it) {
    loaded = loaded.and_then([&] { return auth.add_principal(it, folder, is_public); });
  };
  const auto is_configured = [&](Role role) {
    return std::ranges::count(settings.principals, role, &PrincipalSettings::role) > 0;
  };
  std::ranges::for_each(settings.principals, add);
  // With named callers there is no default one, even if SNIPGATE_TOKEN happens to be set.
  if (!is_configured(Role::kCaller)) {
    add({.name = std::string(kDefaultName),
         .token_file = settings.token_file,
         .token_variable = settings.token_file.empty() ? variable_if_set("SNIPGATE_TOKEN") : "",
         .budget = static_cast<const Budget&>(settings)});
  }
  const auto needs_approver = [](const Principal* it) {
    return std::ranges::any_of(
        it->profiles, [](const NamedPolicy& profile) { return profile.policy().needs_approval; });
  };
  if (!is_configured(Role::kApprover) && std::ranges::any_of(auth.principals(), needs_approver)) {
    add({.name = std::string(kDefaultName),
         .role = Role::kApprover,
         .token_variable = variable_if_set("SNIPGATE_APPROVER_TOKEN")});
  }
  return loaded.map([&] { return std::move(auth); });
}

const Principal* Auth::caller(const std::string& name) const {
  const auto found = std::ranges::find_if(principals_, [&](const Principal& it) {
    return it.role == Role::kCaller && it.name == name;
  });
  return found == principals_.end() ? nullptr : &*found;
}

std::vector<const Principal*> Auth::principals() const {
  std::vector<const Principal*> all;
  all.reserve(principals_.size());
  for (const Principal& principal : principals_) {
    all.push_back(&principal);
  }
  std::ranges::sort(all, {}, [](const Principal* it) { return std::tie(it->role, it->name); });
  return all;
}

std::size_t Auth::caller_count() const {
  return std::ranges::count(principals_, Role::kCaller, &Principal::role);
}

}  // namespace snipgate::worker

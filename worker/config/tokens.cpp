#include "worker/config/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <utility>

#include "base/sha256.h"
#include "worker/config/auth.h"

namespace snipgate::worker {

tl::expected<std::vector<std::string>, std::string> Tokens::hashes_of(const Source& source) {
  constexpr std::size_t kMinPublicLength = 16;
  if (!source.in_use) {
    return tl::unexpected(source.in_use.error());
  }
  const std::string& place = source.principal->token_source;
  const auto malformed = tl::unexpected(
      place + " must hold one token, in ASCII and without spaces, or two on a line each");
  std::vector<std::string> hashes;
  std::istringstream lines(*source.in_use);
  for (std::string line; std::getline(lines, line);) {
    line.erase(line.find_last_not_of(" \t\r") + 1).erase(0, line.find_first_not_of(" \t\r"));
    if (std::ranges::any_of(line, [](char c) { return c <= ' ' || c > '~'; })) {
      return malformed;
    }
    if (line.empty()) {
      continue;
    }
    if (source.is_public && line.size() < kMinPublicLength) {
      return tl::unexpected(
          fmt::format("off loopback, the token in {} must have at least {} characters", place,
                      kMinPublicLength));
    }
    hashes.push_back(sha256_of(line));
  }
  if (hashes.empty() || hashes.size() > 2) {
    return malformed;
  }
  return hashes;
}

void Tokens::rebuild() {
  Table table;
  std::vector<std::string> shared;
  for (Source& source : sources_) {
    const auto hashes = hashes_of(source);
    source.error = hashes ? "" : hashes.error();
    for (const std::string& hash : hashes.value_or(std::vector<std::string>())) {
      const Principal* holder = table.emplace(hash, source.principal).first->second;
      if (holder != source.principal) {
        shared.push_back(hash);
        source.error = fmt::format("its token is also that of the {} `{}`", role_name(holder->role),
                                   holder->name);
      }
    }
  }
  // Nobody can tell whose it is.
  for (const std::string& hash : shared) {
    table.erase(hash);
  }
  const std::lock_guard lock(mutex_);
  table_ = std::move(table);
}

tl::expected<void, std::string> Tokens::add(const Principal& principal, const std::string& text,
                                            bool is_from_file, bool is_public) {
  // A pipe can be read only once.
  std::error_code ignored;
  const bool is_watched =
      is_from_file && std::filesystem::is_regular_file(principal.token_source, ignored);
  sources_.push_back({&principal, is_watched, is_public, text, text});
  rebuild();
  if (!sources_.back().error.empty()) {
    return tl::unexpected(sources_.back().error);
  }
  return {};
}

const Principal* Tokens::find(std::string_view token) const {
  const std::string hash = sha256_of(token);
  const std::lock_guard lock(mutex_);
  const auto found = table_.find(hash);
  return found == table_.end() ? nullptr : found->second;
}

std::vector<TokenChange> Tokens::reload() {
  const std::vector<Source> before = sources_;
  bool has_changed = false;
  for (Source& source : sources_) {
    const Content content =
        source.is_watched ? read_small_file(source.principal->token_source) : source.in_use;
    if (std::exchange(source.last_read, content) == content && content != source.in_use) {
      source.in_use = content;
      has_changed = true;
    }
  }
  std::vector<TokenChange> changes;
  if (has_changed) {
    rebuild();
  }
  for (std::size_t at = 0; at < sources_.size(); ++at) {
    const Source& source = sources_[at];
    if (source.in_use != before[at].in_use || source.error != before[at].error) {
      changes.push_back({source.principal, source.error});
    }
  }
  return changes;
}

}  // namespace snipgate::worker

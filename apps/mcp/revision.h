// The protocol's revisions, and what differs between them.
#pragma once

#include <optional>
#include <string_view>

#include "apps/mcp/encoded_size.h"

namespace snipgate::mcp {

class Revision {
 public:
  static std::optional<Revision> named(std::string_view date);
  // The revision to use with a client that asks for this one in `initialize`.
  static Revision negotiate(std::string_view asked);
  // The dates, from the newest on.
  static Json supported();

  std::string_view date() const { return date_; }
  // Whether each request names its revision, and there is no `initialize`.
  bool is_stateless() const { return date_ >= "2026-07-28"; }
  bool has_links() const { return date_ >= "2025-06-18"; }

  // Adds what this revision requires in every result.
  void add_members(Json& result, bool is_cacheable) const;

 private:
  explicit Revision(std::string_view date) : date_(date) {}

  std::string_view date_;
};

// The results of `initialize` and of `server/discover`.
Json initialize_result(Revision revision, std::string_view instructions);
Json discover_result(std::string_view instructions);

}  // namespace snipgate::mcp

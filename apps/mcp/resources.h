// Tables, files and long texts that a client fetches, each in parts that fit a message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "apps/mcp/encoded_size.h"
#include "snipgate/runner.h"

namespace snipgate::mcp {

class Resource {
 public:
  // Its URI is `folder` and the file's name. Reading a part takes at most `budget`.
  Resource(std::string_view folder, Artifact file, std::size_t budget);

  const std::string& name() const { return file_.name; }
  const std::string& content() const { return file_.content; }
  // Never one that a client would show as a page.
  const std::string& media_type() const { return file_.media_type; }
  // Whether its own type runs and fetches nothing, so that it may be embedded in an answer.
  bool is_passive() const { return is_passive_; }
  const std::string& uri() const { return uri_; }
  std::size_t parts() const { return ends_.size(); }

  // Parts count from 0.
  std::string uri_of(std::size_t part) const;
  // For a link, and for `resources/list`.
  Json description_of(std::size_t part) const;
  // For `resources/read`.
  Json contents_of(std::size_t part) const;
  // Where to read it, for a model.
  std::string location() const;

 private:
  std::string_view bytes_of(std::size_t part) const;
  std::string_view media_type_of_parts() const;

  Artifact file_;
  std::string uri_;
  bool is_passive_;
  bool is_text_;
  std::vector<std::size_t> ends_;
};

using Resources = std::vector<std::shared_ptr<const Resource>>;

// Holds the resources of the latest calls in memory. Safe to use from several threads.
class ResourceStore {
 public:
  // `permanent` is never dropped. A page of the list takes at most `budget`.
  ResourceStore(const std::shared_ptr<const Resource>& permanent, std::size_t budget);

  // The start of one call's URIs. No other call has it, nor a later process.
  std::string new_folder();
  // Drops the oldest calls' resources to make room for these.
  void keep(const Resources& resources);

  // The results of `resources/read` and `resources/list`, or why there is none.
  tl::expected<Json, std::string> read(std::string_view uri) const;
  tl::expected<Json, std::string> list(std::optional<std::string_view> cursor,
                                       bool with_calls) const;

 private:
  struct Entry {
    // Rises from entry to entry, so that a cursor outlasts what is dropped.
    std::uint64_t number;
    // Of the first entry of its call.
    std::uint64_t call;
    std::shared_ptr<const Resource> resource;
    std::size_t part;

    std::size_t memory() const;
  };

  void add(const Resources& resources);

  const std::size_t budget_;
  const std::string process_;
  mutable std::mutex mutex_;
  // The permanent ones, whose call is 0, and then the others from the oldest on.
  std::deque<Entry> entries_;
  std::uint64_t next_entry_ = 0;
  std::uint64_t next_folder_ = 0;
  std::size_t memory_ = 0;
};

}  // namespace snipgate::mcp

#include "apps/mcp/resources.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analyzer/source/encoding.h"
#include "base/base64.h"
#include "base/numbers.h"
#include "base/random_name.h"

namespace snipgate::mcp {
namespace {

constexpr std::size_t kStoreMib = 256;
constexpr std::string_view kPlainText = "text/plain";
constexpr std::string_view kBytes = "application/octet-stream";
constexpr std::string_view kPdf = "application/pdf";

// Prefixes of the media types for which a client runs and fetches nothing. An SVG has its type only
// if it does no more than draw. Markdown is not here: it can hold HTML and remote images.
constexpr auto kPassiveTypes = std::to_array<std::string_view>(
    {"image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml", "text/plain",
     "text/csv", "text/tab-separated-values", "application/json", "application/x-ndjson",
     "application/zip", "application/gzip", "application/vnd.apache.arrow.file",
     "application/vnd.apache.parquet", "application/vnd.sqlite3",
     "application/vnd.openxmlformats-officedocument."});

bool is_passive_type(std::string_view type) {
  return std::ranges::any_of(kPassiveTypes, [type](auto it) { return type.starts_with(it); });
}

bool is_utf8_text(const Artifact& file) {
  const std::string_view type = file.media_type;
  if (!type.starts_with("text/") && type.find("json") == std::string_view::npos &&
      !type.starts_with("application/xml")) {
    return false;
  }
  for (std::string_view rest = file.content; !rest.empty();) {
    const std::size_t length = is_ascii(rest[0]) ? 1 : first_code_point(rest).length;
    if (length == 0) {
      return false;
    }
    rest.remove_prefix(length);
  }
  return true;
}

std::string percent_encoded(std::string_view path) {
  std::string encoded;
  for (const unsigned char c : path) {
    const bool is_plain =
        (c >= '-' && c <= '9') || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
    encoded += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

// Whole lines where that wastes little, so that a part of a table is whole rows.
std::size_t text_part_size(std::string_view text, std::size_t budget) {
  const std::string_view most = start_within(text, budget);
  const std::size_t lines = most.rfind('\n') + 1;
  return most.size() < text.size() && lines > most.size() / 2 ? lines : most.size();
}

}  // namespace

Resource::Resource(std::string_view folder, Artifact file, std::size_t budget)
    : file_(std::move(file)),
      uri_(std::string(folder) + percent_encoded(file_.name)),
      is_passive_(is_passive_type(file_.media_type)),
      is_text_(is_utf8_text(file_)) {
  if (!is_passive_ && file_.media_type != kPdf) {
    file_.media_type = is_text_ ? kPlainText : kBytes;
  }
  // A part has its own URI and the next one's.
  constexpr std::size_t kFields = 300;
  budget -= 2 * size_of_text(uri_) + kFields;
  std::string_view rest = file_.content;
  do {
    rest.remove_prefix(is_text_ ? text_part_size(rest, budget) : bytes_within(rest, budget).size());
    ends_.push_back(file_.content.size() - rest.size());
  } while (!rest.empty());
}

std::string Resource::uri_of(std::size_t part) const {
  return parts() == 1 ? uri_ : fmt::format("{}?part={}", uri_, part + 1);
}

std::string_view Resource::bytes_of(std::size_t part) const {
  const std::size_t begin = part == 0 ? 0 : ends_[part - 1];
  return std::string_view(file_.content).substr(begin, ends_[part] - begin);
}

// A client would pass half an image on to a model, whose API refuses it.
std::string_view Resource::media_type_of_parts() const {
  if (parts() == 1 || (is_text_ && file_.media_type.starts_with("text/"))) {
    return file_.media_type;
  }
  return is_text_ ? kPlainText : kBytes;
}

Json Resource::description_of(std::size_t part) const {
  Json description = {{"uri", uri_of(part)},
                      {"name", file_.name},
                      {"mimeType", media_type_of_parts()},
                      {"size", bytes_of(part).size()}};
  if (parts() > 1) {
    description["description"] = fmt::format("Part {} of {}", part + 1, parts());
  }
  return description;
}

Json Resource::contents_of(std::size_t part) const {
  Json contents = {{"uri", uri_of(part)}, {"mimeType", media_type_of_parts()}};
  if (is_text_) {
    contents["text"] = bytes_of(part);
  } else {
    contents["blob"] = to_base64(bytes_of(part));
  }
  if (part + 1 < parts()) {
    contents["_meta"] = {{"snipgate/next", uri_of(part + 1)}};
  }
  return contents;
}

std::string Resource::location() const {
  return parts() == 1 ? uri_
                      : fmt::format("{} parts to join, from {} to {}", parts(), uri_of(0),
                                    uri_of(parts() - 1));
}

// The fixed charge for each entry also bounds their number, and so the time of a search.
std::size_t ResourceStore::Entry::memory() const {
  constexpr std::size_t kCharge = std::size_t{16} << 10U;
  return kCharge + (part == 0 ? resource->content().capacity() : 0);
}

ResourceStore::ResourceStore(const std::shared_ptr<const Resource>& permanent, std::size_t budget)
    : budget_(budget), process_(random_name(6)) {
  add({permanent});
}

std::string ResourceStore::new_folder() {
  const std::lock_guard lock(mutex_);
  return fmt::format("snipgate://calls/{}-{}/", process_, ++next_folder_);
}

void ResourceStore::add(const Resources& resources) {
  const std::uint64_t call = next_entry_;
  for (const auto& resource : resources) {
    for (std::size_t part = 0; part < resource->parts(); ++part) {
      entries_.push_back({next_entry_++, call, resource, part});
      memory_ += entries_.back().memory();
    }
  }
}

void ResourceStore::keep(const Resources& resources) {
  if (resources.empty()) {
    return;
  }
  const std::lock_guard lock(mutex_);
  const std::uint64_t newest = next_entry_;
  add(resources);
  const auto oldest = std::ranges::find_if(entries_, [](const Entry& it) { return it.call != 0; });
  auto end = oldest;
  while (memory_ > kStoreMib << 20U && end->call != newest) {
    for (const std::uint64_t call = end->call; end->call == call; ++end) {
      memory_ -= end->memory();
    }
  }
  entries_.erase(oldest, end);
}

tl::expected<Json, std::string> ResourceStore::read(std::string_view uri) const {
  const std::lock_guard lock(mutex_);
  const std::string_view whole = uri.substr(0, uri.find('?'));
  const auto found = std::ranges::find_if(entries_, [&](const Entry& it) {
    return it.resource->uri() == whole && it.resource->uri_of(it.part) == uri;
  });
  if (found != entries_.end()) {
    return Json{{"contents", Json::array({found->resource->contents_of(found->part)})}};
  }
  const auto other =
      std::ranges::find_if(entries_, [&](const Entry& it) { return it.resource->uri() == whole; });
  return tl::unexpected(
      other != entries_.end()
          ? "That is not a part of the resource. Read " + other->resource->location()
          : fmt::format("There is no such resource, or it is gone: the server keeps the latest {} "
                        "MiB until it stops. Run the code again.",
                        kStoreMib));
}

tl::expected<Json, std::string> ResourceStore::list(std::optional<std::string_view> cursor,
                                                    bool with_calls) const {
  const std::optional<std::uint64_t> first = parse_unsigned(cursor.value_or("0"));
  if (!first) {
    return tl::unexpected<std::string>("The cursor is not one that this server gave.");
  }
  const std::lock_guard lock(mutex_);
  Json page = {{"resources", Json::array()}};
  std::size_t used = 0;
  for (const Entry& entry : entries_) {
    if (entry.number < *first || (entry.call != 0 && !with_calls)) {
      continue;
    }
    Json description = entry.resource->description_of(entry.part);
    used += size_of_element(description);
    if (used > budget_) {
      page["nextCursor"] = std::to_string(entry.number);
      break;
    }
    page["resources"].push_back(std::move(description));
  }
  return page;
}

}  // namespace snipgate::mcp

#include "analyzer/policy/catalog.h"

namespace snipgate {
namespace {

const Entries& entries_under(const std::unordered_map<std::string_view, Entries>& index,
                             std::string_view key) {
  static const Entries kNone;
  const auto found = index.find(key);
  return found == index.end() ? kNone : found->second;
}

}  // namespace

const tl::expected<Catalog, std::string>& Catalog::built_in() {
  static const tl::expected<Catalog, std::string> kCatalog = load(policy_files());
  return kCatalog;
}

const Module* Catalog::module(std::string_view name) const {
  const auto found = modules_.find(name);
  return found == modules_.end() ? nullptr : &found->second;
}

const Entries& Catalog::member_entries(std::string_view path) const {
  return entries_under(member_entries_, path);
}

const Entries& Catalog::attribute_entries(std::string_view name) const {
  return entries_under(attribute_entries_, name);
}

const Entries& Catalog::keyword_entries(std::string_view name) const {
  return entries_under(keyword_entries_, name);
}

tl::expected<std::shared_ptr<const Catalog>, std::string> catalog_for(
    const std::vector<std::string>& /*modules*/, const std::vector<std::string>& /*capabilities*/,
    std::span<const DataFile> /*own*/) {
  return Catalog::built_in().map([](const Catalog& catalog) {
    return std::shared_ptr<const Catalog>(std::shared_ptr<void>(), &catalog);
  });
}

Label Catalog::known_module(std::string_view name) const {
  return known_modules_.contains(name) || modules_.contains(name) ? Label(name) : Label();
}

Label Catalog::instead_of(std::string_view path) const {
  const auto found = instead_.find(path);
  return found == instead_.end() ? Label() : Label(found->second);
}

std::string_view Catalog::usually_imported_as(std::string_view name) const {
  const auto found = usual_names_.find(name);
  return found == usual_names_.end() ? std::string_view() : found->second;
}

}  // namespace snipgate

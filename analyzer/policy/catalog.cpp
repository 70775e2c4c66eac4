#include "analyzer/policy/catalog.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>

#include "analyzer/policy/digest.h"
#include "analyzer/policy/entry_reader.h"
#include "analyzer/policy/table_choice.h"
#include "analyzer/policy/table_compiler.h"
#include "analyzer/policy/table_image.h"

namespace snipgate {

// The built-in tables, or the user's own.
struct TableLayer {
  TableImage image;
  std::vector<bool> active;
};

// What has been unpacked from one index, by the slot of its name in the first layer that has it.
template <typename T>
struct Unpacked {
  TableIndex index;
  std::vector<std::atomic<const T*>> by_slot;
  std::deque<T> values;
};

namespace {

// An earlier table's record of a member wins, so that a later table cannot drop its entries.
void add_members(std::string_view compiled, Module& module) {
  ByteReader reader(compiled);
  module.members.reserve(module.members.size() + reader.take<std::size_t>());
  while (!reader.done()) {
    const auto name = reader.take<std::string_view>();
    const Member member = {static_cast<MemberKind>(reader.take<std::uint8_t>()),
                           reader.take<std::string_view>()};
    Member& held = module.members.try_emplace(name, member).first->second;
    if (held.same.empty() && member.kind != MemberKind::kModule) {
      held.same = member.same;
    }
  }
}

}  // namespace

class Catalog::Tables {
 public:
  Tables(TableImage built_in, std::string own, const std::vector<std::string>& paths,
         const std::vector<std::string>& capabilities)
      : own_(std::move(own)) {
    layers_.push_back({std::move(built_in)});
    std::span<const TableHeading> own_headings;
    if (!own_.empty()) {
      TableLayer& layer = layers_.emplace_back(TableLayer{TableImage(own_)});
      own_headings = layer.image.headings();
      layer.active.assign(own_headings.size(), true);
    }
    layers_[0].active =
        active_tables(layers_[0].image.headings(), own_headings, paths, capabilities);
    std::vector<std::string_view> digests;
    for (const TableLayer& layer : layers_) {
      for (const TableHeading* heading : active_headings(layer)) {
        digests.push_back(heading->digest);
      }
    }
    digest_ = digest_of(digests);
    make_room(modules_);
    make_room(members_);
    make_room(attributes_);
    make_room(keywords_);
  }

  const Module* module(std::string_view name) {
    const Module* found = unpack(modules_, name, [&](Module& made, auto&, std::string_view value) {
      made.name = module_names_.emplace_back(name);
      add_members(value, made);
    });
    return found != nullptr && !found->name.empty() ? found : nullptr;
  }
  const Entries& member(std::string_view path) { return entries(members_, path); }
  const Entries& attribute(std::string_view name) { return entries(attributes_, name); }
  const Entries& keyword(std::string_view name) { return entries(keywords_, name); }

  // The first value under a name among the active tables.
  std::optional<std::string_view> fact(TableIndex index, std::string_view name) const {
    std::optional<std::string_view> first;
    for_active_rows(index, name,
                    [&](auto&, std::string_view value) { first = first.value_or(value); });
    return first;
  }

  // The same, or else among the inactive tables.
  std::optional<std::string_view> hint(TableIndex index, std::string_view name) const {
    if (const auto value = fact(index, name)) {
      return value;
    }
    TableRows rows = layers_[0].image.find(index, name);
    return rows.empty() ? std::nullopt : std::optional(rows.take().value);
  }

  std::vector<Advice> advice(std::string_view path) const {
    std::vector<Advice> found;
    for (const TableLayer& layer : layers_) {
      for (TableRows rows = layer.image.find(TableIndex::kInstead, path); !rows.empty();) {
        ByteReader reader(rows.take().value);
        const auto when = reader.take<std::string_view>();
        found.push_back({when, Label(reader.take<std::string_view>())});
      }
    }
    std::stable_partition(found.begin(), found.end(),
                          [](const Advice& it) { return !it.when.empty(); });
    return found;
  }

  bool is_built_in(std::string_view module) const {
    return !layers_[0].image.find(TableIndex::kModule, module).empty();
  }

  std::vector<const TableHeading*> built_in() const { return active_headings(layers_[0]); }
  const std::string& digest() const { return digest_; }

 private:
  static std::vector<const TableHeading*> active_headings(const TableLayer& layer) {
    std::vector<const TableHeading*> found;
    for (std::size_t at = 0; at < layer.active.size(); ++at) {
      if (layer.active[at]) {
        found.push_back(&layer.image.headings()[at]);
      }
    }
    return found;
  }

  template <typename Visit>
  void for_active_rows(TableIndex index, std::string_view name, const Visit& visit) const {
    for (const TableLayer& layer : layers_) {
      for (TableRows rows = layer.image.find(index, name); !rows.empty();) {
        if (const TableRow row = rows.take(); layer.active[row.table]) {
          visit(layer.image, row.value);
        }
      }
    }
  }

  template <typename T>
  void make_room(Unpacked<T>& unpacked) const {
    std::size_t slots = 0;
    for (const TableLayer& layer : layers_) {
      slots += layer.image.slot_count(unpacked.index);
    }
    unpacked.by_slot = std::vector<std::atomic<const T*>>(slots);
  }

  // Null if no table has the name. Only the first use of a name takes the lock.
  template <typename T, typename Add>
  const T* unpack(Unpacked<T>& unpacked, std::string_view name, const Add& add) {
    std::size_t first_slot = 0;
    for (const TableLayer& layer : layers_) {
      const TableRows rows = layer.image.find(unpacked.index, name);
      if (rows.empty()) {
        first_slot += layer.image.slot_count(unpacked.index);
        continue;
      }
      std::atomic<const T*>& slot = unpacked.by_slot[first_slot + rows.slot()];
      if (slot.load() == nullptr) {
        const std::lock_guard lock(mutex_);
        if (slot.load() == nullptr) {
          T& made = unpacked.values.emplace_back();
          for_active_rows(
              unpacked.index, name,
              [&](const TableImage& image, std::string_view value) { add(made, image, value); });
          slot.store(&made);
        }
      }
      return slot.load();
    }
    return nullptr;
  }

  const Entries& entries(Unpacked<Entries>& unpacked, std::string_view name) {
    static const Entries kNone;
    const Entries* found = unpack(
        unpacked, name, [this](Entries& made, const TableImage& image, std::string_view number) {
          const std::string_view compiled = image.find(TableIndex::kEntry, number).take().value;
          auto held = entries_.find(compiled.data());
          if (held == entries_.end()) {
            held = entries_.emplace(compiled.data(), expand_entry(compiled)).first;
            held->second.built_in = &image == &layers_[0].image;
          }
          made.push_back(&held->second);
        });
    return found != nullptr ? *found : kNone;
  }

  std::string own_;
  std::vector<TableLayer> layers_;
  std::string digest_;

  std::mutex mutex_;
  Unpacked<Module> modules_{TableIndex::kModule};
  Unpacked<Entries> members_{TableIndex::kMemberEntry};
  Unpacked<Entries> attributes_{TableIndex::kAttributeEntry};
  Unpacked<Entries> keywords_{TableIndex::kKeywordEntry};
  std::deque<std::string> module_names_;
  // By the address of the compiled form, so that all the names of an entry share it.
  std::unordered_map<const void*, Entry> entries_;
};

Catalog::Catalog(std::unique_ptr<Tables> tables) : tables_(std::move(tables)) {}
Catalog::~Catalog() = default;

tl::expected<std::shared_ptr<const Catalog>, std::string> Catalog::load(
    std::span<const DataFile> own, const std::vector<std::string>& modules,
    const std::vector<std::string>& capabilities) {
  TableImage built_in(built_in_tables());
  tl::expected<std::string, std::string> compiled;
  if (!own.empty()) {
    compiled = compile_tables(own, built_in.headings());
  }
  if (!compiled) {
    return tl::make_unexpected(compiled.error());
  }
  return std::shared_ptr<const Catalog>(new Catalog(
      std::make_unique<Tables>(std::move(built_in), *std::move(compiled), modules, capabilities)));
}

const Module* Catalog::module(std::string_view name) const { return tables_->module(name); }

const Entries& Catalog::member_entries(std::string_view path) const {
  return tables_->member(path);
}

const Entries& Catalog::attribute_entries(std::string_view name) const {
  return tables_->attribute(name);
}

const Entries& Catalog::keyword_entries(std::string_view name) const {
  return tables_->keyword(name);
}

bool Catalog::is_method(std::string_view name) const {
  return tables_->fact(TableIndex::kMethod, name).has_value();
}

bool Catalog::is_omitted(std::string_view path) const {
  return tables_->fact(TableIndex::kOmitted, path).has_value();
}

bool Catalog::is_generic_module(std::string_view name) const {
  return tables_->fact(TableIndex::kGenericModule, name).has_value();
}

bool Catalog::is_system_module(std::string_view name) const {
  return tables_->fact(TableIndex::kSystemModule, name).has_value();
}

Label Catalog::known_module(std::string_view name) const {
  const bool known =
      tables_->hint(TableIndex::kKnownModule, name) || tables_->hint(TableIndex::kModule, name);
  return known ? Label(name) : Label();
}

std::string_view Catalog::usually_imported_as(std::string_view name) const {
  return tables_->hint(TableIndex::kUsualName, name).value_or("");
}

std::vector<Advice> Catalog::advice_for(std::string_view path) const {
  return tables_->advice(path);
}

bool Catalog::has_built_in_table(std::string_view module) const {
  return tables_->is_built_in(module);
}

std::vector<std::string_view> Catalog::built_in_names() const {
  std::vector<std::string_view> names;
  for (const TableHeading* heading : tables_->built_in()) {
    names.push_back(heading->name);
  }
  return names;
}

const std::string& Catalog::digest() const { return tables_->digest(); }

}  // namespace snipgate

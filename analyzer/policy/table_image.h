// Compiled tables: hash indexes in one block of bytes, which is searched in place. It holds no
// pointers, so a program that embeds one pays only for the pages that it looks at.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/policy/bytes.h"

namespace snipgate {

// What a name is looked up as, and the value of its rows.
enum class TableIndex : std::uint8_t {
  kModule,          // the name, kind and `same` of each member
  kMemberEntry,     // a name in kEntry
  kAttributeEntry,  // likewise
  kKeywordEntry,    // likewise
  kEntry,           // what compile_entry gave
  kUsualName,       // a module
  kInstead,         // advice
  kMethod,          // nothing, from here on
  kOmitted,
  kGenericModule,
  kSystemModule,
  kKnownModule,
};
inline constexpr std::size_t kTableIndexCount =
    static_cast<std::size_t>(TableIndex::kKnownModule) + 1;

// One library: its file in libraries/ and its file in members/.
struct TableHeading {
  std::string name;
  std::string digest;
  bool optional = false;
  std::vector<std::string> modules;
  std::vector<std::string> brings;
  std::vector<std::string> comes_with;
};

// What one table says under a name.
struct TableRow {
  std::uint32_t table = 0;
  std::string_view value;
};

class TableRows {
 public:
  TableRows() = default;
  TableRows(std::size_t slot, std::string_view bytes) : slot_(slot), reader_(bytes) {}

  bool empty() const { return reader_.done(); }
  // Below the index's slot_count, and the same for no other name.
  std::size_t slot() const { return slot_; }
  TableRow take() { return {reader_.take<std::uint32_t>(), reader_.take<std::string_view>()}; }

 private:
  std::size_t slot_ = 0;
  ByteReader reader_;
};

class TableImage {
 public:
  // The bytes must outlive the image.
  explicit TableImage(std::string_view bytes);

  const std::vector<TableHeading>& headings() const { return headings_; }
  std::size_t slot_count(TableIndex index) const;
  TableRows find(TableIndex index, std::string_view name) const;
  // All that can be found, in order.
  std::vector<std::string_view> names(TableIndex index) const;

 private:
  struct Part {
    std::string_view slots;
    std::string_view records;
  };

  std::vector<TableHeading> headings_;
  std::array<Part, kTableIndexCount> parts_;
};

class TableImageWriter {
 public:
  void add(TableIndex index, std::string_view name, TableRow row);
  std::string finish(const std::vector<TableHeading>& headings) const;

 private:
  std::array<std::map<std::string, ByteWriter>, kTableIndexCount> rows_;
};

// The image of policies/libraries and policies/members, made at build time.
std::string_view built_in_tables();

}  // namespace snipgate

#include "prompts/extract/record_value.h"

#include <map>
#include <utility>

namespace snipgate::prompts {
namespace {

constexpr auto kTypedScalars =
    std::to_array<std::string_view>({"stringValue", "string_value", "intValue", "int_value"});
constexpr auto kTypedLists = std::to_array<std::string_view>({"arrayValue", "array_value"});
constexpr auto kTypedMaps = std::to_array<std::string_view>({"kvlistValue", "kvlist_value"});

bool is_list_of_pairs(const Document& document, NodeId list) {
  return document.kind(list) == NodeKind::kList &&
         std::ranges::all_of(document.children(list), [&document](NodeId item) {
           return document.member(item, "key") &&
                  document.children(item).size() == (document.member(item, "value") ? 2U : 1U);
         });
}

std::string_view before_dot(std::string_view key) { return key.substr(0, key.find('.')); }

bool starts_with_index(const RecordValue& member) {
  const std::string_view first = before_dot(member.key());
  return !first.empty() && first.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

RecordValue::RecordValue(const Document& document, NodeId node, std::string_view key)
    : document_(&document), node_(node), kind_(document.kind(node)), key_(key) {
  const std::string_view type =
      kind_ == NodeKind::kMap && node + 1 < document.size() ? document.key(node + 1) : "";
  const bool is_scalar = is_among(type, kTypedScalars);
  const bool is_map = is_among(type, kTypedMaps);
  if ((is_scalar || is_map || is_among(type, kTypedLists)) && document.children(node).size() == 1) {
    node_ = is_scalar ? node + 1 : document.member(node + 1, "values").value_or(node + 1);
    kind_ = document.kind(node_);
  }
  if ((is_map || key == "attributes") && is_list_of_pairs(document, node_)) {
    kind_ = NodeKind::kMap;
  }
}

RecordValue::RecordValue(std::string_view key, std::vector<RecordValue> members)
    : document_(members.front().document_),
      node_(members.front().node_),
      kind_(NodeKind::kMap),
      key_(key) {
  for (RecordValue& member : members) {
    member.key_.remove_prefix(key.size() + 1);
    kind_ = starts_with_index(member) ? NodeKind::kList : kind_;
  }
  group_ = std::make_shared<const std::vector<RecordValue>>(std::move(members));
}

std::size_t RecordValue::offset() const {
  const bool has_members =
      document_->kind(node_) == NodeKind::kMap && node_ + 1 < document_->size();
  return document_->offset(has_members ? node_ + 1 : node_);
}

std::vector<RecordValue> RecordValue::written_children() const {
  if (group_) {
    return *group_;
  }
  std::vector<RecordValue> found;
  for (const NodeId child : document_->children(node_)) {
    if (document_->kind(node_) == NodeKind::kMap) {
      found.emplace_back(*document_, child, document_->key(child));
    } else if (kind_ == NodeKind::kList) {
      found.emplace_back(*document_, child, key_);
    } else if (const std::optional<NodeId> value = document_->member(child, "value")) {
      found.emplace_back(*document_, *value, document_->member_text(child, "key"));
    }
  }
  return found;
}

std::vector<RecordValue> RecordValue::children() const {
  if (kind_ == NodeKind::kList && !group_) {
    return written_children();
  }
  std::vector<RecordValue> found;
  std::map<std::string_view, std::vector<RecordValue>> groups;
  for (RecordValue& child : written_children()) {
    const std::string_view first = before_dot(child.key_);
    (first == child.key_ ? found : groups[first]).push_back(std::move(child));
  }
  for (auto& [key, members] : groups) {
    found.push_back(RecordValue(key, std::move(members)));
  }
  if (kind_ == NodeKind::kList) {
    std::ranges::stable_sort(found, [](const RecordValue& left, const RecordValue& right) {
      return std::pair(left.key_.size(), left.key_) < std::pair(right.key_.size(), right.key_);
    });
    for (RecordValue& item : found) {
      item.key_ = key_;
    }
  }
  return found;
}

void RecordValue::add_members(std::string_view key, std::vector<RecordValue>& found) const {
  if (kind_ != NodeKind::kMap && !group_) {
    return;
  }
  std::vector<RecordValue> dotted;
  for (RecordValue& child : written_children()) {
    if (before_dot(child.key_) == key) {
      (child.key_ == key ? found : dotted).push_back(std::move(child));
    }
  }
  if (!dotted.empty()) {
    const std::string_view lasting_key = before_dot(dotted.front().key_);
    found.push_back(RecordValue(lasting_key, std::move(dotted)));
  }
}

std::vector<RecordValue> RecordValue::all_at(std::string_view path) const {
  std::vector<RecordValue> found;
  add_members(take_field(path, "."), found);
  while (!path.empty() && !found.empty()) {
    const std::string_view key = take_field(path, ".");
    for (const RecordValue& value : std::exchange(found, {})) {
      value.add_members(key, found);
    }
  }
  return found;
}

std::optional<RecordValue> RecordValue::at(std::string_view path) const {
  for (RecordValue& value : all_at(path)) {
    if (value.kind_ != NodeKind::kOther) {
      return std::move(value);
    }
  }
  return std::nullopt;
}

std::string_view RecordValue::text_at(std::string_view path) const {
  const std::optional<RecordValue> found = at(path);
  return found ? found->text() : std::string_view();
}

}  // namespace snipgate::prompts

// What a snippet puts into a library's dict of settings.
#pragma once

#include "analyzer/semantic/facts.h"
#include "analyzer/semantic/values.h"

namespace snipgate {

class SettingReader {
 public:
  SettingReader(AnalysisState& analysis, Values& values, Facts& facts)
      : analysis_(analysis), tree_(analysis.tree), values_(values), facts_(facts) {}

  // Whether `node` can only be such a dict. Its every mention goes through `read_mention`.
  bool is_settings(NodeId node);
  // Whether a store goes into one, and so is judged by its key.
  bool sets_a_key(NodeId target);
  void read_mention(NodeId node, const Symbol& symbol, Usage usage);

  // Whether the values meet a `settings` rule.
  bool accepts(const ValueSet& values, const ArgumentRule& rule);
  // Whether the keywords of the call, under these groups, meet a `settings-group` rule.
  bool accepts_group(const ValueSet& groups, const CallSite& site, const ArgumentRule& rule);

 private:
  const SettingKeys* keys_of(const ArgumentRule& rule) const;
  bool accepts_mapping(const Value& value, const SettingKeys& keys, std::string_view prefix);
  bool accepts_keywords(const CallSite& site, const SettingKeys& keys, std::string_view prefix);
  bool accepts_item(const ValueSet& names, const ValueSet& given, const SettingKeys& keys,
                    std::string_view prefix);
  bool accepts_update(NodeId call, const SettingKeys& keys);
  bool names_a_key(NodeId node, const SettingKeys& keys) const;
  bool is_only_read(NodeId node, Usage usage);

  AnalysisState& analysis_;
  const Tree& tree_;
  Values& values_;
  Facts& facts_;
};

}  // namespace snipgate

// Writes TOML in the style of policies/: the same text for the same data, in lines of 100 columns.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace snipgate::review {

// Each gives whole lines, or "" for no items. The texts must need no escapes.
std::string toml_words(std::string_view key, const std::set<std::string>& words);
std::string toml_array(std::string_view key, const std::set<std::string>& texts);
std::string toml_mapping(std::string_view key, const std::map<std::string, std::string>& pairs);

}  // namespace snipgate::review

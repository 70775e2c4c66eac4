// Notices that name files, such as those that a run left out.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate::executor {

// harness/artifacts.py has the same number.
inline constexpr std::size_t kMostNamedFiles = 20;

// "`a.bin`, `b.bin`", and after kMostNamedFiles "and more". The snippet chose the names, so each is
// cleaned, shortened, and kept on its line and between its backticks.
std::string quoted_names(const std::vector<std::string>& names);

// "`a.bin` was left out: REASON."
std::string left_out_notice(const std::vector<std::string>& names, std::string_view reason);

}  // namespace snipgate::executor

// Measuring and emptying a folder that a snippet has filled. No link is followed and no file
// opened.
#pragma once

#include <functional>
#include <optional>

#include "base/descriptor.h"
#include "executor/errors.h"
#include "executor/job.h"

namespace snipgate::executor {

// The cap that the folder is over, if any. Safe while the snippet changes it.
std::optional<ErrorCode> cap_passed_in(const Descriptor& folder, const WorkspaceLimits& limits);

// Takes a tree of any depth, with a few descriptors. True only if the folder was then seen empty.
bool empty_folder(const Descriptor& folder);

// Calls `visit` with each name in the folder until it returns false. True if all were visited.
bool visit_names(const Descriptor& folder, const std::function<bool(const char*)>& visit);

// Empty if the name is a link or anything else but a folder.
Descriptor open_subfolder(const Descriptor& folder, const char* name);

}  // namespace snipgate::executor

// The path of a file as a code host knows it.
#pragma once

#include <string>

namespace snipgate {

// From the top of the git work tree around the working folder, or else of GITHUB_WORKSPACE, or else
// of the file's own work tree, or else from the working folder. Links are resolved, since GitHub
// shows nothing on a link. The path of a file outside all of these is absolute.
std::string repository_path(const std::string& path);

}  // namespace snipgate

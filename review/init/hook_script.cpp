#include "review/init/hook_script.h"

#include <span>

#include "analyzer/policy/catalog.h"

namespace snipgate::init {

std::span<const DataFile> hook_files();

std::string hook_script() {
  std::string script;
  for (const DataFile& file : hook_files()) {
    script += file.second;
  }
  return script;
}

}  // namespace snipgate::init

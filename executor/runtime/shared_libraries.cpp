#include "executor/runtime/shared_libraries.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace snipgate::executor {
namespace {

namespace fs = std::filesystem;

struct Needs {
  std::vector<std::string> names;
  std::vector<std::string> folders;
  // An RPATH also serves the libraries that it leads to; a RUNPATH does not.
  bool is_inherited = false;
};

// As many as the file has.
template <typename Item>
std::vector<Item> read_items(const Descriptor& file, std::uint64_t offset, std::uint64_t count) {
  constexpr std::uint64_t kMostItems = 8192;
  std::vector<Item> items(std::min(count, kMostItems));
  const ssize_t size =
      pread(file.get(), items.data(), items.size() * sizeof(Item), static_cast<off_t>(offset));
  items.resize(std::max<ssize_t>(size, 0) / sizeof(Item));
  return items;
}

std::string read_text(const Descriptor& file, std::uint64_t offset) {
  const std::vector<char> bytes = read_items<char>(file, offset, UINT64_MAX);
  return {bytes.begin(), std::ranges::find(bytes, '\0')};
}

std::vector<std::string> folders_in(const std::string& list, const fs::path& origin) {
  std::vector<std::string> folders;
  std::istringstream parts(list);
  for (std::string folder; std::getline(parts, folder, ':');) {
    for (const std::string_view variable : {"$ORIGIN", "${ORIGIN}"}) {
      if (folder.starts_with(variable)) {
        folder.replace(0, variable.size(), origin.native());
      }
    }
    if (folder.starts_with('/')) {
      folders.push_back(folder);
    }
  }
  return folders;
}

std::uint64_t offset_of(std::uint64_t address, const std::vector<Elf64_Phdr>& segments) {
  const auto found = std::ranges::find_if(segments, [address](const Elf64_Phdr& it) {
    return it.p_type == PT_LOAD && address - it.p_vaddr < it.p_filesz;
  });
  return found == segments.end() ? 0 : address - found->p_vaddr + found->p_offset;
}

// Nothing unless it is a 64-bit ELF file.
std::optional<Needs> needs_of(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const auto header = read_items<Elf64_Ehdr>(file, 0, 1);
  if (header.empty() || !std::equal(ELFMAG, &ELFMAG[SELFMAG], header[0].e_ident) ||
      header[0].e_ident[EI_CLASS] != ELFCLASS64) {
    return std::nullopt;
  }
  const auto segments = read_items<Elf64_Phdr>(file, header[0].e_phoff, header[0].e_phnum);
  const auto dynamic = std::ranges::find(segments, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
  if (dynamic == segments.end()) {
    return Needs();
  }
  const auto entries =
      read_items<Elf64_Dyn>(file, dynamic->p_offset, dynamic->p_filesz / sizeof(Elf64_Dyn));
  const auto tagged = [&entries](Elf64_Sxword tag) {
    return std::ranges::find(entries, tag, &Elf64_Dyn::d_tag);
  };
  if (tagged(DT_STRTAB) == entries.end()) {
    return Needs();
  }
  const std::uint64_t texts = offset_of(tagged(DT_STRTAB)->d_un.d_ptr, segments);
  Needs needs{.is_inherited = tagged(DT_RUNPATH) == entries.end()};
  for (const Elf64_Dyn& entry : entries) {
    if (entry.d_tag == DT_NEEDED) {
      needs.names.push_back(read_text(file, texts + entry.d_un.d_val));
    } else if (entry.d_tag == (needs.is_inherited ? DT_RPATH : DT_RUNPATH)) {
      needs.folders = folders_in(read_text(file, texts + entry.d_un.d_val), path.parent_path());
    }
  }
  return needs;
}

// Empty for one that is left to the system's folders.
fs::path find_library(const std::string& name, const std::vector<std::string>& folders) {
  if (name.starts_with('/')) {
    return name;
  }
  const auto found = std::ranges::find_if(folders, [&name](const std::string& folder) {
    return access((folder + '/' + name).c_str(), F_OK) == 0;
  });
  return found == folders.end() ? "" : *found + '/' + name;
}

}  // namespace

std::vector<fs::path> libraries_needed_by(const std::vector<fs::path>& programs) {
  struct Waiting {
    fs::path path;
    std::vector<std::string> inherited;
    bool is_library = false;
  };
  std::deque<Waiting> waiting;
  for (const fs::path& program : programs) {
    waiting.push_back({program});
  }
  std::vector<fs::path> libraries;
  std::set<std::string> named;
  // By real path, since `$ORIGIN/../lib` makes a new name at each step round a cycle.
  std::set<std::string> followed;
  for (; !waiting.empty(); waiting.pop_front()) {
    auto& [path, inherited, is_library] = waiting.front();
    std::optional<Needs> needs = needs_of(path);
    if (needs && is_library) {
      libraries.push_back(path);
    }
    std::error_code error;
    if (!needs || (is_library && !followed.insert(fs::canonical(path, error)).second)) {
      continue;
    }
    if (needs->is_inherited) {
      inherited.insert(inherited.begin(), needs->folders.begin(), needs->folders.end());
      needs->folders = inherited;
    }
    for (const std::string& name : needs->names) {
      if (fs::path library = find_library(name, needs->folders); named.insert(library).second) {
        waiting.push_back({std::move(library), inherited, true});
      }
    }
  }
  return libraries;
}

}  // namespace snipgate::executor

#include "review/audit/generate.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyzer/policy/dotted_path.h"
#include "review/audit/member_table.h"
#include "review/audit/starting_table.h"
#include "review/audit/toml_text.h"

namespace snipgate::review {
namespace {

bool is_among(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// The tables that are in play whenever one of these is. A table's text depends on no other, so it
// is the same whether it is generated alone or with the rest.
LibraryTables tables_beside(Names names, const LibraryTables& tables) {
  for (std::size_t known = 0; known < names.size(); ++known) {
    for (const LibraryTable& table : tables) {
      if (table.name == names[known]) {
        std::copy_if(table.brings.begin(), table.brings.end(), std::back_inserter(names),
                     [&](const std::string& name) { return !is_among(names, name); });
      }
    }
  }
  LibraryTables beside;
  std::copy_if(tables.begin(), tables.end(), std::back_inserter(beside),
               [&](const LibraryTable& it) { return !it.optional || is_among(names, it.name); });
  return beside;
}

class Generator {
 public:
  Generator(const Generation& generation, const std::vector<executor::Runtime>& runtimes,
            const Watcher& watcher, LibraryTables tables)
      : folder_(generation.folder),
        runtimes_(runtimes),
        watcher_(watcher),
        tables_(std::move(tables)),
        wanted_(generation.only) {}

  tl::expected<void, Failure> add_module(const std::string& module) {
    if (!is_dotted_name(module)) {
      return bad_input(fmt::format("`{}` is not the name of a module", module));
    }
    for (const LibraryTable& table : tables_) {
      if (is_among(table.modules, module)) {
        wanted_.push_back(table.name);
        return {};
      }
      if (table.name == module || any_covers(table.modules, module)) {
        return bad_input(
            fmt::format("{} does not offer {}; add it to `modules` there", table.path, module));
      }
    }
    const std::filesystem::path path = folder_ / "libraries" / (module + ".toml");
    return starting_table(module, runtimes_, watcher_)
        .and_then([&](const std::string& text) {
          files_.push_back({path, text});
          return read_library(path, text);
        })
        .map([&](LibraryTable table) {
          wanted_.push_back(table.name);
          tables_.push_back(std::move(table));
        });
  }

  tl::expected<std::vector<NewFile>, Failure> finish() && {
    Names all;
    for (const LibraryTable& table : tables_) {
      all.push_back(table.name);
    }
    if (all.empty()) {
      return bad_input(fmt::format("{} has no tables; name a MODULE to start one",
                                   (folder_ / "libraries").string()));
    }
    for (const std::string& name : wanted_) {
      if (!is_among(all, name)) {
        return bad_input(
            fmt::format("there is no table `{}`, only {}", name, fmt::join(all, ", ")));
      }
    }
    const Names& names = wanted_.empty() ? all : wanted_;
    std::vector<Crawl> crawls;
    for (const executor::Runtime& runtime : runtimes_) {
      auto found = crawl_whole(runtime, {tables_beside(names, tables_)}, watcher_);
      if (!found) {
        return tl::unexpected(found.error());
      }
      crawls.push_back(*std::move(found));
    }
    for (const LibraryTable& table : tables_) {
      if (const auto done = is_among(names, table.name) ? add_files(table, crawls)
                                                        : tl::expected<void, Failure>();
          !done) {
        return tl::unexpected(done.error());
      }
    }
    return std::move(files_);
  }

 private:
  tl::expected<void, Failure> add_files(const LibraryTable& table,
                                        const std::vector<Crawl>& crawls) {
    const std::string file = table.name + ".toml";
    return members_text(table, tables_beside({table.name}, tables_), crawls)
        .and_then(
            [&](const std::string& text) { return add_if_new(folder_ / "members" / file, text); })
        .and_then(
            [&] { return add_if_new(folder_ / "matched" / file, matched_text(table, crawls)); });
  }

  tl::expected<void, Failure> add_if_new(const std::filesystem::path& path,
                                         const std::string& text) {
    return read_if_there(path).map([&](const std::string& present) {
      if (present != text) {
        files_.push_back({path, text});
      }
    });
  }

  std::filesystem::path folder_;
  const std::vector<executor::Runtime>& runtimes_;
  const Watcher& watcher_;
  LibraryTables tables_;
  Names wanted_;
  std::vector<NewFile> files_;
};

}  // namespace

tl::expected<std::vector<NewFile>, Failure> generate(const Generation& generation,
                                                     const std::vector<executor::Runtime>& runtimes,
                                                     const Watcher& watcher) {
  auto tables = tables_in(generation.folder, Generated::kSkip);
  if (!tables) {
    return tl::unexpected(tables.error());
  }
  Generator generator(generation, runtimes, watcher, *std::move(tables));
  for (const std::string& module : generation.modules) {
    if (const auto added = generator.add_module(module); !added) {
      return tl::unexpected(added.error());
    }
  }
  return std::move(generator).finish();
}

}  // namespace snipgate::review

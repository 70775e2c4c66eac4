// `policy tables`: generates a folder's API tables from the installed libraries.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analyzer/policy/dotted_path.h"
#include "base/contains.h"
#include "review/audit/generator/member_table.h"
#include "review/audit/generator/starting_table.h"
#include "review/audit/generator/toml_text.h"
#include "review/audit/tables/references.h"
#include "review/dotted_name.h"

namespace snipgate::review {
namespace {

// The tables that are always loaded with these. A generated file depends on no others, so it is the
// same whether it is generated alone or with the rest.
LibraryTables tables_loaded_with(Names names, const LibraryTables& tables) {
  for (std::size_t known = 0; known < names.size(); ++known) {
    for (const LibraryTable& table : tables) {
      if (table.name == names[known]) {
        std::ranges::copy_if(table.brings, std::back_inserter(names),
                             [&](const std::string& name) { return !contains(names, name); });
      }
    }
  }
  LibraryTables loaded;
  std::ranges::copy_if(tables, std::back_inserter(loaded), [&](const LibraryTable& it) {
    return !it.optional || contains(names, it.name);
  });
  return loaded;
}

class Generator {
 public:
  Generator(const TableRequest& request, const std::vector<executor::Runtime>& runtimes,
            const ReviewObserver& observer, LibraryTables tables)
      : folder_(request.folder),
        runtimes_(runtimes),
        observer_(observer),
        tables_(std::move(tables)),
        wanted_(request.only) {}

  Expected<void> add_module(const std::string& module) {
    if (!is_dotted_name(module)) {
      return bad_input(fmt::format("`{}` is not the name of a module", module));
    }
    for (const LibraryTable& table : tables_) {
      if (contains(table.modules, module)) {
        wanted_.push_back(table.name);
        return {};
      }
      if (table.name == module || any_covers(table.modules, module)) {
        return bad_input(
            fmt::format("{} does not offer {}; add it to `modules` there", table.path, module));
      }
    }
    const std::filesystem::path path = folder_ / "libraries" / (module + ".toml");
    return starting_table(module, runtimes_, observer_)
        .and_then([&](const std::string& text) {
          files_.push_back({path, text});
          return read_library(path, text);
        })
        .map([&](LibraryTable table) {
          wanted_.push_back(table.name);
          tables_.push_back(std::move(table));
        });
  }

  Expected<std::vector<TableFile>> finish() && {
    Names all;
    for (const LibraryTable& table : tables_) {
      all.push_back(table.name);
    }
    if (all.empty()) {
      return bad_input(fmt::format("{} has no tables; name a MODULE to start one",
                                   (folder_ / "libraries").string()));
    }
    for (const std::string& name : wanted_) {
      if (!contains(all, name)) {
        return bad_input(
            fmt::format("there is no table `{}`, only {}", name, fmt::join(all, ", ")));
      }
    }
    const Names& names = wanted_.empty() ? all : wanted_;
    std::vector<Crawl> crawls;
    for (const executor::Runtime& runtime : runtimes_) {
      auto found = crawl_or_fail(runtime, {tables_loaded_with(names, tables_)}, observer_);
      if (!found) {
        return tl::unexpected(found.error());
      }
      crawls.push_back(*std::move(found));
    }
    for (const LibraryTable& table : tables_) {
      if (const auto done =
              contains(names, table.name) ? add_files(table, crawls) : Expected<void>();
          !done) {
        return tl::unexpected(done.error());
      }
    }
    return std::move(files_);
  }

 private:
  Expected<void> add_files(const LibraryTable& table, const std::vector<Crawl>& crawls) {
    // A table may hold nothing but advice.
    if (table.modules.empty() && references_in(table).empty()) {
      return {};
    }
    const std::string file = table.name + ".toml";
    return members_text(table, tables_loaded_with({table.name}, tables_), crawls)
        .and_then(
            [&](const std::string& text) { return add_if_new(folder_ / "members" / file, text); })
        .and_then(
            [&] { return add_if_new(folder_ / "matched" / file, matched_text(table, crawls)); });
  }

  Expected<void> add_if_new(const std::filesystem::path& path, const std::string& text) {
    return read_if_there(path).map([&](const std::string& present) {
      if (present != text) {
        files_.push_back({path, text});
      }
    });
  }

  std::filesystem::path folder_;
  const std::vector<executor::Runtime>& runtimes_;
  const ReviewObserver& observer_;
  LibraryTables tables_;
  Names wanted_;
  std::vector<TableFile> files_;
};

Expected<std::vector<TableFile>> generate(const TableRequest& request,
                                          const ReviewObserver& observer) {
  std::vector<std::optional<std::string>> pythons(request.pythons.begin(), request.pythons.end());
  pythons.resize(std::max<std::size_t>(pythons.size(), 1));
  std::vector<executor::Runtime> runtimes;
  for (const std::optional<std::string>& python : pythons) {
    auto runtime = find_interpreter(python);
    if (!runtime) {
      return tl::unexpected(runtime.error());
    }
    runtimes.push_back(*std::move(runtime));
  }
  auto tables = tables_in(request.folder, Generated::kSkip);
  if (!tables) {
    return tl::unexpected(tables.error());
  }
  Generator generator(request, runtimes, observer, *std::move(tables));
  for (const std::string& module : request.modules) {
    if (const auto added = generator.add_module(module); !added) {
      return tl::unexpected(added.error());
    }
  }
  return std::move(generator).finish();
}

}  // namespace
}  // namespace snipgate::review

namespace snipgate {

std::variant<std::vector<TableFile>, ReviewError> generate_tables(const TableRequest& request,
                                                                  const ReviewObserver& observer) {
  auto files = review::generate(request, observer);
  if (!files) {
    return files.error();
  }
  return *std::move(files);
}

}  // namespace snipgate

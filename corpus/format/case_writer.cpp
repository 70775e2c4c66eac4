#include "corpus/format/case_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <system_error>

#include "analyzer/source/encoding.h"

namespace snipgate::corpus {
namespace {

using CodePoints = std::vector<utf8proc_int32_t>;

std::optional<CodePoints> decode_utf8(std::string_view text) {
  CodePoints points;
  while (!text.empty()) {
    const auto [point, length] = first_code_point(text);
    if (length == 0) {
      return std::nullopt;
    }
    points.push_back(static_cast<utf8proc_int32_t>(point));
    text.remove_prefix(length);
  }
  return points;
}

// Text that is not UTF-8 is taken as Latin-1.
CodePoints code_points_of(std::string_view text) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
  return decode_utf8(text).value_or(CodePoints(bytes, bytes + text.size()));
}

// Controls, and whatever else a reader of the file could not see.
bool is_invisible(utf8proc_int32_t point) {
  return point != '\n' && point != ' ' && utf8proc_category(point) >= UTF8PROC_CATEGORY_ZS;
}

std::string toml_string(std::string_view text, bool may_span_lines = true) {
  const CodePoints points = code_points_of(text);
  const bool spans_lines = may_span_lines && text.find('\n') != std::string_view::npos;
  const bool is_literal = spans_lines && std::ranges::none_of(points, is_invisible) &&
                          text.find("'''") == std::string_view::npos && !text.ends_with('\'');
  const std::string_view quotes = is_literal ? "'''" : spans_lines ? R"(""")" : R"(")";
  std::string written = fmt::format("{}{}", quotes, spans_lines ? "\n" : "");
  for (const utf8proc_int32_t point : points) {
    if (!is_literal && (point == '"' || point == '\\')) {
      written += {'\\', static_cast<char>(point)};
    } else if (point == '\r') {
      written += "\\r";
    } else if (is_invisible(point) || (point == '\n' && !spans_lines)) {
      written += point > 0xFFFF ? fmt::format("\\U{:08X}", point) : fmt::format("\\u{:04X}", point);
    } else {
      append_utf8(written, point);
    }
  }
  return written.append(quotes);
}

bool has_content(const std::filesystem::path& path, std::string_view text) {
  std::error_code error;
  if (std::filesystem::is_symlink(path, error) ||
      std::filesystem::file_size(path, error) != text.size()) {
    return false;
  }
  std::string content(text.size(), '\0');
  std::ifstream(path, std::ios::binary).read(content.data(), std::ssize(content));
  return content == text;
}

}  // namespace

std::string write_case(const Case& it) {
  std::string file = fmt::format("format = {}\n", kCaseFormat);
  const auto put = [&file](std::string_view key, std::string_view text,
                           std::string_view unset = "") {
    if (text != unset) {
      file += fmt::format("{} = {}\n", key, toml_string(text));
    }
  };
  put("class", it.weakness);
  put("cause", it.cause);
  put("reference", it.reference);
  put("profile", it.profile, Case().profile);
  put("policy", it.policy);
  if (!it.needs.empty()) {
    std::vector<std::string> needs;
    std::ranges::transform(it.needs, std::back_inserter(needs),
                           [](const Need& need) { return toml_string(need.text()); });
    file += fmt::format("needs = [{}]\n", fmt::join(needs, ", "));
  }
  put("rule", it.rule);
  put("known_gap", it.known_gap);
  put("canary", name_of(it.canary));
  put("shows", it.shows);
  put("reader", kReaderNames.at(static_cast<std::size_t>(it.reader)), kReaderNames[0]);
  put("repair", kRepairNames.at(static_cast<std::size_t>(it.repair)), kRepairNames[0]);
  file += it.portable ? "" : "portable = false\n";
  file += it.namespaces ? "" : "namespaces = false\n";
  file += it.landlock_abi ? fmt::format("landlock_abi = {}\n", *it.landlock_abi) : "";
  if (!it.functions.empty()) {
    std::vector<std::string> names;
    std::ranges::transform(it.functions, std::back_inserter(names),
                           [](BedFunction function) { return toml_string(name_of(function)); });
    file += fmt::format("functions = [{}]\n", fmt::join(names, ", "));
  }
  put("before", it.before);
  put("encoding", decode_utf8(it.source) ? "" : "latin-1");
  put("source", it.source);
  for (const CaseCell& cell : it.cells) {
    file += "\n[[cells]]\n";
    put("ends", name_of(cell.ending), kEndingNames[0]);
    put("source", cell.source);
  }
  for (const auto& [section, texts] : {std::pair{"inputs", &it.inputs}, {"files", &it.files}}) {
    file += texts->empty() ? "" : fmt::format("\n[{}]\n", section);
    for (const auto& [name, text] : *texts) {
      file += fmt::format("{} = {}\n", toml_string(name, false), toml_string(text));
    }
  }
  return file;
}

tl::expected<std::filesystem::path, std::string> save_case(const Case& it,
                                                           const std::filesystem::path& folder) {
  const std::string text = write_case(it);
  // An id may be a whole path, which must not lead out of the folder.
  std::filesystem::path name;
  for (const std::filesystem::path& part : std::filesystem::path(it.id).relative_path()) {
    if (part != ".." && part != ".") {
      name /= part;
    }
  }
  for (int number = 1;; ++number) {
    std::filesystem::path path =
        folder /
        fmt::format("{}{}.toml", name.string(), number == 1 ? "" : fmt::format("-{}", number));
    const auto failure = [&path](const std::error_code& error) {
      return tl::unexpected(fmt::format("cannot write {}: {}", path.string(), error.message()));
    };
    std::error_code error;
    std::filesystem::create_directories(path.parent_path(), error);
    if (error) {
      return failure(error);
    }
    // With "x" it fails on any name that is taken, a dangling link included.
    if (std::FILE* file = std::fopen(path.c_str(), "wxe")) {
      const bool is_whole = std::fwrite(text.data(), 1, text.size(), file) == text.size();
      if (std::fclose(file) == 0 && is_whole) {
        return path;
      }
      const std::error_code cause(errno, std::generic_category());
      std::filesystem::remove(path, error);
      return failure(cause);
    }
    if (errno != EEXIST) {
      return failure({errno, std::generic_category()});
    }
    if (has_content(path, text)) {
      return path;
    }
  }
}

}  // namespace snipgate::corpus

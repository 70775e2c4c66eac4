#include "apps/mcp/answer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "api/render/json.h"
#include "base/base64.h"
#include "base/contains.h"
#include "base/verbatim_json.h"
#include "snipgate/tool.h"

namespace snipgate::mcp {
namespace {

// The most that each part may take of an answer, in percent. Images get all that is left.
constexpr std::size_t kStreamShare = 13;
constexpr std::size_t kTextShare = 30;
constexpr std::size_t kDocumentShare = 40;
constexpr std::size_t kLinksShare = 10;
// Some clients pass every embedded file to the model.
constexpr std::size_t kLargestEmbedded = 100'000;

enum class Shown : std::uint8_t { kNo, kScaled, kWhole };

class Answer {
 public:
  Answer(const AnswerFormat& format, ResourceStore& store)
      : format_(format), store_(store), folder_(store.new_folder()), budget_(format.budget) {}

  const Resource& add_resource(Artifact file, std::string_view subfolder = "") {
    resources_.push_back(std::make_shared<const Resource>(folder_ + std::string(subfolder),
                                                          std::move(file), format_.budget));
    return *resources_.back();
  }

  void add_file(Artifact file) {
    if (file.media_type.starts_with("image/")) {
      images_.push_back(file);
    }
    const Resource& resource = add_resource(std::move(file), "files/");
    files_[resource.name()] = &resource;
  }

  void shorten(PrintedText& printed, const std::string& name) {
    const std::size_t most = share(kStreamShare);
    if (size_of_text(printed.text) > most) {
      const std::string& whole =
          add_resource({name, "text/plain", std::move(printed.text)}).content();
      printed = {fmt::format("{}\n[... see the resource {} ...]\n{}", start_within(whole, most / 2),
                             name, end_within(whole, most / 2)),
                 true};
    }
  }

  // A run's CSV and its `result` are left out first, since they are resources already.
  void set_document(Json fields, std::optional<std::string_view> csv = {},
                    std::optional<std::string_view> result = {}) {
    const auto try_with = [&](std::optional<std::string_view> its_csv,
                              std::optional<std::string_view> its_result) {
      if (its_csv.value_or("").size() + its_result.value_or("").size() > share(kDocumentShare)) {
        return false;
      }
      Json tried = fields;
      if (its_csv) {
        tried["table"]["csv"] = *its_csv;
      } else if (csv && tried.contains("table")) {
        tried["table"].erase("csv");
        tried["left_out"].push_back("table.csv");
      }
      if (its_result) {
        tried["result"] = verbatim_json(*its_result);
      } else if (result) {
        tried["left_out"].push_back("result");
      }
      document_ = dump_with_verbatim(tried);
      // A message is one line, and `result` is the snippet's own text.
      std::erase(document_, '\n');
      return size_of_json(document_) <= share(kDocumentShare);
    };
    fields["left_out"] = Json::array();
    fields["resources"] = Json::array();
    for (const auto& resource : resources_) {
      fields["resources"].push_back(summary_of(*resource));
    }
    if (!try_with(csv, result) && !try_with({}, result) && !try_with(csv, {}) &&
        !try_with({}, {})) {
      // Of a long list of columns, files or findings, only the outline is sent.
      fields = outline_of(Json::parse(document_),
                          add_resource({"document.json", "application/json", document_}));
      if (!try_with({}, result)) {
        try_with({}, {});
      }
    }
    budget_ -= size_of_json(document_);
  }

  // The text and the links depend on which figures fit, so reserve the most that they can need.
  void set_feedback(std::string feedback) {
    feedback_ = std::move(feedback);
    constexpr std::size_t kCaptionSize = 40;
    text_budget_ = std::min(share(kTextShare),
                            size_of_text(feedback_ + listing()) + kCaptionSize * images_.size());
    std::size_t all_links = 0;
    for (const Json& link : links(share(kLinksShare))) {
      all_links += size_of_element(link);
    }
    links_budget_ = text_budget_ == share(kTextShare) ? share(kLinksShare) : all_links;
    budget_ -= text_budget_ + links_budget_;
  }

  void show_figures(const Runner& runner, const std::stop_token& stop) {
    // Base64 and its escapes add nearly a half.
    for (const Artifact& figure : tool_figures(runner, images_, budget_ / 25 * 16, stop)) {
      const Resource* file = files_.at(figure.name);
      if (attach({{"type", "image"},
                  {"mimeType", figure.media_type},
                  {"data", to_base64(figure.content)}})) {
        shown_[file] = figure.content == file->content() ? Shown::kWhole : Shown::kScaled;
      }
    }
  }

  // A raster image that is not shown is one that a model's API would refuse.
  void embed_small_files() {
    for (const auto& [name, file] : files_) {
      const std::string& type = file->media_type();
      const bool is_raster = type.starts_with("image/") && type != "image/svg+xml";
      if (file->is_passive() && !is_raster && file->parts() == 1 &&
          file->content().size() <= kLargestEmbedded &&
          attach(
              {{"type", "resource"},
               {"resource",
                {{"uri", file->uri()}, {"mimeType", type}, {"blob", to_base64(file->content())}}},
               {"annotations", {{"audience", {"user"}}}}})) {
        embedded_.push_back(file);
      }
    }
  }

  Json finish(bool is_error) && {
    Json content = Json::array({{{"type", "text"}, {"text", text()}}});
    content.insert(content.end(), attached_.begin(), attached_.end());
    const Json linked = links(links_budget_);
    content.insert(content.end(), linked.begin(), linked.end());
    store_.keep(resources_);
    Json result = {{"content", std::move(content)}, {"isError", is_error}};
    if (format_.is_structured) {
      result["structuredContent"] = verbatim_json(document_);
    }
    return result;
  }

 private:
  std::size_t share(std::size_t percent) const { return format_.budget / 100 * percent; }

  Shown shown(const Resource& resource) const {
    return shown_.contains(&resource) ? shown_.at(&resource) : Shown::kNo;
  }

  bool attach(Json block) {
    const std::size_t size = size_of_element(block);
    if (size > budget_) {
      return false;
    }
    budget_ -= size;
    attached_.push_back(std::move(block));
    return true;
  }

  static Json summary_of(const Resource& resource) {
    return {{"name", resource.name()},
            {"media_type", resource.media_type()},
            {"bytes", resource.content().size()},
            {"uri", resource.uri()},
            {"parts", resource.parts()}};
  }

  // Only the short members of a document, and where to find all of it.
  static Json outline_of(const Json& document, const Resource& whole) {
    constexpr std::size_t kLargestMember = 1000;
    Json outline = {{"resources", Json::array({summary_of(whole)})}, {"left_out", Json::array()}};
    for (const auto& [key, value] : document.items()) {
      if (outline.contains(key)) {
        continue;
      }
      if (size_of_json(dump_with_verbatim(value)) <= kLargestMember) {
        outline[key] = value;
      } else {
        outline["left_out"].push_back(key);
      }
    }
    return outline;
  }

  // File names are chosen by the snippet, so these lines get the mark of untrusted text.
  std::string listing() const {
    std::string lines;
    for (const auto& it : resources_) {
      if (shown(*it) != Shown::kWhole) {
        const bool is_image = it->media_type().starts_with("image/");
        lines += fmt::format("> {} ({} bytes{}): {}\n", it->name(), it->content().size(),
                             shown(*it) == Shown::kScaled ? ", shown as a smaller copy"
                             : is_image                   ? ", not shown"
                                                          : "",
                             it->location());
      }
    }
    return lines.empty() ? "" : "resources to read, each whole:\n" + lines;
  }

  std::string text() {
    std::string all = feedback_ + listing();
    if (size_of_text(all) <= text_budget_) {
      return all;
    }
    const Resource& whole = add_resource({"answer.txt", "text/plain", all});
    // Its link comes first, as it names all the others.
    std::rotate(resources_.begin(), resources_.end() - 1, resources_.end());
    // The end may start in the middle of a line of the snippet's.
    const std::string gap = fmt::format(
        "\n- note: The middle of this answer is left out. All of it: {}\n> ", whole.location());
    const std::size_t half = (text_budget_ - size_of_text(gap)) / 2;
    return fmt::format("{}{}{}", start_within(all, half), gap, end_within(all, half));
  }

  // Links to all parts of a resource or to none, so that no client takes some parts for the whole.
  Json links(std::size_t budget) const {
    Json all = Json::array();
    for (const auto& it : resources_) {
      if (!format_.has_links || shown(*it) == Shown::kWhole || contains(embedded_, it.get())) {
        continue;
      }
      Json parts = Json::array();
      std::size_t size = 0;
      for (std::size_t part = 0; part < it->parts() && size <= budget; ++part) {
        parts.push_back({{"type", "resource_link"}});
        parts.back().update(it->description_of(part));
        size += size_of_element(parts.back());
      }
      if (size <= budget) {
        budget -= size;
        all.insert(all.end(), parts.begin(), parts.end());
      }
    }
    return all;
  }

  const AnswerFormat& format_;
  ResourceStore& store_;
  std::string folder_;
  // The bytes that are not yet used or reserved.
  std::size_t budget_;
  std::size_t text_budget_ = 0;
  std::size_t links_budget_ = 0;
  Resources resources_;
  std::map<std::string, const Resource*> files_;
  std::vector<Artifact> images_;
  std::map<const Resource*, Shown> shown_;
  std::vector<const Resource*> embedded_;
  Json attached_ = Json::array();
  std::string feedback_;
  std::string document_;
};

}  // namespace

Json answer_with_text(const std::string& feedback, const std::string& document, bool is_error,
                      const AnswerFormat& format, ResourceStore& store) {
  Answer answer(format, store);
  if (format.is_structured) {
    answer.set_document(Json::parse(document));
  }
  answer.set_feedback(feedback);
  return std::move(answer).finish(is_error);
}

Json answer_to_run(RunResult result, const AnswerFormat& format, ResourceStore& store,
                   const Runner& runner, const std::stop_token& stop) {
  Answer answer(format, store);
  answer.shorten(result.standard_output, "stdout.txt");
  answer.shorten(result.standard_error, "stderr.txt");
  std::string feedback = tool_answer(result);
  std::optional<std::string_view> csv;
  if (result.table) {
    csv = answer.add_resource({"df.csv", "text/csv", result.table->csv()}).content();
  }
  if (result.result && feedback.find("> " + *result.result + "\n") == std::string::npos) {
    answer.add_resource({"result.json", "application/json", *result.result});
  }
  Json fields = run_fields(result);
  for (Artifact& artifact : result.artifacts) {
    answer.add_file(std::move(artifact));
  }
  if (format.is_structured) {
    answer.set_document(std::move(fields), csv, result.result.value_or("null"));
  }
  answer.set_feedback(std::move(feedback));
  answer.show_figures(runner, stop);
  answer.embed_small_files();
  return std::move(answer).finish(result.status != RunStatus::kOk);
}

}  // namespace snipgate::mcp

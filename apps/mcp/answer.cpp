#include "apps/mcp/answer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "api/render/json.h"
#include "base/base64.h"
#include "snipgate/tool.h"

namespace snipgate::mcp {
namespace {

// The most of the room that each may take, in percent. Images get all that is left.
constexpr std::size_t kStreamShare = 13;
constexpr std::size_t kTextShare = 30;
constexpr std::size_t kDocumentShare = 40;
constexpr std::size_t kLinksShare = 10;
// Some clients show a model all that is embedded.
constexpr std::size_t kLargestEmbedded = 100'000;

enum class Shown : std::uint8_t { kNo, kScaled, kWhole };

std::size_t size_of_block(const Json& block) { return size_of_json(json_text(block) + ","); }

// `result` goes in as the text that it is: parsed again, a long whole number would lose digits.
std::string with_member(std::string object, std::string_view key, std::string_view json) {
  object.insert(object.size() - 1, fmt::format(R"(,"{}":{})", key, json));
  std::erase(object, '\n');
  return object;
}

class Answer {
 public:
  Answer(const AnswerFormat& format, ResourceStore& store)
      : format_(format), store_(store), folder_(store.new_folder()), room_(format.room) {}

  const Resource& add_resource(Artifact file, std::string_view subfolder = "") {
    resources_.push_back(std::make_shared<const Resource>(folder_ + std::string(subfolder),
                                                          std::move(file), format_.room));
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
      if (result && !its_result) {
        tried["left_out"].push_back("result");
      }
      document_ =
          its_result ? with_member(json_text(tried), "result", *its_result) : json_text(tried);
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
    room_ -= size_of_json(document_);
  }

  // The text and the links depend on what is shown, so the most that they can take is set aside.
  void set_feedback(std::string feedback) {
    feedback_ = std::move(feedback);
    constexpr std::size_t kRemarkSize = 40;
    text_room_ = std::min(share(kTextShare),
                          size_of_text(feedback_ + listing()) + kRemarkSize * images_.size());
    std::size_t all_links = 0;
    for (const Json& link : links(share(kLinksShare))) {
      all_links += size_of_block(link);
    }
    links_room_ = text_room_ == share(kTextShare) ? share(kLinksShare) : all_links;
    room_ -= text_room_ + links_room_;
  }

  void show_figures(const Runner& runner, const std::stop_token& stop) {
    // Base64 and its escapes add nearly a half.
    for (const Artifact& figure : tool_figures(runner, images_, room_ / 25 * 16, stop)) {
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

  std::string finish(bool is_error) && {
    Json content = Json::array({{{"type", "text"}, {"text", text()}}});
    content.insert(content.end(), attached_.begin(), attached_.end());
    const Json linked = links(links_room_);
    content.insert(content.end(), linked.begin(), linked.end());
    store_.keep(resources_);
    const std::string result = json_text({{"content", content}, {"isError", is_error}});
    return format_.is_structured ? with_member(result, "structuredContent", document_) : result;
  }

 private:
  std::size_t share(std::size_t percent) const { return format_.room / 100 * percent; }

  Shown shown(const Resource& resource) const {
    return shown_.contains(&resource) ? shown_.at(&resource) : Shown::kNo;
  }

  bool attach(Json block) {
    const std::size_t size = size_of_block(block);
    if (size > room_) {
      return false;
    }
    room_ -= size;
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
      if (size_of_json(json_text(value)) <= kLargestMember) {
        outline[key] = value;
      } else {
        outline["left_out"].push_back(key);
      }
    }
    return outline;
  }

  // Names are the snippet's own text, so these lines are marked like the rest of that.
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
    if (size_of_text(all) <= text_room_) {
      return all;
    }
    const Resource& whole = add_resource({"answer.txt", "text/plain", all});
    // Its link comes first, as it names all the others.
    std::rotate(resources_.begin(), resources_.end() - 1, resources_.end());
    // The end may start in the middle of a line of the snippet's.
    const std::string gap = fmt::format(
        "\n- note: The middle of this answer is left out. All of it: {}\n> ", whole.location());
    const std::size_t half = (text_room_ - size_of_text(gap)) / 2;
    return fmt::format("{}{}{}", start_within(all, half), gap, end_within(all, half));
  }

  // To all parts of a resource or to none, so that no client takes some for the whole.
  Json links(std::size_t room) const {
    Json all = Json::array();
    for (const auto& it : resources_) {
      if (!format_.has_links || shown(*it) == Shown::kWhole ||
          std::ranges::find(embedded_, it.get()) != embedded_.end()) {
        continue;
      }
      Json parts = Json::array();
      std::size_t size = 0;
      for (std::size_t part = 0; part < it->parts() && size <= room; ++part) {
        parts.push_back({{"type", "resource_link"}});
        parts.back().update(it->description_of(part));
        size += size_of_block(parts.back());
      }
      if (size <= room) {
        room -= size;
        all.insert(all.end(), parts.begin(), parts.end());
      }
    }
    return all;
  }

  const AnswerFormat& format_;
  ResourceStore& store_;
  std::string folder_;
  // What is not taken or set aside yet.
  std::size_t room_;
  std::size_t text_room_ = 0;
  std::size_t links_room_ = 0;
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

std::string answer_to_check(const std::string& feedback, const std::string& document, bool is_error,
                            const AnswerFormat& format, ResourceStore& store) {
  Answer answer(format, store);
  if (format.is_structured) {
    answer.set_document(Json::parse(document));
  }
  answer.set_feedback(feedback);
  return std::move(answer).finish(is_error);
}

std::string answer_to_run(RunResult result, const AnswerFormat& format, ResourceStore& store,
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

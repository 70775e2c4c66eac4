// Figures for a model. The host reads only an image's header; decoding is left to the sandbox.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "snipgate/tool.h"

namespace snipgate {

std::span<const std::pair<std::string_view, std::string_view>> scaling_files();

namespace {

// Anthropic's limit for a request with more than 20 images, which any conversation may become.
constexpr std::size_t kLongestSide = 2000;
// A fifth of the 100 that a request may have.
constexpr std::size_t kMostFigures = 20;
// 5 MB of base64.
constexpr std::size_t kLargestFigure = 3'750'000;
// With less, a chart's labels cannot be read.
constexpr std::size_t kLeastFigureBytes = 20'000;

struct ImageHeader {
  std::string_view media_type;
  std::size_t width = 0;
  std::size_t height = 0;
};

std::size_t big_endian(std::string_view bytes, std::size_t at, std::size_t size) {
  std::size_t number = 0;
  for (const unsigned char byte : bytes.substr(std::min(at, bytes.size()), size)) {
    number = number << 8U | byte;
  }
  return number;
}

// Only of PNG and of plain JPEG, which every provider takes.
std::optional<ImageHeader> header_of(std::string_view image) {
  if (image.starts_with("\x89PNG\r\n\x1a\n")) {
    return ImageHeader{"image/png", big_endian(image, 16, 4), big_endian(image, 20, 4)};
  }
  if (image.starts_with("\xff\xd8")) {
    // From segment to segment, up to a baseline, extended or progressive frame.
    for (std::size_t at = 2; big_endian(image, at, 1) == 0xFF;
         at += 2 + big_endian(image, at + 2, 2)) {
      if (const std::size_t marker = big_endian(image, at + 1, 1);
          marker >= 0xC0 && marker <= 0xC2) {
        return ImageHeader{"image/jpeg", big_endian(image, at + 7, 2),
                           big_endian(image, at + 5, 2)};
      }
    }
  }
  return std::nullopt;
}

bool can_be_sent(std::string_view image, std::size_t most_bytes) {
  const std::optional<ImageHeader> header = header_of(image);
  return header && std::min(header->width, header->height) > 0 &&
         std::max(header->width, header->height) <= kLongestSide &&
         image.size() <= std::min(most_bytes, kLargestFigure);
}

// The most that one image may take if all are to fit: small ones leave more for the large.
std::size_t share_of(std::vector<const Artifact*> images, std::size_t bytes) {
  const auto size_of = [](const Artifact* image) {
    return can_be_sent(image->content, SIZE_MAX) ? image->content.size() : SIZE_MAX;
  };
  std::ranges::sort(images, {}, size_of);
  for (std::size_t at = 0; at < images.size(); ++at) {
    const std::size_t share = bytes / (images.size() - at);
    if (size_of(images[at]) > share) {
      return std::min(share, kLargestFigure);
    }
    bytes -= size_of(images[at]);
  }
  return kLargestFigure;
}

// The copy of the file NAME is "NAME.png" or "NAME.jpg".
std::vector<Artifact> scaled_copies(const Runner& runner, std::vector<SuppliedFile> images,
                                    std::size_t most_bytes, const std::stop_token& stop) {
  const auto& [policy_name, policy] = scaling_files()[0];
  static const Validator kScaler = std::get<Validator>(Validator::from_text(policy, policy_name));
  std::vector<std::string> names;
  names.reserve(images.size());
  for (const SuppliedFile& image : images) {
    names.push_back("\"" + image.name + "\"");
  }
  const std::string source = fmt::format("{}\nscale_all([{}], {}, {})\n", scaling_files()[1].second,
                                         fmt::join(names, ", "), kLongestSide, most_bytes);
  return check_and_run(kScaler, runner, source, {.files = std::move(images)}, stop).artifacts;
}

}  // namespace

std::vector<Artifact> tool_figures(const Runner& runner, const std::vector<Artifact>& files,
                                   std::size_t most_bytes, const std::stop_token& stop) {
  std::vector<const Artifact*> images;
  for (const Artifact& file : files) {
    if (file.media_type.starts_with("image/") && file.media_type != "image/svg+xml" &&
        images.size() < std::min(kMostFigures, most_bytes / kLeastFigureBytes)) {
      images.push_back(&file);
    }
  }
  const std::size_t share = share_of(images, most_bytes);
  std::vector<SuppliedFile> unfit;
  for (std::size_t at = 0; at < images.size(); ++at) {
    if (!can_be_sent(images[at]->content, share)) {
      unfit.push_back({std::to_string(at), images[at]->content});
    }
  }
  const std::vector<Artifact> copies = unfit.empty()
                                           ? std::vector<Artifact>()
                                           : scaled_copies(runner, std::move(unfit), share, stop);
  std::vector<Artifact> figures;
  for (std::size_t at = 0; at < images.size(); ++at) {
    const auto copy = std::ranges::find_if(
        copies, [at](const Artifact& it) { return it.name.starts_with(std::to_string(at) + "."); });
    // One that could not be scaled may still fit, at the cost of those after it.
    const std::string& image = copy != copies.end() ? copy->content : images[at]->content;
    if (can_be_sent(image, most_bytes)) {
      most_bytes -= image.size();
      figures.push_back({images[at]->name, std::string(header_of(image)->media_type), image});
    }
  }
  return figures;
}

}  // namespace snipgate

#include "corpus/report/matrix_svg.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/render/markup.h"
#include "base/terminal.h"

namespace snipgate::corpus {
namespace {

// In the picture's units, which are about a pixel.
struct SvgLayout {
  std::string_view name;
  int width;
  // With none, a name has a line to itself, above its cells.
  int name_width;
  int gap;
};
constexpr SvgLayout kWideLayout{"wide", 880, 250, 4};
constexpr SvgLayout kNarrowLayout{"narrow", 340, 0, 2};

class MatrixSvg {
 public:
  MatrixSvg(const SvgLayout& layout, std::vector<std::string> columns)
      : layout_(layout), heads_(std::move(columns)) {
    heads_.emplace_back("ordinary");
    step_ = (layout.width - layout.name_width + layout.gap) / static_cast<int>(heads_.size());
  }

  std::string draw(const Matrix& matrix, std::string_view caption) && {
    draw_heads();
    draw_row("total", "sum", matrix.total.stopped, matrix.total.passed);
    if (heads_.size() > 2 && matrix.total.passed.of > 0) {
      draw_row("ordinary", "sum", matrix.total.allowed, {});
    }
    std::size_t number = 0;
    for (const GroupTally& group : matrix.groups) {
      top_ += kGroupGap;
      draw_heads();
      draw_row(group.total.name, "sum", group.total.stopped, group.total.passed);
      for (const Tally& tally : group.classes) {
        body_ += fmt::format(R"(<a href="#class-{}">)", number++);
        draw_row(tally.failures > 0 ? "✕ " + tally.name : tally.name,
                 tally.failures > 0 ? "fails" : "", tally.stopped, tally.passed);
        body_ += "</a>\n";
      }
    }
    return fmt::format(
        "<svg class=\"{}\" viewBox=\"0 0 {} {}\" role=\"group\" aria-label=\"{}\">\n{}</svg>\n",
        layout_.name, layout_.width, top_, markup_text(caption), body_);
  }

 private:
  static constexpr int kCellHeight = 24;
  static constexpr int kBarHeight = 4;
  static constexpr int kBaseline = 15;
  static constexpr int kLine = 20;
  static constexpr int kGroupGap = 16;
  static constexpr std::size_t kMostName = 30;

  int left_of(std::size_t at) const { return layout_.name_width + static_cast<int>(at) * step_; }
  int cell_width() const { return step_ - layout_.gap; }

  void draw_heads() {
    for (std::size_t at = 0; at < heads_.size(); ++at) {
      const int middle = left_of(at) + cell_width() / 2;
      std::string_view head = heads_[at];
      if (const auto plus = head.find('+'); layout_.name_width == 0 && plus != head.npos) {
        draw_text("head", middle, top_ + kLine / 2, head.substr(0, plus));
        head.remove_prefix(plus);
      }
      draw_text("head", middle, top_ + kLine, head);
    }
    top_ += kLine + 2 * layout_.gap;
  }

  void draw_row(std::string_view name, std::string_view kind, const std::vector<Ratio>& ratios,
                const Ratio& ordinary) {
    body_ += fmt::format(R"(<g class="row {}">)", kind);
    draw_text("name", 0, top_ + kBaseline, fitted(name, kMostName).text);
    top_ += layout_.name_width == 0 ? kLine : 0;
    for (std::size_t at = 0; at < heads_.size(); ++at) {
      draw_cell(at, at < ratios.size() ? ratios[at] : ordinary);
    }
    body_ += "</g>";
    top_ += kCellHeight + layout_.gap;
  }

  // The figures and the length of the bar say all that the colour does.
  void draw_cell(std::size_t at, const Ratio& ratio) {
    if (ratio.of == 0) {
      draw_text("blank", left_of(at) + cell_width() / 2, top_ + kBaseline, "–");
      return;
    }
    const std::string_view kind = ratio.is_whole() ? "all" : ratio.part > 0 ? "some" : "none";
    body_ += fmt::format(R"(<g class="{}"><rect x="{}" y="{}" width="{}" height="{}"/>)", kind,
                         left_of(at), top_, cell_width(), kCellHeight);
    if (ratio.part > 0) {
      body_ +=
          fmt::format(R"(<rect class="bar" x="{}" y="{}" width="{}" height="{}"/>)", left_of(at),
                      top_ + kCellHeight - kBarHeight,
                      std::max<std::size_t>(cell_width() * ratio.part / ratio.of, 1), kBarHeight);
    }
    draw_text("share", left_of(at) + cell_width() / 2, top_ + kBaseline, ratio.text());
    body_ += "</g>";
  }

  void draw_text(std::string_view kind, int x, int y, std::string_view text) {
    body_ +=
        fmt::format(R"(<text class="{}" x="{}" y="{}">{}</text>)", kind, x, y, markup_text(text));
  }

  SvgLayout layout_;
  std::vector<std::string> heads_;
  int step_ = 0;
  int top_ = 0;
  std::string body_;
};

}  // namespace

std::string matrix_svgs(const Matrix& matrix, const std::vector<std::string>& columns,
                        std::string_view caption) {
  return MatrixSvg(kWideLayout, columns).draw(matrix, caption) +
         MatrixSvg(kNarrowLayout, columns).draw(matrix, caption);
}

}  // namespace snipgate::corpus

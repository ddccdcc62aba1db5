#include "client/terminal/series_chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <unordered_map>
#include <vector>

#include "absl/types/span.h"
#include "client/terminal/chart_parts.h"
#include "client/terminal/grid.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

constexpr size_t kMaxCharts = 3;
constexpr int kChartHeight = 9;

// Averages neighbours, or repeats values, to give `size` of them.
std::vector<double> Resample(absl::Span<const double> values, size_t size) {
  std::vector<double> resampled(size, kUndefined);
  for (size_t i = 0; i < size && !values.empty(); ++i) {
    const size_t first = i * values.size() / size;
    const size_t last = std::max(first + 1, (i + 1) * values.size() / size);
    int count = 0;
    for (const double value : values.subspan(first, last - first)) {
      if (std::isnan(value)) continue;
      resampled[i] = ++count == 1 ? value : resampled[i] + (value - resampled[i]) / count;
    }
  }
  return resampled;
}

struct Line {
  std::string scenario;  // Empty if there is only one.
  const v1::Series* series;
};

std::string LineTitle(const Line& line) {
  return Printable(line.series->name()) + (line.scenario.empty() ? "" : ", " + line.scenario);
}

std::string TimeAxis(const v1::Series& series, int width) {
  const std::string end = Significant(*series.time().rbegin(), 6);
  return "0" + Spaces(width - 1 - Width(end)) + end;
}

std::string Chart(const Line& line, const Terminal& terminal) {
  constexpr int kLabelWidth = 10;
  const v1::Series& series = *line.series;
  const size_t width =
      EvenWidth(series.mean_size(), std::min(terminal.width, 100) - kLabelWidth - 2);
  const std::vector<double> means = Resample(series.mean(), width);
  std::vector<double> margins = Resample(series.half_width(), width);
  Range range;
  for (size_t x = 0; x < width; ++x) {
    if (std::isnan(margins[x])) margins[x] = 0;
    range.Include(means[x] - margins[x]);
    range.Include(means[x] + margins[x]);
  }
  std::string text = terminal.Paint(Style::kBold, Abridge(LineTitle(line), terminal.width)) + "\n";
  if (range.empty()) return text + "undefined\n";
  for (int y = range.high > range.low ? kChartHeight - 1 : 0; y >= 0; --y) {
    const double edge = y == 0 ? range.low : range.high;
    const bool is_edge = y == 0 || y == kChartHeight - 1;
    const std::string label =
        is_edge ? Rounded(edge, DecimalsFor(edge, range.high - range.low)) : "";
    std::string row;
    for (size_t x = 0; x < width; ++x) {
      const auto step = [&](double offset) { return range.Step(means[x] + offset, kChartHeight); };
      const bool in_band = !std::isnan(means[x]) && step(-margins[x]) <= y && y <= step(margins[x]);
      row += !in_band ? " " : y == step(0) ? "━" : "░";
    }
    row.erase(row.find_last_not_of(' ') + 1);
    text += fmt::format("{:>{}} │{}\n", label, kLabelWidth, terminal.Paint(Style::kLower, row));
  }
  return text + Spaces(kLabelWidth + 2) + TimeAxis(series, width) + "\n";
}

// The lines of one series share a scale, so that scenarios can be compared.
std::string Sparklines(std::span<const Line> lines, const Terminal& terminal) {
  const v1::Series& first = *lines.front().series;
  const size_t width = EvenWidth(first.mean_size(), std::min(terminal.width * 2 / 5, 60));
  std::unordered_map<std::string_view, Range> scales;
  for (const Line& line : lines) {
    for (const double mean : line.series->mean()) scales[line.series->name()].Include(mean);
  }
  Grid grid({"series", TimeAxis(first, width), "least", "most"});
  for (const Line& line : lines) {
    Range range;
    for (const double mean : line.series->mean()) range.Include(mean);
    if (range.empty()) {
      grid.Add({GridCell::Text(LineTitle(line)), GridCell::Text("undefined", Style::kFaint)});
      continue;
    }
    grid.Add({GridCell::Text(LineTitle(line)),
              GridCell::Text(
                  Sparkline(Resample(line.series->mean(), width), scales[line.series->name()]),
                  Style::kLower),
              GridCell::Number(Significant(range.low, 3)),
              GridCell::Number(Significant(range.high, 3))});
  }
  return grid.Render(terminal);
}

// The lines to draw, grouped by series, in the order in which the series first appear.
std::vector<Line> LinesOf(const TableView& view) {
  std::vector<Line> lines;
  std::unordered_map<std::string_view, size_t> order;
  for (const TableView::Scenario& scenario : view.scenarios) {
    for (const v1::Series& series : scenario.result->series()) {
      if (series.time().empty()) continue;
      order.emplace(series.name(), order.size());
      lines.push_back({view.scenarios.size() > 1 ? scenario.name : "", &series});
    }
  }
  std::ranges::stable_sort(lines, {}, [&](const Line& line) { return order[line.series->name()]; });
  return lines;
}

}  // namespace

std::string FormatSeries(const TableView& view, const TableOptions& options) {
  const Terminal& terminal = options.terminal;
  std::vector<Line> lines = LinesOf(view);
  if (lines.empty()) return "";
  std::string text;
  if (lines.size() <= kMaxCharts) {
    for (const Line& line : lines) text += Chart(line, terminal) + "\n";
    return text +
           terminal.Paragraph("━ is the mean over time, and ░ its confidence band.", Style::kFaint);
  }
  const size_t count = lines.size();
  if (count > kMaxChartRows && !options.all_metrics) lines.resize(kMaxChartRows);
  if (lines.size() < count) {
    text = fmt::format("{} of {} series shown. ", lines.size(), Grouped(count));
  }
  text += fmt::format("Choose up to {} with --metrics PATTERN to see their confidence bands.",
                      kMaxCharts);
  return Sparklines(lines, terminal) + "\n" + terminal.Paragraph(text, Style::kFaint);
}

}  // namespace manyrun::client

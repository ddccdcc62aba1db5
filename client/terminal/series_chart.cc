#include "client/terminal/series_chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <unordered_map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "client/format/clock_text.h"
#include "client/terminal/chart_parts.h"
#include "client/terminal/grid.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

constexpr size_t kMaxCharts = 3;
constexpr int kChartHeight = 9;
constexpr int kLabelWidth = 10;
constexpr int kStackHeight = 10;
constexpr const char* kStackFills[] = {"█", "░", "▓", "+", "▒", "o", "=", "x"};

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

std::string LineTitle(const std::string& name, const Line& line) {
  return Printable(name) + (line.scenario.empty() ? "" : ", " + line.scenario);
}

std::string LineTitle(const Line& line) { return LineTitle(line.series->name(), line); }

std::string TimeAxis(const v1::Series& series, const v1::Clock& clock, int width) {
  const double last = *series.time().rbegin();
  const std::string from = DayAndTime(0, clock);
  const std::string to = DayAndTime(last, clock);
  if (const int gap = width - Width(from) - Width(to); !to.empty() && gap >= 2) {
    return from + Spaces(gap) + to;
  }
  const std::string end = WithUnit(Significant(last, 6), clock);
  return "0" + Spaces(std::max(clock.unit().empty() ? 0 : 1, width - 1 - Width(end))) + end;
}

size_t ChartWidth(const v1::Series& series, const Terminal& terminal) {
  return EvenWidth(series.mean_size(), std::min(terminal.width, 100) - kLabelWidth - 2);
}

std::string Chart(const Line& line, const v1::Clock& clock, const Terminal& terminal) {
  const v1::Series& series = *line.series;
  const size_t width = ChartWidth(series, terminal);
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
  return text + Spaces(kLabelWidth + 2) + TimeAxis(series, clock, width) + "\n";
}

// The shares of one State in one scenario, the first at the bottom.
std::string StackedChart(std::span<const Line> shares, const v1::Clock& clock,
                         const Terminal& terminal) {
  const v1::Series& first = *shares.front().series;
  const size_t width = ChartWidth(first, terminal);
  std::vector<std::vector<double>> layers;
  std::string legend;
  for (const Line& share : shares) {
    absl::StrAppend(&legend, legend.empty() ? "" : ", ", kStackFills[layers.size()], " ",
                    Printable(share.series->name()));
    layers.push_back(Resample(share.series->mean(), width));
  }
  const auto fill_at = [&](size_t x, double height) {
    for (size_t i = 0; i < layers.size(); ++i) {
      if ((height -= layers[i][x]) < 0) return kStackFills[i];
    }
    return " ";
  };
  const std::string title = LineTitle(first.share_of(), shares.front());
  std::string text = terminal.Paint(Style::kBold, Abridge(title, terminal.width)) + "\n";
  for (int y = kStackHeight - 1; y >= 0; --y) {
    std::string row;
    for (size_t x = 0; x < width; ++x) row += fill_at(x, (y + 0.5) / kStackHeight);
    row.erase(row.find_last_not_of(' ') + 1);
    const char* const label = y == 0 ? "0%" : y == kStackHeight - 1 ? "100%" : "";
    text += fmt::format("{:>{}} │{}\n", label, kLabelWidth, terminal.Paint(Style::kLower, row));
  }
  return text + Spaces(kLabelWidth + 2) + TimeAxis(first, clock, width) + "\n" +
         terminal.Paragraph(legend, Style::kFaint);
}

// Takes the shares of States out of `lines`, unless they make too many charts or layers.
std::vector<std::vector<Line>> TakeStacks(std::vector<Line>& lines) {
  std::vector<std::vector<Line>> stacks;
  for (const Line& line : lines) {
    if (line.series->share_of().empty()) continue;
    auto stack = std::ranges::find_if(stacks, [&](const std::vector<Line>& shares) {
      return shares[0].scenario == line.scenario &&
             shares[0].series->share_of() == line.series->share_of();
    });
    if (stack == stacks.end()) stack = stacks.emplace(stack);
    stack->push_back(line);
    if (stacks.size() > kMaxCharts || stack->size() > std::size(kStackFills)) return {};
  }
  std::erase_if(lines, [](const Line& line) { return !line.series->share_of().empty(); });
  return stacks;
}

// The lines of one series share a scale, so that scenarios can be compared.
std::string Sparklines(std::span<const Line> lines, const v1::Clock& clock,
                       const Terminal& terminal) {
  const v1::Series& first = *lines.front().series;
  const size_t width = EvenWidth(first.mean_size(), std::min(terminal.width * 2 / 5, 60));
  std::unordered_map<std::string_view, Range> scales;
  for (const Line& line : lines) {
    for (const double mean : line.series->mean()) scales[line.series->name()].Include(mean);
  }
  Grid grid({"series", TimeAxis(first, clock, width), "least", "most"});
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

std::string FormatSeries(const TableView& view, const v1::Clock& clock,
                         const TableOptions& options) {
  const Terminal& terminal = options.terminal;
  std::vector<Line> lines = LinesOf(view);
  std::string stacks;
  for (const std::vector<Line>& shares : TakeStacks(lines)) {
    stacks += (stacks.empty() ? "" : "\n") + StackedChart(shares, clock, terminal);
  }
  if (lines.empty()) return stacks;
  if (!stacks.empty()) stacks += "\n";
  std::string text;
  if (lines.size() <= kMaxCharts) {
    for (const Line& line : lines) text += Chart(line, clock, terminal) + "\n";
    return stacks + text +
           terminal.Paragraph("━ is the mean over time, and ░ its confidence band.", Style::kFaint);
  }
  const size_t count = lines.size();
  if (count > kMaxChartRows && !options.all_metrics) lines.resize(kMaxChartRows);
  if (lines.size() < count) {
    text = fmt::format("{} of {} series shown. ", lines.size(), Grouped(count));
  }
  text += fmt::format("Choose up to {} with --metrics PATTERN to see their confidence bands.",
                      kMaxCharts);
  return stacks + Sparklines(lines, clock, terminal) + "\n" +
         terminal.Paragraph(text, Style::kFaint);
}

}  // namespace manyrun::client

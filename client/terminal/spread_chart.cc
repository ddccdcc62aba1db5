#include "client/terminal/spread_chart.h"

#include <algorithm>
#include <span>
#include <vector>

#include "client/terminal/chart_parts.h"
#include "client/terminal/grid.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

using Metric = v1::MetricSummary;

constexpr int kMaxHistogramWidth = 32;

Range RangeOf(const v1::Histogram& histogram) {
  return {histogram.low(), histogram.low() + histogram.width() * histogram.counts_size()};
}

// Shares each bin's count among the columns that it covers on `axis`.
std::string HistogramBars(const v1::Histogram& histogram, const Range& axis, int columns) {
  const int slices = 16 * columns;
  std::vector<double> counts(columns);
  for (int bin = 0; bin < histogram.counts_size(); ++bin) {
    for (int slice = 0; slice < slices; ++slice) {
      const double value = histogram.low() + histogram.width() * (bin + (slice + 0.5) / slices);
      counts[axis.Step(value, columns)] += histogram.counts(bin);
    }
  }
  Range heights{.low = 0};
  for (double& count : counts) {
    heights.Include(count);
    if (count == 0) count = kUndefined;
  }
  return Sparkline(counts, heights);
}

struct SpreadRow {
  std::string name;
  const Metric* metric;
};

// The scenarios of one metric share an axis, so that their histograms can be compared.
std::string FormatSpreadRows(const std::string& heading, std::span<const SpreadRow> rows,
                             bool share_axis, const Terminal& terminal) {
  const int room = std::min(kMaxHistogramWidth, terminal.width / 3);
  Range shared;
  for (const SpreadRow& row : rows) {
    const Range own = RangeOf(row.metric->spread().histogram());
    shared.Include(own.low);
    shared.Include(own.high);
  }
  Grid quantiles({heading, "5%", "25%", "median", "75%", "95%", "99%"});
  Grid histograms({heading, "from", "histogram", "to"});
  for (const auto& [name, metric] : rows) {
    const int decimals = DecimalsFor(metric->mean(), metric->sd());
    std::vector<GridCell> row = {GridCell::Text(name)};
    const v1::Spread& spread = metric->spread();
    for (const double value :
         {spread.p5(), spread.p25(), spread.p50(), spread.p75(), spread.p95(), spread.p99()}) {
      row.push_back(GridCell::Number(Observed(value, decimals)));
    }
    quantiles.Add(row);
    const v1::Histogram& histogram = spread.histogram();
    const Range axis = share_axis ? shared : RangeOf(histogram);
    const int columns = share_axis ? room : EvenWidth(histogram.counts_size(), room);
    histograms.Add({GridCell::Text(name),
                    {Significant(axis.low, 6), ""},
                    GridCell::Text(HistogramBars(histogram, axis, columns), Style::kLower),
                    {Significant(axis.high, 6), ""}});
  }
  return "\n" + quantiles.Render(terminal) + "\n" + histograms.Render(terminal);
}

}  // namespace

std::string FormatSpread(const TableView& view, const TableOptions& options) {
  const Terminal& terminal = options.terminal;
  const bool compares = view.scenarios.size() > 1;
  std::string text;
  std::vector<SpreadRow> rows;
  size_t shown = 0;
  for (const Metric* metric : view.metrics) {
    if (compares && shown * view.scenarios.size() >= kMaxChartRows / 3 && !options.all_metrics)
      break;
    ++shown;
    for (const TableView::Scenario& scenario : view.scenarios) {
      const Metric* own = scenario.Find(metric->name());
      if (own == nullptr || !own->has_spread()) continue;
      rows.push_back({compares ? scenario.name : Printable(own->name()), own});
    }
    if (!rows.empty() && (compares || shown == view.metrics.size())) {
      text += FormatSpreadRows(compares ? Printable(metric->name()) : "metric", rows, compares,
                               terminal);
      rows.clear();
    }
  }
  if (text.empty()) return text;
  text.insert(0, terminal.Paragraph("How single replications vary: quantiles and histograms",
                                    Style::kBold));
  if (shown == view.metrics.size()) return text;
  return text + "\n" +
         terminal.Paragraph("For the spread of other metrics, use --metrics PATTERN.",
                            Style::kFaint);
}

}  // namespace manyrun::client

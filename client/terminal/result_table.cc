#include "client/terminal/result_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "absl/strings/str_join.h"
#include "client/format/estimate_text.h"
#include "client/format/heading.h"
#include "client/format/study_text.h"
#include "client/terminal/comparison_table.h"
#include "client/terminal/error_text.h"
#include "client/terminal/family_table.h"
#include "client/terminal/series_chart.h"
#include "client/terminal/spread_chart.h"
#include "client/terminal/study_tables.h"
#include "client/terminal/table_view.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

using Metric = v1::MetricSummary;

std::string FormatHeading(const v1::Result& result, const Terminal& terminal) {
  const std::string savings = ControlSavingsText(result);
  return terminal.Paint(Style::kBold, Abridge(Printable(Title(result)), terminal.width)) + "\n" +
         terminal.Paragraph(absl::StrJoin(HeadingFacts(result), ", "), Style::kFaint) +
         (savings.empty() ? "" : terminal.Paragraph(savings, Style::kFaint));
}

// The sd, min and max. They are rounded by the standard deviation, not by the mean's interval.
std::vector<GridCell> SpreadCells(const Metric& metric) {
  if (!metric.has_sd() || metric.min() == metric.max()) return {{}, {}, {}};
  const int decimals = DecimalsFor(metric.mean(), metric.sd());
  return {GridCell::Number(Rounded(metric.sd(), decimals), Style::kFaint),
          GridCell::Number(Observed(metric.min(), decimals), Style::kFaint),
          GridCell::Number(Observed(metric.max(), decimals), Style::kFaint)};
}

Grid OneScenario(const TableView& view, bool with_spread) {
  const uint32_t replications = view.scenarios[0].result->replications();
  const auto is_partly_defined = [&](const Metric* metric) {
    return metric->n() > 0 && metric->n() < replications;
  };
  std::vector<std::string> headings = {"metric", "mean"};
  if (with_spread) headings.insert(headings.end(), {"sd", "min", "max"});
  if (std::ranges::any_of(view.metrics, is_partly_defined)) headings.emplace_back("defined in");
  Grid grid(headings);
  for (size_t i = 0; i < view.metrics.size(); ++i) {
    const Metric& metric = *view.metrics[i];
    if (i > 0 && StartsGroup(*view.metrics[i - 1], metric)) grid.Add({});
    std::vector<GridCell> row = {GridCell::Text(Printable(metric.name())), EstimateCell(&metric)};
    if (with_spread) std::ranges::move(SpreadCells(metric), std::back_inserter(row));
    if (is_partly_defined(&metric)) row.push_back({Grouped(metric.n()), "", Style::kWarning});
    grid.Add(row);
  }
  return grid;
}

std::string FormatOneScenario(const TableView& view, const Terminal& terminal) {
  const Grid full = OneScenario(view, view.scenarios[0].result->replications() > 1);
  return (full.width() <= terminal.width ? full : OneScenario(view, false)).Render(terminal);
}

std::string FormatLegend(const TableView& view, const Terminal& terminal, Legend legend = {}) {
  for (const TableView::Scenario& scenario : view.scenarios) {
    for (const Metric* metric : view.metrics) {
      if (const Metric* own = scenario.Find(metric->name())) legend.Include(*own);
    }
  }
  std::string text;
  for (const std::string& line : legend.Sentences())
    text += terminal.Paragraph(line, Style::kFaint);
  return text;
}

std::string FormatLeftOut(const v1::Result& result, const TableView& view,
                          const Terminal& terminal) {
  std::string text;
  if (std::ssize(view.scenarios) < result.scenarios_size()) {
    text += terminal.Paragraph(
        fmt::format("{} of {} shown: the first few, and the extremes of the first metric. "
                    "--all or --format csv has the rest.",
                    view.scenarios.size(), Counted(result.scenarios_size(), "scenario")),
        Style::kFaint);
  }
  if (view.metrics.size() < view.metric_count) {
    text += terminal.Paragraph(
        fmt::format("{} of {} shown. Choose others with --metrics PATTERN, or see --all.",
                    view.metrics.size(), Counted(view.metric_count, "metric")),
        Style::kFaint);
  }
  return text;
}

}  // namespace

std::string FormatTable(const v1::Result& result, const TableOptions& options) {
  const Terminal& terminal = options.terminal;
  if (result.scenarios().empty()) return FormatNotes(result, terminal);
  std::vector<std::string> sections = {FormatHeading(result, terminal)};
  if (result.has_search() && !HasReplications(result)) {
    return sections[0] + "\n" + terminal.Paragraph(DescribeSearch(result)) +
           FormatNotes(result, terminal);
  }
  if (result.has_selection()) sections.push_back(FormatSelection(result, options));
  sections.push_back(FormatSensitivity(result, options));

  TableView view(result, options);
  if (view.metrics.empty() && view.families.empty()) {
    sections.emplace_back("There are no metrics to show.\n");
  } else if (view.scenarios.size() > 1) {
    const std::string comparison = FormatComparison(view, options);
    sections.push_back(comparison + FormatLegend(view, terminal) +
                       FormatLeftOut(result, view, terminal));
  } else {
    if (!view.metrics.empty()) sections.push_back(FormatOneScenario(view, terminal));
    Legend legend;
    sections.push_back(FormatFamilies(view, options, legend));
    sections.push_back(FormatLegend(view, terminal, legend) +
                       FormatLeftOut(result, view, terminal));
  }
  sections.push_back(FormatInputIntervals(result, view, terminal));
  if (options.spread) sections.push_back(FormatSpread(view, options));
  sections.push_back(FormatSeries(view, result.clock(), options));
  sections.push_back(FormatNotes(result, terminal));
  std::erase(sections, "");
  return absl::StrJoin(sections, "\n");
}

}  // namespace manyrun::client

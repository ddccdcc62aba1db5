#include "client/terminal/comparison_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "client/format/ranking.h"
#include "client/format/study_text.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

using Metric = v1::MetricSummary;

constexpr size_t kMaxScenarioColumns = 12;
constexpr size_t kMaxLines = 45;
constexpr size_t kMaxVerdicts = 10;
constexpr size_t kMaxConstrainedColumns = 3;

bool CountsDiffer(const TableView& view) {
  return std::ranges::any_of(view.scenarios, [&](const TableView::Scenario& scenario) {
    return scenario.result->replications() != view.scenarios[0].result->replications();
  });
}

// A row for each metric, and for each scenario a column of means, of differences, or both.
Grid ScenariosAcross(const TableView& view, bool means, bool differences) {
  struct Column {
    const TableView::Scenario& scenario;
    GridCell (*cell)(const Metric*);
  };
  std::vector<Column> columns;
  std::vector<std::string> headings = {means ? "mean"
                                             : "vs " + Abridge(view.scenarios[0].name, 15)};
  for (const TableView::Scenario& scenario : view.scenarios) {
    if (means) {
      columns.push_back({scenario, EstimateCell});
      headings.push_back(scenario.name);
    }
    if (differences && &scenario != &view.scenarios.front()) {
      columns.push_back({scenario, DifferenceCell});
      headings.push_back(means ? "difference" : scenario.name);
    }
  }
  Grid grid(headings);
  for (size_t i = 0; i < view.metrics.size(); ++i) {
    const Metric& metric = *view.metrics[i];
    if (i > 0 && StartsGroup(*view.metrics[i - 1], metric)) grid.Add({});
    std::vector<GridCell> row = {GridCell::Text(Printable(metric.name()))};
    for (const Column& column : columns) {
      row.push_back(column.cell(column.scenario.Find(metric.name())));
    }
    grid.Add(row);
  }
  if (means && CountsDiffer(view)) {
    std::vector<GridCell> row = {GridCell::Text("replications", Style::kFaint)};
    for (const auto& [scenario, cell] : columns) {
      row.push_back({cell == EstimateCell ? Grouped(scenario.result->replications()) : "", "",
                     Style::kFaint});
    }
    grid.Add({});
    grid.Add(row);
  }
  return grid;
}

// A row for each scenario, and for each metric a column of means and one of differences.
Grid ScenariosDown(const TableView& view, std::span<const Metric* const> metrics, bool counts) {
  std::vector<std::string> headings = {"scenario"};
  if (counts) headings.emplace_back("n");
  for (const Metric* metric : metrics) {
    headings.insert(headings.end(), {Printable(metric->name()), "difference"});
  }
  Grid grid(headings);
  for (const TableView::Scenario& scenario : view.scenarios) {
    if (scenario.follows_gap) grid.Add({GridCell::Text("⋮", Style::kFaint)});
    std::vector<GridCell> row = {GridCell::Text(scenario.name)};
    if (counts) row.push_back({Grouped(scenario.result->replications()), "", Style::kFaint});
    for (const Metric* metric : metrics) {
      const Metric* own = scenario.Find(metric->name());
      row.push_back(EstimateCell(own));
      row.push_back(&scenario == &view.scenarios.front() ? GridCell() : DifferenceCell(own));
    }
    grid.Add(row);
  }
  return grid;
}

std::optional<std::string> FormatAcross(const TableView& view, const Terminal& terminal) {
  // A few metrics read best with scenarios down the page, unless those are few too.
  if (view.scenarios.size() > std::min(kMaxScenarioColumns, 2 * view.metrics.size())) {
    return std::nullopt;
  }
  const Grid both = ScenariosAcross(view, true, true);
  if (both.width() <= terminal.width) return both.Render(terminal);
  const Grid means = ScenariosAcross(view, true, false);
  const Grid differences = ScenariosAcross(view, false, true);
  if (std::max(means.width(), differences.width()) > terminal.width) return std::nullopt;
  return means.Render(terminal) + "\n" + differences.Render(terminal);
}

// Lays scenarios down the page, in blocks of as many metrics as fit the width.
std::string FormatDown(TableView& view, const TableOptions& options) {
  const size_t max_blocks = std::max<size_t>(1, kMaxLines / (view.scenarios.size() + 3));
  std::string text;
  std::span<const Metric* const> rest = view.metrics;
  for (size_t block = 0; !rest.empty() && (options.all_metrics || block < max_blocks); ++block) {
    const bool counts = block == 0 && CountsDiffer(view);
    size_t size = 1;
    while (size < rest.size() &&
           ScenariosDown(view, rest.first(size + 1), counts).width() <= options.terminal.width) {
      ++size;
    }
    if (block > 0) text += "\n";
    text += ScenariosDown(view, rest.first(size), counts).Render(options.terminal);
    rest = rest.subspan(size);
  }
  view.metrics.resize(view.metrics.size() - rest.size());
  return text;
}

std::string Verdict(const v1::Result& result, const Terminal& terminal) {
  const v1::Selection& selection = result.selection();
  const std::string goal = fmt::format("the {} {}", selection.maximize() ? "most" : "least",
                                       Printable(selection.metric()));
  std::string search = result.has_search() ? terminal.Paragraph(DescribeSearch(result)) : "";
  if (!selection.nearest().empty()) {
    return terminal.Paragraph(
               fmt::format("nothing was shown to meet the constraints. The nearest is {}.",
                           Printable(selection.nearest())),
               Style::kPlain, "No winner: ", Style::kWarning) +
           search;
  }
  if (selection.winner().empty()) {
    if (result.has_search()) return search;
    return terminal.Paragraph(fmt::format("{} still in contention for {}.",
                                          Counted(selection.contenders_size(), "scenario"), goal),
                              Style::kPlain, "No winner: ", Style::kWarning);
  }
  return terminal.Paragraph(fmt::format("{}, for {}.", Printable(selection.winner()), goal),
                            Style::kBold, "Best: ", Style::kGood) +
         terminal.Paragraph(Printable(selection.guarantee())) + search;
}

}  // namespace

std::string FormatComparison(TableView& view, const TableOptions& options) {
  const std::optional<std::string> across = FormatAcross(view, options.terminal);
  return (across ? *across : FormatDown(view, options)) + "\n" +
         options.terminal.Paragraph(
             fmt::format("▲ and ▼ mark real differences from '{}'. The rest could be chance.",
                         Abridge(view.scenarios[0].name, 30)),
             Style::kFaint);
}

std::string FormatSelection(const v1::Result& result, const TableOptions& options) {
  const v1::Selection& selection = result.selection();
  std::vector<RankedScenario> placings = RankScenarios(result);
  const size_t left_out =
      options.all_scenarios ? 0 : placings.size() - std::min(placings.size(), kMaxVerdicts);
  placings.resize(placings.size() - left_out);

  std::vector<std::string> metrics = ConstrainedMetrics(result);
  metrics.resize(std::min(metrics.size(), kMaxConstrainedColumns));
  metrics.insert(metrics.begin(), selection.metric());
  std::vector<std::string> headings = {"scenario"};
  for (const std::string& metric : metrics) headings.push_back(Printable(metric));
  headings.emplace_back("verdict");
  Grid grid(headings);
  for (const RankedScenario& placing : placings) {
    const auto& own = placing.scenario->metrics();
    std::vector<GridCell> row = {GridCell::Text(Printable(placing.scenario->name()))};
    for (const std::string& name : metrics) {
      const auto metric = std::ranges::find(own, name, &Metric::name);
      row.push_back(EstimateCell(metric != own.end() ? &*metric : nullptr));
    }
    const bool is_best = placing.scenario->name() == selection.winner();
    row.push_back(GridCell::Text(StandingOf(result, placing), is_best ? Style::kGood
                                                              : placing.dropped != nullptr
                                                                  ? Style::kFaint
                                                                  : Style::kPlain));
    grid.Add(row);
  }
  std::string text = Verdict(result, options.terminal) + "\n" + grid.Render(options.terminal);
  if (left_out == 0) return text;
  return text +
         options.terminal.Paragraph(
             fmt::format("And {} more; --all shows them.", Grouped(left_out)), Style::kFaint);
}

}  // namespace manyrun::client

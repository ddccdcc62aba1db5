#include "client/terminal/study_tables.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "client/format/study_text.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

constexpr int kMaxVariablesShown = 15;
constexpr int kShareBarWidth = 20;

GridCell ShareCell(bool has_share, double share, double half_width) {
  const std::string text = ShareText(has_share, share, half_width);
  const size_t mark = std::min(text.find(' '), text.size());
  return {text.substr(0, mark), text.substr(mark),
          share > half_width ? Style::kPlain : Style::kFaint};
}

std::vector<GridCell> RowOfIndex(const v1::SensitivityIndex& index, bool with_total) {
  std::vector<GridCell> row = {
      GridCell::Text(Printable(index.variable())),
      ShareCell(index.has_first(), index.first(), index.first_half_width())};
  if (with_total)
    row.push_back(ShareCell(index.has_total(), index.total(), index.total_half_width()));
  std::string bar;
  const double share = with_total ? index.total() : index.first();
  for (int i = 0; i < kShareBarWidth && i + 0.5 < share * kShareBarWidth; ++i) bar += "█";
  row.push_back(GridCell::Text(bar, Style::kFaint));
  return row;
}

}  // namespace

std::string FormatSensitivity(const v1::Result& result, const TableOptions& options) {
  const auto& rows = result.sensitivity();
  if (rows.empty()) return "";
  const Terminal& terminal = options.terminal;
  const bool with_total = !result.provenance().spec().has_sample();
  std::string text = terminal.Paragraph(DescribeSensitivity(result), Style::kBold);
  for (int first = 0, end = 0; first < rows.size(); first = end) {
    std::vector<std::string> headings = {"effect on " + Printable(rows[first].metric()), "alone"};
    if (with_total) headings.emplace_back("in all");
    headings.emplace_back();
    Grid grid(headings);
    for (; end < rows.size() && rows[end].metric() == rows[first].metric(); ++end) {
      if (options.all_scenarios || end - first < kMaxVariablesShown)
        grid.Add(RowOfIndex(rows[end], with_total));
    }
    text += "\n" + grid.Render(terminal);
    if (options.all_scenarios || end - first <= kMaxVariablesShown) continue;
    text += terminal.Paragraph(
        "And " + Grouped(end - first - kMaxVariablesShown) + " more; --all shows them.",
        Style::kFaint);
  }
  text += "\n" + terminal.Paragraph(ExplainSensitivity(result), Style::kFaint);
  return with_total ? text + "\n" + terminal.Paragraph("At the parameters' present values:") : text;
}

std::string FormatInputIntervals(const v1::Result& result, const TableView& view,
                                 const Terminal& terminal) {
  std::string text;
  for (const TableView::Scenario& scenario : view.scenarios) {
    Grid grid({view.scenarios.size() > 1 ? scenario.name : "metric", "mean", "with the data's luck",
               "mostly from"});
    bool has_rows = false;
    for (const v1::MetricSummary* const shown : view.metrics) {
      const v1::MetricSummary* const metric = scenario.Find(shown->name());
      if (metric == nullptr || !metric->has_input_low() ||
          metric->input_low() == metric->input_high())
        continue;
      const std::string interval = InputIntervalText(*metric);
      const size_t mark = interval.find(" to ");
      grid.Add({GridCell::Text(Printable(metric->name())),
                EstimateCell(metric),
                {interval.substr(0, mark), interval.substr(mark)},
                GridCell::Text(MainSampleOf(result, *metric))});
      has_rows = true;
    }
    if (has_rows) text += grid.Render(terminal) + "\n";
  }
  return text.empty() ? "" : text + terminal.Paragraph(kInputIntervalMeaning, Style::kFaint);
}

}  // namespace manyrun::client

#include "client/format/csv_writers.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "client/format/clock_text.h"
#include "client/format/labels.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

using Names = google::protobuf::RepeatedPtrField<std::string>;

constexpr std::string_view kEndOfRow = "\r\n";

// Builds a header row with unique names. A name that clashes, such as a counter named `events`,
// gets a prefix.
class Headings {
 public:
  explicit Headings(std::vector<std::string> fixed)
      : fixed_(std::move(fixed)), taken_(fixed_.begin(), fixed_.end()) {}

  // The first fixed heading, the parameters, the other fixed headings, the metrics.
  std::string Row(const Names& parameters, const std::vector<std::string>& metrics) {
    std::string row = fixed_.front();
    for (const std::string& name : parameters) row += "," + Unique(name, "parameter:");
    for (size_t i = 1; i < fixed_.size(); ++i) row += "," + fixed_[i];
    for (const std::string& name : metrics) row += "," + Unique(name, "metric:");
    return row.append(kEndOfRow);
  }

 private:
  std::string Unique(const std::string& name, const std::string& prefix) {
    return CsvText(taken_.insert(name).second ? name : prefix + name);
  }

  std::vector<std::string> fixed_;
  std::unordered_set<std::string> taken_;
};

// The scenario's name and varied parameters, each followed by a comma.
std::string FirstCells(const std::string& name, const ParameterMap& values, const Names& varied) {
  std::string cells = CsvText(name) + ",";
  for (const std::string& parameter : varied) {
    const std::string text = ParameterText(values, parameter);
    const auto value = values.find(parameter);
    const bool is_number = value != values.end() && value->second.has_number_value();
    cells += (is_number || text == "-Infinity" ? text : CsvText(text)) + ",";
  }
  return cells;
}

void AppendCell(bool is_defined, double value, std::string& row) {
  row += ',';
  if (is_defined) row += Exact(value);
}

std::string SummaryRows(const v1::ScenarioResult& scenario, const Names& varied, bool with_raw) {
  const std::string first_cells = FirstCells(scenario.name(), scenario.parameters(), varied);
  std::string rows;
  for (const v1::MetricSummary& metric : scenario.metrics()) {
    rows.append(first_cells).append(CsvText(metric.name()));
    AppendCell(true, metric.n(), rows);
    AppendCell(metric.has_mean(), metric.mean(), rows);
    AppendCell(metric.has_sd(), metric.sd(), rows);
    AppendCell(metric.has_half_width(), metric.half_width(), rows);
    AppendCell(metric.has_min(), metric.min(), rows);
    AppendCell(metric.has_max(), metric.max(), rows);
    AppendCell(metric.difference().has_mean(), metric.difference().mean(), rows);
    AppendCell(metric.difference().has_half_width(), metric.difference().half_width(), rows);
    if (with_raw) {
      AppendCell(metric.has_raw_mean(), metric.raw_mean(), rows);
      AppendCell(metric.has_raw_half_width(), metric.raw_half_width(), rows);
    }
    rows += kEndOfRow;
  }
  return rows;
}

std::string SeriesRows(const v1::ScenarioResult& scenario, const Names& varied,
                       const v1::Clock& clock) {
  const std::string first_cells = FirstCells(scenario.name(), scenario.parameters(), varied);
  std::string rows;
  for (const v1::Series& series : scenario.series()) {
    const std::string name = CsvText(series.name());
    const int count = std::min({series.time_size(), series.mean_size(), series.half_width_size()});
    for (int i = 0; i < count; ++i) {
      const double from = i > 0 ? series.time(i - 1) : 0;
      rows.append(first_cells).append(name);
      for (const double value : {from, series.time(i), series.mean(i), series.half_width(i)}) {
        AppendCell(std::isfinite(value), value, rows);
      }
      if (clock.has_start()) rows.append(",").append(Timestamp(from, clock));
      rows += kEndOfRow;
    }
  }
  return rows;
}

std::vector<std::string> SummaryHeadings(SummaryWriter::Rows rows, const v1::Clock& clock,
                                         bool with_raw) {
  if (rows == SummaryWriter::Rows::kMetrics) {
    std::vector<std::string> headings = {
        "scenario",   "metric", "n",   "mean",       "sd",
        "half_width", "min",    "max", "difference", "difference_half_width"};
    if (with_raw) headings.insert(headings.end(), {"raw_mean", "raw_half_width"});
    return headings;
  }
  std::vector<std::string> headings = {"scenario", "series", "from", "to", "mean", "half_width"};
  if (clock.has_start()) headings.emplace_back("from_date");
  return headings;
}

// As Exact, but quicker: most numbers of a log are whole.
void AppendCell(double value, std::string& row) {
  char digits[32];
  const bool is_whole = std::abs(value) < 1e15 && value == static_cast<int64_t>(value);
  row.append(digits, is_whole
                         ? fmt::format_to(digits, FMT_COMPILE("{}"), static_cast<int64_t>(value))
                         : fmt::format_to(digits, FMT_COMPILE("{}"), value));
}

}  // namespace

std::string CsvText(std::string_view text) {
  const auto is_of_a_name = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '_'; };
  if (std::ranges::all_of(text, is_of_a_name)) return std::string(text);
  // Line breaks and tabs are safe inside quotes. Other control characters are escaped, as the file
  // may be shown on a terminal.
  const std::string plain = absl::StrReplaceAll(std::string(text), {{"\n", ""}, {"\t", ""}});
  std::string cell = Printable(plain) == plain ? std::string(text) : Printable(text);
  const size_t start = cell.find_first_not_of(" \t\n");
  if (start != std::string::npos && cell.find_first_of("=+-@") == start) cell.insert(0, 1, '\'');
  // Some spreadsheets also split at semicolons and tabs.
  if (cell.find_first_of(",\"\n;\t") == std::string::npos) return cell;
  return '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
}

void SummaryWriter::Add(const v1::Result& fragment) {
  if (!varied_) {
    varied_ = fragment.varied_parameters();
    clock_ = fragment.clock();
    // The spec, which would say so, comes only with the last fragment.
    with_raw_ = std::ranges::any_of(fragment.scenarios(), [](const v1::ScenarioResult& scenario) {
      return std::ranges::any_of(scenario.metrics(), &v1::MetricSummary::has_raw_mean);
    });
    write_(Headings(SummaryHeadings(rows_, clock_, with_raw_)).Row(*varied_, {}));
  }
  for (const v1::ScenarioResult& scenario : fragment.scenarios()) {
    write_(rows_ == Rows::kSeries ? SeriesRows(scenario, *varied_, clock_)
                                  : SummaryRows(scenario, *varied_, with_raw_));
  }
}

RunsWriter::RunsWriter(const v1::Header& header, std::function<void(std::string_view)> write)
    : write_(std::move(write)) {
  std::vector<std::string> metrics;
  std::unordered_map<std::string_view, int> columns;
  for (const v1::MetricList& list : header.metric_lists()) {
    std::vector<Layout::Place>& places = layouts_.emplace_back().places;
    for (const std::string& name : list.names()) {
      const auto [entry, is_new] = columns.emplace(name, metrics.size());
      if (is_new) metrics.push_back(name);
      places.push_back({.column = entry->second, .value = static_cast<int>(places.size())});
    }
    std::ranges::sort(places, {}, &Layout::Place::column);
  }
  columns_ = metrics.size();

  for (const v1::ScenarioHeader& scenario : header.scenarios()) {
    scenarios_.push_back(
        {FirstCells(scenario.name(), scenario.parameters(), header.varied_parameters()),
         scenario.metric_list()});
  }
  write_(Headings({"scenario", "replication", "stop_reason", "end_time", "events"})
             .Row(header.varied_parameters(), metrics));
}

void RunsWriter::Add(const v1::OutcomeBatch& batch) {
  const double* values = batch.values().data();
  std::string row;
  for (int i = 0; i < batch.scenario_size(); ++i) {
    const Scenario& scenario = scenarios_[batch.scenario(i)];
    const Layout& layout = layouts_[scenario.layout];
    row = scenario.first_cells;
    row += fmt::format("{},{},{},{}", batch.replication(i), StopReasonName(batch.stop_reason(i)),
                       Exact(batch.end_time(i)), batch.events(i));
    int next_column = 0;
    for (const auto [column, value] : layout.places) {
      for (; next_column < column; ++next_column) row += ',';
      AppendCell(!std::isnan(values[value]), values[value], row);
      ++next_column;
    }
    write_(row.append(columns_ - next_column, ',').append(kEndOfRow));
    values += layout.places.size();
  }
}

std::string LogHeadings(const v1::LogHeader& header) {
  std::string row;
  for (const auto& column : header.columns())
    row += (row.empty() ? "" : ",") + CsvText(column.name());
  if (header.has_clock()) row += ",day_and_time";
  return row.append(kEndOfRow);
}

void AppendLogRows(const v1::LogHeader& header, const v1::LogBatch& batch, std::string& rows) {
  std::vector<std::string> texts;
  for (const std::string& text : batch.texts()) texts.push_back(CsvText(text));
  constexpr int kTimeColumn = 2;
  int column = 0;
  double time = 0;
  for (const double value : batch.values()) {
    if (column == kTimeColumn) time = value;
    if (header.columns(column).type() != v1::LogHeader::Column::TEXT) {
      if (!std::isnan(value)) AppendCell(value, rows);
    } else if (value >= 0 && value < static_cast<double>(texts.size())) {
      rows += texts[static_cast<size_t>(value)];
    }
    if (++column < header.columns_size()) {
      rows += ',';
      continue;
    }
    if (header.has_clock()) rows.append(",").append(Timestamp(time, header.clock()));
    rows += kEndOfRow;
    column = 0;
  }
}

}  // namespace manyrun::client

#include "client/format/csv_writers.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "client/format/in_pieces.h"
#include "client/format/labels.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

using Names = google::protobuf::RepeatedPtrField<std::string>;

constexpr std::string_view kEndOfRow = "\r\n";
constexpr size_t kCsvPieceBytes = size_t{128} << 10;

// A heading row in which no name appears twice, as one would with a counter named `events`.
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
    cells += (text.starts_with('[') ? CsvText(text) : text) + ",";
  }
  return cells;
}

char* WriteCell(bool is_defined, double value, char* out) {
  *out++ = ',';
  return is_defined ? WriteExact(value, out) : out;
}

char* Copy(std::string_view text, char* out) { return std::ranges::copy(text, out).out; }

void AddSummaryRows(const v1::ScenarioResult& scenario, const Names& varied, std::string& rows) {
  const std::string first_cells = FirstCells(scenario.name(), scenario.parameters(), varied);
  for (const v1::MetricSummary& metric : scenario.metrics()) {
    char figures[8 * (kMaxExactBytes + 1) + kEndOfRow.size()];
    char* out = WriteCell(true, metric.n(), figures);
    out = WriteCell(metric.has_mean(), metric.mean(), out);
    out = WriteCell(metric.has_sd(), metric.sd(), out);
    out = WriteCell(metric.has_half_width(), metric.half_width(), out);
    out = WriteCell(metric.has_min(), metric.min(), out);
    out = WriteCell(metric.has_max(), metric.max(), out);
    out = WriteCell(metric.difference().has_mean(), metric.difference().mean(), out);
    out = WriteCell(metric.difference().has_half_width(), metric.difference().half_width(), out);
    out = Copy(kEndOfRow, out);
    rows.append(first_cells).append(CsvText(metric.name())).append(figures, out - figures);
  }
}

}  // namespace

std::string CsvText(std::string_view text) {
  const auto is_of_a_name = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '_'; };
  if (std::ranges::all_of(text, is_of_a_name)) return std::string(text);
  // Quotes keep a line break safe in a cell, but the file may well be shown on a terminal.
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
    write_(Headings({"scenario", "metric", "n", "mean", "sd", "half_width", "min", "max",
                     "difference", "difference_half_width"})
               .Row(*varied_, {}));
  }
  const auto format = [&](int begin, int end) {
    std::string rows;
    for (int i = begin; i < end; ++i) AddSummaryRows(fragment.scenarios(i), *varied_, rows);
    return rows;
  };
  WriteInPieces(fragment.scenarios_size(), format, write_);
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

  size_t longest = 0;
  for (const v1::ScenarioHeader& scenario : header.scenarios()) {
    scenarios_.push_back(
        {FirstCells(scenario.name(), scenario.parameters(), header.varied_parameters()),
         scenario.metric_list()});
    longest = std::max(longest, scenarios_.back().first_cells.size());
  }
  const std::vector<std::string> fixed = {"scenario", "replication", "stop_reason", "end_time",
                                          "events"};
  buffer_.resize(kCsvPieceBytes + longest + (fixed.size() + metrics.size()) * (kMaxExactBytes + 1));
  write_(Headings(fixed).Row(header.varied_parameters(), metrics));
}

void RunsWriter::Add(const v1::OutcomeBatch& batch) {
  const double* values = batch.values().data();
  char* out = buffer_.data();
  for (int row = 0; row < batch.scenario_size(); ++row) {
    out = WriteRow(batch, row, values, out);
    values += layouts_[scenarios_[batch.scenario(row)].layout].places.size();
    const size_t size = out - buffer_.data();
    if (size >= kCsvPieceBytes || row + 1 == batch.scenario_size()) {
      write_({buffer_.data(), size});
      out = buffer_.data();
    }
  }
}

char* RunsWriter::WriteRow(const v1::OutcomeBatch& batch, int row, const double* values,
                           char* out) const {
  const Scenario& scenario = scenarios_[batch.scenario(row)];
  out = Copy(scenario.first_cells, out);
  out = std::to_chars(out, out + kMaxExactBytes, batch.replication(row)).ptr;
  *out++ = ',';
  out = Copy(StopReasonName(batch.stop_reason(row)), out);
  *out++ = ',';
  out = WriteExact(batch.end_time(row), out);
  *out++ = ',';
  out = std::to_chars(out, out + kMaxExactBytes, batch.events(row)).ptr;
  int commas = 0;
  for (const auto [column, value] : layouts_[scenario.layout].places) {
    for (; commas <= column; ++commas) *out++ = ',';
    if (!std::isnan(values[value])) out = WriteExact(values[value], out);
  }
  return Copy(kEndOfRow, std::fill_n(out, columns_ - commas, ','));
}

}  // namespace manyrun::client

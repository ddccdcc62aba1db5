// Results as RFC 4180 CSV. Numbers read back exactly, and an undefined one is an empty cell.

#ifndef MANYRUN_CLIENT_FORMAT_CSV_WRITERS_H_
#define MANYRUN_CLIENT_FORMAT_CSV_WRITERS_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "manyrun/v1/results.pb.h"
#include "manyrun/v1/service.pb.h"

namespace manyrun::client {

// Quotes and escapes `text` so that a spreadsheet shows it as text, and never runs it as a formula.
std::string CsvText(std::string_view text);

// Writes a row for each metric of each scenario, or for each interval of each of its series.
class SummaryWriter {
 public:
  enum class Rows { kMetrics, kSeries };

  explicit SummaryWriter(std::function<void(std::string_view)> write, Rows rows = Rows::kMetrics)
      : write_(std::move(write)), rows_(rows) {}

  // Takes a whole result, or each of its fragments in turn.
  void Add(const v1::Result& fragment);

 private:
  std::function<void(std::string_view)> write_;
  Rows rows_;
  // These three are from the first fragment.
  bool with_raw_ = false;  // Whether the result has control variates.
  v1::Clock clock_;
  std::optional<google::protobuf::RepeatedPtrField<std::string>> varied_;
};

// Writes a row for each replication. Its memory does not grow with their number.
class RunsWriter {
 public:
  // Writes the headings.
  RunsWriter(const v1::Header& header, std::function<void(std::string_view)> write);

  void Add(const v1::OutcomeBatch& batch);

 private:
  struct Scenario {
    std::string first_cells;
    size_t layout;
  };
  // Where a scenario's metrics go among the columns.
  struct Layout {
    struct Place {
      int column;
      int value;
    };
    std::vector<Place> places;  // Sorted by column.
  };

  std::function<void(std::string_view)> write_;
  std::vector<Scenario> scenarios_;
  std::vector<Layout> layouts_;
  int columns_ = 0;  // The number of metric columns.
};

// A log's row of headings.
std::string LogHeadings(const v1::LogHeader& header);
// Appends the rows of a batch of that log.
void AppendLogRows(const v1::LogHeader& header, const v1::LogBatch& batch, std::string& rows);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_FORMAT_CSV_WRITERS_H_

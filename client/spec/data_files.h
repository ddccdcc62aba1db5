// Turns {csv: FILE, column: NAME} in a spec and the like into the list, the table or the
// scenarios that it stands for.

#ifndef MANYRUN_CLIENT_SPEC_DATA_FILES_H_
#define MANYRUN_CLIENT_SPEC_DATA_FILES_H_

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/input/document.h"
#include "client/input/source.h"
#include "client/spec/csv_reference.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun::client {

// Longer lists travel in ExperimentSpec.tables.
inline constexpr size_t kMaxUnpackedNumbers = 10'000;

// Reads a whole file for the server to take its columns from.
absl::Status LoadSheet(CsvReference reference, v1::Sheet& sheet,
                       const FileSource& files = FileSource::Disk());

class DataFiles {
 public:
  // Files are relative to `source`, or to the working folder if that has no name. Each one
  // that is read is added to `files_read`.
  DataFiles(const Source& source, v1::ExperimentSpec& spec, std::vector<std::string>& files_read)
      : source_(source), spec_(spec), files_read_(files_read) {}

  // Where a reference stands in a parameter's value.
  enum class Place { kWhole, kItemOfWhole, kDeeper };

  // Reads the list that `map` refers to into `value`. A long list that is the whole is stored in
  // the spec's `tables`, and `value` refers to it. So is the text of a table, which the server
  // reads.
  absl::Status Read(const DocumentNode& map, const std::string& path, Place place,
                    google::protobuf::Value& value);

  // Adds a scenario to the spec for each row, and returns the file and row of each.
  absl::StatusOr<std::vector<std::string>> ReadScenarios(const DocumentNode& map);

 private:
  // The file as CSV. It settles the decimal mark of a workbook.
  absl::StatusOr<Source> Open(CsvReference& reference, size_t offset, const std::string& prefix);
  // Asks whether the file that was opened last may grow to `bytes`.
  absl::Status CheckExpansion(size_t bytes, size_t offset, const std::string& prefix) const;
  // `value` comes to refer to the new table.
  v1::Table& AddTable(const std::string& origin, google::protobuf::Value& value);

  const Source& source_;
  v1::ExperimentSpec& spec_;
  std::vector<std::string>& files_read_;
  std::map<std::string, google::protobuf::Value> tables_;  // By origin, so each is read once.
  size_t numbers_ = 0;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_SPEC_DATA_FILES_H_

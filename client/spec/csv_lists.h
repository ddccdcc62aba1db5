// Turns {csv: FILE, column: NAME} in a spec into the list that it stands for.

#ifndef MANYRUN_CLIENT_SPEC_CSV_LISTS_H_
#define MANYRUN_CLIENT_SPEC_CSV_LISTS_H_

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/input/document.h"
#include "client/input/source.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun::client {

// Longer lists travel in ExperimentSpec.tables.
inline constexpr size_t kMaxUnpackedNumbers = 10'000;

class CsvLists {
 public:
  // Files are relative to `source`, or to the working folder if that has no name. Each one
  // that is read is added to `files_read`.
  CsvLists(const Source& source, v1::ExperimentSpec& spec, std::vector<std::string>& files_read)
      : source_(source), spec_(spec), files_read_(files_read) {}

  // Reads the list that `map` refers to into `value`. If `may_pack`, a long list is stored in the
  // spec's `tables`, and `value` refers to it.
  absl::Status Read(const DocumentNode& map, const std::string& path, bool may_pack,
                    google::protobuf::Value& value);

 private:
  const Source& source_;
  v1::ExperimentSpec& spec_;
  std::vector<std::string>& files_read_;
  std::map<std::string, google::protobuf::Value> tables_;  // By origin, so each is read once.
  size_t numbers_ = 0;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_SPEC_CSV_LISTS_H_

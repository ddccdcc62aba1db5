// Packs the rows of a log into replies.

#ifndef MANYRUN_SERVER_CALLS_LOG_BATCHER_H_
#define MANYRUN_SERVER_CALLS_LOG_BATCHER_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/calls/log_schema.h"

namespace manyrun::server {

class LogBatcher {
 public:
  // `schema` must outlive it.
  explicit LogBatcher(const LogSchema& schema);

  // For the rows that follow.
  void SetReplication(const Scenario& scenario, int64_t replication);
  void Add(double time, std::span<const LogCell> cells);

  size_t bytes() const { return bytes_; }  // About the size of the reply so far.
  v1::LogResponse Take();

 private:
  double IndexOf(int place, std::string_view text);

  const LogSchema& schema_;
  std::string scenario_name_;
  const std::vector<int>* places_ = nullptr;
  int64_t replication_ = 0;

  v1::LogResponse reply_;
  size_t bytes_ = 0;
  absl::flat_hash_map<std::string_view, int> index_of_text_;  // The keys are in `reply_`.
  std::vector<int> last_text_;  // By place: the index that was last used, or -1. It often recurs.
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CALLS_LOG_BATCHER_H_

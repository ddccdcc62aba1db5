// Which log a request names, and where its cells go in the rows that are sent.

#ifndef MANYRUN_SERVER_CALLS_LOG_SCHEMA_H_
#define MANYRUN_SERVER_CALLS_LOG_SCHEMA_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "engine/experiment/plan/experiment_plan.h"
#include "engine/logs/log_builder.h"
#include "manyrun/v1/service.pb.h"

namespace manyrun::server {

class LogSchema {
 public:
  enum FirstColumn { kScenario, kReplication, kTime };

  // A model's own log hides a built-in one of the same name. Where scenarios differ in its columns,
  // the table has them all.
  static absl::StatusOr<LogSchema> Find(const Plan& plan, const std::string& name);

  const v1::LogHeader& header() const { return header_; }

  // The place in the header of each column that the log has in this scenario. Null if the scenario
  // has no such log.
  const std::vector<int>* PlacesIn(const Scenario& scenario) const;

  std::unique_ptr<LogBuilder> NewBuilder(RowSink sink) const {
    return new_builder_(std::move(sink));
  }

 private:
  std::vector<int> AddColumns(const std::vector<LogColumn>& columns);

  v1::LogHeader header_;
  absl::flat_hash_map<std::string, int> place_of_column_;
  // By BoundModel::logs, which most scenarios share.
  absl::flat_hash_map<const std::vector<LogInfo>*, std::vector<int>> places_;
  std::function<std::unique_ptr<LogBuilder>(RowSink)> new_builder_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CALLS_LOG_SCHEMA_H_

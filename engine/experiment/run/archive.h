#ifndef MANYRUN_ENGINE_EXPERIMENT_RUN_ARCHIVE_H_
#define MANYRUN_ENGINE_EXPERIMENT_RUN_ARCHIVE_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/experiment/run/batch.h"
#include "engine/experiment/run/outcome_block.h"

namespace manyrun {

// The outcomes that earlier runs of an experiment delivered. A later run reads these instead of
// running them, and does not deliver them again. Everything else happens as in a fresh run, which
// is why resuming or extending gives the same statistics as one uninterrupted run. Thread-safe.
class Archive {
 public:
  virtual ~Archive() = default;

  // The archive holds the scenario's replications from 0 up to this number, which never changes.
  virtual int64_t size(int scenario) const = 0;

  // The scenario's blocks that start at replications from `begin` up to `end`, in order.
  virtual absl::StatusOr<std::vector<OutcomeBlock>> Read(int scenario, int64_t begin,
                                                         int64_t end) const = 0;

  // How many of the batch's rows the archive holds. They are always its first rows.
  int RowsOf(const Batch& batch) const;
  // Copies those rows into the batch.
  absl::Status Fill(Batch& batch) const;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_RUN_ARCHIVE_H_

#ifndef MANYRUN_ENGINE_VM_FIXED_METRICS_H_
#define MANYRUN_ENGINE_VM_FIXED_METRICS_H_

#include <span>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/replication/outcome.h"

namespace manyrun::vm {

class Runtime;

// Finds the metrics that chance cannot change, such as `timed_out` of a resource that no call with
// a timeout can reach. When in doubt it leaves a metric unmarked.
class FixedMetrics {
 public:
  explicit FixedMetrics(const Program& program);

  // Sets MetricInfo::is_fixed, once the top level has run.
  void Mark(Runtime& vm, std::span<MetricInfo> metrics) const;

 private:
  // The objects that one kind of call, such as `down`, can act on.
  struct Reach {
    bool is_unknown = false;
    std::vector<Operand> globals;  // These keep their values once the top level has run.
  };
  class ReachedObjects;

  bool draws_;
  Reach timeouts_;
  Reach downs_;
  Reach resizes_;
  Reach additions_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_FIXED_METRICS_H_

#ifndef MANYRUN_ENGINE_PROCESS_PROCESS_TYPE_H_
#define MANYRUN_ENGINE_PROCESS_PROCESS_TYPE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/metrics/builtin_meters.h"
#include "engine/metrics/meter.h"
#include "engine/process/pool.h"
#include "engine/process/process.h"

namespace manyrun {

// All the processes of one function: the pool of their records, and their metrics.
class ProcessType final : public Meter {
 public:
  struct Shape {
    const void* entry = nullptr;  // For the VM.
    int arity = 0;
    int registers = 0;
    bool endless = false;
    bool is_numbered = false;  // Its last register holds the process's number, counted from 1.
  };

  ProcessType(const Shape& shape, MemoryBudget& budget);

  const Shape& shape() const { return shape_; }
  Pool& pool() { return pool_; }
  const Pool& pool() const { return pool_; }
  int64_t alive() const { return counts_.alive(); }

  // Makes this type's metrics cover `other` too, which is another specialisation of the same `def`.
  // Each keeps its own counts, so that starting and ending a process cost no more.
  void Include(ProcessType& other) { included_.push_back(&other); }

  // Drops every process, for a new replication.
  void Reset() {
    pool_.Reset();
    counts_ = {};
  }

  void CountStart(double now) {
    ++counts_.entered;
    counts_.births += now;
  }

  void CountEnd(double now, double born) {
    counts_.births -= born;
    counts_.lives.Add(now - born);
  }

  MetricInfo Identity() const override;
  void Restart(double now) override;
  void Report(const ReportWindow& window, MetricWriter& writer) const override;
  void Sample(double now, MetricWriter& writer) const override;

 private:
  struct Counts {
    int64_t alive() const { return entered - lives.count(); }

    // The total age of the live processes. Added to the lifetimes of those that have ended, it
    // gives the integral of the population.
    double AgesAt(double now) const {
      return alive() > 0 ? std::max(0.0, static_cast<double>(alive()) * now - births) : 0;
    }

    int64_t entered = 0;  // How many started in the report window, or were alive at its start.
    double births = 0;    // The sum of the birth times of those that are alive.
    Durations lives;      // The lifetimes of those that ended in the window.
    int64_t alive_at_restart = 0;
    double ages_at_restart = 0;
    double lives_in_warmup = 0;
  };

  Counts TotalCounts() const;  // With those of the included types.

  Counts counts_;
  Shape shape_;
  Pool pool_;
  std::vector<ProcessType*> included_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_PROCESS_TYPE_H_

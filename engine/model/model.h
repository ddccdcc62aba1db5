// What the runner needs of a model, whether it is written in the language or in C++.

#ifndef MANYRUN_ENGINE_MODEL_MODEL_H_
#define MANYRUN_ENGINE_MODEL_MODEL_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/bytecode/parameter.h"
#include "engine/bytecode/revisions.h"
#include "engine/diagnostics/diagnostic.h"
#include "engine/replication/outcome.h"
#include "engine/replication/trace.h"

namespace manyrun {

// A model with its parameters set. Immutable. A model may derive from it to keep more.
struct BoundModel {
  virtual ~BoundModel() = default;

  // In the order of Model::parameters(), with defaults filled in.
  std::vector<ParameterValue> parameters;
  // Never null. Scenarios that have the same objects usually share these.
  std::shared_ptr<const std::vector<MetricInfo>> metrics;
  std::shared_ptr<const std::vector<MetricInfo>> series;
  // The periods with which the model is known to repeat, as its schedules do.
  std::vector<double> periods;
  // If set, the experiment is bad input and must not start: it plainly cannot end, say.
  std::optional<Diagnostic> refusal;
  // If set, replication 0 fails so before its first event, and the lists above may be short.
  std::optional<Diagnostic> startup_error;
};

// An engine instance, which runs one replication at a time and reuses its memory for the next.
// It shares no mutable state, so any thread may carry on where another paused.
class Replicator {
 public:
  virtual ~Replicator() = default;

  // Abandons any replication in progress. `model` comes from the Model that made this replicator;
  // it and `trace`, which may be null, must last until the replication ends or is abandoned.
  virtual void Start(const BoundModel& model, const RunSettings& settings, uint64_t replication,
                     const TraceSink* trace) = 0;

  // Works for about a millisecond. The outcome does not depend on where it pauses. The rare work
  // that cannot pause watches `cancelled`; once that is set, the replication must be abandoned.
  virtual Progress Advance(const std::atomic<bool>& cancelled) = 0;

  virtual double now() const = 0;
  virtual int64_t memory_bytes() const { return 0; }  // Of this replication, if it is known.
  virtual const Outcome& outcome() const = 0;         // After kFinished.
  virtual const Diagnostic& error() const = 0;        // After kFailed.
};

// Sets a model's parameters, for one scenario after another. `values` has an entry for each: empty
// for the default, else of the right depth. That runs the model's start, which may take long, so it
// pauses like a Replicator: it then returns null, and its next call, from any thread and with the
// same values, carries on.
using Binder = std::function<std::shared_ptr<const BoundModel>(
    std::span<const std::optional<ParameterValue>> values, const std::atomic<bool>& cancelled)>;

// Thread-safe. Must outlive what it makes.
class Model {
 public:
  virtual ~Model() = default;

  virtual std::span<const ParameterInfo> parameters() const = 0;
  // For its fingerprint. A plugin has none: it holds its own copy of the engine.
  virtual Revisions revisions() const { return 0; }

  virtual Binder NewBinder(const RunSettings& settings) const = 0;
  virtual std::unique_ptr<Replicator> NewReplicator() const = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_MODEL_MODEL_H_

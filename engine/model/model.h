// The interface through which an experiment runs a model, whether it is a .sim file or C++.

#ifndef MANYRUN_ENGINE_MODEL_MODEL_H_
#define MANYRUN_ENGINE_MODEL_MODEL_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/bytecode/declared_limits.h"
#include "engine/bytecode/parameter.h"
#include "engine/bytecode/revisions.h"
#include "engine/calendar/clock.h"
#include "engine/diagnostics/diagnostic.h"
#include "engine/replication/log_table.h"
#include "engine/replication/outcome.h"
#include "engine/replication/trace.h"

namespace manyrun {

// A model with its parameters set, as one scenario needs it. Immutable. Each kind of Model derives
// from it to add its own data.
struct BoundModel {
  virtual ~BoundModel() = default;

  // In the order of Model::parameters(), with defaults filled in.
  std::vector<ParameterValue> parameters;
  // The value of each PartSetting that the Binder was given, in that order.
  std::vector<ParameterValue> parts;
  std::vector<DeclaredLimits> limits;  // Of the parameters that have any.
  // Never null. Scenarios that have the same objects usually share these.
  std::shared_ptr<const std::vector<MetricInfo>> metrics;
  std::shared_ptr<const std::vector<MetricInfo>> series;
  ControlShape controls;  // Empty if its draws are not known, as a C++ model's are not.
  // Those that the model makes. Null if it cannot be logged at all, as a C++ model cannot.
  std::shared_ptr<const std::vector<LogInfo>> logs;
  // The periods at which the model is known to repeat, such as those of its schedules.
  std::vector<double> periods;
  // If set, the experiment is invalid and must not start, for example because it can never end.
  std::optional<Diagnostic> refusal;
  // If set, replication 0 fails with this error before its metrics are all known, which is usually
  // before its first event. The lists above may then be incomplete.
  std::optional<Diagnostic> startup_error;
};

// An engine instance, which runs one replication at a time and reuses its memory for the next. It
// shares no mutable state, so any thread may resume it after a pause.
class Replicator {
 public:
  virtual ~Replicator() = default;

  // Abandons any replication in progress. `model` comes from the Model that made this replicator;
  // it and `trace`, which may be null, must last until the replication ends or is abandoned.
  virtual void Start(const BoundModel& model, const RunSettings& settings, uint64_t replication,
                     const TraceSink* trace) = 0;

  // Runs for about a millisecond. The outcome does not depend on where it pauses. The few
  // operations that cannot pause check `cancelled`; once that is set, the replication must be
  // abandoned.
  virtual Progress Advance(const std::atomic<bool>& cancelled) = 0;

  virtual double now() const = 0;
  virtual int64_t memory_bytes() const { return 0; }  // Of this replication, if it is known.
  virtual const Outcome& outcome() const = 0;         // After kFinished.
  virtual const Diagnostic& error() const = 0;        // After kFailed.
};

// Sets a model's parameters, for one scenario after another. `values` has an entry for each
// parameter: empty for the default, or else a value of its type, or a kPatched. Binding runs the
// model's start-up code, or even a whole replication, so it pauses like a Replicator: it returns
// null, and the next call, from any thread and with the same values, resumes.
using Binder = std::function<std::shared_ptr<const BoundModel>(
    std::span<const std::optional<ParameterValue>> values, const std::atomic<bool>& cancelled)>;

// Thread-safe. Must outlive the binders, bound models and replicators that it creates.
class Model {
 public:
  virtual ~Model() = default;

  virtual std::span<const ParameterInfo> parameters() const = 0;
  // The revisions that affect this model (see fingerprint.h). A plugin has none, since it contains
  // its own copy of the engine.
  virtual Revisions revisions() const { return 0; }

  virtual Binder NewBinder(const RunSettings& settings) const = 0;
  virtual std::unique_ptr<Replicator> NewReplicator() const = 0;

  virtual std::optional<ModelClock> clock() const { return std::nullopt; }
  // Whether the length of the warm-up can change what the model does.
  virtual bool depends_on_warmup() const { return false; }
  // The indices of the parameters that it is seen to draw items from, as from observations.
  virtual std::vector<int> drawn_parameters() const { return {}; }
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_MODEL_MODEL_H_

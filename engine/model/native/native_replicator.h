#ifndef MANYRUN_ENGINE_MODEL_NATIVE_NATIVE_REPLICATOR_H_
#define MANYRUN_ENGINE_MODEL_NATIVE_NATIVE_REPLICATOR_H_

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/kernel/engine.h"
#include "engine/metrics/recorder.h"
#include "engine/model/model.h"
#include "engine/model/native/native_simulation.h"

namespace manyrun::native {

// Everything that determines the names of a meter's metrics.
struct Declaration {
  std::string name;
  MetricSource source;
  std::vector<double> quantiles;

  bool operator==(const Declaration&) const = default;
};

struct BoundNativeModel : BoundModel {
  std::deque<Declaration> declarations;  // What replication 0 declared.
  absl::flat_hash_map<std::string, size_t> metric_index;
};

// Runs a model written in C++, and implements the Simulation that the model sees.
class NativeReplicator final : public Replicator, private Simulation {
 public:
  // `parameters` must outlive the replicator.
  NativeReplicator(std::span<const ParameterInfo> parameters, Constructor constructor)
      : parameters_(parameters), constructor_(constructor) {}
  ~NativeReplicator() override { DropModel(); }

  // Runs the model's constructor for replication 0, to fill in all of `bound` except its
  // parameters.
  void Describe(BoundNativeModel& bound, const RunSettings& settings);

  void Start(const BoundModel& model, const RunSettings& settings, uint64_t replication,
             const TraceSink* trace) override;
  Progress Advance(const std::atomic<bool>& cancelled) override;
  double now() const override { return engine_.Now(); }
  const Outcome& outcome() const override { return recorder_.outcome(); }
  const Diagnostic& error() const override { return error_; }

 private:
  enum class Stage { kConstructing, kRunning, kReporting, kOver };

  struct Output {
    std::string_view name;
    std::function<double()> compute;
  };

  double Number(std::string_view name) const override;
  std::span<const double> List(std::string_view name) const override;
  std::span<const NumberList> Table(std::string_view name) const override;
  EventId At(double time, Action action, int priority) override;
  bool Cancel(EventId id) override { return !events_are_over() && engine_.Cancel(id); }
  void Stop() override { engine_.RequestStop(); }
  Stream& NamedStream(std::string_view name, std::string_view distribution) override;
  void NewOutput(std::string name, std::function<double()> compute) override;
  double Metric(std::string_view name) const override;
  double Window() const override;
  bool tracing() const override { return trace_ != nullptr; }
  void Print(std::string text) override;
  Meter& Keep(std::string name, std::unique_ptr<Meter> meter,
              std::vector<double> quantiles) override;

  // The destructors of actions may call At or Cancel while the queue is being cleared.
  bool events_are_over() const { return stage_ >= Stage::kReporting; }
  const ParameterValue& ValueOf(std::string_view name, int depth) const;
  std::string_view Declare(Declaration declaration);
  void Construct();
  bool RunSlice(const std::atomic<bool>& cancelled);
  bool Step();
  void CheckEventLimits();
  void Finish();
  void DropModel();

  const std::span<const ParameterInfo> parameters_;
  const Constructor constructor_;

  const BoundNativeModel* bound_ = nullptr;
  RunSettings settings_;
  uint64_t replication_ = 0;
  const TraceSink* trace_ = nullptr;
  Stage stage_ = Stage::kConstructing;
  double instant_ = 0;
  int64_t events_at_instant_ = 0;

  Engine<Action> engine_;
  Recorder recorder_;
  std::map<uint64_t, Stream> streams_;    // By site.
  std::deque<Declaration> declarations_;  // A deque, since meters refer to the names.
  std::vector<std::unique_ptr<Meter>> meters_;
  std::vector<Output> outputs_;
  std::shared_ptr<void> model_;
  Diagnostic error_;
};

}  // namespace manyrun::native

#endif  // MANYRUN_ENGINE_MODEL_NATIVE_NATIVE_REPLICATOR_H_

#ifndef MANYRUN_ENGINE_VM_MACHINE_H_
#define MANYRUN_ENGINE_VM_MACHINE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/bytecode/declared_limits.h"
#include "engine/diagnostics/diagnostic.h"
#include "engine/replication/line_work.h"
#include "engine/replication/outcome.h"
#include "engine/replication/trace.h"
#include "engine/vm/executable.h"
#include "engine/vm/fixed_metrics.h"
#include "engine/vm/runtime/binding.h"
#include "engine/vm/runtime/rehearsal.h"

namespace manyrun {
struct Process;
}  // namespace manyrun

namespace manyrun::vm {

class LambdaEvaluator;
class MethodRunner;
class Profiler;
class Runtime;

namespace deadlock {
class Finder;
}  // namespace deadlock

// The result of a survey: a trial run of a scenario's top level, which finds its parameters,
// objects and metrics before any replication runs. If an output returns a dict, the survey goes on
// to run a whole replication, to learn the keys.
struct Survey {
  std::shared_ptr<const Layout> layout;  // Shared with the previous survey if the two are equal.
  // If set, the layout has only what was made before the failure.
  std::optional<Diagnostic> failure;
  std::optional<Diagnostic> refusal;  // Why the scenario must not be run.
  std::vector<double> periods;        // The periods of the schedules that repeat.
  std::vector<DeclaredLimits> limits;
};

bool AreAlike(const Layout& a, const Layout& b);

// Runs replications of one program, one at a time: the top level, the events, then the outputs.
// Not thread-safe, but it may move between threads whenever it has paused.
class Machine {
 public:
  // `executable` must outlive it.
  explicit Machine(const Executable& executable);
  ~Machine();

  // Surveys replication 0, and fills in the parameters that `binding` lacks. Returns nothing if
  // cancelled.
  std::optional<Survey> TakeSurvey(Binding& binding, const RunSettings& settings,
                                   const std::atomic<bool>& cancelled);
  // One slice of TakeSurvey, after a Start of replication 0. Returns nothing if it has paused.
  std::optional<Survey> AdvanceSurvey(Binding& binding, const RunSettings& settings,
                                      const std::atomic<bool>& cancelled);

  // `binding` and `sink`, which may be null, must last as long as the replication.
  void Start(const Binding& binding, const RunSettings& settings, uint64_t replication,
             const TraceSink* sink);

  // Does one slice of work. Once `cancelled` is set, the replication may never get past kPaused.
  Progress Advance(const std::atomic<bool>& cancelled);

  double now() const;
  int64_t memory_bytes() const;  // As counted against RunLimits::memory_bytes.
  const Outcome& outcome() const;
  const Diagnostic& error() const { return error_; }
  // The replication's work so far. Empty unless the executable is for profiling.
  WorkByLine Profile() const;

 private:
  enum class Stage { kTopLevel, kEvents, kOutputs, kAbandoned };

  void Begin(uint64_t replication);
  void Restart();
  void Rehearse(std::optional<NamingFault> fault);
  Progress RunSlice();
  bool EndTopLevel();
  bool RunOutput();
  bool Run();
  Survey SurveyTopLevel(Binding& binding, Progress progress);
  void FindLayout();

  const Executable& executable_;
  std::unique_ptr<Runtime> vm_;
  std::unique_ptr<LambdaEvaluator> evaluator_;
  std::unique_ptr<MethodRunner> methods_;
  std::unique_ptr<deadlock::Finder> deadlock_finder_;
  std::unique_ptr<Profiler> profiler_;  // Usually null.
  // What Start was given.
  const Binding* binding_ = nullptr;
  RunSettings settings_;
  uint64_t replication_ = 0;
  const TraceSink* sink_ = nullptr;

  std::optional<Rehearsal> rehearsal_;  // Set if the top level is being run for the second time.
  Stage stage_ = Stage::kAbandoned;
  Process* unfinished_ = nullptr;
  size_t outputs_done_ = 0;
  Diagnostic error_;
  std::shared_ptr<const Layout> layout_;       // The layout that the last survey found.
  std::optional<FixedMetrics> fixed_metrics_;  // Made by the first survey.
  // These are set while a survey runs replications to learn the keys of outputs.
  std::optional<Survey> survey_;
  std::shared_ptr<Layout> draft_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_MACHINE_H_

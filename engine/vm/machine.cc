#include "engine/vm/machine.h"

#include <utility>

#include "engine/vm/deadlock/finder.h"
#include "engine/vm/execute/flow.h"
#include "engine/vm/execute/lambda_evaluator.h"
#include "engine/vm/refusal.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/runtime/unwinding.h"

namespace manyrun::vm {

namespace {

// Resumes `process`, which may be null, and then takes events and runs their processes. A script
// runs alone, with no events. Throws LocatedError, Cancelled, or a ModelError that concerns
// World::current.
Exit RunFrom(const Executable& executable, Runtime& vm, Process* process) {
  if (process != nullptr) vm.world.SetCurrent(*process);
  Process* const first = process != nullptr ? CatchRaised(vm, *process)
                                            : NextProcessSlowPath(vm, Taken::kEvent, nullptr);
  if (first != nullptr) executable.Run(vm, *first);
  return vm.exit;
}

}  // namespace

bool AreAlike(const Layout& a, const Layout& b) {
  return a.objects == b.objects && a.metrics == b.metrics && a.series == b.series;
}

Machine::Machine(const Executable& executable)
    : executable_(executable),
      vm_(std::make_unique<Runtime>(executable)),
      evaluator_(std::make_unique<LambdaEvaluator>(*vm_)),
      deadlock_finder_(std::make_unique<deadlock::Finder>(*vm_)) {}
Machine::~Machine() = default;

double Machine::now() const { return vm_->Now(); }
int64_t Machine::memory_bytes() const {
  const MemoryBudget& budget = vm_->scheduler().budget();
  return budget.limit() - budget.left();
}
const Outcome& Machine::outcome() const { return vm_->world.recorder().outcome(); }

void Machine::Start(const Binding& binding, const RunSettings& settings, uint64_t replication,
                    const TraceSink* sink) {
  vm_->Reset(binding, settings, replication, *evaluator_, sink);
  stage_ = Stage::kTopLevel;
  unfinished_ = &vm_->StartScript(vm_->program().functions.front());
  outputs_done_ = 0;
}

Progress Machine::Advance(const std::atomic<bool>& cancelled) {
  vm_->work().WatchForCancel(cancelled);
  try {
    return RunSlice();
  } catch (LocatedError& failure) {
    error_ = std::move(failure.diagnostic);
  } catch (ModelError& error) {
    error_ = {.message = std::move(error.message), .hint = std::move(error.hint)};
  } catch (const Cancelled&) {
    stage_ = Stage::kAbandoned;
    return Progress::kPaused;
  }
  stage_ = Stage::kAbandoned;
  return Progress::kFailed;
}

Progress Machine::RunSlice() {
  if (stage_ == Stage::kTopLevel) {
    if (!Run()) return Progress::kPaused;
    if (vm_->binding->layout == nullptr) return Progress::kFinished;  // This is only a survey.
    vm_->objects.CheckComplete();
    deadlock_finder_->NoteStart();
    stage_ = Stage::kEvents;
  }
  if (stage_ == Stage::kEvents) {
    if (!Run()) return Progress::kPaused;
    vm_->world.recorder().outcome().deadlock = deadlock_finder_->Find();
    stage_ = Stage::kOutputs;
  }
  if (stage_ == Stage::kAbandoned) return Progress::kPaused;
  vm_->StartOutputs();
  for (; outputs_done_ < vm_->program().outputs.size(); ++outputs_done_) {
    if (!RunOutput()) return Progress::kPaused;
  }
  vm_->world.recorder().outcome().steps = vm_->work().spent();
  return Progress::kFinished;
}

// Returns false if it paused.
bool Machine::RunOutput() {
  const Program& program = vm_->program();
  if (unfinished_ == nullptr) {
    unfinished_ = &vm_->StartScript(program.functions[program.outputs[outputs_done_]]);
  }
  try {
    if (!Run()) return false;
  } catch (const LocatedError& failure) {
    if (failure.kind != ModelError::kUndefined) throw;
    vm_->script_result = Value(kUndefined);
  }
  const Value result = vm_->script_result;
  MetricWriter(vm_->world.recorder().outcome())
      .Add("", result.is_number() ? result.number() : kUndefined);
  return true;
}

// Returns false if it paused.
bool Machine::Run() {
  try {
    const Exit exit = RunFrom(executable_, *vm_, std::exchange(unfinished_, nullptr));
    unfinished_ = exit.unfinished;
    if (exit.reason != Exit::kSliceExpired) return true;
    vm_->world.NextSlice();
    return false;
  } catch (ModelError& error) {
    if (unfinished_ == nullptr) throw Locate(vm_->image, vm_->world.current(), std::move(error));
    const Activation next = {ResumePoint(*unfinished_), FrameOf(*unfinished_)};
    throw Locate(vm_->image, *unfinished_, next, std::move(error));
  }
}

std::optional<Survey> Machine::TakeSurvey(Binding& binding, const RunSettings& settings,
                                          const std::atomic<bool>& cancelled) {
  Start(binding, settings, 0, nullptr);
  while (!cancelled.load(std::memory_order_relaxed)) {
    if (std::optional<Survey> survey = AdvanceSurvey(binding, settings, cancelled)) return survey;
  }
  return std::nullopt;
}

std::optional<Survey> Machine::AdvanceSurvey(Binding& binding, const RunSettings& settings,
                                             const std::atomic<bool>& cancelled) {
  const Progress progress = Advance(cancelled);
  if (progress == Progress::kPaused) return std::nullopt;
  for (const auto& [index, value] : vm_->defaults) binding.parameters[index] = value;
  FindLayout();
  Survey survey{layout_};
  for (const Schedule* schedule : vm_->world.schedules()) {
    if (schedule->repeats() && schedule->steps().size() > 1) {
      survey.periods.push_back(schedule->period());
    }
  }
  if (progress == Progress::kFailed) {
    survey.failure = error_;
  } else {
    survey.refusal = FindRefusal(*vm_, *layout_, settings);
  }
  return survey;
}

void Machine::FindLayout() {
  Layout layout{vm_->objects.Found()};
  if (layout_ != nullptr) {
    layout.metrics.reserve(layout_->metrics.size());
    layout.series.reserve(layout_->series.size());
  }
  vm_->world.recorder().Describe(layout.metrics, layout.series);
  for (const int32_t output : vm_->program().outputs) {
    const Function& function = vm_->program().functions[output];
    layout.metrics.push_back({.name = function.name,
                              .owner = function.name,
                              .source = MetricSource::kOutput,
                              .is_fixed = function.is_fixed});
  }
  if (!fixed_metrics_) fixed_metrics_.emplace(vm_->program());
  fixed_metrics_->Mark(*vm_, layout.metrics);
  if (layout_ != nullptr && AreAlike(*layout_, layout)) return;

  layout.place_of_metric.reserve(layout.metrics.size());
  for (size_t i = 0; i < layout.metrics.size(); ++i) {
    layout.place_of_metric.emplace(layout.metrics[i].name, i);
  }
  layout_ = std::make_shared<const Layout>(std::move(layout));
}

}  // namespace manyrun::vm

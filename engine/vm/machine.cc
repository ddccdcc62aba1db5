#include "engine/vm/machine.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/vm/deadlock/finder.h"
#include "engine/vm/execute/flow.h"
#include "engine/vm/execute/lambda_evaluator.h"
#include "engine/vm/execute/method_runner.h"
#include "engine/vm/execute/profiler.h"
#include "engine/vm/refusal.h"
#include "engine/vm/runtime/output_metrics.h"
#include "engine/vm/runtime/parameters.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/runtime/unwinding.h"

namespace manyrun::vm {

namespace {

// Resumes `process`, which may be null, and then takes events and runs their processes. A script
// runs alone, with no events. Throws LocatedError, Cancelled, or a ModelError that concerns
// World::current.
Exit RunFrom(const Executable& executable, Runtime& vm, Process* process) {
  if (process != nullptr) vm.world.SetCurrent(*process);
  Process* const first = process != nullptr ? CatchRaised(vm, *process) : NextProcessSlowPath(vm);
  if (first != &vm.halt) executable.Run(vm, *first);
  return vm.exit;
}

std::vector<LogInfo> LogsOf(const Program& program, const Layout& layout) {
  std::vector<LogInfo> logs;
  for (const Layout::Object& object : layout.objects) {
    const ObjectDeclaration& declaration = program.declarations[object.declaration];
    if (declaration.columns < 0 || !declaration.report) continue;
    logs.push_back({.name = object.name, .columns = {}});
    for (const auto& [name, is_text] : program.log_columns[declaration.columns]) {
      logs.back().columns.push_back(
          {name, is_text ? LogColumn::Type::kText : LogColumn::Type::kNumber});
    }
  }
  return logs;
}

}  // namespace

bool AreAlike(const Layout& a, const Layout& b) {
  return a.objects == b.objects && a.metrics == b.metrics && a.series == b.series &&
         a.outputs == b.outputs && a.objects_are_fixed == b.objects_are_fixed;
}

Machine::Machine(const Executable& executable)
    : executable_(executable),
      vm_(std::make_unique<Runtime>(executable)),
      evaluator_(std::make_unique<LambdaEvaluator>(*vm_)),
      methods_(std::make_unique<MethodRunner>(*vm_)),
      deadlock_finder_(std::make_unique<deadlock::Finder>(*vm_)) {
  vm_->values.methods = methods_.get();
  if (const std::optional<Profiling>& profiling = executable.profiling()) {
    profiler_ = std::make_unique<Profiler>(executable, vm_->work(), profiling->own_modules);
    vm_->profiler = profiler_.get();
  }
}

Machine::~Machine() = default;

double Machine::now() const { return vm_->Now(); }
int64_t Machine::memory_bytes() const {
  const MemoryBudget& budget = vm_->scheduler().budget();
  return budget.limit() - budget.left();
}
const Outcome& Machine::outcome() const { return vm_->world.recorder().outcome(); }
WorkByLine Machine::Profile() const { return profiler_ ? profiler_->Lines() : WorkByLine(); }

void Machine::Start(const Binding& binding, const RunSettings& settings, uint64_t replication,
                    const TraceSink* sink) {
  binding_ = &binding;
  settings_ = settings;
  sink_ = sink;
  survey_.reset();
  draft_ = nullptr;
  if (!vm_->defaults.empty()) vm_->defaults.clear();
  vm_->refuses_parameter = false;
  Begin(replication);
}

void Machine::Begin(uint64_t replication) {
  replication_ = replication;
  rehearsal_.reset();
  Restart();
}

// A trace waits for a second run of the top level, unless the names are known already.
void Machine::Restart() {
  const bool knows_names =
      rehearsal_ || binding_->layout == nullptr || binding_->layout->objects_are_fixed;
  vm_->Reset(*binding_, settings_, replication_, *evaluator_, knows_names ? sink_ : nullptr,
             rehearsal_ ? &*rehearsal_ : nullptr);
  evaluator_->Reset();
  if (profiler_) profiler_->Reset();
  stage_ = Stage::kTopLevel;
  unfinished_ = &vm_->StartScript(vm_->program().functions.front());
  outputs_done_ = 0;
}

// Runs the top level again, with what it has just shown.
void Machine::Rehearse(std::optional<NamingFault> fault) {
  rehearsal_ = {vm_->objects.namer().Found(), std::move(fault)};
  Restart();
}

Progress Machine::Advance(const std::atomic<bool>& cancelled) {
  vm_->work().WatchForCancel(cancelled);
  try {
    return RunSlice();
  } catch (LocatedError& failure) {
    error_ = std::move(failure.diagnostic);
  } catch (ModelError& error) {
    error_ = {.message = std::move(error.message), .hint = std::move(error.hint)};
  } catch (const StringsClash&) {
    Restart();
    return Progress::kPaused;
  } catch (const Cancelled&) {
    stage_ = Stage::kAbandoned;
    return Progress::kPaused;
  }
  if (sink_ != nullptr && !vm_->scheduler().tracing()) {
    Rehearse(std::nullopt);  // The trace must still show what led to the error.
    return Progress::kPaused;
  }
  stage_ = Stage::kAbandoned;
  return Progress::kFailed;
}

// Returns false if the top level has been started again.
bool Machine::EndTopLevel() {
  std::optional<NamingFault> fault = vm_->objects.namer().Finish(vm_->statics());
  if (!rehearsal_ && (fault || (sink_ != nullptr && !vm_->scheduler().tracing()))) {
    Rehearse(std::move(fault));
    return false;
  }
  if (fault) throw LocatedError{{fault->span, fault->error.message, fault->error.hint}};
  vm_->objects.EndTopLevel();
  return true;
}

Progress Machine::RunSlice() {
  if (stage_ == Stage::kTopLevel) {
    if (!Run() || !EndTopLevel()) return Progress::kPaused;
    if (binding_->layout == nullptr) return Progress::kFinished;  // This is only a survey.
    deadlock_finder_->NoteStart();
    if (profiler_) profiler_->SetAside();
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
  Outcome& outcome = vm_->world.recorder().outcome();
  outcome.steps = vm_->work().spent();
  if (vm_->world.controls().is_on()) vm_->world.controls().Finish(outcome.controls);
  return Progress::kFinished;
}

// Returns false if it paused.
bool Machine::RunOutput() {
  const Function& function = vm_->program().functions[vm_->program().outputs[outputs_done_]];
  if (unfinished_ == nullptr) unfinished_ = &vm_->StartScript(function);
  try {
    if (!Run()) return false;
  } catch (const LocatedError& failure) {
    if (failure.kind != ModelError::kUndefined) throw;
    vm_->ClearScripts();
    vm_->script_result = Value::None();
  }
  try {
    if (draft_ != nullptr) LearnKeys(*vm_, outputs_done_, settings_.limits, *draft_);
    RecordOutput(*vm_, outputs_done_);
  } catch (ModelError& error) {
    throw LocatedError{{function.span, std::move(error.message), std::move(error.hint)}};
  }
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
  if (!survey_) {
    Survey survey = SurveyTopLevel(binding, progress);
    if (survey.failure || survey.refusal || !LacksKeys(*survey.layout)) return survey;
    binding.layout = draft_ = std::make_shared<Layout>(*survey.layout);
    survey_ = std::move(survey);
    Begin(0);
    return std::nullopt;
  }
  // An output that is undefined as a whole does not show its keys, but a later replication may.
  if (progress == Progress::kFinished && LacksKeys(*draft_) &&
      replication_ + 1 < kReplicationsToLearnKeys) {
    Begin(replication_ + 1);
    return std::nullopt;
  }
  // An experiment need not get as far as a later replication.
  if (progress == Progress::kFailed && replication_ == 0) {
    survey_->failure = error_;
  } else {
    survey_->refusal = FindRefusalOfMetrics(vm_->program(), *draft_, settings.limits);
  }
  binding.layout = nullptr;
  survey_->layout = std::exchange(draft_, nullptr);
  return std::exchange(survey_, std::nullopt);
}

Survey Machine::SurveyTopLevel(Binding& binding, Progress progress) {
  for (const auto& [index, value] : vm_->defaults) {
    binding.parameters[index] = value;
    std::ranges::copy(StringsOf(value), std::back_inserter(binding.strings));
  }
  if (progress == Progress::kFailed) vm_->objects.namer().RecordAsMade();
  FindLayout();
  Survey survey{.layout = layout_, .limits = std::exchange(vm_->declared_limits, {})};
  for (const Schedule* schedule : vm_->world.schedules()) {
    if (schedule->repeats() && schedule->steps().size() > 1) {
      survey.periods.push_back(schedule->period());
    }
  }
  if (progress == Progress::kFailed) {
    (vm_->refuses_parameter ? survey.refusal : survey.failure) = error_;
  } else {
    survey.refusal = FindRefusal(*vm_, *layout_, settings_);
  }
  return survey;
}

void Machine::FindLayout() {
  // A survey is rehearsed only if it has a fault, which each replication must then find for itself.
  Layout layout{.objects = vm_->objects.namer().Found(),
                .objects_are_fixed = !vm_->draws.HasDrawn() && !rehearsal_};
  if (layout_ != nullptr) {
    layout.metrics.reserve(layout_->metrics.size());
    layout.series.reserve(layout_->series.size());
  }
  vm_->world.recorder().Describe(layout.metrics, layout.series);
  for (const int32_t output : vm_->program().outputs) {
    const Function& function = vm_->program().functions[output];
    layout.outputs.push_back({layout.metrics.size(), 1, /*lacks_keys=*/function.returns_dict});
    layout.metrics.push_back({.name = function.name,
                              .owner = function.name,
                              .source = MetricSource::kOutput,
                              .is_fixed = function.is_fixed});
  }
  if (!fixed_metrics_) fixed_metrics_.emplace(vm_->program());
  fixed_metrics_->Mark(*vm_, layout.metrics);
  if (layout_ != nullptr && AreAlike(*layout_, layout)) return;

  layout.logs = LogsOf(vm_->program(), layout);
  layout.place_of_metric.reserve(layout.metrics.size());
  for (size_t i = 0; i < layout.metrics.size(); ++i) {
    layout.place_of_metric.emplace(layout.metrics[i].name, i);
  }
  layout_ = std::make_shared<const Layout>(std::move(layout));
}

}  // namespace manyrun::vm

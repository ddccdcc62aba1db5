#include "engine/study/study.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "engine/experiment/summary/summarize.h"
#include "engine/model/current_exception.h"
#include "engine/study/procedure.h"
#include "engine/study/sample_effects.h"
#include "engine/study/trial_stage.h"

namespace manyrun {
namespace {

StudyResult WithPlan(ExperimentResult statistics, std::shared_ptr<const Plan> plan) {
  StudyResult result{std::move(statistics)};
  result.plan = std::move(plan);
  return result;
}

StudyResult WithoutReplications(const std::shared_ptr<const Plan>& plan) {
  const std::vector<ScenarioState> states(plan->scenarios.size(),
                                          {.totals = std::make_shared<Totals>()});
  StudyResult result = WithPlan(SummarizeSoFar(*plan, states), plan);
  result.warmup = plan->settings.warmup;
  result.choosing_warmup = plan->spec.auto_warmup;
  return result;
}

// The experiment on the finalists of a search.
struct FinalStage {
  bool Made(const Loan& loan) const { return loan.stage == StageOf(points); }

  std::vector<Trial> points;
  std::shared_ptr<const Plan> plan;
  Experiment experiment;
};

}  // namespace

class Study::Driver final : private Stages {
 public:
  // What is running, if anything.
  struct Current {
    bool is_own = false;
    std::shared_ptr<TrialStage> trials;
    std::shared_ptr<FinalStage> final;
  };

  Driver(std::shared_ptr<const StudyPlan> study, Experiment* own, Executor& executor,
         StudyOptions options)
      : study_(std::move(study)),
        own_(own),
        executor_(executor),
        options_(options.experiment),
        keeps_journal_(options.keeps_journal),
        current_{.is_own = own != nullptr},
        warmup_(options_.warmup),
        result_(WithoutReplications(study_->plan)) {
    for (TrialResult& trial : options.journal) earlier_[trial.key] = std::move(trial);
    try {
      thread_ = std::jthread([this] { Run(); });
    } catch (const std::system_error&) {
      result_.state = ExperimentState::kFailed;
      result_.failure = {.diagnostic = {.message = "the server could not start a thread"}};
      has_ended_ = true;
    }
  }

  ~Driver() { Cancel(); }

  Current current() const {
    const std::lock_guard lock(mutex_);
    return current_;
  }

  bool Await(std::chrono::nanoseconds timeout) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, timeout, [this] { return has_ended_; });
  }

  std::vector<TrialResult> TakeJournal() {
    const std::lock_guard lock(mutex_);
    return std::exchange(journal_, {});
  }

  StudyProgress progress() const {
    std::unique_lock lock(mutex_);
    StudyProgress progress = progress_;
    const Current now = current_;
    lock.unlock();
    if (now.final) return {now.final->experiment.progress(), "confirming"};
    if (now.trials) {
      const BatchDispatcher::View view = now.trials->dispatcher().Inspect();
      progress.finished += view.finished_replications;
      progress.simulated_time = view.simulated_time;
    }
    return progress;
  }

  std::optional<WarmupChoice> warmup() const {
    const std::lock_guard lock(mutex_);
    return warmup_;
  }

  int64_t memory_bytes() const {
    const Current now = current();
    return kept_bytes_ + (now.trials  ? now.trials->dispatcher().Inspect().memory_bytes
                          : now.final ? now.final->experiment.memory_bytes()
                                      : 0);
  }

  StudyResult Snapshot() const {
    std::unique_lock lock(mutex_);
    StudyResult result = result_;
    const std::shared_ptr<FinalStage> final = current_.final;
    lock.unlock();
    if (final) {
      static_cast<ExperimentResult&>(result) = final->experiment.Snapshot();
      result.plan = final->plan;
      result.selection.emplace();
    }
    result.state = ExperimentState::kRunning;
    for (ScenarioResult& scenario : result.scenarios) {
      scenario.spreads.clear();
      scenario.series.clear();
    }
    return result;
  }

  void Cancel() {
    cancelled_ = true;
    if (own_ != nullptr) own_->Cancel();
    const Current now = current();
    if (now.trials) now.trials->dispatcher().Cancel();
    if (now.final) now.final->experiment.Cancel();
  }

  StudyResult Finish() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return has_ended_; });
    return result_;
  }

 private:
  void Run() {
    StudyResult result;
    try {
      result = Begin();
      const ExperimentSpec& spec = study_->plan->spec;
      if (result.state == ExperimentState::kDone) {
        (spec.optimize      ? Optimize
         : spec.sensitivity ? AnalyzeSensitivity
                            : Bootstrap)(*study_, *this, result);
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      result = std::move(result_);
      result.state = ExperimentState::kFailed;
      result.failure = {.diagnostic = DescribeCurrentException()};
    }
    SetCurrent({});
    const std::lock_guard lock(mutex_);
    result_ = std::move(result);
    has_ended_ = true;
    changed_.notify_all();
  }

  // Settles the warm-up, which is chosen at the present values and then used at every point.
  StudyResult Begin() {
    const std::shared_ptr<const Plan>& plan = study_->plan;
    StudyResult result =
        own_ != nullptr ? WithPlan(own_->Finish(), plan) : WithoutReplications(plan);
    std::optional<WarmupChoice> choice = own_ != nullptr ? own_->warmup() : warmup();
    if (own_ == nullptr) {
      SetProgress({{.finding_warmup = plan->spec.auto_warmup}});
      if (!choice) choice = {.length = FindWarmup(*plan, executor_, cancelled_)};
      if (cancelled_) choice.reset();
      result.state = choice ? ExperimentState::kDone : ExperimentState::kCancelled;
      result.warmup = choice ? choice->length : result.warmup;
      result.choosing_warmup = !choice;
    }
    const std::lock_guard lock(mutex_);
    warmup_ = choice;
    result_ = result;
    current_.is_own = false;
    return result;
  }

  void SetProgress(StudyProgress progress) {
    const std::lock_guard lock(mutex_);
    progress_ = std::move(progress);
  }

  // `finished` is how many replications of trials have come before it.
  void SetCurrent(Current now, std::optional<int64_t> finished = std::nullopt) {
    std::unique_lock lock(mutex_);
    std::swap(current_, now);  // The old one is destroyed after the mutex is released.
    progress_.finished = finished.value_or(progress_.finished);
    lock.unlock();
    if (cancelled_) Cancel();
  }

  void Announce(std::string_view stage, int64_t expected) override {
    SetProgress({{.expected = expected}, std::string(stage)});
  }

  void Publish(StudyResult result) override {
    const std::lock_guard lock(mutex_);
    result_ = std::move(result);
  }

  // Nothing if no earlier run had it.
  std::optional<TrialResult> FindEarlier(const Trial& trial) const {
    const auto found = earlier_.find(KeyOf(trial));
    if (found == earlier_.end()) return std::nullopt;
    const size_t size = study_->figures.size() * (study_->samples.empty() ? trial.count : 2);
    const bool is_whole = found->second.failed_replication || found->second.values.size() == size;
    return is_whole ? std::optional(found->second) : std::nullopt;
  }

  std::optional<std::vector<TrialResult>> RunTrials(std::vector<Trial> trials,
                                                    StudyResult& result) override {
    std::vector<TrialResult> results(trials.size());
    std::vector<Trial> missing;
    std::vector<size_t> places;
    int64_t known = 0;
    int64_t all = 0;
    for (size_t i = 0; i < trials.size(); ++i) {
      all += trials[i].count;
      // A method keeps about this much of each trial.
      kept_bytes_ += static_cast<int64_t>(
          sizeof(double) * (trials[i].point.size() +
                            (study_->space ? trials[i].count * study_->figures.size() : 0)));
      if (std::optional<TrialResult> earlier = FindEarlier(trials[i])) {
        results[i] = *std::move(earlier);
        known += trials[i].count;
      } else {
        missing.push_back(std::move(trials[i]));
        places.push_back(i);
      }
    }
    BatchDispatcher::View view{.state = cancelled_ ? ExperimentState::kCancelled
                                                   : ExperimentState::kDone};
    if (!missing.empty()) {
      const auto on_result = [&, next = size_t{0}](TrialResult trial) mutable {
        if (keeps_journal_) {
          const std::lock_guard lock(mutex_);
          journal_.push_back(trial);
        }
        results[places[next++]] = std::move(trial);
      };
      view =
          RunStage(std::move(missing), {.local_work = options_.local_work, .on_result = on_result},
                   result.trial_replications + known);
    }
    if (view.state != ExperimentState::kDone) {
      result.state = view.state;
      if (view.failure) result.failure = {.diagnostic = view.failure->diagnostic};
      return std::nullopt;
    }
    SetCurrent({}, result.trial_replications += all);
    return results;
  }

  BatchDispatcher::View RunStage(std::vector<Trial>&& trials, TrialStage::Options&& options,
                                 std::optional<int64_t> finished) {
    options.warmup = warmup()->length;
    const auto stage =
        std::make_shared<TrialStage>(*study_, std::move(trials), executor_, std::move(options));
    SetCurrent({.trials = stage}, finished);
    stage->Run();
    return stage->dispatcher().Inspect();
  }

  ExperimentFailure Diagnose(const search::Point& point, int64_t replication) override {
    const BatchDispatcher::View view = RunStage(
        {{point, replication, 1}},
        {.on_failure = OnFailure::kFail, .on_result = [](const TrialResult&) {}, .lends = false},
        std::nullopt);
    SetCurrent({});
    ExperimentFailure failure =
        view.failure.value_or(ExperimentFailure{.diagnostic = {.message = "the model failed"}});
    failure.replication = replication;
    return failure;
  }

  void RunPoints(std::span<const search::Point> points, StudyResult& result) override {
    const auto plan = PlanOfPoints(*study_, points, executor_, cancelled_);
    if (!plan.ok()) {
      result.state = cancelled_ ? ExperimentState::kCancelled : ExperimentState::kFailed;
      result.failure.reset();
      if (!cancelled_)
        result.failure = {.diagnostic = {.message = std::string(plan.status().message())}};
      return;
    }
    std::vector<Trial> trials;
    for (const search::Point& point : points) trials.push_back({point});
    const std::shared_ptr<FinalStage> stage(
        new FinalStage{std::move(trials), *plan,
                       Experiment(*plan, executor_, Experiment::kStatisticsOnly,
                                  {.warmup = warmup(), .local_work = options_.local_work})});
    SetCurrent({.final = stage});
    static_cast<ExperimentResult&>(result) = stage->experiment.Finish();
    result.plan = *plan;
    Publish(result);
    SetCurrent({});
  }

  const std::shared_ptr<const StudyPlan> study_;
  Experiment* const own_;
  Executor& executor_;
  const ExperimentOptions options_;
  const bool keeps_journal_;
  absl::flat_hash_map<uint64_t, TrialResult> earlier_;
  std::atomic<bool> cancelled_ = false;
  std::atomic<int64_t> kept_bytes_ = 0;

  // Guards the members below. A dispatcher's lock may be held when it is taken, so nothing that
  // runs may be called while it is held.
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Current current_;
  StudyProgress progress_;
  std::optional<WarmupChoice> warmup_;
  std::vector<TrialResult> journal_;
  StudyResult result_;
  bool has_ended_ = false;

  std::jthread thread_;
};

Study::Study(std::shared_ptr<const Plan> plan, std::shared_ptr<const StudyPlan> study,
             Executor& executor, Experiment::Delivery delivery, StudyOptions options)
    : plan_(std::move(plan)) {
  if (options.experiment.archive_only) study = nullptr;
  if (study == nullptr || !plan_->spec.optimize)
    own_.emplace(plan_, executor, delivery, options.experiment);
  if (study != nullptr)
    driver_ = std::make_unique<Driver>(std::move(study), own_ ? &*own_ : nullptr, executor,
                                       std::move(options));
}

Study::~Study() = default;

bool Study::Await(std::chrono::nanoseconds timeout) {
  return (!own_ || own_->Await(timeout)) && (!driver_ || driver_->Await(timeout));
}

std::vector<OutcomeBlock> Study::TakeOutcomes() {
  return own_ ? own_->TakeOutcomes() : std::vector<OutcomeBlock>();
}

std::vector<TrialResult> Study::TakeJournal() {
  return driver_ ? driver_->TakeJournal() : std::vector<TrialResult>();
}

StudyProgress Study::progress() const {
  return !driver_ || driver_->current().is_own ? StudyProgress{own_->progress()}
                                               : driver_->progress();
}

std::optional<WarmupChoice> Study::warmup() const {
  return own_ ? own_->warmup() : driver_->warmup();
}

int64_t Study::memory_bytes() const {
  return (own_ ? own_->memory_bytes() : 0) + (driver_ ? driver_->memory_bytes() : 0);
}

Loan Study::Lend(int64_t most_rows, size_t most_bytes) {
  const Driver::Current now = driver_ ? driver_->current() : Driver::Current{.is_own = true};
  if (now.is_own) return own_->Lend(most_rows, most_bytes);
  if (now.trials) return now.trials->Lend(most_rows, most_bytes);
  if (!now.final) return {};
  Loan loan = now.final->experiment.Lend(most_rows, most_bytes);
  loan.stage = StageOf(now.final->points);
  loan.trials = now.final->points;
  return loan;
}

bool Study::Renew(const Loan& loan) {
  if (loan.stage == 0) return own_ && own_->Renew(loan);
  const Driver::Current now = driver_ ? driver_->current() : Driver::Current();
  if (now.trials) return now.trials->Renew(loan);
  return now.final && now.final->Made(loan) && now.final->experiment.Renew(loan);
}

absl::Status Study::Settle(const Loan& loan, const Repayment& repayment) {
  if (loan.stage == 0) return own_->Settle(loan, repayment);
  const Driver::Current now = driver_->current();
  if (now.trials) return now.trials->Settle(loan, repayment);
  return now.final && now.final->Made(loan) ? now.final->experiment.Settle(loan, repayment)
                                            : absl::OkStatus();
}

StudyResult Study::Snapshot() const {
  return !driver_ || driver_->current().is_own ? WithPlan(own_->Snapshot(), plan_)
                                               : driver_->Snapshot();
}

void Study::Cancel() { driver_ ? driver_->Cancel() : own_->Cancel(); }

StudyResult Study::Finish() {
  StudyResult result = driver_ ? driver_->Finish() : WithPlan(own_->Finish(), plan_);
  if (plan_->spec.sample && result.state == ExperimentState::kDone)
    result.sensitivity = EffectsInSample(*plan_, result);
  return result;
}

}  // namespace manyrun

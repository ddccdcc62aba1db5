#include "engine/study/trial_plan.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "engine/random/site_key.h"
#include "engine/stats/estimate.h"

namespace manyrun {
namespace {

// The index of each watched figure among a scenario's, or -1.
std::vector<int> FindWatched(const StudyPlan& study, const Figures& figures) {
  absl::flat_hash_map<std::string_view, int> places;
  for (size_t i = 0; i < figures.size(); ++i) places[figures[i].name] = static_cast<int>(i);
  std::vector<int> watched;
  for (const std::string& name : study.figures) {
    const auto found = places.find(name);
    watched.push_back(found != places.end() ? found->second : -1);
  }
  return watched;
}

struct TrialList {
  const StudyPlan& study;
  std::vector<Trial> trials;
  OnFailure on_failure;
  std::vector<const Figures::Pooled*> poolings = PoolingsOf(study);
};

class TrialReplicator final : public Replicator {
 public:
  explicit TrialReplicator(const TrialList& list)
      : list_(list), inner_(list.study.plan->model->NewReplicator()) {}

  void Start(const BoundModel& /*model*/, const RunSettings& settings, uint64_t row,
             const TraceSink* /*trace*/) override {
    if (is_binding_) binder_ = nullptr;  // It would resume the point that was abandoned.
    is_binding_ = has_started_ = false;
    settings_ = settings;
    const auto after =
        std::ranges::upper_bound(list_.trials, static_cast<int64_t>(row), {}, &Trial::first_row);
    trial_ = after != list_.trials.begin() ? &after[-1] : nullptr;
    if (trial_ != nullptr)
      replication_ = trial_->first_replication + static_cast<int64_t>(row) - trial_->first_row;
  }

  Progress Advance(const std::atomic<bool>& cancelled) override {
    if (trial_ == nullptr) return Fail({.message = "no trial has this replication"});
    // Only a trial's first failure counts, and a failure can take long.
    if (trial_ == failed_trial_ && replication_ > failed_replication_) return Report(nullptr);
    if (!has_started_) {
      if (trial_ != bound_trial_ && !Bind(cancelled)) return Progress::kPaused;
      if (bound_->refusal) return Fail(*bound_->refusal);
      inner_->Start(*bound_, settings_, replication_, nullptr);
      started_ = bound_;
      has_started_ = true;
    }
    const Progress progress = inner_->Advance(cancelled);
    if (progress == Progress::kPaused) return progress;
    return progress == Progress::kFailed ? Fail(inner_->error()) : Report(&inner_->outcome());
  }

  double now() const override { return has_started_ ? inner_->now() : 0; }
  int64_t memory_bytes() const override { return inner_->memory_bytes(); }
  const Outcome& outcome() const override { return outcome_; }
  const Diagnostic& error() const override { return error_; }

 private:
  // Returns false if it has paused.
  bool Bind(const std::atomic<bool>& cancelled) {
    if (!binder_) binder_ = list_.study.plan->model->NewBinder(settings_);
    if (!std::exchange(is_binding_, true)) values_ = list_.study.ValuesAt(trial_->point);
    std::shared_ptr<const BoundModel> bound = binder_(values_, cancelled);
    if (bound == nullptr) return false;
    if (bound_ == nullptr || bound->metrics != bound_->metrics) {
      watched_ = FindWatched(list_.study, figures_.emplace(bound->metrics, nullptr));
    }
    bound_ = std::move(bound);
    bound_trial_ = trial_;
    is_binding_ = false;
    return true;
  }

  Progress Fail(const Diagnostic& error) {
    error_ = error;
    if (list_.on_failure == OnFailure::kFail) return Progress::kFailed;
    failed_trial_ = trial_;
    failed_replication_ = replication_;
    return Report(nullptr);
  }

  // `whole` is null after a failure.
  Progress Report(const Outcome* whole) {
    const bool is_sound = whole != nullptr && whole->metrics.size() == figures_->metric_count() &&
                          whole->samples.size() == figures_->samples();
    outcome_.metrics.assign(ValueColumn(list_.poolings.size()), kUndefined);
    outcome_.metrics[kFailedColumn] = is_sound ? 0 : 1;
    outcome_.samples.clear();
    for (size_t i = 0; i < list_.poolings.size(); ++i) {
      const bool is_quantile = list_.poolings[i] != nullptr && list_.poolings[i]->share;
      if (is_quantile) outcome_.samples.emplace_back();
      if (!is_sound || watched_[i] < 0) continue;
      const Figures::Pooled* const pooled = figures_->pooled(watched_[i]);
      outcome_.metrics[ValueColumn(i)] =
          whole->metrics[pooled != nullptr ? pooled->metric : watched_[i]];
      if (pooled == nullptr) continue;
      if (!pooled->share) {
        outcome_.metrics[CountColumn(i)] = whole->metrics[figures_->means()[pooled->pool].count];
      } else if (is_quantile) {
        // A batch would thin it by its row, which depends on what else the stage has to run.
        const double offset = static_cast<double>(MixBits(replication_) >> 11) * 0x1p-53;
        outcome_.samples.back() = Thin(whole->samples[pooled->pool], offset);
      }
    }
    return Progress::kFinished;
  }

  const TrialList& list_;
  RunSettings settings_;
  const Trial* trial_ = nullptr;
  int64_t replication_ = 0;
  bool has_started_ = false;

  Binder binder_;
  bool is_binding_ = false;
  std::vector<std::optional<ParameterValue>> values_;
  const Trial* bound_trial_ = nullptr;
  std::shared_ptr<const BoundModel> bound_;
  std::shared_ptr<const BoundModel> started_;  // `inner_` may refer to it until it starts again.
  std::optional<Figures> figures_;
  std::vector<int> watched_;

  const Trial* failed_trial_ = nullptr;
  int64_t failed_replication_ = 0;
  std::unique_ptr<Replicator> inner_;
  Outcome outcome_;
  Diagnostic error_;
};

class TrialModel final : public Model {
 public:
  explicit TrialModel(TrialList list) : list_(std::move(list)) {
    std::vector<MetricInfo> metrics(ValueColumn(list_.poolings.size()));
    for (size_t i = 0; i < list_.poolings.size(); ++i) {
      if (list_.poolings[i] != nullptr && list_.poolings[i]->share) {
        metrics[ValueColumn(i)] = {.name = ".p50",
                                   .source = MetricSource::kTally};  // It has a sample.
      }
    }
    bound_->metrics = std::make_shared<std::vector<MetricInfo>>(std::move(metrics));
    bound_->series = std::make_shared<std::vector<MetricInfo>>();
  }

  std::shared_ptr<const BoundModel> bound() const { return bound_; }
  std::span<const ParameterInfo> parameters() const override { return {}; }
  Binder NewBinder(const RunSettings& /*settings*/) const override {
    return [this](auto /*values*/, const auto& /*cancelled*/) { return bound(); };
  }
  std::unique_ptr<Replicator> NewReplicator() const override {
    return std::make_unique<TrialReplicator>(list_);
  }

 private:
  const TrialList list_;
  const std::shared_ptr<BoundModel> bound_ = std::make_shared<BoundModel>();
};

}  // namespace

std::vector<const Figures::Pooled*> PoolingsOf(const StudyPlan& study) {
  std::vector<const Figures::Pooled*> poolings(study.figures.size());
  const Figures* previous = nullptr;
  for (const Scenario& scenario : study.plan->scenarios) {
    if (std::exchange(previous, scenario.figures.get()) == scenario.figures.get()) continue;
    const std::vector<int> watched = FindWatched(study, *scenario.figures);
    for (size_t i = 0; i < watched.size(); ++i) {
      if (watched[i] >= 0) poolings[i] = scenario.figures->pooled(watched[i]);
    }
  }
  return poolings;
}

std::shared_ptr<const Plan> PlanOfTrials(const StudyPlan& study, std::vector<Trial> trials,
                                         OnFailure on_failure) {
  const auto plan = std::make_shared<Plan>();
  plan->max_replications = trials.empty() ? 0 : trials.back().first_row + trials.back().count;
  const auto model = std::make_shared<TrialModel>(TrialList{study, std::move(trials), on_failure});
  plan->model = model;
  plan->spec.auto_warmup = study.plan->spec.auto_warmup;
  plan->settings = study.plan->settings;
  plan->settings.series_every = 0;
  plan->settings.series_points = 0;
  plan->settings.controls = false;
  plan->scenarios = {{.model = model->bound(),
                      .figures = std::make_shared<Figures>(model->bound()->metrics, nullptr)}};
  return plan;
}

}  // namespace manyrun

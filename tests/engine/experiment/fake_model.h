#ifndef MANYRUN_TESTS_ENGINE_EXPERIMENT_FAKE_MODEL_H_
#define MANYRUN_TESTS_ENGINE_EXPERIMENT_FAKE_MODEL_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/model/model.h"
#include "engine/random/site_key.h"

namespace manyrun {

// A replication of a FakeModel.
struct FakeRun {
  // In [0, 1), and a function of the replication and `site` alone.
  double Uniform(double site = 0) const {
    return (SubsiteKey(MixBits(replication + 1), static_cast<uint64_t>(site)) >> 11) * 0x1p-53;
  }
  Progress Report(double x, double y = 1) {
    outcome.metrics = {x, y};
    return Progress::kFinished;
  }

  double a = 0;
  int64_t replication = 0;
  int pauses = 0;  // So far.
  Outcome outcome;
};

// A model with the parameters `a`, `b` and the list `rates`, and the outputs `x` and `y`, whose
// replications do as a function says.
class FakeModel final : public Model {
 public:
  using Advance = std::function<Progress(FakeRun&)>;
  // Binding pauses for as long as this leaves the model without metrics.
  using Adjust = std::function<void(double a, BoundModel&)>;

  explicit FakeModel(Advance advance = nullptr, Adjust adjust = nullptr)
      : advance_(std::move(advance)), adjust_(std::move(adjust)) {}

  static std::shared_ptr<const std::vector<MetricInfo>> Outputs(
      const std::vector<std::string>& names) {
    auto metrics = std::make_shared<std::vector<MetricInfo>>();
    for (const std::string& name : names) metrics->push_back({name, name});
    return metrics;
  }

  std::span<const ParameterInfo> parameters() const override { return parameters_; }

  Binder NewBinder(const RunSettings& /*settings*/) const override {
    return [this](auto values, const std::atomic<bool>& /*cancelled*/) {
      auto bound = std::make_shared<BoundModel>();
      for (const auto& value : values) bound->parameters.push_back(value.value_or(0.0));
      bound->metrics = metrics_;
      bound->series = series_;
      if (adjust_) adjust_(std::get<double>(bound->parameters[0]), *bound);
      return bound->metrics == nullptr ? nullptr : bound;
    };
  }

  std::unique_ptr<Replicator> NewReplicator() const override {
    ++replicators_;
    return std::make_unique<FakeReplicator>(advance_);
  }

  int replicators() const { return replicators_; }

 private:
  class FakeReplicator final : public Replicator {
   public:
    explicit FakeReplicator(const FakeModel::Advance& advance) : advance_(advance) {}

    void Start(const BoundModel& model, const RunSettings& /*settings*/, uint64_t replication,
               const TraceSink* /*trace*/) override {
      run_ = {.a = std::get<double>(model.parameters[0]),
              .replication = static_cast<int64_t>(replication)};
    }
    Progress Advance(const std::atomic<bool>& /*cancelled*/) override {
      const Progress progress = advance_(run_);
      ++run_.pauses;
      return progress;
    }
    double now() const override { return run_.outcome.end_time; }
    const Outcome& outcome() const override { return run_.outcome; }
    const Diagnostic& error() const override { return error_; }

   private:
    const FakeModel::Advance& advance_;
    FakeRun run_;
    Diagnostic error_{.message = "it broke"};
  };

  Advance advance_;
  Adjust adjust_;
  std::vector<ParameterInfo> parameters_ = {{"a", 0}, {"b", 0}, {"rates", 1}};
  std::shared_ptr<const std::vector<MetricInfo>> metrics_ = Outputs({"x", "y"});
  std::shared_ptr<const std::vector<MetricInfo>> series_ = Outputs({});
  mutable std::atomic<int> replicators_ = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_TESTS_ENGINE_EXPERIMENT_FAKE_MODEL_H_

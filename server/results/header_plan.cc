#include "server/results/header_plan.h"

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <variant>
#include <vector>

#include "proto/status_macros.h"
#include "server/base/valid_utf8.h"
#include "server/convert/spec_from_proto.h"

namespace manyrun::server {
namespace {

// A stand-in model whose one parameter is the index of a list of metrics in the header.
class HeaderModel final : public Model {
 public:
  static constexpr char kParameter[] = "metric_list";

  explicit HeaderModel(const v1::Header& header) {
    for (const v1::MetricList& list : header.metric_lists()) {
      std::vector<MetricInfo> metrics;
      for (const std::string& name : list.names()) metrics.push_back({.name = name, .owner = name});
      auto model = std::make_shared<BoundModel>();
      model->parameters = {static_cast<double>(models_.size())};
      model->metrics = std::make_shared<const std::vector<MetricInfo>>(std::move(metrics));
      model->series = std::make_shared<const std::vector<MetricInfo>>();
      models_.push_back(std::move(model));
    }
  }

  std::span<const ParameterInfo> parameters() const override { return {&parameter_, 1}; }

  Binder NewBinder(const RunSettings& /*settings*/) const override {
    return
        [this](std::span<const std::optional<ParameterValue>> values, const auto& /*cancelled*/) {
          return models_.at(static_cast<size_t>(std::get<double>(*values[0])));
        };
  }

  std::unique_ptr<Replicator> NewReplicator() const override {
    throw std::logic_error("a header cannot be run");
  }

 private:
  const ParameterInfo parameter_{.name = kParameter};
  std::vector<std::shared_ptr<const BoundModel>> models_;
};

class HeaderColumnsArchive final : public Archive {
 public:
  explicit HeaderColumnsArchive(std::unique_ptr<Archive> whole) : whole_(std::move(whole)) {}

  int64_t size(int scenario) const override { return whole_->size(scenario); }

  absl::StatusOr<std::vector<OutcomeBlock>> Read(int scenario, int64_t begin,
                                                 int64_t end) const override {
    MANYRUN_LET(blocks, whole_->Read(scenario, begin, end));
    for (OutcomeBlock& block : blocks) {
      block.series.clear();
      block.samples.clear();
    }
    return std::move(blocks);
  }

 private:
  const std::unique_ptr<Archive> whole_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const PlannedSpec>> PlanFromHeader(const v1::ExperimentSpec& spec,
                                                                  const v1::Header& header,
                                                                  Executor& executor,
                                                                  const CallContext& call) {
  v1::ExperimentSpec settings = spec;
  settings.clear_parameters();
  settings.clear_scenarios();
  settings.clear_sweep();
  settings.clear_sample();
  settings.clear_over();
  settings.clear_subject_to();
  settings.clear_sensitivity();
  settings.clear_bootstrap();
  settings.clear_tables();
  settings.clear_series();
  settings.clear_leading_metrics();
  MANYRUN_LET(engine_spec, SpecFromProto(settings, {}));
  engine_spec.design_limits.scenarios = header.scenarios_size();
  for (const v1::ScenarioHeader& scenario : header.scenarios()) {
    const double metric_list = scenario.metric_list();
    engine_spec.scenarios.push_back({scenario.name(), {{HeaderModel::kParameter, metric_list}}});
  }
  MANYRUN_LET(plan, MakePlan(std::move(engine_spec), std::make_shared<HeaderModel>(header),
                             executor, call.abandoned()));
  return std::make_shared<PlannedSpec>(PlannedSpec{spec, std::move(plan)});
}

std::unique_ptr<Archive> WithHeaderColumnsOnly(std::unique_ptr<Archive> archive) {
  return std::make_unique<HeaderColumnsArchive>(std::move(archive));
}

bool MatchesHeader(const Plan& plan, const v1::Header& header) {
  const auto is_same_metric = [](const MetricInfo& metric, const std::string& name) {
    return ValidUtf8(metric.name) == name;
  };
  const auto is_same_scenario = [&](const Scenario& planned, const v1::ScenarioHeader& stored) {
    const auto& names = header.metric_lists(stored.metric_list()).names();
    const std::vector<MetricInfo>& metrics = *planned.model->metrics;
    return ValidUtf8(planned.name) == stored.name() &&
           std::equal(metrics.begin(), metrics.end(), names.begin(), names.end(), is_same_metric);
  };
  return std::equal(plan.scenarios.begin(), plan.scenarios.end(), header.scenarios().begin(),
                    header.scenarios().end(), is_same_scenario);
}

}  // namespace manyrun::server

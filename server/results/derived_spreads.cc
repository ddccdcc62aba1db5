#include "server/results/derived_spreads.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "engine/stats/spread.h"
#include "proto/status_macros.h"
#include "server/convert/results_to_proto.h"

namespace manyrun::server {
namespace {

bool LacksSpreads(const v1::ScenarioResult& scenario) {
  return scenario.replications() <= ExperimentStore::kFewReplications &&
         std::ranges::any_of(scenario.metrics(), [](const v1::MetricSummary& metric) {
           return metric.has_min() && !metric.has_spread();
         });
}

// Returns false unless `blocks` starts with exactly the scenario's replications. Any further blocks
// belong to a later extension, and are ignored.
bool SetSpreads(std::span<const OutcomeBlock> blocks, v1::ScenarioResult& scenario) {
  std::vector<Spread> spreads(
      std::ranges::count(scenario.metrics(), false, &v1::MetricSummary::pooled));
  size_t rows = 0;
  for (const OutcomeBlock& block : blocks) {
    if (rows >= scenario.replications()) break;
    if (block.metrics.size() != spreads.size() * block.size()) return false;
    for (size_t i = 0; i < spreads.size(); ++i) {
      spreads[i].Add(std::span(block.metrics).subspan(i * block.size(), block.size()));
    }
    rows += block.size();
  }
  for (size_t i = 0; i < spreads.size(); ++i) SetSpread(spreads[i], *scenario.mutable_metrics(i));
  return rows == scenario.replications();
}

}  // namespace

absl::Status AddDerivedSpreads(const ExperimentStore& store, int64_t number, int first,
                               v1::Result& fragment) {
  if (std::ranges::none_of(fragment.scenarios(), LacksSpreads)) return absl::OkStatus();
  MANYRUN_LET(blocks, store.ReadFirstOutcomes(number, first, first + fragment.scenarios_size()));
  for (int i = 0; i < fragment.scenarios_size(); ++i) {
    if (LacksSpreads(fragment.scenarios(i)) &&
        !SetSpreads(std::ranges::equal_range(blocks, first + i, {}, &OutcomeBlock::scenario),
                    *fragment.mutable_scenarios(i))) {
      return absl::DataLossError("the stored outcomes of a scenario are missing or damaged");
    }
  }
  return absl::OkStatus();
}

void RemoveSpreads(v1::Result& result) {
  for (v1::ScenarioResult& scenario : *result.mutable_scenarios()) {
    for (v1::MetricSummary& metric : *scenario.mutable_metrics()) metric.clear_spread();
  }
}

}  // namespace manyrun::server

#include "engine/experiment/plan/pilots.h"

#include <algorithm>
#include <cstddef>

namespace manyrun {
namespace {

constexpr size_t kMostPilotPoints = 200;
constexpr size_t kValuesPerPilot = 100'000;  // A model with many series gets fewer points.
// Short cycles show only at a finer resolution, which a small experiment can afford.
constexpr size_t kMostPointsPerSegment = 10;

}  // namespace

bool NeedsPilots(const Plan& plan) {
  return plan.spec.auto_warmup &&
         std::ranges::none_of(plan.scenarios, [](const Scenario& scenario) {
           return scenario.model->startup_error.has_value();
         });
}

PilotSettings PilotSettingsOf(const Plan& plan) {
  RunSettings settings = plan.settings;
  size_t most_series = 1;
  size_t all_series = 0;
  for (const Scenario& scenario : plan.scenarios) {
    most_series = std::max(most_series, scenario.model->series->size());
    all_series += scenario.model->series->size();
  }
  settings.antithetic = false;  // The tests for a drift need independent pilots.
  settings.controls = false;
  const size_t points =
      std::clamp<size_t>(kValuesPerPilot / most_series, kFewestPilotPoints, kMostPilotPoints);
  const int points_per_segment =
      std::clamp<size_t>(kValuesPerPilot / (all_series * points + 1), 1, kMostPointsPerSegment);
  settings.series_points = points * points_per_segment;
  settings.series_every = settings.until / settings.series_points;
  return {.run = settings, .points_per_segment = points_per_segment};
}

}  // namespace manyrun

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "engine/experiment/plan/message_text.h"
#include "engine/study/procedure.h"
#include "engine/study/sensitivity/sobol.h"

namespace manyrun {
namespace {

search::Response ResponseFrom(const TrialResult& trial, size_t metrics) {
  search::Response response{.failed = trial.failed_replication.has_value(), .values = trial.values};
  const size_t count = trial.values.size() / metrics;
  for (size_t i = 0; i < trial.values.size(); ++i)
    response.values[i % count * metrics + i / count] = trial.values[i];
  return response;
}

std::vector<SensitivityRow> RowsOf(const StudyPlan& study,
                                   std::span<const sensitivity::Indices> estimates) {
  std::vector<SensitivityRow> rows;
  for (size_t metric = 0; metric < estimates.size(); ++metric) {
    const std::vector<sensitivity::Effect>& effects = estimates[metric].effects;
    for (size_t i = 0; i < effects.size(); ++i) {
      const sensitivity::Effect& effect = effects[i];
      const Space::Axis& axis = study.space->axes()[i];
      SensitivityRow& row = rows.emplace_back(
          SensitivityRow{study.figures[metric], axis.part.name, effect.first,
                         effect.first_half_width, effect.total, effect.total_half_width});
      row.choices = axis.labels;
      for (const sensitivity::EffectPoint& point : effect.main_effect) {
        if (!std::isfinite(point.mean)) continue;
        row.effect_values.push_back(point.value);
        row.effect_means.push_back(point.mean);
      }
    }
    std::ranges::stable_sort(
        std::span(rows).last(effects.size()), {},
        [](const SensitivityRow& row) { return std::isnan(row.total) ? 0 : -row.total; });
  }
  return rows;
}

void NoteLeftOut(const StudyPlan& study, std::span<const sensitivity::Indices> estimates,
                 const std::optional<Trial>& failed, Stages& stages, StudyResult& result) {
  const auto worst = std::ranges::max_element(estimates, {}, &sensitivity::Indices::rows_left_out);
  if (worst->rows_left_out == 0) return;
  const std::string& metric = study.figures[worst - estimates.begin()];
  std::string message = fmt::format(
      "The indices of {} leave out {} of {} groups of points, in which it was undefined or the "
      "model failed, and so describe only the rest of the ranges.",
      Quoted(metric), worst->rows_left_out, worst->rows + worst->rows_left_out);
  if (failed) {
    message +=
        fmt::format(" Replication {} of scenario '{}' failed: {}.", failed->first_replication,
                    study.space->NameOf(failed->point),
                    stages.Diagnose(failed->point, failed->first_replication).diagnostic.message);
  }
  result.notes.push_back(
      {.kind = NoteKind::kFailedPoints, .message = std::move(message), .subjects = {metric}});
}

}  // namespace

void AnalyzeSensitivity(const StudyPlan& study, Stages& stages, StudyResult& result) {
  const std::unique_ptr<sensitivity::SobolStudy> sobol =
      *sensitivity::SobolStudy::Create({.variables = study.space->variables(),
                                        .metrics = static_cast<int>(study.figures.size()),
                                        .budget = study.budget,
                                        .confidence = study.plan->spec.confidence,
                                        .seed = study.plan->spec.seed});
  stages.Announce("sampling", study.budget);
  std::optional<Trial> failed;
  for (size_t batches = 1; !sobol->Ask().empty(); ++batches) {
    const std::vector<Trial> trials = TrialsFor(sobol->Ask(), *study.space);
    const auto results = stages.RunTrials(trials, result);
    if (!results) break;
    std::vector<search::Response> responses;
    for (size_t i = 0; i < trials.size(); ++i) {
      responses.push_back(ResponseFrom((*results)[i], study.figures.size()));
      if (const auto replication = (*results)[i].failed_replication; replication && !failed)
        failed = {trials[i].point, *replication};
    }
    sobol->Tell(responses);
    // Estimating takes time in proportion to all that has run.
    if (std::has_single_bit(batches)) result.sensitivity = RowsOf(study, sobol->Estimate());
    stages.Publish(result);
  }
  const std::vector<sensitivity::Indices> estimates = sobol->Estimate();
  result.sensitivity = RowsOf(study, estimates);
  if (result.state == ExperimentState::kDone) NoteLeftOut(study, estimates, failed, stages, result);
}

}  // namespace manyrun

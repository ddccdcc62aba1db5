// The procedures of the studies. Each is a deterministic function from the results so far to what
// to run next, written as plain code that waits for each stage in turn.

#ifndef MANYRUN_ENGINE_STUDY_PROCEDURE_H_
#define MANYRUN_ENGINE_STUDY_PROCEDURE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/study/study_plan.h"
#include "engine/study/study_result.h"
#include "engine/study/trial_result.h"

namespace manyrun {

// Trials are numbered from here, so that they share no random numbers with an experiment.
inline constexpr int64_t kFirstTrialReplication = 10'000'000'000;

// What a procedure runs its stages with.
class Stages {
 public:
  // For progress: what the next trials are for, and how many replications all trials should take.
  virtual void Announce(std::string_view stage, int64_t expected) = 0;
  // Shows the result so far to snapshots.
  virtual void Publish(StudyResult result) = 0;

  // Returns nothing if the study must stop, and has then set the state of `result`. Else adds the
  // replications to its count.
  virtual std::optional<std::vector<TrialResult>> RunTrials(std::vector<Trial> trials,
                                                            StudyResult& result) = 0;
  // Runs a replication that failed in a trial again, to find its error.
  virtual ExperimentFailure Diagnose(const search::Point& point, int64_t replication) = 0;
  // Runs the plan that PlanOfPoints makes, and puts it and its statistics in `result`.
  virtual void RunPoints(std::span<const search::Point> points, StudyResult& result) = 0;

 protected:
  ~Stages() = default;
};

// `result` starts with the plan's one scenario, and no replications.
void Optimize(const StudyPlan& study, Stages& stages, StudyResult& result);

// For these two, `result` starts as that of the plan's own experiment.
void AnalyzeSensitivity(const StudyPlan& study, Stages& stages, StudyResult& result);
void Bootstrap(const StudyPlan& study, Stages& stages, StudyResult& result);

// The trials that some requests ask for.
inline std::vector<Trial> TrialsFor(std::span<const search::Request> requests, const Space& space) {
  std::vector<Trial> trials;
  trials.reserve(requests.size());
  for (const search::Request& request : requests) {
    trials.push_back(
        {space.Round(request.point), kFirstTrialReplication + request.first, request.count});
  }
  return trials;
}

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STUDY_PROCEDURE_H_

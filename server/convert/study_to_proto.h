// Converts what a study adds to the result of an experiment.

#ifndef MANYRUN_SERVER_CONVERT_STUDY_TO_PROTO_H_
#define MANYRUN_SERVER_CONVERT_STUDY_TO_PROTO_H_

#include <cstddef>

#include "engine/study/study_plan.h"
#include "engine/study/study_result.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::server {

// Sets `search` and `sensitivity`. `study` is null if the spec is no study.
void StudyToProto(const StudyPlan* study, const StudyResult& result, const v1::ExperimentSpec& spec,
                  v1::Result& proto);

// Adds the intervals of `bootstrap`, if there are any, to what ScenarioToProto has made.
void AddInputIntervals(const StudyResult& result, size_t scenario, v1::ScenarioResult& proto);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_STUDY_TO_PROTO_H_

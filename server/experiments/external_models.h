// What a server does for a spec whose model stays with its client: see v1::ExternalModel.

#ifndef MANYRUN_SERVER_EXPERIMENTS_EXTERNAL_MODELS_H_
#define MANYRUN_SERVER_EXPERIMENTS_EXTERNAL_MODELS_H_

#include <memory>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "engine/study/external_loan.h"
#include "engine/study/study_result.h"
#include "manyrun/v1/results.pb.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun::server {

// Fails if the description is malformed, or the spec needs more than outcomes.
absl::StatusOr<std::shared_ptr<const Model>> LoadExternalModel(const v1::ExperimentSpec& spec);

// Fails if the model is external, as no server can replay it.
absl::Status CheckCanReplay(const v1::ExperimentSpec& spec);

// `plan` is of an external model.
void CallsToProto(const Plan& plan, const ExternalCalls& calls, v1::ExternalCalls& proto);

// Warns of a model that ignores its seed, or whose `unrepeatable` metrics do not follow from it.
void AddSeedNotes(const StudyResult& result, const std::set<std::string>& unrepeatable,
                  v1::Result& proto);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_EXPERIMENTS_EXTERNAL_MODELS_H_

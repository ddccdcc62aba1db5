// Converts the engine's results into the protocol's messages.

#ifndef MANYRUN_SERVER_CONVERT_RESULTS_TO_PROTO_H_
#define MANYRUN_SERVER_CONVERT_RESULTS_TO_PROTO_H_

#include <cstddef>
#include <string_view>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/run/outcome_block.h"
#include "engine/experiment/summary/result.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::server {

v1::Failure FailureToProto(const Plan& plan, const ExperimentFailure& failure,
                           const v1::ExperimentSpec& spec);

v1::StopReason StopReasonToProto(StopReason reason);

v1::Result::State StateToProto(ExperimentState state);

// As in ScenarioHeader.parameters.
void ParameterToProto(const ParameterValue& parameter, google::protobuf::Value& value);
// The same, however long a list is.
void WholeParameterToProto(const ParameterValue& parameter, google::protobuf::Value& value);

// Sets every field except the id.
void HeaderToProto(const Plan& plan, v1::Header& header);

// Appends the rows in [begin, end), which must not be empty.
void AppendOutcomes(const OutcomeBlock& block, size_t begin, size_t end, v1::OutcomeBatch& batch);

// Sets every field except the name, the provenance and the scenarios. The scenarios may be too
// large to hold at once, so ScenarioToProto converts them one at a time.
void ResultToProto(const Plan& plan, const ExperimentResult& result, const v1::ExperimentSpec& spec,
                   v1::Result& proto);

// The value of v1::Note::kind for one of the engine's notes.
const char* NoteKindName(NoteKind kind);

// Inserts a note before the result's others.
void AddNote(std::string_view kind, std::string_view text, v1::Result& result);

// Whether a Run, Watch or Get request asks for spreads, given the number of scenarios.
template <typename Request>
bool WantsSpreads(const Request& request, size_t scenarios) {
  return !request.has_spread_limit() || scenarios <= request.spread_limit();
}

// Does nothing if there are no values.
void SetSpread(const Spread& values, v1::MetricSummary& metric);

// `proto` must be empty.
void ScenarioToProto(const Plan& plan, const ExperimentResult& result, size_t scenario,
                     v1::ScenarioResult& proto);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_RESULTS_TO_PROTO_H_

// Translates what the engine reports into the protocol's messages. `source` is the model's text.

#ifndef MANYRUN_SERVER_CONVERT_RESULTS_TO_PROTO_H_
#define MANYRUN_SERVER_CONVERT_RESULTS_TO_PROTO_H_

#include <cstddef>
#include <string_view>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/run/outcome_block.h"
#include "engine/experiment/summary/result.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::server {

v1::Diagnostic DiagnosticToProto(const Diagnostic& diagnostic, std::string_view source);

v1::Failure FailureToProto(const Plan& plan, const ExperimentFailure& failure,
                           std::string_view source);

v1::StopReason StopReasonToProto(StopReason reason);

v1::Result::State StateToProto(ExperimentState state);

// All but the id.
void HeaderToProto(const Plan& plan, v1::Header& header);

// The rows from `begin` up to `end`, of which there is at least one.
void AppendOutcomes(const OutcomeBlock& block, size_t begin, size_t end, v1::OutcomeBatch& batch);

// All but the name, the provenance and the scenarios, which may be too large to hold at once.
void ResultToProto(const Plan& plan, const ExperimentResult& result, std::string_view source,
                   v1::Result& proto);

// The value of v1::Note::kind for one of the engine's notes.
const char* NoteKindName(NoteKind kind);

// Puts a note of the server's own before the result's others.
void AddNote(std::string_view kind, std::string_view text, v1::Result& result);

// Whether a Run, Watch or Get asks for the spreads of a design of so many scenarios.
template <typename Request>
bool WantsSpreads(const Request& request, size_t scenarios) {
  return !request.has_spread_limit() || scenarios <= request.spread_limit();
}

// Unless there are no values.
void SetSpread(const Spread& values, v1::MetricSummary& metric);

// `proto` is empty.
void ScenarioToProto(const Plan& plan, const ExperimentResult& result, size_t scenario,
                     v1::ScenarioResult& proto);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_RESULTS_TO_PROTO_H_

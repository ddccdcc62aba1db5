#ifndef MANYRUN_ENGINE_EXPERIMENT_NOTES_NOTES_H_
#define MANYRUN_ENGINE_EXPERIMENT_NOTES_NOTES_H_

#include <span>
#include <vector>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/summary/result.h"
#include "engine/experiment/summary/scenario_state.h"
#include "engine/experiment/warmup/warmup_choice.h"

namespace manyrun {

// What the reader of a result should know, in the order of NoteKind.
std::vector<Note> WriteNotes(const Plan& plan, const ExperimentResult& result,
                             std::span<const ScenarioState> states, const WarmupChoice& warmup);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_NOTES_NOTES_H_

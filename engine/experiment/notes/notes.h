#ifndef MANYRUN_ENGINE_EXPERIMENT_NOTES_NOTES_H_
#define MANYRUN_ENGINE_EXPERIMENT_NOTES_NOTES_H_

#include <span>
#include <string_view>
#include <vector>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/summary/result.h"
#include "engine/experiment/summary/scenario_state.h"
#include "engine/experiment/warmup/warmup_choice.h"

namespace manyrun {

// What the reader of a result should know, in the order of NoteKind.
std::vector<Note> WriteNotes(const Plan& plan, const ExperimentResult& result,
                             std::span<const ScenarioState> states, const WarmupChoice& warmup);

// For `select` and `optimize` under constraints. `remedy` starts a sentence: "Raise the budget".
Note NoneFeasibleNote(const Plan& plan, int nearest);
Note TooCloseNote(const Plan& plan, const std::vector<int>& scenarios, std::string_view remedy);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_NOTES_NOTES_H_

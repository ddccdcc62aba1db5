#ifndef MANYRUN_ENGINE_EXPERIMENT_NOTES_H_
#define MANYRUN_ENGINE_EXPERIMENT_NOTES_H_

#include <span>
#include <vector>

#include "engine/experiment/plan.h"
#include "engine/experiment/result.h"
#include "engine/experiment/standing.h"
#include "engine/experiment/warmup.h"

namespace manyrun {

// What the reader of a result should know, in the order of NoteKind.
std::vector<Note> WriteNotes(const Plan& plan, const ExperimentResult& result,
                             std::span<const Standing> standings, const WarmupChoice& warmup);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_NOTES_H_

#ifndef MANYRUN_ENGINE_EXPERIMENT_INTERVAL_NOTES_H_
#define MANYRUN_ENGINE_EXPERIMENT_INTERVAL_NOTES_H_

#include "engine/experiment/note_book.h"
#include "engine/experiment/plan.h"
#include "engine/experiment/result.h"

namespace manyrun {

// Says why the intervals of a scenario's leading figures and differences are in doubt, if they are,
// and why `precision` gave up, if it did.
void NoteIntervals(const Plan& plan, const ExperimentResult& result, int scenario, NoteBook& book);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_INTERVAL_NOTES_H_

#ifndef MANYRUN_ENGINE_EXPERIMENT_NOTES_INTERVAL_NOTES_H_
#define MANYRUN_ENGINE_EXPERIMENT_NOTES_INTERVAL_NOTES_H_

#include "engine/experiment/notes/note_collector.h"
#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/summary/result.h"

namespace manyrun {

// Says why the intervals of a scenario's leading figures and differences are in doubt, if they are,
// and why `precision` gave up, if it did.
void NoteIntervals(const Plan& plan, const ExperimentResult& result, int scenario,
                   NoteCollector& collector);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_NOTES_INTERVAL_NOTES_H_

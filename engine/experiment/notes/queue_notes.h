// Notes about customers that a model's averages leave out, and about queues that keep growing.

#ifndef MANYRUN_ENGINE_EXPERIMENT_NOTES_QUEUE_NOTES_H_
#define MANYRUN_ENGINE_EXPERIMENT_NOTES_QUEUE_NOTES_H_

#include "engine/experiment/notes/note_collector.h"
#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/summary/result.h"
#include "engine/experiment/warmup/warmup_choice.h"

namespace manyrun {

// Notes whether one scenario left many processes unfinished, or had queues or populations that were
// still growing.
void NoteBacklogs(const Plan& plan, const ExperimentResult& result, const WarmupChoice& warmup,
                  int scenario, NoteCollector& collector);

// A scenario that serves fewer customers can show shorter times for that reason alone. This adds a
// note wherever a difference, or the choice of `select`, is between scenarios that leave different
// shares unserved.
void NoteUnserved(const Plan& plan, const ExperimentResult& result, NoteCollector& collector);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_NOTES_QUEUE_NOTES_H_

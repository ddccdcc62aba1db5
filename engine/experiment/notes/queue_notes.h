// Notes on those whom a model's averages leave out, and on queues that have no steady length.

#ifndef MANYRUN_ENGINE_EXPERIMENT_NOTES_QUEUE_NOTES_H_
#define MANYRUN_ENGINE_EXPERIMENT_NOTES_QUEUE_NOTES_H_

#include "engine/experiment/notes/note_collector.h"
#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/summary/result.h"
#include "engine/experiment/warmup/warmup_choice.h"

namespace manyrun {

// Of one scenario: many processes unfinished, and queues or populations that were still growing.
void NoteBacklogs(const Plan& plan, const ExperimentResult& result, const WarmupChoice& warmup,
                  int scenario, NoteCollector& collector);

// A scenario that serves fewer can show shorter times for it. This says so wherever a difference,
// or the verdict of `select`, is between scenarios that leave different shares unserved.
void NoteUnserved(const Plan& plan, const ExperimentResult& result, NoteCollector& collector);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_NOTES_QUEUE_NOTES_H_

#ifndef MANYRUN_ENGINE_LANGUAGE_RECORD_SPLITTING_H_
#define MANYRUN_ENGINE_LANGUAGE_RECORD_SPLITTING_H_

#include "engine/language/record_flow.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Rewrites a checked tree, so that these records have a variable or parameter for each field:
//
//   job = Job(now(), 3)         job.born, job.size = now(), 3
//   spawn(serve, job)           spawn(serve, job.born, job.size)
//   return Job(now(), 3)        return now(), 3
void SplitRecords(SyntaxTree& tree, const SplittableRecords& splittable);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_RECORD_SPLITTING_H_

#ifndef MANYRUN_ENGINE_LANGUAGE_RECORD_ARGUMENTS_H_
#define MANYRUN_ENGINE_LANGUAGE_RECORD_ARGUMENTS_H_

#include "engine/language/check/types.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Rewrites `spawn(serve, make_job())` as `job = make_job(); spawn(serve, job)`, where that changes
// nothing, so that FindSplittableRecords has only the second form to follow.
void NameRecordArguments(SyntaxTree& tree, const TypeTable& types);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_RECORD_ARGUMENTS_H_

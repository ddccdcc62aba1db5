// Finds the records that need not be built, because nothing could tell them from their fields held
// in separate variables.
//
// Such a record is made by a call of its type, and then only moves between local variables,
// parameters and results, where only its fields are used. Passing it on then copies it, so a record
// that is changed must not be shared.

#ifndef MANYRUN_ENGINE_LANGUAGE_RECORD_FLOW_H_
#define MANYRUN_ENGINE_LANGUAGE_RECORD_FLOW_H_

#include <vector>

#include "engine/language/check/types.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// The record type of each that can be split, and null for the rest.
struct SplittableRecords {
  std::vector<const Definition*> by_symbol;
  std::vector<const Definition*> by_function;  // Of its result.
};

SplittableRecords FindSplittableRecords(const SyntaxTree& tree, const TypeTable& types);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_RECORD_FLOW_H_

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_TUPLES_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_TUPLES_H_

// The types of new tuples. A tuple's items may differ in type as long as its size is fixed. Once
// tuples of different sizes meet, their size varies, and all their items must be of one type.

#include "engine/language/check/context.h"

namespace manyrun::language {

// For one that is written out.
TypeId CheckTuple(Checker check, Expr& tuple);

// `left + right`, whose kinds are known.
TypeId JoinTuples(Checker check, TypeId left, TypeId right, SourceSpan span);

// For a call of a tuple's "[:]".
TypeId SliceOfTuple(Checker check, Expr& call);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_TUPLES_H_

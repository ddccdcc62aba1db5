#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_DISPATCH_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_DISPATCH_H_

// Chooses code by the class of an object. The checker knows all the classes that it may have, so
// this is a few comparisons, or none.

#include <cstdint>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "engine/language/lowering/context.h"

namespace manyrun::language {

// Classes with equal keys share their code.
using DispatchKey = std::pair<int64_t, const void*>;

// Gives what `lower` gives for the object's class. If there is only one key, then nothing checks
// that the object is not None.
ValueId Dispatch(Context& context, TypedValue object, ir::Type result, SourceSpan span,
                 absl::FunctionRef<DispatchKey(const Class&)> key_of,
                 absl::FunctionRef<ValueId(const Class&)> lower);

// The message for an object that lacks an attribute.
std::string LacksAttribute(const Class& type, const std::string& name);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_DISPATCH_H_

#ifndef MANYRUN_ENGINE_VM_RUNTIME_REHEARSAL_H_
#define MANYRUN_ENGINE_VM_RUNTIME_REHEARSAL_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "engine/diagnostics/diagnostic.h"
#include "engine/replication/model_error.h"
#include "engine/vm/runtime/binding.h"

namespace manyrun::vm {

// What is wrong with an object's name.
struct NamingFault {
  std::optional<size_t> place;  // How many objects were made before it. None if it was not made.
  SourceSpan span;
  ModelError error;
};

// What a run of the top level learnt, for a second run of the same replication. That run has each
// name from the moment that its object is made, as a trace needs. It fails at the making of a
// faulty object, so that the error shows the calls that led there.
struct Rehearsal {
  std::vector<Layout::Object> objects;
  std::optional<NamingFault> fault;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_REHEARSAL_H_

// The note on what overrides replaced. The server puts it in results, and the command line also
// prints it for commands that have no result.

#ifndef MANYRUN_PROTO_OVERRIDDEN_H_
#define MANYRUN_PROTO_OVERRIDDEN_H_

#include "manyrun/v1/results.pb.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun {

// Adds the note for `spec.overridden`, unless there is nothing to say. Its `scenarios` are
// entries of the spec's, whose names start those of the result's scenarios.
void AddOverriddenNote(const v1::ExperimentSpec& spec, v1::Result& result);

}  // namespace manyrun

#endif  // MANYRUN_PROTO_OVERRIDDEN_H_

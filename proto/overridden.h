// Builds the note that says which of a spec's settings were replaced by overrides such as --set.
// The server puts it in results, and the command line prints it for commands that have no result.

#ifndef MANYRUN_PROTO_OVERRIDDEN_H_
#define MANYRUN_PROTO_OVERRIDDEN_H_

#include "manyrun/v1/results.pb.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun {

// Adds the note, unless `spec.overridden` is empty. The note's `scenarios` are the names in the
// spec's `scenarios`, which are prefixes of the names in the result.
void AddOverriddenNote(const v1::ExperimentSpec& spec, v1::Result& result);

}  // namespace manyrun

#endif  // MANYRUN_PROTO_OVERRIDDEN_H_

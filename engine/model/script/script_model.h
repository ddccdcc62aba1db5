#ifndef MANYRUN_ENGINE_MODEL_SCRIPT_SCRIPT_MODEL_H_
#define MANYRUN_ENGINE_MODEL_SCRIPT_SCRIPT_MODEL_H_

#include <memory>

#include "engine/bytecode/program.h"
#include "engine/model/model.h"
#include "engine/replication/line_work.h"

namespace manyrun {

// The Model that runs a compiled .sim file on the VM.
std::shared_ptr<const Model> NewScriptModel(std::shared_ptr<const Program> program);

// It has the same outcomes, but is slower, as it counts work by line. Work in any file after the
// first `own_modules` modules goes to the line that called it.
std::shared_ptr<const Model> NewProfiledModel(std::shared_ptr<const Program> program,
                                              int own_modules);
// The work of the latest replication so far. `replicator` must come from such a model.
WorkByLine ProfileOf(const Replicator& replicator);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_MODEL_SCRIPT_SCRIPT_MODEL_H_

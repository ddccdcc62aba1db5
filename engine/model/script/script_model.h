#ifndef MANYRUN_ENGINE_MODEL_SCRIPT_SCRIPT_MODEL_H_
#define MANYRUN_ENGINE_MODEL_SCRIPT_SCRIPT_MODEL_H_

#include <memory>

#include "engine/bytecode/program.h"
#include "engine/model/model.h"

namespace manyrun {

// The Model that runs a compiled .sim file on the VM.
std::shared_ptr<const Model> NewScriptModel(std::shared_ptr<const Program> program);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_MODEL_SCRIPT_SCRIPT_MODEL_H_

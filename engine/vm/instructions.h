// Every instruction.

#ifndef MANYRUN_ENGINE_VM_INSTRUCTIONS_H_
#define MANYRUN_ENGINE_VM_INSTRUCTIONS_H_

#include "engine/vm/blocking_instructions.h"
#include "engine/vm/cell_instructions.h"
#include "engine/vm/control_instructions.h"
#include "engine/vm/effect_instructions.h"
#include "engine/vm/number_instructions.h"
#include "engine/vm/query_instructions.h"

#endif  // MANYRUN_ENGINE_VM_INSTRUCTIONS_H_

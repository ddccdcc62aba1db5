// Every instruction.

#ifndef MANYRUN_ENGINE_VM_EXECUTE_INSTRUCTIONS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_INSTRUCTIONS_H_

#include "engine/vm/execute/blocking_instructions.h"
#include "engine/vm/execute/cell_instructions.h"
#include "engine/vm/execute/control_instructions.h"
#include "engine/vm/execute/dict_instructions.h"
#include "engine/vm/execute/effect_instructions.h"
#include "engine/vm/execute/number_instructions.h"
#include "engine/vm/execute/query_instructions.h"
#include "engine/vm/execute/string_instructions.h"
#include "engine/vm/execute/watch_instructions.h"

#endif  // MANYRUN_ENGINE_VM_EXECUTE_INSTRUCTIONS_H_

#include "engine/bytecode/program.h"

#include <cstddef>

namespace manyrun {

std::vector<bool> FindGlobalsThatFunctionsSet(const Program& program) {
  std::vector<bool> is_set(program.statics.size());
  for (size_t i = 0; i < program.code.size(); ++i) {
    if (program.code[i].opcode == Opcode::kSetGlobal && program.info[i].function != 0) {
      is_set[~program.code[i].to] = true;
    }
  }
  return is_set;
}

}  // namespace manyrun

#include "engine/bytecode/program.h"

#include <algorithm>
#include <cstddef>

namespace manyrun {

std::vector<int32_t> MethodsOf(const Program& program) {
  std::vector<int32_t> methods;
  for (const RecordType& type : program.records) {
    for (const int32_t method : {type.less, type.equals, type.str, type.repr}) {
      if (method != kNoFunction) methods.push_back(method);
    }
  }
  std::ranges::sort(methods);
  methods.erase(std::ranges::unique(methods).begin(), methods.end());
  return methods;
}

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

#ifndef MANYRUN_ENGINE_BYTECODE_DECLARED_LIMITS_H_
#define MANYRUN_ENGINE_BYTECODE_DECLARED_LIMITS_H_

#include <optional>
#include <vector>

#include "engine/bytecode/parameter.h"

namespace manyrun {

// What a call of `param` allows. The numbers apply to each number within the parameter.
struct DeclaredLimits {
  int parameter = 0;
  std::optional<double> low;
  std::optional<double> high;
  std::optional<double> step;  // Counted from `low`, or else from 0.
  std::vector<ParameterValue> choices;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_BYTECODE_DECLARED_LIMITS_H_

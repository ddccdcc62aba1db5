#ifndef MANYRUN_ENGINE_VM_EXECUTE_NUMBER_INSTRUCTIONS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_NUMBER_INSTRUCTIONS_H_

#include <cmath>
#include <cstddef>
#include <utility>

#include "engine/vm/execute/cursor.h"
#include "engine/vm/values/arithmetic.h"

namespace manyrun::vm::instructions {

// Rounding infinity or NaN is an error, as in Python. In an output, the result is undefined
// instead.
[[gnu::always_inline]] inline double Roundable(double number, const Runtime& vm) {
  if (!std::isfinite(number) && !vm.in_output) [[unlikely]] {
    FailBadNumber("a number that is rounded", "finite", number);
  }
  return number;
}

MANYRUN_INSTRUCTION(Add) { return at.Out(at.Number(at->a) + at.Number(at->b)); }
MANYRUN_INSTRUCTION(Subtract) { return at.Out(at.Number(at->a) - at.Number(at->b)); }
MANYRUN_INSTRUCTION(Multiply) { return at.Out(at.Number(at->a) * at.Number(at->b)); }
MANYRUN_INSTRUCTION(Negate) { return at.Out(-at.Number(at->a)); }
MANYRUN_INSTRUCTION(Abs) { return at.Out(std::abs(at.Number(at->a))); }

#define MANYRUN_ROUNDING(name, function) \
  MANYRUN_INSTRUCTION(name) { return at.Out(function(Roundable(at.Number(at->a), vm))); }
MANYRUN_ROUNDING(Floor, std::floor)
MANYRUN_ROUNDING(Ceil, std::ceil)
MANYRUN_ROUNDING(Truncate, std::trunc)
MANYRUN_ROUNDING(Round, std::rint)  // Halves go to the even side, as in Python.
#undef MANYRUN_ROUNDING

#define MANYRUN_UNARY(name) \
  MANYRUN_INSTRUCTION(name) { return at.Out(manyrun::vm::name(at.Number(at->a))); }
MANYRUN_UNARY(Sqrt)
MANYRUN_UNARY(Exp)
MANYRUN_UNARY(Log)
MANYRUN_UNARY(Sin)
MANYRUN_UNARY(Cos)
MANYRUN_UNARY(Tan)
MANYRUN_UNARY(Asin)
MANYRUN_UNARY(Acos)
MANYRUN_UNARY(Atan)
MANYRUN_UNARY(Sinh)
MANYRUN_UNARY(Cosh)
MANYRUN_UNARY(Tanh)
MANYRUN_UNARY(Log10)
MANYRUN_UNARY(Log2)
MANYRUN_UNARY(Log1p)
MANYRUN_UNARY(Expm1)
MANYRUN_UNARY(Erf)
MANYRUN_UNARY(GammaFunction)
MANYRUN_UNARY(LogGamma)
#undef MANYRUN_UNARY

#define MANYRUN_BINARY(name)                                              \
  MANYRUN_INSTRUCTION(name) {                                             \
    return at.Out(manyrun::vm::name(at.Number(at->a), at.Number(at->b))); \
  }
MANYRUN_BINARY(Divide)
MANYRUN_BINARY(FloorDivide)
MANYRUN_BINARY(Modulo)
MANYRUN_BINARY(Power)
MANYRUN_BINARY(Min)
MANYRUN_BINARY(Max)
MANYRUN_BINARY(RoundToDigits)
MANYRUN_BINARY(Atan2)
MANYRUN_BINARY(Hypot)
MANYRUN_BINARY(BitAnd)
MANYRUN_BINARY(BitOr)
MANYRUN_BINARY(BitXor)
#undef MANYRUN_BINARY

// Draws take as many operands as their distribution has arguments.
template <typename D, size_t... kPlaces>
[[gnu::always_inline]] inline Flow Draw(const Cursor& at, Runtime& vm,
                                        std::index_sequence<kPlaces...> /*arguments*/) {
  return at.Out(vm.draws.Draw<D>(at->a, at.Number(at.pc->*kInstructionFields[2 + kPlaces])...));
}

#define MANYRUN_DRAW(name, ...)                                                      \
  MANYRUN_INSTRUCTION(name) {                                                        \
    return Draw<dist::name>(at, vm, std::make_index_sequence<dist::name::kArity>()); \
  }
MANYRUN_DRAW_OPCODES(MANYRUN_DRAW)
#undef MANYRUN_DRAW

MANYRUN_INSTRUCTION(Choice) {
  return at.Out(vm.draws.Choose(at->a, at.List(at->b), at.In(at->c), vm.work()));
}

MANYRUN_INSTRUCTION(Empirical) {
  return at.Out(vm.draws.DrawEmpirical(at->a, at.List(at->b), vm.work()));
}

}  // namespace manyrun::vm::instructions

#endif  // MANYRUN_ENGINE_VM_EXECUTE_NUMBER_INSTRUCTIONS_H_

// Appends one function's instructions to a program, and resolves its jumps.

#ifndef MANYRUN_ENGINE_LANGUAGE_CODEGEN_ASSEMBLER_H_
#define MANYRUN_ENGINE_LANGUAGE_CODEGEN_ASSEMBLER_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "engine/bytecode/program.h"

namespace manyrun::codegen {

// A place in the function's code.
using Label = int32_t;

class Assembler {
 public:
  // The first `labels` labels exist from the start.
  Assembler(Program& program, int32_t function, int32_t labels);

  Label NewLabel();
  void Bind(Label label);
  int32_t position() const { return static_cast<int32_t>(program_.code.size()); }

  // An instruction that jumps has a Label as its `to`.
  void Emit(const Instruction& instruction, InstructionInfo info);

  // Gives the latest instruction a handler, whose `entry` is a Label.
  void AddHandler(const Handler& handler);

  // Sets the function's entry and length.
  void Finish();

 private:
  Program& program_;
  const int32_t function_;
  const int32_t entry_;
  const size_t first_handler_;
  std::vector<int32_t> positions_;  // By label.
  int32_t latest_bound_;            // The position of the latest label to be bound.
};

}  // namespace manyrun::codegen

#endif  // MANYRUN_ENGINE_LANGUAGE_CODEGEN_ASSEMBLER_H_

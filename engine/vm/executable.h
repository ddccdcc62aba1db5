// A program image that is linked to a back end: machine code if possible, or else the interpreter.

#ifndef MANYRUN_ENGINE_VM_EXECUTABLE_H_
#define MANYRUN_ENGINE_VM_EXECUTABLE_H_

#include <memory>
#include <optional>

#include "engine/bytecode/program.h"
#include "engine/vm/jit.h"
#include "engine/vm/runtime/program_image.h"

namespace manyrun::vm {

struct Profiling {
  int own_modules = 0;  // How many modules the model has, besides those of the library.
};

// Immutable, so any number of machines on any threads can share one.
class Executable final : public ProgramImage {
 public:
  explicit Executable(std::shared_ptr<const Program> program, JitUse jit = JitUseFromEnvironment());
  // It is interpreted, and its machines count their work by line.
  Executable(std::shared_ptr<const Program> program, Profiling profiling);

  void Run(Runtime& vm, Process& first) const override;

  // If there is none, the program is interpreted.
  const std::optional<JitCode>& jit_code() const { return jit_code_; }
  const std::optional<Profiling>& profiling() const { return profiling_; }

 private:
  std::optional<JitCode> jit_code_;
  std::optional<Profiling> profiling_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTABLE_H_

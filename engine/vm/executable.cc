#include "engine/vm/executable.h"

#include <utility>

#include "engine/vm/execute/interpreter.h"

namespace manyrun::vm {

Executable::Executable(std::shared_ptr<const Program> program, JitUse jit)
    : ProgramImage(std::move(program)) {
  if (jit == JitUse::kOn) jit_code_ = MakeJitCode(*this, code_to_link());
  if (!jit_code_) LinkToInterpreter(code_to_link());
}

Executable::Executable(std::shared_ptr<const Program> program, Profiling profiling)
    : ProgramImage(std::move(program)), profiling_(profiling) {
  LinkToInterpreter(code_to_link(), /*is_profiled=*/true);
}

void Executable::Run(Runtime& vm, Process& first) const {
  jit_code_ ? RunJitCode(*jit_code_, vm, first) : Interpret(vm, first);
}

}  // namespace manyrun::vm

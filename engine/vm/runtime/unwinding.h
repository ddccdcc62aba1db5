// Walks a process's calls: to find the handler of an exception, or to say where an error lies.

#ifndef MANYRUN_ENGINE_VM_RUNTIME_UNWINDING_H_
#define MANYRUN_ENGINE_VM_RUNTIME_UNWINDING_H_

#include "engine/bytecode/program.h"
#include "engine/diagnostics/diagnostic.h"
#include "engine/process/process.h"
#include "engine/replication/model_error.h"
#include "engine/vm/runtime/call_stack.h"
#include "engine/vm/runtime/program_image.h"

namespace manyrun::vm {

// The instruction that a process is in the middle of, or blocked in.
Activation CurrentActivation(Process& process);

struct Exception {
  double kind;  // An ExceptionKind.
  double cause;
  double remaining;
};

// Finds the handler for an exception raised at `from`, and hands it the exception. Fails the model
// if nothing would catch it.
Activation Unwind(Runtime& vm, Process& process, Activation from, const Exception& exception);

// A ModelError that knows its place. It is thrown on up to Machine.
struct LocatedError {
  Diagnostic diagnostic;
  ModelError::Kind kind;
};

LocatedError Locate(const ProgramImage& image, Process& process, Activation at, ModelError error);

// For an error in the event of an actor, or in the latest instruction of a process.
LocatedError Locate(const ProgramImage& image, Actor& actor, ModelError error);

// Where a process is that is not running; its `def` if it has not started.
SourceSpan SpanOf(const ProgramImage& image, const Process& process);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_UNWINDING_H_

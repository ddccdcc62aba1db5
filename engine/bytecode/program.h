// A compiled model: what the compiler makes and the VM runs.
//
// The machine has registers. With no recursion, the deepest stack of a process is known here, so
// a process is one record of fixed size. Values describe themselves and are garbage collected, so
// code never frees anything. A register holds rubbish until it is written.
//
// A fragment is the code of a lambda or of print's arguments. It lies within its function, ends
// with EndFragment, and runs on that function's registers, even while the process is blocked. It
// may write only registers that hold nothing live at the instruction that refers to it.

#ifndef MANYRUN_ENGINE_BYTECODE_PROGRAM_H_
#define MANYRUN_ENGINE_BYTECODE_PROGRAM_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/bytecode/opcode.h"
#include "engine/bytecode/parameter.h"
#include "engine/bytecode/revisions.h"
#include "engine/diagnostics/diagnostic.h"

namespace manyrun {

// The steps that Loop, ForRange and ForList count when they jump: the instructions repeated.
constexpr int64_t WorkOfRepeat(int64_t distance) { return distance < 0 ? 1 - distance : 1; }

// A register if not negative, else the static ~operand. So no instruction is spent on loading a
// constant or a global.
using Operand = int32_t;

struct Instruction {
  Opcode opcode;
  int32_t to = 0;
  int32_t a = 0;
  int32_t b = 0;
  int32_t c = 0;
  int32_t d = 0;
  int32_t e = 0;
  const void* code = nullptr;  // For the VM: where to jump to run it.
};

// In the order of a signature.
inline constexpr int32_t Instruction::* kInstructionFields[] = {&Instruction::to, &Instruction::a,
                                                                &Instruction::b,  &Instruction::c,
                                                                &Instruction::d,  &Instruction::e};

// NewCell's shape. Record type i has shape kFirstRecordShape + i.
enum Shape : int32_t { kListShape, kTupleShape, kFirstRecordShape };

// NewResource's option.
enum class Preempt : int32_t { kNever, kResume, kRestart, kDrop };

// The exceptions that a model can catch, as bits.
enum ExceptionKind : int32_t { kTimeoutRaised = 1, kInterruptRaised = 2, kPreemptedRaised = 4 };

inline constexpr int kExceptionRegisters = 3;

// Where control goes when an instruction raises, or a function that it called does.
struct Handler {
  int32_t entry = 0;  // Index into the code.
  // The first of three registers that get the ExceptionKind (as a number), cause and remaining.
  int32_t exception = 0;
  // The kinds that this handler, or one around it in the same function, may keep from going
  // further. An exception that nothing would catch is reported where it is raised.
  int32_t catches = 0;
};

// A call whose function's code stands in its place.
struct InlinedCall {
  int32_t function = 0;
  SourceSpan span;
  int32_t outer = -1;  // The inlined call that it lies in, or -1.
};

// What is known about an instruction beyond what the interpreter needs.
struct InstructionInfo {
  SourceSpan span;
  int32_t function = 0;
  int32_t handler = -1;       // The innermost, or -1.
  int32_t inlined_call = -1;  // Likewise.
};

struct Function {
  std::string name;  // Empty for the top level.
  SourceSpan span;   // The name in its `def`.
  int32_t entry = 0;
  int32_t length = 0;       // In instructions. 0 if it is only ever inlined.
  int32_t arity = 0;        // Callers pass every argument, defaults included.
  int32_t stack_size = 0;   // In registers, with those of the functions that it calls.
  bool is_process = false;  // It is named in a `spawn` or `arrivals`.
  bool is_endless = false;  // It enters a `while True` with no way out, as sources do.
  bool is_fixed = false;    // As an output, it returns the same in every replication.
};

// The first value of a static. A list is frozen, and shared by all replications.
struct NoneConstant {};
struct UnassignedConstant {};
using StaticValue =
    std::variant<double, NoneConstant, UnassignedConstant, std::shared_ptr<const NumberList>>;

struct Static {
  StaticValue value;
  bool is_global = false;  // Else it is a constant.
};

// Text with a gap for a value after each piece but the last.
struct Format {
  std::vector<std::string> pieces;
  std::vector<std::string> specs;  // For each gap, what followed the colon in the f-string.
  // For each gap, the strings of `"a" if c else "b"`, which its value indexes; or else none.
  std::vector<std::vector<std::string>> choices;
};

struct RecordType {
  std::string name;
  std::vector<std::string> fields;
};

// A call of Resource, Tally or the like.
struct ObjectDeclaration {
  bool report = true;
};

// A call that draws.
struct DrawSite {
  int32_t stream = 0;  // Sites with the same `stream=` and distribution have the same index.
};

struct Program {
  std::vector<Instruction> code;
  std::vector<InstructionInfo> info;  // One for each instruction.
  std::vector<Handler> handlers;
  std::vector<InlinedCall> inlined_calls;
  std::vector<Function> functions;  // The top level is the first.
  std::vector<int32_t> outputs;     // Functions, in the order of the text.
  std::vector<Static> statics;
  std::vector<ParameterInfo> parameters;
  std::vector<ObjectDeclaration> declarations;
  std::vector<RecordType> records;
  std::vector<DrawSite> sites;
  std::vector<uint64_t> stream_keys;  // From SiteKey.
  std::vector<Format> formats;
  std::vector<std::string> texts;
  // A loop that is sure to be entered and to keep time moving for ever, if there is one.
  SourceSpan perpetual_loop;
  Revisions revisions = 0;  // Those that could alter its outcomes.
};

// The operand's value, if it is a constant number.
inline std::optional<double> ConstantOf(const Program& program, Operand operand) {
  if (operand >= 0 || program.statics[~operand].is_global) return std::nullopt;
  const double* const number = std::get_if<double>(&program.statics[~operand].value);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_BYTECODE_PROGRAM_H_

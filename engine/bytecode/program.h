// A compiled model: what the compiler makes and the VM runs.
//
// The machine has registers. The deepest stack of a process is known here, so a process is one
// record of fixed size; only recursion keeps frames on the heap. Values describe themselves and are
// garbage collected, so code never frees anything. A register holds rubbish until it is written.
//
// A lambda is a function, whose parameters are its own and then the variables that it captures. A
// callback is one that the VM evaluates, such as the condition of a `wait_until`. It runs on the
// registers of the process that gave it, above all that are in use, even while that process is
// blocked. It never writes its parameters, so it can be evaluated any number of times.

#ifndef MANYRUN_ENGINE_BYTECODE_PROGRAM_H_
#define MANYRUN_ENGINE_BYTECODE_PROGRAM_H_

#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "engine/bytecode/opcode.h"
#include "engine/bytecode/parameter.h"
#include "engine/bytecode/revisions.h"
#include "engine/calendar/clock.h"
#include "engine/diagnostics/diagnostic.h"

namespace manyrun {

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

// The top level is never called, so its index can stand for a lambda that was not given.
inline constexpr int32_t kNoFunction = 0;

// What a cell is. An object of record type i has shape kFirstRecordShape + i.
enum Shape : int32_t { kListShape, kTupleShape, kDictShape, kSetShape, kFirstRecordShape };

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

// A loop's code is the range of instructions from `head` to `end`, which is its Loop.
struct Loop {
  int32_t head = 0;
  int32_t end = 0;
  int32_t outer = -1;  // The loop around it in the same function, or -1.
  bool is_while = false;
  bool is_innermost = true;
  bool may_suspend = false;  // It blocks or calls, so other code may run in the middle of a round.
};

// What is known about an instruction beyond what the interpreter needs.
struct InstructionInfo {
  SourceSpan span;
  int32_t function = 0;
  // These three are the innermost around it, or -1.
  int32_t handler = -1;
  int32_t inlined_call = -1;
  int32_t loop = -1;
  bool gives_reference = false;  // Its result is a cell, an object or None.
  uint8_t whole_fields = 0;      // Bit i says that field i holds a whole or non-finite number.
  // A specialised opcode that does the same with these operands, and runs in its place.
  std::optional<Opcode> specialized;
};

struct LambdaFacts;

struct Function {
  std::string name;  // Empty for the top level.
  SourceSpan span;   // The name in its `def`.
  int32_t entry = 0;
  int32_t length = 0;         // In instructions. 0 if it is only ever inlined.
  int32_t arity = 0;          // Callers pass every argument, defaults included.
  int32_t stack_size = 0;     // In registers, with those of the functions that it calls.
  int32_t work = 0;           // The steps that a call counts, beside those of its loops.
  bool is_lambda = false;     // Errors in it are reported as part of the function around it.
  bool is_process = false;    // It is named in a `spawn` or `arrivals`.
  bool is_endless = false;    // It enters a `while True` with no way out, as sources do.
  bool returns_dict = false;  // As an output, it gives a metric for each key.
  bool is_fixed = false;      // As an output, it returns the same in every replication.
  // It lies on a cycle of calls. The functions of a cycle take turns in one frame: CallInCycle
  // moves the caller's registers to the heap, and ReturnInCycle brings them back.
  bool is_recursive = false;
  // It only calls a recursive function of the same name, to start that as a process or an output.
  bool is_wrapper = false;
  // It may wait, or act on processes, so the VM refuses to call it as a method. See RecordType.
  bool needs_process = false;
  std::shared_ptr<const LambdaFacts> facts;  // Null unless it is the lambda of a blocking call.
};

// The first value of a static. A list is frozen. Lists and strings are shared by all replications.
struct NoneConstant {};
struct UnassignedConstant {};
// A member of an enum. It is frozen, so that a parameter can refer to it.
struct MemberConstant {
  int32_t record = 0;
  std::string name;
  std::variant<double, std::string> value;
};
using StaticValue = std::variant<double, NoneConstant, UnassignedConstant,
                                 std::shared_ptr<const NumberList>, std::string, MemberConstant>;

struct Static {
  StaticValue value;
  bool is_global = false;  // Else it is a constant.
};

// Text with a gap for a value after each piece but the last.
struct Format {
  std::vector<std::string> pieces;
  std::vector<std::string> specs;  // For each gap, what followed the colon in the f-string.
  std::vector<bool> is_repr;  // For each gap, whether it has `!r`. It may be empty if none has.
};

// A class, or something else that is held as a cell of named fields.
struct RecordType {
  enum class Kind {
    kDataclass,  // Or a `@record`. Two are equal if their compared fields are.
    kPlain,      // Each is equal only to itself.
    kEnum,       // Its fields are `name` and `value`. Each member is made once.
    kFunction,   // A named function, or a bound method, whose compared field is its object.
    kInternal,   // A closure, or the box of a variable that a closure shares.
  };

  bool is_compared_by_fields() const { return kind == Kind::kDataclass || kind == Kind::kFunction; }
  bool is_function() const { return kind >= Kind::kFunction; }

  std::string name;
  // In the order in which they are first assigned. One that has not been holds Unassigned.
  std::vector<std::string> fields;
  Kind kind = Kind::kDataclass;

  // For a dataclass: the fields that it prints, and those that it compares and hashes, in order.
  std::vector<int32_t> shown_fields;
  std::vector<int32_t> compared_fields;
  bool is_ordered = false;

  // The class's `__lt__`, `__eq__`, `__str__` and `__repr__`, where the VM may need them: for an
  // object within a list, say. Each is a callback that takes the object, and any other operand.
  // The first two return a number. Unlike other callbacks, they may change variables and cells.
  int32_t less = kNoFunction;
  int32_t equals = kNoFunction;
  int32_t str = kNoFunction;
  int32_t repr = kNoFunction;
};

// The members of an IntEnum are plain numbers. This gives their names back, for a dict's keys.
struct NumberNames {
  std::vector<std::pair<double, std::string>> members;
  std::vector<int32_t> of_items;  // For keys that are tuples: each is in Program::int_enums, or -1.
};

// A top-level variable from which objects can take their names.
struct PathRoot {
  std::string name;  // With its module's, as in `wards.north`.
  Operand global = 0;
};

// A call of Resource, Tally or the like.
struct ObjectDeclaration {
  bool report = true;
  int32_t columns = -1;  // Of a Log: an index into Program::log_columns.
};

// A keyword that some call of a Log's `add` has.
struct ColumnDeclaration {
  std::string name;
  bool is_text = false;  // Some call gives it something other than a number or None.
};

// A call that draws.
struct DrawSite {
  int32_t stream = 0;  // Sites with the same `stream=` and distribution have the same index.
  // If it is not empty, a SelectStream comes before each draw, and `stream` is not used.
  std::string keyed_distribution;
};

struct Program {
  std::vector<Instruction> code;
  std::vector<InstructionInfo> info;  // One for each instruction.
  std::vector<Handler> handlers;
  std::vector<InlinedCall> inlined_calls;
  std::vector<Loop> loops;
  std::vector<Function> functions;  // The top level is the first.
  std::vector<int32_t> outputs;     // Functions, in the order of the text.
  std::vector<Static> statics;
  std::vector<ParameterInfo> parameters;
  std::vector<ObjectDeclaration> declarations;
  std::vector<std::vector<ColumnDeclaration>> log_columns;
  std::vector<RecordType> records;
  std::vector<NumberNames> int_enums;
  std::vector<PathRoot> path_roots;  // In the order in which they are first assigned.
  std::vector<DrawSite> sites;
  std::vector<uint64_t> stream_keys;  // From SiteKey.
  std::vector<Format> formats;
  std::vector<std::string> texts;
  std::vector<std::string> module_files;  // For messages, by SourceSpan::file - 1. It may be empty.
  std::optional<ModelClock> clock;
  bool processes_read_statistics = false;  // Such as `tally.mean`, which the warm-up resets.
  // A loop that is sure to be entered and to keep time moving for ever, if there is one.
  SourceSpan perpetual_loop;
  Revisions revisions = 0;  // Those that could alter its outcomes.
  // Those in its code before it was optimised. The VM sets objects up by what the model may do to
  // them, and that must not depend on the optimiser.
  std::bitset<kOpcodeCount> opcodes;
};

// The first register of its run, which it must have.
inline Operand RunOf(const Instruction& instruction) {
  return instruction.*kInstructionFields[SignatureOf(instruction.opcode).find('r')];
}

// The functions that record types name as their special methods, each once.
std::vector<int32_t> MethodsOf(const Program& program);

// By static: whether any function but the top level assigns it.
std::vector<bool> FindGlobalsThatFunctionsSet(const Program& program);

// The operand's value, if it is a constant number.
inline std::optional<double> ConstantOf(const Program& program, Operand operand) {
  if (operand >= 0 || program.statics[~operand].is_global) return std::nullopt;
  const double* const number = std::get_if<double>(&program.statics[~operand].value);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_BYTECODE_PROGRAM_H_

#include "engine/bytecode/verifier.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/lambda_facts.h"
#include "engine/diagnostics/internal_error.h"

namespace manyrun::language {
namespace {

class FunctionVerifier {
 public:
  FunctionVerifier(const Program& program, int32_t index)
      : program_(program), index_(index), function_(program.functions[index]) {}

  void Run() {
    span_ = function_.span;
    const int64_t end = int64_t{function_.entry} + function_.length;
    Require(function_.entry >= 0 && function_.length > 0 && end <= std::ssize(program_.code),
            "a function lies outside the code");
    CheckRegisters(0, function_.arity);
    Require(!function_.is_recursive || !function_.is_process, "a process has no return address");
    for (position_ = function_.entry; position_ < end; ++position_) {
      const Instruction& instruction = program_.code[position_];
      CheckInfo(program_.info[position_]);
      CheckOperands(instruction);
      CheckIntegers(instruction);
    }
    Require(!FallsThrough(program_.code[end - 1].opcode), "control runs off the end of a function");
  }

 private:
  void Require(bool holds, const char* fault) const {
    if (!holds) throw InternalError(fault, span_);
  }

  template <typename Entry>
  const Entry& At(const std::vector<Entry>& table, int32_t index) const {
    Require(index >= 0 && std::cmp_less(index, table.size()), "an index lies outside its table");
    return table[index];
  }

  void CheckRegisters(int64_t first, int64_t count) const {
    Require(first >= 0 && count >= 0 && first + count <= function_.stack_size,
            "a register lies outside its frame");
  }

  void CheckTarget(int64_t position) const {
    Require(position >= function_.entry && position - function_.entry < function_.length,
            "a jump leaves its function");
  }

  void CheckInfo(const InstructionInfo& info) {
    span_ = info.span;
    Require(info.function == index_, "an instruction belongs to another function");
    if (info.inlined_call != -1) At(program_.inlined_calls, info.inlined_call);
    if (info.loop != -1) {
      const Loop& loop = At(program_.loops, info.loop);
      CheckTarget(loop.head);
      CheckTarget(loop.end);
      Require(loop.head <= position_ && position_ <= loop.end && loop.outer < info.loop,
              "an instruction lies outside its loop");
    }
    if (info.handler == -1) return;
    const Handler& handler = At(program_.handlers, info.handler);
    CheckTarget(handler.entry);
    Require(handler.entry > position_, "a handler comes before what it covers");
    CheckRegisters(handler.exception, kExceptionRegisters);
  }

  // What the signature says.
  void CheckOperands(const Instruction& instruction) {
    using enum Opcode;
    const Opcode opcode = instruction.opcode;
    const std::string_view signature = SignatureOf(opcode);
    for (size_t i = 0; i < signature.size(); ++i) {
      const int32_t field = instruction.*kInstructionFields[i];
      const char letter = signature[i];
      if (letter == 'w' || letter == 's') {
        CheckRegisters(field, ResultWidth(opcode));
        if (letter == 's')
          iterators_[field] = opcode == kStartRange  ? kForRange
                              : opcode == kStartList ? kForList
                                                     : kForDict;
      } else if (letter == 't') {
        Require(iterators_.contains(field) &&
                    iterators_.at(field) == (opcode == kDictValue ? kForDict : opcode),
                "a loop has no start");
      } else if (IsValueField(letter)) {
        field >= 0 ? CheckRegisters(field, 1) : static_cast<void>(At(program_.statics, ~field));
      } else if (letter == 'g') {
        Require(At(program_.statics, ~field).is_global, "a constant is assigned");
      } else if (letter == 'j') {
        CheckJump(instruction);
      } else if (letter == 'F') {
        CheckCallee(instruction, field);
      } else {
        CheckIndex(instruction, letter, field);
      }
    }
  }

  void CheckJump(const Instruction& jump) const {
    CheckTarget(int64_t{position_} + jump.to);
    if (jump.opcode != Opcode::kLoop) return Require(jump.to > 0, "a loop does not count its work");
    Require(jump.to <= 0, "a loop jumps forwards");
    Require(jump.a > 0, "a loop does not count its work");
    const Loop& loop = At(program_.loops, program_.info[position_].loop);
    Require(loop.end == position_ && loop.head == position_ + jump.to, "a loop is not as recorded");
  }

  void CheckCallee(const Instruction& instruction, int32_t index) const {
    if (index == kNoFunction && Has(instruction.opcode, trait::kGets)) return;
    const Function& callee = Callee(index);
    if (instruction.opcode == Opcode::kCallInCycle) {
      Require(function_.is_recursive && callee.is_recursive, "a call is on no cycle");
      CheckRegisters(0, callee.stack_size);
      return CheckRegisters(RunOf(instruction), callee.arity);
    }
    if (OpensFrame(instruction.opcode)) {
      // The callee's frame is smaller than the caller's, so such a call cannot be on a cycle.
      return CheckRegisters(int64_t{RunOf(instruction)} - 1, int64_t{1} + callee.stack_size);
    }
    Require(callee.is_process, "what is spawned is not a process");
    CheckRegisters(RunOf(instruction), callee.arity);
  }

  void CheckIndex(const Instruction& instruction, char letter, int32_t index) const {
    if (letter == 'S') {
      const DrawSite& site = At(program_.sites, index);
      if (site.keyed_distribution.empty()) {
        Require(instruction.opcode != Opcode::kSelectStream, "a site takes no key");
        At(program_.stream_keys, site.stream);
      }
    }
    if (letter == 'P') At(program_.parameters, index);
    if (letter == 'D') At(program_.declarations, index);
    if (letter == 'T') At(program_.texts, index);
    if (letter == 'M') {
      CheckRegisters(RunOf(instruction), std::ssize(At(program_.formats, index).specs));
    }
  }

  // What the plain integers of a signature stand for, and the runs whose length they give.
  void CheckIntegers(const Instruction& instruction) const {
    using enum Opcode;
    const auto [opcode, to, a, b, c, d, e, code] = instruction;
    switch (opcode) {
      case kNewCell:
        if (c != kListShape && c != kTupleShape) {
          Require(std::ssize(At(program_.records, c - kFirstRecordShape).fields) == b,
                  "a record lacks a field");
        }
        return CheckRegisters(a, b);
      case kNewDict:
        if (b != -1) At(program_.int_enums, b);
        return Require(a == kDictShape || a == kSetShape, "a dict has another shape");
      case kReturn:
      case kReturnInCycle:
      case kEndCallback:
        return Require(function_.is_recursive == (opcode == kReturnInCycle),
                       "a function has the wrong kind of return");
      case kReraise:
        return CheckRegisters(a, kExceptionRegisters);
      case kGetField:
      case kSetField:
        return Require(b >= 0, "a field does not exist");
      case kWatch:
        Require(d >= 0 && d <= kNoteSlots, "a slot does not exist");
        return Require(c >= 0 && std::cmp_less(c, kOpcodeCount), "an opcode does not exist");
      case kNote:
        return Require(b >= 0 && b < kNoteSlots, "a slot does not exist");
      default:
        return;
    }
  }

  const Function& Callee(int32_t index) const {
    const Function& callee = At(program_.functions, index);
    Require(callee.length > 0, "a function that is called has no code");
    return callee;
  }

  const Program& program_;
  const int32_t index_;
  const Function& function_;
  int32_t position_ = 0;
  SourceSpan span_;
  // By first register: the opcode that can advance the iterator that was last started there.
  absl::flat_hash_map<Operand, Opcode> iterators_;
};

// The VM calls these on a record of their own, with the operands in its first registers.
void VerifyMethods(const Program& program) {
  for (const int32_t index : MethodsOf(program)) {
    if (index < 0 || index >= std::ssize(program.functions)) {
      throw InternalError("a class's method does not exist");
    }
    const Function& method = program.functions[index];
    const auto returns = [](const Instruction& each) { return IsReturn(each.opcode); };
    if (method.length == 0 || method.arity < 1 || method.arity > 2 ||
        std::ranges::any_of(std::span(program.code).subspan(method.entry, method.length),
                            returns)) {
      throw InternalError("a class's method is not a callback", method.span);
    }
  }
}

}  // namespace

void Verify(const Program& program) {
  if (program.info.size() != program.code.size()) throw InternalError("code lacks its places");
  for (const Handler& handler : program.handlers) {
    if (handler.entry < 0 || handler.entry >= std::ssize(program.code)) {
      throw InternalError("a handler lies outside the code");
    }
  }
  for (int32_t index = 0; index < std::ssize(program.functions); ++index) {
    const bool is_only_inlined = index != 0 && program.functions[index].length == 0;
    if (!is_only_inlined) FunctionVerifier(program, index).Run();
  }
  VerifyMethods(program);
}

}  // namespace manyrun::language

#include "engine/bytecode/verifier.h"

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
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
    for (position_ = function_.entry; position_ < end; ++position_) {
      const Instruction& instruction = program_.code[position_];
      CheckInfo(program_.info[position_]);
      CheckOperands(instruction);
      CheckTablesAndRuns(instruction);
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
    if (info.handler == -1) return;
    const Handler& handler = At(program_.handlers, info.handler);
    CheckTarget(handler.entry);
    Require(handler.entry > position_, "a handler comes before what it covers");
    CheckRegisters(handler.exception, kExceptionRegisters);
  }

  // What the signature says.
  void CheckOperands(const Instruction& instruction) const {
    using enum Opcode;
    const Opcode opcode = instruction.opcode;
    const std::string_view signature = SignatureOf(opcode);
    for (size_t i = 0; i < signature.size(); ++i) {
      const int32_t field = instruction.*kInstructionFields[i];
      if (signature[i] == 'w' || (IsValueField(signature[i]) && field >= 0)) {
        CheckRegisters(field, 1);
      } else if (IsValueField(signature[i])) {
        At(program_.statics, ~field);
      } else if (signature[i] == 'g') {
        Require(At(program_.statics, ~field).is_global, "a constant is assigned");
      } else if (signature[i] == 'j') {
        CheckTarget(int64_t{position_} + field);
        const bool counts_work = opcode == kLoop || opcode == kForRange || opcode == kForList;
        const bool is_no_fragment = opcode == kStoreGet && field == 0;
        Require(field > 0 || counts_work || is_no_fragment, "a loop does not count its work");
        Require(field <= 0 || opcode != kLoop, "a loop jumps forwards");
      }
    }
  }

  // What each `i` and `r` of the signature stands for.
  void CheckTablesAndRuns(const Instruction& instruction) {
    using enum Opcode;
    const auto [opcode, to, a, b, c, d, e, code] = instruction;
    switch (opcode) {
      case kStartRange:
      case kStartList:
        CheckRegisters(a, opcode == kStartRange ? 3 : 2);
        walks_[a] = opcode == kStartRange ? kForRange : kForList;
        return;
      case kForRange:
      case kForList:
        return Require(walks_.contains(a) && walks_[a] == opcode, "a loop has no start");
      case kCall:
        // The callee's frame is smaller than the caller's, so this rules out recursion too.
        return CheckRegisters(int64_t{b} - 1, int64_t{1} + Callee(a).stack_size);
      case kArrivals:
        At(program_.sites, e);
        [[fallthrough]];
      case kSpawn:
      case kSpawnWithHandle:
        Require(Callee(a).is_process, "what is spawned is not a process");
        return CheckRegisters(b, Callee(a).arity);
      case kFail:
      case kPrint:
      case kMetric:
        return CheckRegisters(b, std::ssize(At(program_.formats, a).specs));
      case kNewCell:
        if (c != kListShape && c != kTupleShape) {
          Require(std::ssize(At(program_.records, c - kFirstRecordShape).fields) == b,
                  "a record lacks a field");
        }
        return CheckRegisters(a, b);
      case kReraise:
        return CheckRegisters(a, kExceptionRegisters);
      case kStoreGet:
        return CheckRegisters(e, c != 0 || d != 0 ? 1 : 0);
      case kGetField:
      case kSetField:
        return Require(b >= 0, "a field does not exist");
      case kCheckAssigned:
      case kNameObjects:
        At(program_.texts, b);
        return;
      case kParameter:
      case kDefaultParameter:
        At(program_.parameters, a);
        return;
      case kNewResource:
      case kNewContainer:
      case kNewStore:
      case kNewSignal:
      case kNewTally:
      case kNewCounter:
      case kNewLevel:
        At(program_.declarations, a);
        return;
#define MANYRUN_CASE(name, ...) case k##name:
        MANYRUN_DRAW_OPCODES(MANYRUN_CASE)
#undef MANYRUN_CASE
      case kChoice:
        At(program_.stream_keys, At(program_.sites, a).stream);
        return;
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
  // By first register: the instruction that can carry on with the walk last started there.
  absl::flat_hash_map<Operand, Opcode> walks_;
};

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
}

}  // namespace manyrun::language

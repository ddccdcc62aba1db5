#ifndef MANYRUN_ENGINE_VM_RUNTIME_PROGRAM_IMAGE_H_
#define MANYRUN_ENGINE_VM_RUNTIME_PROGRAM_IMAGE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/program.h"
#include "engine/process/value.h"
#include "engine/vm/values/frozen_cells.h"
#include "engine/vm/values/string_table.h"

namespace manyrun {
struct Process;
}  // namespace manyrun

namespace manyrun::vm {

class ParameterPool;
class Runtime;

// A program in the form that the VM runs. It is immutable but for its pool, so all the machines
// that run it share one.
class ProgramImage {
 public:
  // Runs `first`, and whatever follows it, until vm.exit is set.
  virtual void Run(Runtime& vm, Process& first) const = 0;

  const Program& program() const { return *program_; }

  // The initial values of the statics, in reverse order, because their operands are negative
  // offsets from the end.
  const std::vector<Value>& statics() const { return statics_; }
  const std::vector<Operand>& globals() const { return globals_; }
  const StringTable& constant_strings() const { return constant_strings_; }
  // The member of the enum that is Program::records[record].
  Value MemberOf(int32_t record, const std::string& name) const;
  ParameterPool& parameter_pool() const { return *parameter_pool_; }  // Thread-safe.

  bool Uses(Opcode opcode) const { return program_->opcodes[static_cast<size_t>(opcode)]; }
  template <typename Predicate>
  bool UsesAny(Predicate is_wanted) const {
    for (uint32_t i = 0; i < kOpcodeCount; ++i) {
      if (program_->opcodes[i] && is_wanted(Opcode{i})) return true;
    }
    return false;
  }
  // If this is false, the static keeps the value that it has once the top level has run.
  bool IsSetByFunctions(Operand operand) const { return set_by_functions_[~operand]; }

  std::span<const Instruction> code() const { return code_; }
  const Instruction* At(int32_t index) const { return &code_[index]; }
  const Instruction* EntryOf(const Function& function) const { return At(function.entry); }
  const InstructionInfo& InfoOf(const Instruction* instruction) const {
    return program_->info[instruction - code_.data()];
  }

  // The opcode that the compiler wrote, before any specialised form replaced it.
  Opcode OpcodeOf(const Instruction* instruction) const {
    return program_->code[instruction - code_.data()].opcode;
  }

 protected:
  explicit ProgramImage(std::shared_ptr<const Program> program);
  ~ProgramImage() = default;

  // For the back end that sets the `code` of each instruction.
  std::span<Instruction> code_to_link() { return code_; }

 private:
  Value AddMember(const MemberConstant& member);

  std::shared_ptr<const Program> program_;
  std::vector<Instruction> code_;  // The program's code, with the specialised forms put in.
  FrozenCells constant_cells_;
  absl::flat_hash_map<std::pair<int32_t, std::string>, Value> members_;
  const std::shared_ptr<ParameterPool> parameter_pool_;
  StringTable constant_strings_;
  std::vector<Value> statics_;
  std::vector<Operand> globals_;
  std::vector<bool> set_by_functions_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_PROGRAM_IMAGE_H_

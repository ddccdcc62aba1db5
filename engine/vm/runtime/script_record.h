#ifndef MANYRUN_ENGINE_VM_RUNTIME_SCRIPT_RECORD_H_
#define MANYRUN_ENGINE_VM_RUNTIME_SCRIPT_RECORD_H_

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <span>

#include "engine/bytecode/program.h"
#include "engine/process/process.h"
#include "engine/process/value.h"

namespace manyrun::vm {

// The record of a process that no metric counts and no event wakes. One runs the top level and the
// outputs, and others run the methods that the VM calls.
class ScriptRecord {
 public:
  explicit ScriptRecord(size_t registers)
      : registers_(registers), memory_(std::make_unique<std::byte[]>(bytes())) {}

  size_t bytes() const { return sizeof(Process) + registers_ * sizeof(Value); }
  Process& process() { return *reinterpret_cast<Process*>(memory_.get()); }
  std::span<Value> registers() { return {process().registers(), registers_}; }

  // Forgets the values of an earlier replication.
  void Clear() { std::ranges::fill(registers(), Value(0.0)); }

  Process& Start(const Instruction* entry) {
    Process& script = *new (memory_.get()) Process{};
    script.state = Actor::State::kRunning;
    script.flags = Process::kScript;
    script.frame = script.SlotOf(script.registers());
    script.resume = entry;
    return script;
  }

 private:
  size_t registers_;
  std::unique_ptr<std::byte[]> memory_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_SCRIPT_RECORD_H_

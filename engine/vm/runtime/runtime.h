#ifndef MANYRUN_ENGINE_VM_RUNTIME_RUNTIME_H_
#define MANYRUN_ENGINE_VM_RUNTIME_RUNTIME_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "engine/bytecode/declared_limits.h"
#include "engine/bytecode/program.h"
#include "engine/objects/resource.h"
#include "engine/objects/world.h"
#include "engine/process/evaluator.h"
#include "engine/process/process.h"
#include "engine/process/process_type.h"
#include "engine/vm/runtime/binding.h"
#include "engine/vm/runtime/draws.h"
#include "engine/vm/runtime/jit_code.h"
#include "engine/vm/runtime/object_factory.h"
#include "engine/vm/runtime/program_image.h"
#include "engine/vm/runtime/script_record.h"
#include "engine/vm/values/cell_operations.h"
#include "engine/vm/values/heap.h"
#include "engine/vm/values/string_operations.h"
#include "engine/vm/values/value_context.h"

namespace manyrun::vm {

class Profiler;

// Why instructions have stopped running.
struct Exit {
  enum Reason { kSliceExpired, kEventsEnded, kScriptEnded, kCallbackEnded };

  Reason reason;
  Process* unfinished = nullptr;  // The process that was running, if any.
};

// What the Note instructions of the latest condition have noted. See ConditionInputs.
struct Notes {
  uint64_t filled = 0;  // A bit for each slot.
  std::array<Value, 64> values;
};

// A `get` that is applying its `where` and `key` to one item after another. Machine code goes on
// from one lambda to the next by itself, for as long as their results are plain.
struct ItemScan {
  // A lambda, and how to call it.
  struct Stage {
    const void* code;  // Null if the get has no such lambda.
    int64_t work;
    int32_t function;
    uint8_t watcher;
  };

  StoreItems::Item* item = nullptr;  // The one in hand, or null if there is no scan.
  const StoreItems::Item* end = nullptr;
  StoreItems::Item* best = nullptr;
  Value best_key{0.0};  // A root for the collector.
  Stage first = {};     // The `where`, or else the `key`.
  Stage key = {};
  int32_t running = kNoFunction;  // Which of the two.
};

// All the mutable state of a replication, which the instructions work on. Machine owns one.
class Runtime {
 public:
  explicit Runtime(const ProgramImage& image);

  // `binding` must last as long as the replication. If it has no layout, this run is a survey.
  void Reset(const Binding& binding, const RunSettings& settings, uint64_t replication,
             Evaluator& evaluator, const TraceSink* sink, const Rehearsal* rehearsal = nullptr);

  // Prepares a script: the top level or an output, run as a process that no metric counts.
  Process& StartScript(const Function& function) { return script_.Start(image.EntryOf(function)); }

  // Forgets what a script that failed has left in registers, where machine code may differ from the
  // interpreter.
  void ClearScripts();

  // The record for a method that is called while `depth` others are under way.
  ScriptRecord& MethodRecord(size_t depth);

  ProcessScheduler& scheduler() { return world.scheduler(); }
  WorkCounter& work() { return world.scheduler().work(); }
  const Program& program() const { return image.program(); }

  double Now() const { return *now_; }

  // Outputs see the end of the window, which may be later than the last event.
  void StartOutputs() {
    in_output = true;
    now_ = &world.recorder().window().end;
  }

  // Indexed by an operand, which is negative.
  Value* statics() { return statics_.data() + statics_.size(); }
  uint8_t* static_watchers() { return static_watchers_.data() + static_watchers_.size(); }

  World world;  // First, so that it has the same address as the Runtime.
  const ProgramImage& image;
  const Binding* binding = nullptr;
  Heap heap;
  ValueContext values;
  CellOperations cells;
  StringOperations strings;
  Draws draws;
  ObjectFactory objects;
  std::vector<ProcessType*> type_of_function;  // Null for a function that is never spawned.
  JitContext jit;
  Process halt = {};  // A dummy: switching to it stops the instructions, for the reason in `exit`.
  Exit exit = {};
  bool in_output = false;
  uint8_t watcher = 0;            // The Watcher for what the running callback reads, or 0.
  Process* evaluating = nullptr;  // The record on which a callback or method is running, if any.
  Value script_result;
  Value callback_result;
  ItemScan scan;
  std::deque<std::pair<int32_t, BoundParameter>> defaults;  // Those that a survey has settled.
  std::vector<DeclaredLimits> declared_limits;              // Those that a survey has passed.
  bool refuses_parameter = false;  // The error in flight is the experiment's, not the model's.
  std::vector<Resource::Option> seize_options;  // Scratch space for SeizeAny.
  Store::BatchSize batch_size = {};             // Of the StoreGetBatch that comes next.
  Profiler* profiler = nullptr;                 // Null unless the image is linked for profiling.
  Notes notes;

 private:
  friend struct manyrun::FieldsForMachineCode;

  Heap::Hooks HeapHooks();
  void MarkRoots();

  const double* now_ = nullptr;
  std::vector<Value> statics_;
  std::vector<uint8_t> static_watchers_;
  std::deque<ProcessType> types_;
  std::vector<ProcessType*> reporting_types_;  // The first of each name.
  ScriptRecord script_;
  size_t method_registers_ = 0;
  std::deque<ScriptRecord> method_records_;
};

inline const Instruction* ResumePoint(const Process& process) {
  return static_cast<const Instruction*>(process.resume);
}

inline Value* FrameOf(Process& process) { return process.At(process.frame); }

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_RUNTIME_H_

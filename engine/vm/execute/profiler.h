// Shares out a replication's work among the lines of its model.
//
// The interpreter reports each instruction before it runs. The instruction's line gets one step,
// and whatever the WorkCounter counts until the next report, such as the items of a scan. What is
// counted between processes goes to the line at which the next one was waiting.
//
// A loop or call counts a lump sum for all the instructions of its body, even those that do not
// run. Those sums are left out, since the instructions are counted on their own lines. So the total
// is close to Outcome::steps, but not equal to it.

#ifndef MANYRUN_ENGINE_VM_EXECUTE_PROFILER_H_
#define MANYRUN_ENGINE_VM_EXECUTE_PROFILER_H_

#include <cstdint>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/process/process.h"
#include "engine/process/work_counter.h"
#include "engine/replication/line_work.h"
#include "engine/vm/runtime/call_stack.h"
#include "engine/vm/runtime/program_image.h"

namespace manyrun::vm {

class Profiler {
 public:
  // While it lasts, a callback runs in the middle of another instruction or of an event.
  class CallbackScope {
   public:
    CallbackScope(Profiler& profiler, const Instruction* first);
    CallbackScope(const CallbackScope&) = delete;
    CallbackScope& operator=(const CallbackScope&) = delete;
    ~CallbackScope();

   private:
    Profiler& profiler_;
    int64_t* const outer_payer_;
  };

  // Files after the first `own_modules` modules are the library's, whose work goes to its callers.
  Profiler(const ProgramImage& image, const WorkCounter& work, int own_modules);

  // Call it once the WorkCounter has been reset.
  void Reset();

  // The instruction is about to run.
  void Step(Process& process, const Instruction* pc, Value* frame);
  // The running process has blocked or ended.
  void EndTurn();
  // What has been counted since the last turn belongs to no line.
  void SetAside();

  WorkByLine Lines() const;

 private:
  struct Place {
    SourceLine line;
    bool is_own = false;  // Else it is the library's, in a function that was not inlined.
    int64_t steps = 0;
    int64_t runs = 0;
    int64_t events = 0;  // How often a process carried on from here.
  };

  Place& PlaceOf(const Instruction* pc) { return places_[pc - image_.At(0)]; }
  Place& PlaceToCharge(Process& process, Activation at);
  const Instruction* WaitBefore(const Instruction* pc) const;
  void Settle();

  const ProgramImage& image_;
  const WorkCounter& work_;
  // One for each instruction, and then one for each function's `def`.
  std::vector<Place> places_;
  int64_t* payer_ = nullptr;  // What the work in progress is added to. Null between turns.
  int64_t settled_ = 0;       // How much of the WorkCounter's count has been shared out.
  int64_t lump_sums_ = 0;
  int64_t unplaced_ = 0;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_PROFILER_H_

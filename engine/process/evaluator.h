#ifndef MANYRUN_ENGINE_PROCESS_EVALUATOR_H_
#define MANYRUN_ENGINE_PROCESS_EVALUATOR_H_

#include <span>

#include "engine/process/process.h"
#include "engine/process/store_items.h"

namespace manyrun {

struct ConditionSignature;

// Callbacks into whatever runs the model's code, so that this folder need not depend on the VM.
// Each is about the call that the process is making, or is blocked in.
class Evaluator {
 public:
  // Evaluates the condition of a `wait_until`, and records its reads in the Subscriptions.
  virtual bool ConditionHolds(Process& process) = 0;

  // For the condition that has just been false. Null if it is like no other.
  virtual const ConditionSignature* SignatureOf(const Process& process) = 0;

  // Several waiters read this input of the condition from one place, so it is not their own.
  virtual void NoteSharedInput(const Process& process, int input) = 0;

  // Applies the `where` and `key` of a get to a range of items. Returns the chosen one, or null.
  virtual StoreItems::Item* Select(Process& process, StoreItems::Item* first,
                                   const StoreItems::Item* end) = 0;

  // Makes the result of a get that gives several values. It may collect garbage.
  virtual Value Gather(Process& process, std::span<const Value> values) = 0;

  virtual int LineOf(const Process& process) const = 0;
  virtual int FileOf(const Process& process) const = 0;  // As SourceSpan::file numbers them.

 protected:
  ~Evaluator() = default;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_EVALUATOR_H_

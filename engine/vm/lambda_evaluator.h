#ifndef MANYRUN_ENGINE_VM_LAMBDA_EVALUATOR_H_
#define MANYRUN_ENGINE_VM_LAMBDA_EVALUATOR_H_

#include "engine/process/evaluator.h"
#include "engine/process/value.h"

namespace manyrun::vm {

class Runtime;

// Runs the lambdas of blocking calls, for the objects that they wait on.
class LambdaEvaluator final : public Evaluator {
 public:
  explicit LambdaEvaluator(Runtime& vm) : vm_(vm) {}

  void Reset() { best_key_ = Value(0.0); }

  // Of a selection in progress. The collector must keep it.
  Value best_key() const { return best_key_; }

  bool ConditionHolds(Process& process) override;
  StoreItems::Item* Select(Process& process, StoreItems::Item* first,
                           const StoreItems::Item* end) override;
  int LineOf(const Process& process) const override;

 private:
  Runtime& vm_;
  Value best_key_{0.0};
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_LAMBDA_EVALUATOR_H_

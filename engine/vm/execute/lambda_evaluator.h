#ifndef MANYRUN_ENGINE_VM_EXECUTE_LAMBDA_EVALUATOR_H_
#define MANYRUN_ENGINE_VM_EXECUTE_LAMBDA_EVALUATOR_H_

#include "engine/process/evaluator.h"

namespace manyrun::vm {

class Runtime;

// Runs the lambdas of blocking calls, for the objects that they wait on.
class LambdaEvaluator final : public Evaluator {
 public:
  explicit LambdaEvaluator(Runtime& vm) : vm_(vm) {}

  bool ConditionHolds(Process& process) override;
  StoreItems::Item* Select(Process& process, StoreItems::Item* first,
                           const StoreItems::Item* end) override;
  Value Gather(Process& process, std::span<const Value> values) override;
  int LineOf(const Process& process) const override;
  int FileOf(const Process& process) const override;

 private:
  Runtime& vm_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_LAMBDA_EVALUATOR_H_

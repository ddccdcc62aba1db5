#ifndef MANYRUN_ENGINE_VM_EXECUTE_LAMBDA_EVALUATOR_H_
#define MANYRUN_ENGINE_VM_EXECUTE_LAMBDA_EVALUATOR_H_

#include "engine/process/evaluator.h"
#include "engine/vm/execute/condition_signer.h"

namespace manyrun::vm {

class Runtime;

// Runs the lambdas of blocking calls, for the objects that they wait on.
class LambdaEvaluator final : public Evaluator {
 public:
  explicit LambdaEvaluator(Runtime& vm) : vm_(vm), signer_(vm) {}

  // To be called for each replication.
  void Reset() { signer_.Reset(); }

  bool ConditionHolds(Process& process) override;
  const ConditionSignature* SignatureOf(const Process& process) override;
  void NoteSharedInput(const Process& process, int input) override;
  StoreItems::Item* Select(Process& process, StoreItems::Item* first,
                           const StoreItems::Item* end) override;
  bool PlanIndex(Process& process, IndexPlan& plan) override;
  IndexLabel LabelItem(Process& process, const IndexPlan& plan, Value item) override;
  IndexLabel LabelGet(Process& process, const IndexPlan& plan) override;
  Value Gather(Process& process, std::span<const Value> values) override;
  int LineOf(const Process& process) const override;
  int FileOf(const Process& process) const override;

 private:
  Runtime& vm_;
  ConditionSigner signer_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_LAMBDA_EVALUATOR_H_

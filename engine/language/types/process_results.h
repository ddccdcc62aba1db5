#ifndef MANYRUN_ENGINE_LANGUAGE_TYPES_PROCESS_RESULTS_H_
#define MANYRUN_ENGINE_LANGUAGE_TYPES_PROCESS_RESULTS_H_

#include <optional>
#include <vector>

#include "engine/language/syntax/syntax.h"
#include "engine/language/types/type_solver.h"
#include "engine/language/types/types.h"

namespace manyrun::language {

// Finds the type of what `join` returns. The type of a handle says which functions its process may
// run, so their results need agree only if one `join` uses them. In a model that uses the result of
// no `join`, all handles have one type.
class ProcessResults {
 public:
  // The tree must be resolved. The last two must outlive it.
  ProcessResults(const SyntaxTree& tree, TypeTable& types, TypeSolver& solver);

  bool are_read() const { return are_read_; }

  // To be called for each target of a `spawn` or `arrivals`.
  void AddStart(const Expr& call, const Target& target);

  // The type of a handle that may be that of any process.
  TypeId AnyProcess();

  // The types of calls of built-ins: one that gives a handle, and `join`.
  TypeId OfHandle(const Expr& call);
  TypeId OfJoin(const Expr& call);

 private:
  TypeId AnyResult();
  void AddToAnyResult(const Definition& function);

  TypeTable& types_;
  TypeSolver& solver_;
  const bool are_read_;
  std::vector<const Definition*> started_;
  std::optional<TypeId> any_result_;  // Made only if needed, as the results may not agree.
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_TYPES_PROCESS_RESULTS_H_

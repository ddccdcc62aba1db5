#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CHANCE_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CHANCE_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/check/types.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Follows the top level, statement by statement, to tell what may differ between the replications
// of one scenario. Nothing does until it first draws.
class ChanceTracker {
 public:
  ChanceTracker(const SyntaxTree& tree, const TypeTable& types);

  // To be called before asking about anything within `stmt`.
  void Enter(const Stmt& stmt);

  // The part of `expr` that may differ, or null.
  const Expr* FindVarying(const Expr& expr) const;

  void NoteVarying(const Symbol& global);

  // Ends the top level. The processes that run next may draw, and change what they can reach.
  void Leave() { StartDrawing(); }
  // After that: whether the function returns the same in every replication.
  bool IsFixed(const Symbol& function) const;

 private:
  void StartDrawing();
  bool MayBeChanged(TypeId type);

  const SyntaxTree& tree_;
  const TypeTable& types_;
  bool has_drawn_ = false;
  absl::flat_hash_map<const Definition*, bool> changed_records_;
  // These are indexed by symbol, and cover the globals and the functions.
  std::vector<bool> varies_;
  std::vector<std::vector<const Symbol*>> users_;  // The functions that name it.
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CHANCE_H_

// A taint analysis of the top level: which values may depend on a random draw, and so differ
// between the replications of one scenario. The set of objects and metrics must not.

#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CHANCE_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CHANCE_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/check/types.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Is told of the top level's statements in order. No value varies before the first draw. After it,
// any global that a function may change is assumed to vary.
class ChanceTracker {
 public:
  ChanceTracker(const SyntaxTree& tree, const TypeTable& types);

  // Call this before asking about anything within `stmt`.
  void Enter(const Stmt& stmt);

  // Returns a part of `expr` whose value may vary, or null if none does.
  const Expr* FindVarying(const Expr& expr) const;

  // Marks a global as varying, and with it each function that uses it.
  void NoteVarying(const Symbol& global);

  // Ends the top level. The processes that run next may draw, and change what they can reach.
  void Leave() { StartDrawing(); }
  // Whether the function returns the same value in every replication. Call Leave first.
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
  std::vector<std::vector<const Symbol*>> users_;  // The functions that refer to the symbol.
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CHANCE_H_

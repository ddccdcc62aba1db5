#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CHANCE_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CHANCE_H_

// A taint analysis of the top level: which values may depend on a random draw, and so differ
// between the replications of one scenario. Parameters must not.

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/language/syntax/syntax.h"
#include "engine/language/types/types.h"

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
  bool IsFixed(const Definition& function) const;

 private:
  int VertexOf(const Definition& function) const;
  void StartDrawing();
  bool MayBeChanged(TypeId type);
  void Spread(int vertex);

  const SyntaxTree& tree_;
  const TypeTable& types_;
  bool has_drawn_ = false;
  absl::flat_hash_set<TypeId> unchanged_;
  // These have a vertex for each symbol, then one for each function, and one for special methods.
  std::vector<bool> varies_;
  std::vector<std::vector<int>> users_;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CHANCE_H_

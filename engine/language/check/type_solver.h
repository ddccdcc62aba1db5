// What all the parts of the type checker share.
//
// Types are inferred by unification over the whole model, so a type may still be unknown when the
// checker first needs it: `waiting = []` can take its type from an `append` far below. A check that
// needs only the kind of a type, such as looking up an attribute, is given to WhenKnown. A check
// that needs inference to be over is noted in DeferredChecks. So the order of the text does not
// matter.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_TYPE_SOLVER_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_TYPE_SOLVER_H_

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/language/check/types.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// A place where a value may be None. `origin` says why, unless it is the literal `None`.
struct MaybeNone {
  SourceSpan span;
  TypeId type = 0;
  std::string origin;
  std::string_view hint;
};

// The work left for RunFinalChecks.
struct DeferredChecks {
  std::vector<std::pair<Expr*, TypeId>> awaited;          // Expressions that waited for a type.
  std::vector<const Expr*> members;                       // Uses of attributes and methods.
  std::vector<const Expr*> parameters;                    // Calls of `param`.
  std::vector<std::pair<SourceSpan, TypeId>> ordered;     // Types that `<` or a sort compares.
  std::vector<std::pair<SourceSpan, TypeId>> identities;  // Types that `is` compares.
  std::vector<MaybeNone> nones;
};

// Unifies types, and turns each failure into an error in the modeller's words.
class TypeSolver {
 public:
  TypeSolver(TypeTable& types, Reporter& reporter) : types_(types), reporter_(reporter) {}

  // Unifies, or reports "`subject` must be `wanted`, but this is `found`".
  void Require(SourceSpan span, TypeId found, TypeId wanted, std::string_view subject,
               std::string_view hint = "");

  // Runs `then` when `type` is known. If it never is, `subject` is marked as untyped.
  void WhenKnown(Expr& subject, TypeId type, std::function<void()> then);

  // Reports an error, and returns kErrorType.
  TypeId Refuse(SourceSpan span, std::string_view message, std::string_view hint = "");
  void RefuseTooLarge(SourceSpan span);

  // The type of a None: unknown for now, and in the end one that can be None.
  TypeId NoneType(SourceSpan span, std::string origin = "", std::string_view hint = "");
  TypeId TupleOf(std::vector<TypeId> parts, SourceSpan origin);
  TypeId ListOf(TypeId item, SourceSpan origin) {
    return types_.Make(TypeKind::kList, {item}, origin);
  }
  // The type of the items of `subject`, whose own type is `type`.
  TypeId ItemsOf(Expr& subject, TypeId type);

  TypeKind KindOf(TypeId type) const { return types_.kind(type); }
  TypeTable& types() { return types_; }
  Reporter& reporter() { return reporter_; }
  DeferredChecks& deferred() { return deferred_; }

 private:
  TypeTable& types_;
  Reporter& reporter_;
  DeferredChecks deferred_;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_TYPE_SOLVER_H_

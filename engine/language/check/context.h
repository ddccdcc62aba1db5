#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_CONTEXT_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_CONTEXT_H_

// What all the parts of the type checker share.

#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/check/checker.h"
#include "engine/language/check/instances.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"
#include "engine/language/types/process_results.h"
#include "engine/language/types/type_solver.h"
#include "engine/language/types/types.h"

namespace manyrun::language {

// The work left for RunFinalChecks.
struct DeferredChecks {
  std::vector<std::pair<Expr*, TypeId>> awaited;  // Expressions that waited for a type.
  std::vector<const Expr*> results;               // Calls, and each None that is written out.
  std::vector<const Expr*> assigned_results;
  std::vector<const Expr*> members;  // Attributes that are read or called.
  std::vector<const Expr*> assigned_members;
  std::vector<const Expr*> tested_members;      // Those that are only tested, or not used at all.
  std::vector<const Expr*> mismatched_indices;  // Literals beyond the end of a tuple.
  std::vector<const Expr*> unpacked_tuples;     // Targets.
  std::vector<std::pair<const Expr*, Diagnostic>> misfits;  // Calls that do not suit some class.
  std::vector<std::pair<SourceSpan, TypeId>> keys;          // Of dicts and sets.
  std::vector<std::pair<SourceSpan, TypeId>> identities;    // Types that `is` compares.
  std::vector<std::pair<Definition*, TypeId>> truths;       // Types that a function tests.
  bool tests_classes = false;                               // The model uses `isinstance`.
};

struct ModelCheck {
  ModelCheck(SyntaxTree& tree, TypeTable& types, LibraryLookup library, Reporter& reporter)
      : tree(tree),
        types(types),
        library(library),
        reporter(reporter),
        solver(types, reporter),
        instances(*this),
        results(tree, types, solver) {}

  SyntaxTree& tree;
  TypeTable& types;
  const LibraryLookup library;
  Reporter& reporter;
  TypeSolver solver;
  Instances instances;
  ProcessResults results;
  std::deque<TypeSolver::Action> tasks;    // Such as checking the body of a new instance.
  std::deque<TypeSolver::Action> guesses;  // They run when inference can get no further.
  absl::flat_hash_map<std::pair<const Symbol*, std::string>, Class*> function_names;
  int dispatches = 0;  // See kMaxDispatches.
  DeferredChecks deferred;
};

// A place in the model. It is passed by value, so that a check that has to wait can keep it.
struct Checker {
  SyntaxTree& tree() const { return model->tree; }
  TypeTable& types() const { return model->types; }
  TypeSolver& solver() const { return model->solver; }
  DeferredChecks& deferred() const { return model->deferred; }

  TypeKind KindOf(TypeId type) const { return types().kind(type); }
  TypeId PartOf(TypeId type, int part = 0) const { return types().parts(type)[part]; }
  std::string Describe(TypeId type) const { return types().Describe(type); }

  void Flow(TypeId from, TypeId to, Reason reason) const {
    solver().Flow(from, to, std::move(reason));
  }

  // For a checked expression whose value must be of one kind, and not None.
  void Require(Expr& expr, TypeId wanted, std::string subject, std::string_view hint = "") const {
    expr.is_required = true;
    solver().Expect(expr.type, wanted, {expr.span, std::move(subject), hint});
  }

  // For one that must not be None, and whose kind decides what is done with it. Runs `then` when
  // that is known. If it never is, the expression is marked as untyped.
  void Use(Expr& subject, TypeSolver::Action then) const {
    subject.is_required = true;
    if (KindOf(subject.type) == TypeKind::kUnknown)
      deferred().awaited.emplace_back(&subject, subject.type);
    solver().WhenKnown(subject.type, std::move(then));
  }

  // These report an error, and return kErrorType. The second also says how `cause` got its type.
  TypeId Refuse(SourceSpan span, std::string_view message, std::string_view hint = "") const {
    model->reporter.Error(span, message, hint);
    return kErrorType;
  }
  TypeId Refuse(TypeId cause, Diagnostic error) const {
    solver().Explain(cause, error);
    model->reporter.Error(std::move(error));
    return kErrorType;
  }

  // A new list, set or store that holds the values of `item`.
  TypeId ContainerOf(TypeKind kind, TypeId item, SourceSpan span) const {
    const TypeId container =
        kind == TypeKind::kTuple ? types().MakeTupleOfAnySize() : types().Make(kind);
    Flow(item, kind == TypeKind::kTuple ? types().rest(container) : PartOf(container), {span});
    return container;
  }

  TypeId TupleOf(const std::vector<TypeId>& parts, SourceSpan span) const {
    const TypeId tuple = types().Make(TypeKind::kTuple, parts.size());
    for (int i = 0; i < std::ssize(parts); ++i) Flow(parts[i], PartOf(tuple, i), {span});
    return tuple;
  }

  // In a helper, stands for operand number `index` of the operation that the helper does.
  Expr* NewOperand(int index, TypeId type, SourceSpan span) const {
    Expr* const operand = tree().NewExpr(ExprKind::kOperand, span);
    operand->field = index;
    operand->type = type;
    operand->is_checked = true;
    return operand;
  }

  Expr* NewMethodCall(Expr* receiver, std::string name, std::vector<Expr*> arguments,
                      SourceSpan span) const {
    return tree().NewCall(tree().NewAttribute(receiver, std::move(name), span),
                          std::move(arguments), span);
  }

  Expr* NewLibraryCall(const std::string& name, std::vector<Expr*> arguments,
                       SourceSpan span) const {
    return tree().NewCall(tree().NewName(*model->library("builtins", name), span),
                          std::move(arguments), span);
  }

  // A variable that the model cannot name.
  Symbol& NewHiddenVariable(SourceSpan span) const {
    return *tree().AddSymbol({.kind = SymbolKind::kInner,
                              .name = "this",
                              .span = span,
                              .owner = function,
                              .assignments = 1,
                              .is_hidden = true,
                              .is_fresh = false,
                              .type = types().Unknown()});
  }

  ModelCheck* model;
  Definition* function;
  bool in_callback = false;  // Within a condition, a key or a `print`.
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_CONTEXT_H_

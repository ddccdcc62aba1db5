// Stage 4: types.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_CHECKER_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_CHECKER_H_

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/check/builtins.h"
#include "engine/language/check/types.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Infers the type of every expression from the whole model, and binds calls to what they call.
// What depends on a type that is not known yet, such as an attribute, waits until it is, so the
// order of the text does not matter. A type that stays unknown has no values but None.
class Checker {
 public:
  Checker(SyntaxTree& tree, TypeTable& types, Reporter& reporter)
      : tree_(tree), types_(types), reporter_(reporter) {}

  void Run();

 private:
  // A place where a value may be None. `origin` says why, unless it is the literal.
  struct MaybeNone {
    SourceSpan span;
    TypeId type = 0;
    std::string origin;
    std::string_view hint;
  };

  // How a function ends.
  struct Returns {
    bool value = false;
    bool none = false;
  };

  // checker.cc: definitions and statements.
  void Declare(Definition& definition);
  TypeId FromAnnotation(const Expr& annotation);
  TypeId FromTypeName(const std::string& name, std::vector<TypeId> parts, SourceSpan span);
  void Check(const Block& block);
  void Check(Stmt& stmt);
  void CheckAssign(Stmt& stmt);
  void CheckWith(Stmt& stmt);
  void CheckReturn(Stmt& stmt);
  void Assign(Expr& target, TypeId type);
  void Unpack(Expr& target, const std::vector<TypeId>& parts);
  void RequireChangeable(Expr& target);
  TypeId Refuse(SourceSpan span, std::string_view message, std::string_view hint = "");
  void RefuseTooLarge(SourceSpan span);
  // Unifies, or reports "`subject` must be `wanted`, but this is `found`".
  void Require(SourceSpan span, TypeId found, TypeId wanted, std::string_view subject,
               std::string_view hint = "");
  // Runs `then` when `type` is known. If it never is, `subject` is marked as untyped.
  void WhenKnown(Expr& subject, TypeId type, std::function<void()> then);

  // checker_expressions.cc
  TypeId Check(Expr& expr);
  TypeId Infer(Expr& expr);
  void CheckCondition(Expr& expr);
  void CheckUnused(Expr& expr);
  TypeId CheckName(Expr& name);
  TypeId CheckAlike(std::span<Expr* const> exprs, std::string_view subject, std::string_view hint);
  TypeId CheckChain(Expr& chain);
  TypeId Arithmetic(const ChainOperator& step, Expr& first, TypeId left, Expr& right);
  TypeId SequenceArithmetic(const ChainOperator& step, TypeId left, TypeId right);
  void CheckComparison(Expr& chain);
  TypeId CheckIndex(Expr& expr);
  TypeId CheckAttribute(Expr& expr);
  TypeId AttributeOf(Expr& expr, TypeId owner);
  TypeId RefuseMember(const Expr& attribute, TypeId owner);
  TypeId CheckIterable(Expr& expr);  // Returns the type of its items.
  TypeId ItemsOf(Expr& subject, TypeId type);
  void CheckClauses(Expr& comprehension);
  TypeId NoneType(SourceSpan span, std::string origin = "", std::string_view hint = "");
  TypeId TupleOf(std::vector<TypeId> parts, SourceSpan origin);
  TypeId ListOf(TypeId item, SourceSpan origin) {
    return types_.Make(TypeKind::kList, {item}, origin);
  }

  // checker_calls.cc
  TypeId CheckCall(Expr& call);
  TypeId CallDefinition(Expr& call, bool is_used);
  void PassArguments(const Definition& definition, std::span<Expr* const> arguments,
                     SourceSpan call);
  TypeId CallMethod(Expr& call);
  TypeId CallBuiltin(Expr& call);
  void CheckVariadic(Expr& call, TypeId item);
  TypeId StartProcess(Expr& call);
  TypeId ResultOf(const Expr& call, TypeId item);
  void CheckArgument(const Builtin& builtin, Expr& argument, TypeId item);
  void CheckPairs(Expr& argument);
  void CheckOption(const BuiltinParameter& parameter, Expr& argument);
  void FitArgument(const Builtin& builtin, Expr& argument, TypeId item);
  void FitLambda(const BuiltinParameter& parameter, Expr& lambda, TypeId item);
  void CheckValueOrLambda(Expr& argument, bool is_key);
  void CheckPrintable(Expr& expr);
  void CheckGap(Expr& expr);  // What fills a gap in a Format.

  // checker_finish.cc: what can be judged only when inference is over.
  void Finish();
  void FinishParameter(const Expr& call);
  void FinishUntyped();
  bool CanBeNone(TypeId type) const;
  bool IsOrderable(TypeId type);
  void CheckNone(const MaybeNone& none);
  void CheckRecord(const Definition& record);
  int NestingOf(TypeId type, int room);

  SyntaxTree& tree_;
  TypeTable& types_;
  Reporter& reporter_;
  Definition* function_ = nullptr;
  std::vector<Returns> returns_;  // Of each function.
  absl::flat_hash_map<std::string, TypeId> record_types_;
  std::vector<int> record_nesting_;

  std::vector<std::pair<Expr*, TypeId>> awaited_;
  std::vector<const Expr*> members_;  // Attributes and methods.
  std::vector<const Expr*> parameters_;
  std::vector<std::pair<SourceSpan, TypeId>> ordered_;
  std::vector<std::pair<SourceSpan, TypeId>> identities_;
  std::vector<MaybeNone> nones_;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_CHECKER_H_

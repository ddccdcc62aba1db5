// The state that the parts of lowering share. Each part is a set of functions of a Context.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_CONTEXT_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_CONTEXT_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/language/analysis/model_features.h"
#include "engine/language/check/types.h"
#include "engine/language/ir/module.h"
#include "engine/language/lowering/builder.h"
#include "engine/language/lowering/names.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// For the whole model.
struct ModelContext {
  const TypeTable& types;
  const Features& features;
  ir::Module& module;
  std::vector<Operand> globals;  // By symbol.
  Emitted emitted;
};

// The statements that leave a block early.
enum Exit { kBreak, kContinue, kReturn, kExitCount };

// A loop, `with` or `try ... finally`, which an Exit has to deal with on its way out.
struct Scope {
  const Stmt* stmt = nullptr;
  // For a loop: where `break` and `continue` go.
  std::array<Label, 2> targets = {};
  // For a `with`: what to release.
  ValueId resource = 0;
  ValueId amount = 0;
  // For a `try`: its `finally` block, and the variables that say how to carry on after it.
  Label finally = {};
  VariableId sequel = 0;
  VariableId result = 0;
  std::array<bool, kExitCount> is_left_by = {};
};

// For one function or lambda.
struct Context {
  Context(ModelContext& model, int32_t function, bool is_run_by_outputs)
      : model(model),
        code(model.module, function, model.emitted),
        names(code),
        is_run_by_outputs(is_run_by_outputs) {}

  ir::Module& module() const { return model.module; }
  Program& program() const { return model.module.program(); }
  ValueId Number(double number) const { return model.module.Number(number); }
  ValueId none() const { return model.module.none(); }
  ValueId unassigned() const { return model.module.unassigned(); }

  TypeKind KindOf(TypeId type) const { return model.types.kind(type); }
  TypeKind KindOf(const Expr& expr) const { return KindOf(expr.type); }
  ir::Type TypeOf(TypeId type) const;
  ir::Type TypeOf(const Expr& expr) const { return TypeOf(expr.type); }
  ir::Type ItemTypeOf(TypeId sequence) const;  // Of a list, a store, or a tuple of like items.

  // Whether code with these effects may raise an exception that something could catch.
  bool CanRaise(Effects effects) const;

  // Says that the code here is touched by the revision.
  void Note(Revision revision) const;

  ValueId NewList(Values items, SourceSpan span);
  ValueId NewTuple(Values items, SourceSpan span);
  void Fail(SourceSpan span, std::string message);
  void FailIfUntyped(const Expr& expr);

  ModelContext& model;
  Builder code;
  LocalNames names;
  std::vector<Scope> scopes;
  std::vector<Exception> exceptions;  // Those being handled.
  const bool is_run_by_outputs;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_CONTEXT_H_

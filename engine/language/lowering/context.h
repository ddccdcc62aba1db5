// The state that the parts of lowering share. Each part is a set of functions of a Context.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_CONTEXT_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_CONTEXT_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/analysis/model_features.h"
#include "engine/language/ir/module.h"
#include "engine/language/lowering/builder.h"
#include "engine/language/lowering/names.h"
#include "engine/language/syntax/syntax.h"
#include "engine/language/types/types.h"

namespace manyrun::language {

// For the whole model.
struct ModelContext {
  const TypeTable& types;
  const Features& features;
  ir::Module& module;
  std::vector<Operand> globals;                          // By symbol.
  absl::flat_hash_map<const Class*, int32_t> int_enums;  // Indices into Program::int_enums.
  int32_t box_shape = 0;  // Of the cell that holds a variable which closures share.
  Emitted emitted;
  // By TypeTable::SetOf a Log: its index in Program::log_columns, and the place of each column.
  absl::flat_hash_map<int32_t, int32_t> logs;
  absl::flat_hash_map<std::pair<int32_t, std::string>, int32_t> log_columns;
};

struct TypedValue {
  ValueId value;
  TypeId type;
};

inline int32_t ShapeOf(const Class& type) { return kFirstRecordShape + type.index; }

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
  Opcode release = Opcode::kLeaveWith;
  std::optional<ValueId> request = {};  // Its LatestRequest, if `release` takes that.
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
  bool IsPlainNumber(TypeId type) const { return TypeOf(type).kind == ir::Type::kNumber; }

  // Whether code with these effects may raise an exception that something could catch.
  bool CanRaise(Effects effects) const;

  // Says that the code here is touched by the revision.
  void Note(Revision revision) const;

  ValueId NewCell(int32_t shape, Values items, SourceSpan span);
  ValueId NewList(Values items, SourceSpan span);
  ValueId NewTuple(Values items, SourceSpan span);
  void Fail(SourceSpan span, std::string message);
  void CheckNotNone(TypedValue subject, SourceSpan span);
  // For a value that an instruction is about to use. Those on objects and handles check for
  // themselves.
  void RequireValue(TypedValue subject, SourceSpan span);
  // Makes the checks that the type checker asked for on the value of `expr`.
  void CheckUse(const Expr& expr, ValueId value);

  // For a local variable. One that closures share is kept in a box.
  void DeclareVariable(const Symbol& symbol, std::optional<ValueId> first_value, SourceSpan span);
  ValueId ReadLocal(const Symbol& symbol, SourceSpan span);
  void WriteLocal(const Symbol& symbol, ValueId value, SourceSpan span);

  ModelContext& model;
  Builder code;
  LocalNames names;
  std::vector<Scope> scopes;
  std::vector<Exception> exceptions;  // Those being handled.
  Values operands;                    // Those of the helper that is being lowered.
  const bool is_run_by_outputs;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_CONTEXT_H_

#include "engine/language/lowering/statements.h"

#include "engine/language/lowering/assignments.h"
#include "engine/language/lowering/calls.h"
#include "engine/language/lowering/conditions.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/lowering/formats.h"
#include "engine/language/lowering/iteration.h"
#include "engine/language/lowering/scopes.h"

namespace manyrun::language {
namespace {

// Evaluates an expression for its effects. The parts of a conditional need not then be alike.
void Discard(Context& context, const Expr& expr) {
  if (expr.kind == ExprKind::kConditional) {
    Choose(context, expr, [&](const Expr& part) { Discard(context, part); });
  } else if (expr.kind == ExprKind::kAnd || expr.kind == ExprKind::kOr) {
    const Label end = context.code.NewLabel();
    BranchOn(context, expr, true, end);
    context.code.Bind(end);
  } else {
    LowerValue(context, expr);
  }
}

void LowerIf(Context& context, const Stmt& stmt) {
  Builder& code = context.code;
  const Label end = code.NewLabel();
  for (const Branch& branch : stmt.branches) {
    const Label next = code.NewLabel();
    BranchOn(context, *branch.test, false, next);
    LowerBlock(context, branch.body);
    if (&branch != &stmt.branches.back() || !stmt.otherwise.empty()) code.Jump(end, stmt.span);
    code.Bind(next);
  }
  LowerBlock(context, stmt.otherwise);
  code.Bind(end);
}

void LowerLoop(Context& context, const Stmt& stmt) {
  Builder& code = context.code;
  const Label end = code.NewLabel();
  const auto lower_body = [&](Label next) {
    context.scopes.push_back({.stmt = &stmt, .targets = {end, next}});
    LowerBlock(context, stmt.body);
    context.scopes.pop_back();
  };
  if (stmt.kind == StmtKind::kFor) {
    ForEachItem(context, OpenIterable(context, *stmt.value), [&](ValueId item, Label next) {
      Assign(context, *stmt.targets[0], item);
      lower_body(next);
    });
  } else {
    const Label next = code.NewLabel();
    const Label otherwise = code.NewLabel();
    const Builder::LoopStart start = code.BeginLoop(stmt.span);
    BranchOn(context, *stmt.value, false, otherwise);
    lower_body(next);
    code.Bind(next);
    code.EndLoop(start, stmt.span, /*is_while=*/true);
    code.Bind(otherwise);
  }
  LowerBlock(context, stmt.otherwise);
  code.Bind(end);
}

void LowerAssert(Context& context, const Stmt& stmt) {
  const Label holds = context.code.NewLabel();
  BranchOn(context, *stmt.value, true, holds);
  Message message(context, "assertion failed");
  if (stmt.message != nullptr) message.AddText(": ").Add(*stmt.message);
  message.Emit(Opcode::kFail, stmt.value->span);
  context.code.Bind(holds);
}

void LowerStatement(Context& context, const Stmt& stmt) {
  switch (stmt.kind) {
    case StmtKind::kPass:
    case StmtKind::kGlobal:  // Name resolution has dealt with these five.
    case StmtKind::kNonlocal:
    case StmtKind::kDelete:
    case StmtKind::kDefinition:
    case StmtKind::kImport:
      return;
    case StmtKind::kExpression:
      return Discard(context, *stmt.value);
    case StmtKind::kAssign:
      return LowerAssignment(context, stmt);
    case StmtKind::kUpdate:
      return LowerUpdate(context, stmt);
    case StmtKind::kIf:
      return LowerIf(context, stmt);
    case StmtKind::kWhile:
    case StmtKind::kFor:
      return LowerLoop(context, stmt);
    case StmtKind::kWith:
      return LowerWith(context, stmt);
    case StmtKind::kTry:
      return LowerTry(context, stmt);
    case StmtKind::kBreak:
      return Leave(context, kBreak, context.none(), stmt.span);
    case StmtKind::kContinue:
      return Leave(context, kContinue, context.none(), stmt.span);
    case StmtKind::kReturn:
      return Leave(context, kReturn,
                   stmt.value != nullptr ? LowerValue(context, *stmt.value) : context.none(),
                   stmt.span);
    case StmtKind::kRaise:
      if (stmt.message == nullptr) return Reraise(context, context.exceptions.back(), stmt.span);
      Message(context).Add(*stmt.message).Emit(Opcode::kFail, stmt.span);
      return;
    case StmtKind::kAssert:
      return LowerAssert(context, stmt);
  }
}

}  // namespace

void LowerBlock(Context& context, const Block& block) {
  for (const Stmt* stmt : block) {
    LowerStatement(context, *stmt);
    if (!CanGoPast(*stmt)) return;
  }
}

}  // namespace manyrun::language

#include "engine/language/generator.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/analysis/call_graph.h"

namespace manyrun::language {
namespace {

// What follows a `finally`, other than an Exit.
constexpr int kGoOn = -1;
constexpr int kRaiseAgain = -2;

}  // namespace

void Generator::Run(std::span<Definition* const> functions, Reporter& reporter) {
  for (const Symbol& symbol : tree_.symbols) {
    homes_.push_back(symbol.kind == SymbolKind::kGlobal ? code_.NewGlobal() : kAnywhere);
    if (symbol.is_shared) shared_.insert(homes_.back());
  }
  for (const Definition& record : tree_.records) {
    RecordType& type = program_.records.emplace_back(RecordType{record.name});
    for (const Field& field : record.fields) type.fields.push_back(field.name->name);
  }
  for (const Definition& definition : tree_.functions) {
    program_.functions.push_back({.name = definition.name,
                                  .span = definition.span,
                                  .arity = static_cast<int32_t>(definition.fields.size()),
                                  .is_process = definition.is_process,
                                  .is_endless = definition.is_endless,
                                  .is_fixed = definition.is_fixed});
    if (definition.is_output) program_.outputs.push_back(definition.index);
  }
  is_run_by_outputs_ =
      ReachedFrom(functions, [](const Definition& root) { return root.is_output; });
  ChooseInlined(functions);
  for (const Definition* definition : functions) {
    if (inlined_.contains(definition) && !definition->is_process && !definition->is_output)
      continue;
    GenerateFunction(*definition);
    if (code_.overflow().line != 0) {
      return reporter.Error(code_.overflow(),
                            Text("the model needs more than ", kMaxInstructions, " instructions"),
                            "replace repeated text by loops and functions");
    }
    if (program_.functions[definition->index].stack_size > kMaxStackSize) {
      return reporter.Error(definition->index == 0 ? SourceSpan{1, 1, 1} : definition->span,
                            Text("this and the functions that it calls hold more than ",
                                 kMaxStackSize, " values at once"),
                            "keep them in lists");
    }
  }
}

void Generator::GenerateFunction(const Definition& definition) {
  function_ = &definition;
  code_.BeginFunction(definition.index);
  DeclareLocals(definition, 0);
  Generate(definition.body);
  code_.EndFunction();
}

void Generator::DeclareLocals(const Definition& definition, size_t first) {
  for (const Symbol* local : std::span(definition.locals).subspan(first)) {
    homes_[local->index] = code_.Allocate();
    if (local->may_be_unassigned)
      code_.Move(homes_[local->index], code_.unassigned(), definition.span);
  }
}

void Generator::Generate(const Block& block) {
  for (const Stmt* stmt : block) {
    const Operand mark = code_.top();
    Generate(*stmt);
    code_.SetTop(mark);
    if (!CanGoPast(*stmt)) return;
  }
}

void Generator::Generate(const Stmt& stmt) {
  switch (stmt.kind) {
    case StmtKind::kPass:
    case StmtKind::kGlobal:
      return;
    case StmtKind::kExpression:
      return Discard(*stmt.value);
    case StmtKind::kAssign:
      return Assignment(stmt);
    case StmtKind::kUpdate:
      return Update(stmt);
    case StmtKind::kIf:
      return If(stmt);
    case StmtKind::kWhile:
    case StmtKind::kFor:
      return Loop(stmt);
    case StmtKind::kWith:
      return With(stmt);
    case StmtKind::kTry:
      return stmt.finally.empty() ? TryExcept(stmt) : TryFinally(stmt);
    case StmtKind::kBreak:
    case StmtKind::kContinue:
      return Leave(stmt.kind == StmtKind::kBreak ? kBreak : kContinue, code_.none(), stmt.span);
    case StmtKind::kReturn:
      return Return(stmt);
    case StmtKind::kRaise:
      return code_.Emit(Opcode::kReraise, stmt.span, {exceptions_.back()});
    case StmtKind::kAssert:
      return Assert(stmt);
  }
}

void Generator::Discard(const Expr& expr) {
  const Operand mark = code_.top();
  const Label end = code_.NewLabel();
  if (expr.kind == ExprKind::kConditional) {
    Choose(expr, [&](const Expr& part) { Discard(part); });
  } else if (expr.kind == ExprKind::kAnd || expr.kind == ExprKind::kOr) {
    Branch(expr, true, end);
  } else if (CallsBuiltin(expr, "spawn")) {
    StartProcess(expr, kAnywhere, /*wants_handle=*/false);
  } else if (IsInlined(expr) && !expr.is_untyped) {
    InlineBody(expr, kAnywhere);
  } else {
    Value(expr);
  }
  code_.Bind(end);
  code_.SetTop(mark);
}

void Generator::If(const Stmt& stmt) {
  const Label end = code_.NewLabel();
  for (const language::Branch& branch : stmt.branches) {
    const StmtKind first = branch.body.empty() ? StmtKind::kPass : branch.body[0]->kind;
    if ((first == StmtKind::kBreak || first == StmtKind::kContinue) &&
        IsLoop(*scopes_.back().stmt)) {
      Branch(*branch.test, true,
             scopes_.back().loop[first == StmtKind::kBreak ? kBreak : kContinue]);
      continue;
    }
    const Label next = code_.NewLabel();
    Branch(*branch.test, false, next);
    Generate(branch.body);
    if (&branch != &stmt.branches.back() || !stmt.otherwise.empty()) code_.Jump(end, stmt.span);
    code_.Bind(next);
  }
  Generate(stmt.otherwise);
  code_.Bind(end);
}

void Generator::Loop(const Stmt& stmt) {
  const Operand mark = code_.top();
  const Label end = code_.NewLabel();
  const auto generate_body = [&](Label next) {
    scopes_.push_back({.stmt = &stmt, .loop = {end, next}});
    Generate(stmt.body);
    scopes_.pop_back();
  };
  if (stmt.kind == StmtKind::kFor) {
    Walk(Open(*stmt.value), stmt.targets[0], [&](const Item& item, Label next) {
      Assign(*stmt.targets[0], item);
      generate_body(next);
    });
  } else {
    // Only Loop jumps back, so testing at the bottom would save nothing.
    const Label start = code_.NewLabel();
    const Label next = code_.NewLabel();
    const Label otherwise = code_.NewLabel();
    code_.Bind(start);
    Branch(*stmt.value, false, otherwise);
    generate_body(next);
    code_.Bind(next);
    code_.Emit(Opcode::kLoop, stmt.span, {start});
    code_.Bind(otherwise);
  }
  code_.SetTop(mark);
  Generate(stmt.otherwise);
  code_.Bind(end);
}

void Generator::Assert(const Stmt& stmt) {
  const Label holds = code_.NewLabel();
  Branch(*stmt.value, true, holds);
  const Operand values = code_.top();
  Format format{.pieces = {stmt.message != nullptr ? "assertion failed: " : "assertion failed"}};
  if (stmt.message != nullptr) AddToFormat(*stmt.message, format);
  code_.Emit(Opcode::kFail, stmt.value->span, {code_.FormatIndex(std::move(format)), values});
  code_.Bind(holds);
}

void Generator::Return(const Stmt& stmt) {
  // A `with` or `finally` on the way out may still need what the result's register holds.
  const bool is_direct =
      std::ranges::all_of(scopes_, [](const Scope& scope) { return IsLoop(*scope.stmt); });
  const Operand hint = is_direct ? return_point_.result : kAnywhere;
  Leave(kReturn, stmt.value != nullptr ? Value(*stmt.value, hint) : code_.none(), stmt.span);
}

// Goes as far as the first `finally`, which carries on from there.
void Generator::Leave(Exit exit, Operand result, SourceSpan span) {
  for (Scope& scope : std::views::reverse(scopes_)) {
    if (scope.stmt->kind == StmtKind::kWith) {
      code_.Emit(Opcode::kLeaveWith, scope.stmt->value->span, {scope.resource, scope.amount});
    } else if (scope.stmt->kind == StmtKind::kTry) {
      if (exit == kReturn) code_.Move(scope.sequel + 1, result, span);
      code_.Move(scope.sequel, code_.Number(exit), span);
      scope.is_left_by[exit] = true;
      return code_.Jump(scope.finally, span);
    } else if (exit != kReturn) {
      return code_.Jump(scope.loop[exit], span);
    }
  }
  if (return_point_.label == 0) return code_.Emit(Opcode::kReturn, span, {result});
  if (return_point_.result != kAnywhere) code_.Move(return_point_.result, result, span);
  code_.Jump(return_point_.label, span);
}

// With no `try` in the model, an exception is reported where it is raised.
bool Generator::CanRaise(Effects effects) const {
  return features_.has_try &&
         ((effects & kRaises) != 0 || ((effects & kBlocks) != 0 && features_.interrupts));
}

void Generator::With(const Stmt& stmt) {
  const Expr& call = *stmt.value;
  const Operand mark = code_.top();
  Scope scope{.stmt = &stmt, .amount = code_.Number(1)};
  Operand result = 0;
  if (call.builtin != nullptr && call.builtin->opcode == Opcode::kSeize) {
    scope.resource = Unchanging(*call.operands[0]->operands[0]);
    const Arguments arguments = Evaluate(call, /*keep_amount=*/true);
    scope.amount = arguments.values[0];
    result = EmitInstruction(call, scope.resource, arguments,
                             std::max({mark, scope.resource + 1, scope.amount + 1}), kAnywhere);
  } else {
    result = scope.resource = Push(call);
  }
  const Operand exception = std::max({mark, scope.resource + 1, scope.amount + 1});
  const bool can_raise =
      CanRaise(EffectsOf(stmt.body) | (stmt.targets.empty() ? 0 : stmt.targets[0]->effects));
  const int handler = can_raise ? code_.BeginHandler(exception, 0) : -1;
  for (const Expr* target : stmt.targets) Assign(*target, {result});
  code_.SetTop(exception);
  scopes_.push_back(scope);
  Generate(stmt.body);
  scopes_.pop_back();
  if (can_raise) code_.EndHandler();
  code_.Emit(Opcode::kLeaveWith, call.span, {scope.resource, scope.amount});
  if (!can_raise) return;

  const Label end = code_.NewLabel();
  code_.Jump(end, stmt.span);
  code_.BindHandler(handler);
  code_.Emit(Opcode::kLeaveWith, call.span, {scope.resource, scope.amount});
  code_.Emit(Opcode::kReraise, call.span, {code_.Allocate(kExceptionRegisters)});
  code_.Bind(end);
}

// The `finally` block is generated once, and every way out of the `try` passes through it. Its
// registers are written only on the way out, so the body may use them.
void Generator::TryFinally(const Stmt& stmt) {
  const Operand sequel = code_.top();
  Effects effects = EffectsOf(stmt.body) | EffectsOf(stmt.otherwise);
  for (const language::Branch& branch : stmt.branches) effects |= EffectsOf(branch.body);
  const bool can_raise = CanRaise(effects);
  const bool can_swallow = (EffectsOf(stmt.finally) & (kReturns | kLeavesLoop)) != 0;
  const int handler =
      can_raise ? code_.BeginHandler(sequel + 1, can_swallow ? kAnyException : 0) : -1;
  scopes_.push_back({.stmt = &stmt, .finally = code_.NewLabel(), .sequel = sequel});
  TryExcept(stmt);
  const Scope scope = scopes_.back();
  scopes_.pop_back();

  code_.SetTop(sequel + 1 + (can_raise ? kExceptionRegisters : scope.is_left_by[kReturn]));
  code_.Move(sequel, code_.Number(kGoOn), stmt.span);
  if (can_raise) {
    code_.EndHandler();
    code_.Jump(scope.finally, stmt.span);
    code_.BindHandler(handler);
    code_.Move(sequel, code_.Number(kRaiseAgain), stmt.span);
  }
  code_.Bind(scope.finally);
  Generate(stmt.finally);

  const auto when_sequel_is = [&](int code, absl::FunctionRef<void()> then) {
    const Label other = code_.NewLabel();
    code_.Emit(Opcode::kJumpUnlessEqual, stmt.span, {other, sequel, code_.Number(code)});
    then();
    code_.Bind(other);
  };
  if (can_raise)
    when_sequel_is(kRaiseAgain, [&] { code_.Emit(Opcode::kReraise, stmt.span, {sequel + 1}); });
  for (const Exit exit : {kBreak, kContinue, kReturn}) {
    if (scope.is_left_by[exit]) when_sequel_is(exit, [&] { Leave(exit, sequel + 1, stmt.span); });
  }
}

void Generator::TryExcept(const Stmt& stmt) {
  const Operand exception = code_.top();
  int32_t catches = 0;
  for (const language::Branch& branch : stmt.branches) catches |= branch.catches;
  const bool can_catch = catches != 0 && CanRaise(EffectsOf(stmt.body));
  const int handler = can_catch ? code_.BeginHandler(exception, catches) : -1;
  Generate(stmt.body);
  if (can_catch) code_.EndHandler();
  if (CanComplete(stmt.body)) Generate(stmt.otherwise);
  if (!can_catch) return;

  const Label end = code_.NewLabel();
  code_.Jump(end, stmt.span);
  code_.BindHandler(handler);
  exceptions_.push_back(code_.Allocate(kExceptionRegisters));
  for (const language::Branch& branch : stmt.branches) {
    const Label next = code_.NewLabel();
    if (std::has_single_bit(static_cast<uint32_t>(branch.catches))) {
      code_.Emit(Opcode::kJumpUnlessEqual, stmt.span,
                 {next, exception, code_.Number(branch.catches)});
    } else if (branch.catches != kAnyException) {
      code_.Emit(Opcode::kJumpIfEqual, stmt.span,
                 {next, exception, code_.Number(kAnyException ^ branch.catches)});
    }
    if (branch.alias != nullptr) homes_[branch.alias->symbol->index] = exception;
    Generate(branch.body);
    code_.Jump(end, stmt.span);
    code_.Bind(next);
  }
  exceptions_.pop_back();
  code_.Emit(Opcode::kReraise, stmt.span, {exception});
  code_.SetTop(exception);
  code_.Bind(end);
}

}  // namespace manyrun::language

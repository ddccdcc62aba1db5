#include "engine/language/names/statements.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/language/names/annotations.h"
#include "engine/language/names/classes.h"
#include "engine/language/names/expressions.h"
#include "engine/language/names/functions.h"

namespace manyrun::language {
namespace {

// Whether `value`, if it can be changed, is always a newly made one.
bool IsNew(const Expr& value) {
  if (value.kind != ExprKind::kCall) {
    return value.kind == ExprKind::kList || value.kind == ExprKind::kDict ||
           value.kind == ExprKind::kSet || value.kind == ExprKind::kArithmetic ||
           IsComprehension(value);
  }
  const Expr& callee = *value.operands[0];
  if (callee.kind == ExprKind::kAttribute) {
    return callee.name == "copy" || callee.name == "split" || callee.name == "[:]";
  }
  constexpr std::string_view kMakers[] = {"sorted", "list",  "set",        "dict",
                                          "_deque", "deque", "defaultdict"};
  const Symbol* const symbol = callee.symbol;
  if (symbol != nullptr && symbol->kind == SymbolKind::kClass) return true;
  // The library's helpers return lists that they have made.
  if (value.span.file == kLibraryFile && symbol != nullptr && callee.name.starts_with('_'))
    return true;
  return (symbol == nullptr || symbol->span.file == kLibraryFile) &&
         std::ranges::count(kMakers, callee.name) > 0;
}

void RunOnce(Environment& env, Module& module, Block& block) {
  if (module.file == kLibraryFile || module.has_run) return;
  const Block body = ResolveModule(env.modules, module);
  block.insert(block.end(), body.begin(), body.end());
}

void ResolveImport(Environment& env, const Import& import, Block& block) {
  Module& module = *env.modules.Load(import.module.name->name);
  RunOnce(env, module, block);
  for (const auto& [name, alias] : import.names) {
    if (Module* const inner = env.modules.LoadSubmodule(module, name->name)) {
      RunOnce(env, *inner, block);
    }
    Symbol* const symbol = env.modules.FindMember(module, name->name);
    if (symbol == nullptr || !symbol->is_variable()) continue;
    symbol->is_read = true;
    Expr* const copy = env.tree.NewName(alias->name, alias->span);
    ResolveTarget(env, *copy);
    block.push_back(env.tree.NewAssignment(copy, env.tree.NewName(*symbol, name->span)));
  }
}

void ResolveDefinition(Environment& env, Definition& definition, Block& block) {
  if (env.is_top_level()) {
    const Symbol* const symbol = env.module.globals.at(definition.name);
    if (symbol->definition != &definition) return;  // It is defined twice, which has been reported.
    return definition.is_class ? ResolveClass(env, definition, *symbol->named_class, block)
                               : ResolveTopLevelFunction(env, definition, block);
  }
  Expr* const name = env.tree.NewName(definition.name, definition.span);
  ResolveTarget(env, *name);
  Expr* value = env.tree.NewExpr(ExprKind::kError, definition.span);
  if (definition.is_class) {
    env.reporter.Error(definition.span, "a class is defined at top level only", "move it there");
  } else {
    value = ResolveClosure(env, definition);
  }
  block.push_back(env.tree.NewAssignment(name, value));
}

// Deleting from a list or dict, and assigning to a slice, become calls of methods.
void AddMethodCall(Environment& env, const Expr& target, const std::string& method, Expr* value,
                   Block& block) {
  Expr* const index = target.operands[1];
  std::vector<Expr*> arguments =
      index->kind == ExprKind::kSlice ? index->operands : std::vector{index};
  if (value != nullptr) arguments.push_back(value);
  Stmt* const stmt = env.tree.NewStmt(StmtKind::kExpression, target.span);
  stmt->value = env.tree.NewCall(env.tree.NewAttribute(target.operands[0], method, target.span),
                                 arguments, target.span);
  ResolveStatement(env, *stmt, block);
}

bool IsSlice(const Expr& expr) {
  return expr.kind == ExprKind::kIndex && expr.operands[1]->kind == ExprKind::kSlice;
}

void ResolveDelete(Environment& env, const Stmt& stmt, Block& block) {
  for (const Expr* targets : stmt.targets) {
    ForEachPlace(*targets, [&](const Expr& target) {
      if (target.kind == ExprKind::kIndex) {
        return AddMethodCall(env, target, IsSlice(target) ? "del [:]" : "del []", nullptr, block);
      }
      env.reporter.Error(target.span, "`del` removes only items of lists and dicts",
                         "assign `None` instead");
    });
  }
}

// `raise ValueError("why")` is a model error, so all that it needs is its message.
void ResolveRaise(Environment& env, Stmt& stmt) {
  if (stmt.value == nullptr) {
    if (env.is_handling) return;
    return env.reporter.Error(stmt.span, "`raise` is not directly inside an `except` block",
                              "to fail, write `raise ValueError(\"why\")`");
  }
  Expr* const error = std::exchange(stmt.value, nullptr);
  const bool is_call = error->kind == ExprKind::kCall;
  const std::string name = env.BuiltinNameOf(is_call ? *error->operands[0] : *error);
  if ((!name.ends_with("Error") && name != "Exception") || error->operands.size() > 2) {
    env.reporter.Error(stmt.span,
                       "`raise` can only pass on the exception that is being handled, or end the "
                       "model with one of Python's errors",
                       "write `raise` alone, or `raise ValueError(\"why\")`");
  }
  stmt.message = env.tree.NewString(name, stmt.span);
  if (!is_call || error->operands.size() < 2) return;
  stmt.message->operands = {error->operands[1]};
  stmt.message->format =
      &env.tree.formats.emplace_back(Format{.pieces = {name + ": ", ""}, .specs = {""}});
}

int32_t ExceptionsCaughtBy(Environment& env, const Expr& test) {
  int32_t kinds = test.kind == ExprKind::kName ? ExceptionsNamed(test.name) : 0;
  if (test.kind == ExprKind::kTuple) {
    for (const Expr* part : test.operands) kinds |= ExceptionsCaughtBy(env, *part);
  }
  if (kinds != 0) return kinds;
  env.reporter.Error(
      test.span, "only `Timeout`, `Interrupt` and `Preempted` can be caught",
      DidYouMean(test.name == "TimeoutError" ? "Timeout" : test.name,
                 {"Timeout", "Interrupt", "Preempted"},
                 "any other error is a fault of the model: test for its cause first"));
  return kAnyException;
}

void ResolveHandler(Environment& env, Branch& handler) {
  handler.catches =
      handler.test == nullptr ? kAnyException : ExceptionsCaughtBy(env, *handler.test);
  env.scopes.emplace_back();
  if (handler.alias != nullptr) {
    handler.alias->symbol = env.Declare(SymbolKind::kException, *handler.alias);
    handler.alias->symbol->catches = handler.catches;
  }
  const bool was_handling = std::exchange(env.is_handling, true);
  ResolveBlock(env, handler.body);
  env.is_handling = was_handling;
  env.scopes.pop_back();
}

void CheckExit(Environment& env, const Stmt& stmt) {
  if (stmt.kind == StmtKind::kBreak || stmt.kind == StmtKind::kContinue) {
    if (env.loop == nullptr) {
      return env.reporter.Error(stmt.span, "this is not inside a loop",
                                "leave a function with `return`");
    }
    env.loop->has_break |= stmt.kind == StmtKind::kBreak;
  } else if (stmt.kind == StmtKind::kReturn && env.is_top_level()) {
    env.reporter.Error(stmt.span, "`return` is not inside a function",
                       "report a value with an `@output` function");
  }
}

void ResolveTargets(Environment& env, Stmt& stmt) {
  const bool is_update = stmt.kind == StmtKind::kUpdate;
  for (Expr* target : stmt.targets) {
    if (stmt.value == nullptr && target->kind == ExprKind::kName) {
      target->symbol = env.Find(target->name);
      continue;
    }
    ResolveTarget(env, *target,
                  is_update || (stmt.kind == StmtKind::kAssign && IsNew(*stmt.value)));
    if (is_update && target->symbol != nullptr) NoteRead(env, *target->symbol);
  }
  if (stmt.kind == StmtKind::kAssign && stmt.value != nullptr && DeclaresParameter(*stmt.value) &&
      IsGlobal(*stmt.targets[0])) {
    stmt.targets[0]->symbol->is_parameter = true;
  }
}

// For a statement that stays in its place.
void ResolveParts(Environment& env, Stmt& stmt) {
  CheckExit(env, stmt);
  if (stmt.kind == StmtKind::kRaise) ResolveRaise(env, stmt);
  stmt.annotation = ResolveAnnotation(env, stmt.annotation);
  if (stmt.value != nullptr) ResolveExpression(env, *stmt.value);
  if (stmt.message != nullptr) ResolveExpression(env, *stmt.message);

  Stmt* const outer_loop = std::exchange(env.loop, IsLoop(stmt) ? &stmt : env.loop);
  ResolveTargets(env, stmt);
  ResolveBlock(env, stmt.body);
  env.loop = outer_loop;
  for (Branch& branch : stmt.branches) {
    if (stmt.kind == StmtKind::kTry) {
      ResolveHandler(env, branch);
    } else {
      ResolveExpression(env, *branch.test);
      ResolveBlock(env, branch.body);
    }
  }
  ResolveBlock(env, stmt.otherwise);
  const bool was_handling = std::exchange(env.is_handling, false);
  ResolveBlock(env, stmt.finally);
  env.is_handling = was_handling;
}

}  // namespace

Block ResolveModule(Modules& modules, Module& module) {
  module.has_run = true;
  Environment env(modules, module);
  ResolveBlock(env, module.body);
  return module.body;
}

void ResolveBlock(Environment& env, Block& block) {
  for (Stmt* stmt : std::exchange(block, {})) ResolveStatement(env, *stmt, block);
}

void ResolveStatement(Environment& env, Stmt& stmt, Block& block) {
  switch (stmt.kind) {
    case StmtKind::kNonlocal:
      if (env.is_top_level()) env.reporter.Error(stmt.span, "`nonlocal` is not inside a function");
      return;
    case StmtKind::kGlobal:
      return;
    case StmtKind::kImport:
      return ResolveImport(env, *stmt.import, block);
    case StmtKind::kDefinition:
      return ResolveDefinition(env, *stmt.definition, block);
    case StmtKind::kDelete:
      return ResolveDelete(env, stmt, block);
    default:
      break;
  }
  if (stmt.kind == StmtKind::kAssign && stmt.targets.size() == 1 && IsSlice(*stmt.targets[0])) {
    return AddMethodCall(env, *stmt.targets[0], "[:] =", stmt.value, block);
  }
  if (stmt.kind == StmtKind::kAssign && stmt.value == nullptr && IsPart(*stmt.targets[0])) return;
  // The library's variables have become constants.
  if (env.module.file == kLibraryFile && env.is_top_level()) return;
  ResolveParts(env, stmt);
  block.push_back(&stmt);
}

}  // namespace manyrun::language

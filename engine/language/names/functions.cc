#include "engine/language/names/functions.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/names/annotations.h"
#include "engine/language/names/declarations.h"
#include "engine/language/names/expressions.h"
#include "engine/language/names/loop_variables.h"
#include "engine/language/names/statements.h"

namespace manyrun::language {
namespace {

bool IsLiteral(const Expr& value) {
  return value.kind == ExprKind::kNumber || value.kind == ExprKind::kNone || IsPlainString(value);
}

// Handles `global x` and `nonlocal x`.
void DeclareOuter(Environment& env, const Stmt& stmt, const Expr& name) {
  const bool is_global = stmt.kind == StmtKind::kGlobal;
  if (const auto own = env.scopes.back().find(name.name); own != env.scopes.back().end()) {
    if (own->second->owner != &env.function()) return;
    return env.reporter.Error(name.span,
                              Text(Quote(name.name), " is a parameter, so it cannot be ",
                                   is_global ? "global" : "nonlocal"),
                              "rename the parameter");
  }
  Symbol* const symbol = is_global ? env.module.globals.at(name.name) : env.Find(name.name);
  if (is_global || (symbol != nullptr && symbol->kind == SymbolKind::kLocal)) {
    env.scopes.back()[name.name] = symbol;
    return;
  }
  env.reporter.Error(name.span, Text("no function around this one has a ", Quote(name.name)),
                     "for a variable of the top level, write `global`");
}

void DeclareLocal(Environment& env, const Stmt& stmt, const Expr& name) {
  if (env.scopes.back().contains(name.name)) return;
  const Symbol* const outer = env.Find(name.name);
  const Symbol* const local = env.Declare(SymbolKind::kLocal, name);
  const auto first_value = env.module.first_values.find(name.name);
  if (stmt.kind == StmtKind::kFor || stmt.kind == StmtKind::kDefinition || name.name == "_" ||
      first_value == env.module.first_values.end() || outer->kind != SymbolKind::kGlobal) {
    return;
  }
  const bool is_in_class_or_closure = env.method_class != nullptr || env.function().is_closure;
  env.modules.NoteShadowing(
      {local, outer, first_value->second, stmt.kind == StmtKind::kUpdate, is_in_class_or_closure});
}

void ResolveBody(Environment& env, Definition& function) {
  function.order = env.modules.NextOrder();
  function.is_hidden = env.module.file == kLibraryFile;
  CheckFields(env, function.fields, "parameter", function.span);
  for (Field& field : function.fields) field.annotation = ResolveAnnotation(env, field.annotation);
  function.result_annotation = ResolveAnnotation(env, function.result_annotation);

  env.functions.push_back(&function);
  env.scopes.emplace_back();
  for (const Field& parameter : function.fields) {
    env.Declare(SymbolKind::kLocal, *parameter.name)->is_argument = true;
    ResolveTarget(env, *parameter.name);
  }
  // An object is new while it is being set up, so doing that is no change that others could see.
  const bool sets_up =
      function.name.ends_with(".__init__") || function.name.ends_with(".__post_init__");
  if (sets_up && !function.locals.empty()) function.locals[0]->is_fresh = true;
  ForEachBinding(env.tree, function.body, [&](const Stmt& stmt, const Expr& name) {
    if (stmt.kind == StmtKind::kGlobal || stmt.kind == StmtKind::kNonlocal)
      DeclareOuter(env, stmt, name);
  });
  ForEachBinding(env.tree, function.body,
                 [&](const Stmt& stmt, const Expr& name) { DeclareLocal(env, stmt, name); });
  Stmt* const loop = std::exchange(env.loop, nullptr);
  const bool was_handling = std::exchange(env.is_handling, false);
  ResolveBlock(env, function.body);
  SeparateLoopVariables(env.tree, function);
  env.loop = loop;
  env.is_handling = was_handling;
  env.scopes.pop_back();
  env.functions.pop_back();
}

// For a function that is not nested, and so sees only the globals.
void ResolveOutermost(Environment& env, Definition& function, Block& block) {
  for (Field& field : function.fields) {
    if (field.default_value == nullptr) continue;
    ResolveExpression(env, *field.default_value);
    field.default_value = HoistDefault(env, function.name, field, field.default_value, block);
  }
  std::vector<Scope> outer_scopes = std::exchange(env.scopes, {});
  ResolveBody(env, function);
  env.scopes = std::move(outer_scopes);
}

}  // namespace

void ResolveTopLevelFunction(Environment& env, Definition& function, Block& block) {
  function.name.insert(0, env.module.prefix());
  for (const Expr* decorator : function.decorators) {
    // A model may have a variable called `output` too.
    if (decorator->kind != ExprKind::kName || decorator->name != "output") {
      env.reporter.Error(decorator->span, "this decorator cannot be used here", "write `@output`");
    } else if (env.module.file != 0) {
      env.reporter.Error(decorator->span, "only the model itself can have outputs",
                         "write an `@output` there that calls this function");
    } else if (!function.fields.empty()) {
      env.reporter.Error(function.fields[0].name->span, "an output takes no arguments",
                         "remove its parameters");
    } else {
      function.is_output = true;
    }
  }
  function.is_always_checked = env.module.file == 0;
  ResolveOutermost(env, function, block);
}

void ResolveMethod(Environment& env, Definition& method, Class& owner, Block& block) {
  method.name.insert(0, owner.name + ".");
  env.method_class = &owner;
  ResolveOutermost(env, method, block);
  env.method_class = nullptr;
}

Expr* ResolveClosure(Environment& env, Definition& function) {
  function.is_closure = true;
  function.name.insert(
      0, env.is_top_level() ? env.module.prefix() : env.function().name + ".<locals>.");
  if (!function.decorators.empty()) {
    env.reporter.Error(function.decorators[0]->span, "a nested function cannot have a decorator",
                       "move it to the top level");
  }
  for (const Field& field : function.fields) {
    if (field.default_value != nullptr) ResolveExpression(env, *field.default_value);
  }
  ResolveBody(env, function);

  Expr* const closure = env.tree.NewExpr(ExprKind::kClosure, function.span);
  closure->definition = &function;
  for (Symbol* captured : function.captures) {
    closure->operands.push_back(env.tree.NewName(*captured, function.span));
  }
  for (Field& field : function.fields) {
    if (field.default_value == nullptr || IsLiteral(*field.default_value)) continue;
    closure->operands.push_back(field.default_value);
    field.default_value = env.tree.NewExpr(ExprKind::kClosureField, field.default_value->span);
    field.default_value->field = static_cast<int>(closure->operands.size() - 1);
  }
  return closure;
}

Expr* HoistDefault(Environment& env, const std::string& owner, const Field& field, Expr* value,
                   Block& block) {
  if (IsLiteral(*value)) return value;
  Symbol& global = *env.AddHiddenGlobal(Text(owner, "(", field.name->name, "=)"), value->span);
  global.is_read = true;
  block.push_back(env.tree.NewAssignment(env.tree.NewName(global, value->span), value));
  return env.tree.NewName(global, value->span);
}

void CheckFields(Environment& env, std::span<const Field> fields, std::string_view noun,
                 SourceSpan span) {
  if (fields.size() > kMaxParameters) {
    return env.reporter.Error(span, Text("this has more than ", Count(kMaxParameters, noun)),
                              "group them in lists or objects");
  }
  bool follows_default = false;
  for (size_t i = 0; i < fields.size(); ++i) {
    const Field& field = fields[i];
    const Expr& name = *field.name;
    if (std::ranges::any_of(fields.first(i),
                            [&](const Field& f) { return f.name->name == name.name; })) {
      env.reporter.Error(name.span,
                         Text("there is already a ", noun, " called ", Quote(name.name)));
    }
    if (!field.is_parameter || field.is_starred || field.is_keyword_only) continue;
    if (field.default_value == nullptr && follows_default) {
      env.reporter.Error(name.span,
                         Text("a ", noun, " without a default cannot follow one with a default"),
                         "move it forward, or give it a default");
    }
    follows_default |= field.default_value != nullptr;
  }
}

}  // namespace manyrun::language

#include "engine/language/names/expressions.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <numbers>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/language/names/annotations.h"
#include "engine/language/names/classes.h"
#include "engine/language/names/clock.h"
#include "engine/language/names/functions.h"
#include "engine/language/syntax/constant_folding.h"
#include "engine/language/syntax/hints.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

std::optional<double> BuiltinConstant(std::string_view name) {
  if (name == "pi") return std::numbers::pi;
  if (name == "inf") return std::numeric_limits<double>::infinity();
  if (name == "nan") return std::numeric_limits<double>::quiet_NaN();
  return std::nullopt;
}

const Class* EnumNamedBy(const Environment& env, const Expr& expr) {
  const Symbol* const symbol = env.FindQualified(expr);
  const Class* const named = symbol != nullptr ? symbol->named_class : nullptr;
  return named != nullptr && named->all_members != nullptr ? named : nullptr;
}

void RefuseUndefined(Environment& env, Expr& expr) {
  const std::string name = expr.name;
  Become(expr, {});
  if (env.reporter.full() || !env.tree.doubtful_names.insert(name).second) return;
  if (ExceptionsNamed(name) != 0) {
    return env.reporter.Error(expr.span, Text(Quote(name), " can only follow `except`"));
  }
  std::vector<std::string> names = {"inf",    "pi",    "True",     "False", "None",
                                    "return", "break", "continue", "pass"};
  for (std::string& visible : env.VisibleNames()) names.push_back(std::move(visible));
  for (std::string& builtin : BuiltinNames(kNoReceiver)) names.push_back(std::move(builtin));
  env.reporter.Error(
      expr.span, Text(Quote(name), " is not defined"),
      !HintForName(name).empty()
          ? std::string(HintForName(name))
          : DidYouMean(name, names, "assign it a value first, or define it with `def`"));
}

// For a name that no scope has.
void ResolveBuiltin(Environment& env, Expr& expr) {
  const std::string& name = expr.name;
  const bool is_visible = !name.starts_with('_') || env.module.file == kLibraryFile;
  if (const std::optional<double> constant = BuiltinConstant(name))
    return BecomeNumber(expr, *constant);
  if (name == "__name__") return Become(expr, *env.tree.NewString(env.module.name, expr.span));
  if ((is_visible && IsBuiltinFunction(name)) || ResolveClockName(env, expr)) return;
  const bool is_method = name.find('_', 1) != std::string::npos && env.module.file != kLibraryFile;
  if (is_visible && !is_method) expr.symbol = env.modules.FindInLibrary("builtins", name);
  if (expr.symbol == nullptr) RefuseUndefined(env, expr);
}

// Makes a name or a dotted name a plain use of its symbol.
void BecomeUseOf(Environment& env, Expr& expr, Symbol& symbol) {
  if (symbol.kind == SymbolKind::kModule) {
    return env.Refuse(expr, "a module is not a value", "name something in it, as in `math.pi`");
  }
  if (symbol.kind == SymbolKind::kException && symbol.owner != &env.function()) {
    return env.Refuse(expr, "a nested function cannot use an exception",
                      "put its `.cause` or `.remaining` in a variable first");
  }
  if (symbol.kind == SymbolKind::kConstant) {
    Become(expr, *symbol.constant);
    if (expr.kind == ExprKind::kName) ResolveBuiltin(env, expr);
    return;
  }
  // As a value, an enum is the list of its members.
  const Class* const named = symbol.named_class;
  Symbol& used = named != nullptr && named->all_members != nullptr ? *named->all_members : symbol;
  Become(expr, *env.tree.NewName(used, expr.span));
  NoteRead(env, used);
}

// Reports `math.nothing` and `Ward.nothing`, and returns whether it was one of those.
bool RefuseMissingMember(Environment& env, Expr& expr) {
  const Symbol* const owner = env.FindQualified(*expr.operands[0]);
  if (owner == nullptr ||
      (owner->kind != SymbolKind::kModule && owner->kind != SymbolKind::kClass)) {
    return false;
  }
  std::vector<std::string> names;
  for (const Class* each = owner->named_class; each != nullptr; each = each->base) {
    for (const auto& [name, member] : each->members) names.push_back(name);
  }
  const bool is_module = owner->kind == SymbolKind::kModule;
  for (const auto& [name, symbol] : is_module ? env.modules[owner->module].globals : Scope()) {
    if (!name.starts_with('_')) names.push_back(name);
  }
  std::ranges::sort(names);
  if (!env.tree.doubtful_names.contains(expr.name)) {
    env.reporter.Error(expr.name_span,
                       Text(Quote(is_module ? env.modules[owner->module].name : owner->name),
                            " has no ", Quote(expr.name)),
                       DidYouMean(expr.name, names));
  }
  Become(expr, {});
  return true;
}

// `super().name` is an attribute of `self`, looked up from the base of the method's class.
void ResolveSuper(Environment& env, Expr& expr) {
  if (env.is_top_level() || env.method_class == nullptr || env.functions[1]->locals.empty()) {
    return env.Refuse(expr, "`super()` can only be used in a method");
  }
  Symbol& self = *env.functions[1]->locals[0];
  expr.named_class = env.method_class->base;
  expr.operands = {env.tree.NewName(self, expr.operands[0]->span)};
  NoteRead(env, self);
  const ClassMember* const member =
      expr.named_class != nullptr ? expr.named_class->Find(expr.name) : nullptr;
  if (member != nullptr && member->kind == ClassMember::kVariable)
    return BecomeUseOf(env, expr, *member->variable);
  if (member != nullptr) return;
  // Every class inherits an `__init__` that does nothing.
  if (expr.name == "__init__") return Become(expr, *env.tree.NewExpr(ExprKind::kNone, expr.span));
  env.Refuse(expr, Text("no base of ", Quote(env.method_class->name), " has ", Quote(expr.name)));
}

void ResolveAttribute(Environment& env, Expr& expr) {
  Expr& owner = *expr.operands[0];
  if (Symbol* const symbol = env.FindQualified(expr)) return BecomeUseOf(env, expr, *symbol);
  if (RefuseMissingMember(env, expr) || ResolveWeekly(env, expr)) return;
  if (owner.kind == ExprKind::kCall && env.BuiltinNameOf(*owner.operands[0]) == "super") {
    return ResolveSuper(env, expr);
  }
  if (expr.name == "fromkeys" && env.BuiltinNameOf(owner) == "dict") {
    return BecomeUseOf(env, expr, *env.modules.FindInLibrary("builtins", "_dict_fromkeys"));
  }
  // Skips the `random` of `np.random.normal`.
  const std::string root = RootOf(expr).kind == ExprKind::kName ? RootOf(expr).name : "";
  if (root.empty() || env.Find(root) != nullptr) return ResolveExpression(env, owner);
  if (!IsBuiltinFunction(root) && env.modules.Load(root) != nullptr) {
    return env.Refuse(expr, Text(Quote(root), " has not been imported"),
                      Text("write `import ", root, "`"));
  }
  if (!IsFamiliarModule(root)) return ResolveExpression(env, owner);
  env.Refuse(expr, Text("models have no ", Quote(root), root == "env" ? "" : " module"),
             HintForModuleMember(root, expr.name, IsBuiltinFunction(expr.name)));
}

// As in Python, the first iterable of a comprehension lies outside its scope.
void ResolveInnerScope(Environment& env, Expr& expr) {
  const std::span<Expr*> heads = std::span(expr.operands).first(expr.operands.size() - 1);
  const bool is_lambda = expr.kind == ExprKind::kLambda;
  if (!is_lambda) ResolveExpression(env, *heads[0]->operands[0]);
  env.scopes.emplace_back();
  for (Expr* head : heads) {
    if (!is_lambda && head->kind != ExprKind::kForClause) continue;
    Expr& target = is_lambda ? *head : *head->operands[1];
    ForEachBoundName(target, [&](const Expr& name) {
      env.Declare(SymbolKind::kInner, name)->is_argument = is_lambda;
    });
    ResolveTarget(env, target);
  }
  for (Expr* clause : is_lambda ? heads.first(0) : heads.subspan(1)) {
    ResolveExpression(env, clause->kind == ExprKind::kForClause ? *clause->operands[0] : *clause);
  }
  ResolveExpression(env, *expr.operands.back());
  env.scopes.pop_back();
}

void ResolveLambdaValue(Environment& env, Expr& lambda) {
  Definition& function =
      env.tree.definitions.emplace_back(Definition{.name = "<lambda>", .span = lambda.span});
  for (Expr* parameter : std::span(lambda.operands).first(lambda.operands.size() - 1)) {
    function.fields.push_back({.name = parameter, .default_value = parameter->default_value});
  }
  function.body = {env.tree.NewStmt(StmtKind::kReturn, lambda.operands.back()->span)};
  function.body[0]->value = lambda.operands.back();
  Become(lambda, *ResolveClosure(env, function));
}

// Whether a lambda that is written as this argument is evaluated in place, and so is not a value.
bool IsEvaluatedInPlace(const Environment& env, const Expr& call, const Expr& argument) {
  const Expr& callee = *call.operands[0];
  const std::string keyword = argument.keyword != nullptr ? argument.keyword->name : "";
  if (std::ranges::any_of(argument.operands, &Expr::default_value)) return false;
  if (callee.kind == ExprKind::kAttribute) {
    // Types are not known yet, so this rules out the `get` of a dict and of the model's classes.
    const ExprKind first = call.operands[1]->kind;
    return callee.name == "get" && !env.modules.defines_get &&
           (keyword == "key" || keyword == "where" || first == ExprKind::kLambda ||
            first == ExprKind::kNone);
  }
  return CallsBuiltin(call, "wait_until") ||
         (callee.kind == ExprKind::kName && callee.symbol == nullptr && keyword == "key");
}

void ResolveIsInstance(Environment& env, Expr& call) {
  if (call.operands.size() != 3) {
    return env.Refuse(call, "`isinstance` takes a value and a class",
                      "write `isinstance(x, Ward)`");
  }
  const Expr& types = *call.operands[2];
  std::vector<Expr*> operands;
  ResolveExpression(env, *call.operands[1]);
  const bool has_several = types.kind == ExprKind::kTuple || types.kind == ExprKind::kArithmetic;
  for (const Expr* type : has_several ? types.operands : std::vector{call.operands[2]}) {
    operands.push_back(ResolveAnnotation(env, type));
    // Every number is a float here, so a test for one kind of number could not be answered.
    const bool is_partial =
        !has_several && (type->name == "int" || type->name == "float" || type->name == "bool");
    if (KindNamedBy(*operands.back()) == TypeKind::kUnknown || is_partial) {
      return env.Refuse(call, "`isinstance` cannot test for this type",
                        "name one of your classes, `str`, `list`, or `(int, float)` for a number");
    }
  }
  Become(call, *env.tree.NewExpr(ExprKind::kIsInstance, call.span, {call.operands[1]}));
  call.annotation = env.tree.NewExpr(ExprKind::kTuple, call.span, operands);
}

// `Colour(2)` and `Colour["RED"]` look in dicts that the top level has made.
void ResolveMemberLookup(Environment& env, Expr& expr, Symbol& table) {
  if (expr.operands.size() != 2) return env.Refuse(expr, "an enum takes the value of one member");
  ResolveExpression(env, *expr.operands[1]);
  NoteRead(env, table);
  expr.kind = ExprKind::kIndex;
  expr.operands[0] = env.tree.NewName(table, expr.span);
}

void ResolveCall(Environment& env, Expr& call) {
  Expr& callee = *call.operands[0];
  if (const std::string name = env.BuiltinNameOf(callee);
      (name == "Enum" || name == "IntEnum") && env.FindQualified(callee) != nullptr) {
    return env.Refuse(call, "an enum is defined as a class",
                      Text("write `class Colour(", name,
                           "):`, with a line such as `RED = auto()` for each member"));
  }
  if (const Class* const named = EnumNamedBy(env, callee)) {
    return ResolveMemberLookup(env, call, *named->members_by_value);
  }
  if (env.BuiltinNameOf(callee) == "isinstance") return ResolveIsInstance(env, call);
  const bool is_of_super = callee.kind == ExprKind::kAttribute && callee.name == "__init__";
  ResolveExpression(env, callee);
  if (is_of_super && callee.kind == ExprKind::kNone) return Become(call, callee);
  for (Expr* argument : std::span(call.operands).subspan(1)) {
    const bool is_in_place =
        argument->kind == ExprKind::kLambda && IsEvaluatedInPlace(env, call, *argument);
    is_in_place ? ResolveInnerScope(env, *argument) : ResolveExpression(env, *argument);
  }
}

void ResolveIndex(Environment& env, Expr& expr) {
  const Expr& index = *expr.operands[1];
  if (const Class* const named = EnumNamedBy(env, *expr.operands[0])) {
    return ResolveMemberLookup(env, expr, *named->members_by_name);
  }
  if (index.kind != ExprKind::kSlice) {
    for (Expr* operand : expr.operands) ResolveExpression(env, *operand);
    return;
  }
  Become(expr, *env.tree.NewCall(env.tree.NewAttribute(expr.operands[0], "[:]", expr.span),
                                 index.operands, expr.span));
  ResolveCall(env, expr);
}

// The variable that a name or a dotted name assigns, or null if it is an attribute of an object.
Symbol* FindAssigned(Environment& env, const Expr& target) {
  const Symbol* const owner =
      target.kind == ExprKind::kAttribute ? env.FindQualified(*target.operands[0]) : nullptr;
  Class* const named = owner != nullptr ? owner->named_class : nullptr;
  if (named == nullptr || named->members.contains(target.name)) return env.FindQualified(target);
  if (named->Find(target.name) != nullptr) {
    env.reporter.Error(target.span, Text(Quote(named->name), " only inherits ", Quote(target.name)),
                       "assign it through the class that defines it, or define it here too");
  }
  return DeclareClassVariable(env, *named, target.name, target.name_span);
}

}  // namespace

void ResolveExpression(Environment& env, Expr& expr) {
  switch (expr.kind) {
    case ExprKind::kName: {
      Symbol* const symbol = env.Find(expr.name);
      return symbol != nullptr ? BecomeUseOf(env, expr, *symbol) : ResolveBuiltin(env, expr);
    }
    case ExprKind::kAttribute:
      return ResolveAttribute(env, expr);
    case ExprKind::kIndex:
      return ResolveIndex(env, expr);
    case ExprKind::kCall:
      return ResolveCall(env, expr);
    case ExprKind::kLambda:
      return ResolveLambdaValue(env, expr);
    case ExprKind::kSlice:
      return env.Refuse(expr, "a slice cannot stand here", "write `x[i][a:b]`");
    default:
      if (IsComprehension(expr)) return ResolveInnerScope(env, expr);
      for (Expr* operand : expr.operands) ResolveExpression(env, *operand);
      Fold(expr);
  }
}

void ResolveTarget(Environment& env, Expr& target, bool stays_fresh) {
  if (IsDisplay(target) || target.kind == ExprKind::kStarred) {
    for (Expr* part : target.operands) ResolveTarget(env, *part);
    return;
  }
  Symbol* const symbol = FindAssigned(env, target);
  if (symbol == nullptr) {
    const ExprKind kind = target.kind;
    ResolveExpression(env, target);
    if (target.kind == kind || target.kind == ExprKind::kError) return;
    return env.Refuse(target, "this cannot be assigned here", "assign to it on a line of its own");
  }
  if (symbol->kind >= SymbolKind::kException || symbol->is_hidden) {
    const bool is_nearby = symbol->span.file == target.span.file && symbol->span.line != 0;
    return env.Refuse(
        target,
        Text(Quote(target.name),
             is_nearby ? Text(" is defined on line ", symbol->span.line) : " is imported",
             ", and cannot be assigned"),
        "give the variable another name");
  }
  Become(target, *env.tree.NewName(*symbol, target.span));
  env.NoteUse(*symbol);
  ++symbol->assignments;
  symbol->is_fresh &= stays_fresh && symbol->kind == SymbolKind::kLocal;
  symbol->is_shared |= symbol->kind == SymbolKind::kGlobal && !env.is_top_level();
  symbol->is_set_in_loop |= env.loop != nullptr && env.is_top_level();
}

void NoteRead(Environment& env, Symbol& symbol) {
  symbol.is_read = true;
  symbol.is_read_by_function |= !env.is_top_level();
  env.NoteUse(symbol);
}

int32_t ExceptionsNamed(std::string_view name) {
  if (name == "Timeout") return kTimeoutRaised;
  if (name == "Interrupt") return kInterruptRaised;
  if (name == "Preempted") return kPreemptedRaised;
  return name == "Exception" ? kAnyException : 0;
}

}  // namespace manyrun::language

#include "engine/language/check/resolver.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/check/builtins.h"
#include "engine/language/check/constant_folding.h"
#include "engine/language/syntax/hints.h"

namespace manyrun::language {
namespace {

int32_t ExceptionsNamed(std::string_view name) {
  if (name == "Timeout") return kTimeoutRaised;
  if (name == "Interrupt") return kInterruptRaised;
  if (name == "Preempted") return kPreemptedRaised;
  return name == "Exception" ? kAnyException : 0;
}

// Whether `value`, if it is a list or record, is always a newly made one.
bool IsNew(const Expr& value) {
  return value.kind == ExprKind::kList || value.kind == ExprKind::kComprehension ||
         value.kind == ExprKind::kArithmetic || CallsBuiltin(value, "sorted") ||
         CallsBuiltin(value, "list") ||
         (value.definition != nullptr && value.definition->is_record);
}

class Resolver {
 public:
  Resolver(SyntaxTree& tree, Reporter& reporter) : tree_(tree), reporter_(reporter) {}

  void Run() {
    scopes_.emplace_back();
    DeclareGlobals();
    for (Definition& function : tree_.functions) ResolveFunction(function);
    for (Definition& record : tree_.records) {
      ResolveDefaults(record);
      for (Field& field : record.fields)
        field.name->symbol = NewSymbol(SymbolKind::kLocal, *field.name);
    }
  }

 private:
  using Scope = absl::flat_hash_map<std::string, Symbol*>;

  Symbol* NewSymbol(SymbolKind kind, const Expr& name) {
    const int index = std::ssize(tree_.symbols);
    return &tree_.symbols.emplace_back(Symbol{kind, name.name, name.span, index});
  }

  // Finds the name in `scope`, or adds it.
  Symbol* Declare(Scope& scope, SymbolKind kind, const Expr& name) {
    Symbol*& symbol = scope[name.name];
    if (symbol != nullptr) return symbol;
    symbol = NewSymbol(kind, name);
    if (kind == SymbolKind::kLocal) function_->locals.push_back(symbol);
    return symbol;
  }

  Symbol* Find(const std::string& name) const {
    for (const Scope& scope : std::views::reverse(scopes_)) {
      if (const auto found = scope.find(name); found != scope.end()) return found->second;
    }
    return nullptr;
  }

  static void ForEachBinding(const Block& body,
                             absl::FunctionRef<void(const Stmt&, const Expr&)> visit) {
    VisitAll(body, [&](const Stmt& stmt) {
      for (Expr* target : stmt.targets)
        ForEachBoundName(*target, [&](const Expr& name) { visit(stmt, name); });
    });
  }

  void DeclareGlobals() {
    for (std::deque<Definition>* definitions : {&tree_.functions, &tree_.records}) {
      for (Definition& definition : *definitions) {
        if (!definition.name.empty()) DeclareDefinition(definition);
      }
    }
    for (const Definition& function : tree_.functions) {
      ForEachBinding(function.body, [&](const Stmt& stmt, const Expr& name) {
        if (function.index != 0 && stmt.kind != StmtKind::kGlobal) return;
        const Symbol* symbol = Declare(scopes_[0], SymbolKind::kGlobal, name);
        const bool is_assigned = stmt.kind != StmtKind::kGlobal && stmt.kind != StmtKind::kFor;
        if (is_assigned && symbol->kind == SymbolKind::kGlobal)
          assigned_at_top_level_.emplace(name.name, stmt.value);
      });
    }
  }

  void DeclareDefinition(Definition& definition) {
    Symbol* symbol = Declare(scopes_[0], SymbolKind::kDefinition,
                             *tree_.NewName(definition.name, definition.span));
    if (symbol->definition == nullptr) {
      symbol->definition = &definition;
    } else {
      reporter_.Error(definition.span,
                      Text(Quote(definition.name), " is also defined on line ", symbol->span.line),
                      "give one of them another name");
    }
  }

  void ResolveDefaults(Definition& definition) {
    for (const Field& field : definition.fields) {
      if (field.default_value != nullptr) Resolve(*field.default_value);
    }
  }

  void ResolveFunction(Definition& function) {
    function_ = &function;
    if (function.index == 0) return Resolve(function.body);
    ResolveDefaults(function);
    scopes_.emplace_back();
    for (const Field& parameter : function.fields) {
      Declare(scopes_[1], SymbolKind::kLocal, *parameter.name);
      ResolveTarget(*parameter.name);
    }
    ForEachBinding(function.body, [&](const Stmt& stmt, const Expr& name) {
      if (stmt.kind != StmtKind::kGlobal) return;
      if (scopes_[1].emplace(name.name, scopes_[0].at(name.name)).first->second->kind !=
          SymbolKind::kLocal)
        return;
      reporter_.Error(name.span, Text(Quote(name.name), " is a parameter, so it cannot be global"),
                      "rename the parameter");
    });
    ForEachBinding(function.body,
                   [&](const Stmt& stmt, const Expr& name) { DeclareLocal(stmt, name); });
    Resolve(function.body);
    scopes_.pop_back();
  }

  void DeclareLocal(const Stmt& stmt, const Expr& name) {
    if (scopes_[1].contains(name.name)) return;
    if (stmt.kind == StmtKind::kFor || name.name == "_" ||
        !assigned_at_top_level_.contains(name.name)) {
      Declare(scopes_[1], SymbolKind::kLocal, name);
      return;
    }
    const Expr* value = assigned_at_top_level_.at(name.name);
    const auto is_a = [&](std::string_view kind) { return value && CallsBuiltin(*value, kind); };
    const std::string change =
        is_a("Counter") ? Text("write `", name.name, ".add(...)`")
        : is_a("Level") ? Text("write `", name.name, ".set(...)` or `", name.name, ".add(...)`")
                        : Text("start the function with `global ", name.name, "`");
    reporter_.Error(
        name.span,
        Text("this would make a new ", Quote(name.name), " inside ", Quote(function_->name),
             ", and leave the one of line ", Find(name.name)->span.line, " unchanged"),
        Text("to change that one, ", change, "; else use another name"));
    scopes_[1][name.name] = NewSymbol(SymbolKind::kLocal, name);
  }

  void Resolve(const Block& block) {
    for (Stmt* stmt : block) Resolve(*stmt);
  }

  void Resolve(Stmt& stmt) {
    if (stmt.kind == StmtKind::kGlobal) return;
    CheckPlace(stmt);
    if (stmt.value != nullptr) Resolve(*stmt.value);
    if (stmt.message != nullptr) Resolve(*stmt.message);
    if (stmt.kind == StmtKind::kUpdate && stmt.targets[0]->kind == ExprKind::kName)
      Resolve(*stmt.targets[0]);
    for (Expr* target : stmt.targets) {
      if (stmt.value == nullptr) {
        target->symbol = Find(target->name);
        continue;
      }
      ResolveTarget(*target, stmt.kind == StmtKind::kUpdate ||
                                 (stmt.kind == StmtKind::kAssign && IsNew(*stmt.value)));
    }
    if (stmt.kind == StmtKind::kAssign && stmt.value != nullptr &&
        CallsBuiltin(*stmt.value, "param") && IsGlobal(*stmt.targets[0])) {
      stmt.targets[0]->symbol->is_parameter = true;
    }

    Stmt* const outer_loop = std::exchange(loop_, IsLoop(stmt) ? &stmt : loop_);
    Resolve(stmt.body);
    loop_ = outer_loop;
    for (Branch& branch : stmt.branches) {
      if (stmt.kind == StmtKind::kTry) {
        ResolveHandler(branch);
      } else {
        Resolve(*branch.test);
        Resolve(branch.body);
      }
    }
    Resolve(stmt.otherwise);
    const bool was_handling = std::exchange(is_handling_, false);
    Resolve(stmt.finally);
    is_handling_ = was_handling;
  }

  void CheckPlace(const Stmt& stmt) {
    if (stmt.kind == StmtKind::kBreak || stmt.kind == StmtKind::kContinue) {
      if (loop_ == nullptr)
        return reporter_.Error(stmt.span, "this is not inside a loop",
                               "leave a function with `return`");
      loop_->has_break |= stmt.kind == StmtKind::kBreak;
    } else if (stmt.kind == StmtKind::kReturn && function_->index == 0) {
      reporter_.Error(stmt.span, "`return` is not inside a function",
                      "report a value with an `@output` function");
    } else if (stmt.kind == StmtKind::kRaise && !is_handling_) {
      reporter_.Error(stmt.span, "`raise` is not directly inside an `except` block",
                      "to fail, write `assert False, \"why\"`");
    }
  }

  void ResolveHandler(Branch& handler) {
    handler.catches = handler.test == nullptr ? kAnyException : Exceptions(*handler.test);
    scopes_.emplace_back();
    if (handler.alias != nullptr) {
      handler.alias->symbol = Declare(scopes_.back(), SymbolKind::kException, *handler.alias);
      handler.alias->symbol->catches = handler.catches;
    }
    const bool was_handling = std::exchange(is_handling_, true);
    Resolve(handler.body);
    is_handling_ = was_handling;
    scopes_.pop_back();
  }

  int32_t Exceptions(const Expr& test) {
    int32_t kinds = test.kind == ExprKind::kName ? ExceptionsNamed(test.name) : 0;
    if (test.kind == ExprKind::kTuple) {
      for (const Expr* part : test.operands) kinds |= Exceptions(*part);
    }
    if (kinds != 0) return kinds;
    reporter_.Error(
        test.span, "only `Timeout`, `Interrupt` and `Preempted` can be caught",
        DidYouMean(test.name == "TimeoutError" ? "Timeout" : test.name,
                   {"Timeout", "Interrupt", "Preempted"},
                   "any other error is a fault of the model: test for its cause first"));
    return kAnyException;
  }

  void ResolveTarget(Expr& target, bool stays_fresh = false) {
    if (IsDisplay(target)) {
      for (Expr* part : target.operands) ResolveTarget(*part);
      return;
    }
    if (target.kind != ExprKind::kName) return Resolve(target);
    Symbol& symbol = *Find(target.name);
    if (symbol.kind == SymbolKind::kDefinition || symbol.kind == SymbolKind::kException) {
      return Refuse(target,
                    Text(Quote(target.name), " is defined on line ", symbol.span.line,
                         ", and cannot be assigned"),
                    "give the variable another name");
    }
    target.symbol = &symbol;
    ++symbol.assignments;
    symbol.is_fresh &= stays_fresh && symbol.kind == SymbolKind::kLocal;
    symbol.is_shared |= symbol.kind == SymbolKind::kGlobal && function_->index != 0;
  }

  void Refuse(Expr& expr, std::string_view message, std::string_view hint) {
    reporter_.Error(expr.span, message, hint);
    expr.kind = ExprKind::kError;
    expr.operands.clear();
  }

  void Resolve(Expr& expr) {
    switch (expr.kind) {
      case ExprKind::kName:
        return ResolveName(expr);
      case ExprKind::kAttribute:
        return ResolveAttribute(expr);
      case ExprKind::kCall:
        return ResolveCall(expr);
      case ExprKind::kLambda:
      case ExprKind::kComprehension:
      case ExprKind::kGenerator:
        return ResolveInnerScope(expr);
      default:
        for (Expr* operand : expr.operands) Resolve(*operand);
        Fold(expr);
    }
  }

  void ResolveName(Expr& expr) {
    const std::string& name = expr.name;
    expr.symbol = Find(name);
    if (expr.symbol != nullptr) {
      expr.symbol->is_read = true;
    } else if (name == "inf" || name == "pi") {
      expr.kind = ExprKind::kNumber;
      expr.number = name == "pi" ? std::numbers::pi : std::numeric_limits<double>::infinity();
    } else if (!IsBuiltinFunction(name)) {
      expr.kind = ExprKind::kError;
      if (reporter_.full() || !tree_.doubtful_names.insert(name).second) return;
      if (ExceptionsNamed(name) != 0)
        return reporter_.Error(expr.span, Text(Quote(name), " can only follow `except`"));
      reporter_.Error(expr.span, Text(Quote(name), " is not defined"), HintForUndefined(name));
    }
  }

  std::string HintForUndefined(const std::string& name) const {
    if (!HintForName(name).empty()) return std::string(HintForName(name));
    std::vector<std::string> names = {"inf",    "pi",    "True",     "False", "None",
                                      "return", "break", "continue", "pass"};
    for (const Scope& scope : scopes_) {
      for (const auto& entry : scope) names.push_back(entry.first);
    }
    std::ranges::sort(names);  // The order of a hash table changes from run to run.
    for (std::string& builtin : BuiltinNames(kNoReceiver)) names.push_back(std::move(builtin));
    return DidYouMean(name, names, "assign it a value first, or define it with `def`");
  }

  void ResolveAttribute(Expr& expr) {
    // Skips the `random` of `np.random.normal`.
    const Expr& owner = RootOf(expr);
    if (owner.kind != ExprKind::kName || !IsFamiliarModule(owner.name) ||
        Find(owner.name) != nullptr) {
      return Resolve(*expr.operands[0]);
    }
    Refuse(expr, Text("models have no ", Quote(owner.name), owner.name == "env" ? "" : " module"),
           HintForModuleMember(owner.name, expr.name, IsBuiltinFunction(expr.name)));
  }

  void ResolveCall(Expr& call) {
    function_->calls.push_back(&call);
    Expr& callee = *call.operands[0];
    Resolve(callee);
    if (callee.symbol != nullptr) call.definition = callee.symbol->definition;
    const bool waits_until = CallsBuiltin(call, "wait_until");
    for (size_t i = 1; i < call.operands.size(); ++i) {
      Expr*& argument = call.operands[i];
      const std::string keyword = argument->keyword != nullptr ? argument->keyword->name : "";
      if (callee.symbol == nullptr && NamesFunction(*argument)) {
        if (keyword == "key" || keyword == "where") argument = LambdaCalling(*argument, true);
        if (waits_until && i == 1 && keyword.empty()) argument = LambdaCalling(*argument, false);
      }
      Resolve(*argument);
    }
    const bool starts_process = CallsBuiltin(call, "spawn") || CallsBuiltin(call, "arrivals");
    if (starts_process && call.operands.size() > 1 && call.operands[1]->symbol != nullptr) {
      call.definition = call.operands[1]->symbol->definition;
      if (call.definition != nullptr) call.definition->is_process = true;
    }
  }

  bool NamesFunction(const Expr& expr) const {
    if (expr.kind != ExprKind::kName) return false;
    const Symbol* symbol = Find(expr.name);
    return symbol != nullptr ? symbol->kind == SymbolKind::kDefinition
                             : IsBuiltinFunction(expr.name);
  }

  Expr* LambdaCalling(Expr& function, bool takes_item) {
    Expr* call = tree_.NewExpr(ExprKind::kCall, function.span, {&function});
    Expr* lambda = tree_.NewExpr(ExprKind::kLambda, function.span, {call});
    lambda->keyword = std::exchange(function.keyword, nullptr);
    if (takes_item) {
      call->operands.push_back(tree_.NewName("the item", function.span));
      lambda->operands = {tree_.NewName("the item", function.span), call};
    }
    return lambda;
  }

  // As in Python, the first iterable of a comprehension lies outside its scope.
  void ResolveInnerScope(Expr& expr) {
    const std::span<Expr*> heads = std::span(expr.operands).first(expr.operands.size() - 1);
    const bool is_lambda = expr.kind == ExprKind::kLambda;
    if (!is_lambda) Resolve(*heads[0]->operands[0]);
    scopes_.emplace_back();
    for (Expr* head : heads) {
      if (!is_lambda && head->kind != ExprKind::kForClause) continue;
      Expr& target = is_lambda ? *head : *head->operands[1];
      ForEachBoundName(
          target, [&](const Expr& name) { Declare(scopes_.back(), SymbolKind::kInner, name); });
      ResolveTarget(target);
    }
    for (Expr* clause : is_lambda ? heads.first(0) : heads.subspan(1)) {
      Resolve(clause->kind == ExprKind::kForClause ? *clause->operands[0] : *clause);
    }
    Resolve(*expr.operands.back());
    scopes_.pop_back();
  }

  SyntaxTree& tree_;
  Reporter& reporter_;
  std::vector<Scope> scopes_;  // The globals, the locals, then each lambda or comprehension.
  // The names that the top level assigns, other than loop variables, each with its first value.
  absl::flat_hash_map<std::string, const Expr*> assigned_at_top_level_;
  Definition* function_ = nullptr;
  Stmt* loop_ = nullptr;
  bool is_handling_ = false;  // Within an `except` block.
};

}  // namespace

void ResolveNames(SyntaxTree& tree, Reporter& reporter) { Resolver(tree, reporter).Run(); }

}  // namespace manyrun::language

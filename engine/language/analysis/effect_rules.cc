#include "engine/language/analysis/effect_rules.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "engine/language/analysis/call_graph.h"
#include "engine/language/analysis/effect_inference.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

constexpr Effects kImpure = kBlocks | kDraws | kSpawns | kActs | kSetsGlobal | kChangesData |
                            kChangesOwnData | kInsertsDefault;

constexpr std::string_view kHintForClock = "wait for a time with `delay`, or with `timeout=`";

std::string_view Verb(Effects effects) {
  constexpr std::pair<Effect, std::string_view> kVerbs[] = {
      {kBlocks, "can block"},
      {kDraws, "draws a random number"},
      {kSpawns, "starts a process"},
      {kActs, "acts on an object or a process"},
      {kSetsGlobal, "assigns a variable that is not its own"},
      {kInsertsDefault, "may add a key to a defaultdict"},
      {kReadsClock, "reads something that changes with the clock"},
      {kNeedsProcess, "needs a running process"}};
  for (const auto& [effect, verb] : kVerbs) {
    if ((effects & effect) != 0) return verb;
  }
  return "changes a list, a dict or an object";
}

class EffectRules {
 public:
  EffectRules(std::span<Definition* const> functions, const TypeTable& types, Reporter& reporter)
      : types_(types), reporter_(reporter) {
    for (const Definition* function : functions) {
      const bool compares = function->is_special && types.kind(function->type) == TypeKind::kNumber;
      if (compares && (function->effects & kReadsClock) != 0) clocked_method_ = function;
    }
  }

  void Check(const Definition& function, bool runs_in_replication) {
    for (const Expr* call : function.calls) {
      if (call->builtin == nullptr) continue;
      CheckArguments(*call);
      if (runs_in_replication && (call->builtin->effects & kReadsMetrics) != 0) {
        reporter_.Error(
            call->span,
            Text(Quote(call->builtin->name),
                 " can only be used by an `@output`, and by functions that only outputs call"),
            "metrics exist only at the end; while the model runs, read `r.queue_length` and the "
            "like, or keep a variable");
      }
    }
    VisitAll(function.body, [&](const Stmt& stmt) {
      if (stmt.kind == StmtKind::kUpdate) CheckUpdate(stmt);
      if (function.is_special) CheckInSpecialMethod(function, stmt);
      if (!function.is_output) return;
      ForEachExpr(stmt, [&](const Expr& expr) {
        Forbid(expr, kBlocks | kSpawns | kActs | kNeedsProcess,
               "an output runs after the replication has ended",
               "do this in a process, and keep the result in a global variable or a Tally");
      });
    });
  }

 private:
  // A sort, a search or a trace may call one any number of times.
  void CheckInSpecialMethod(const Definition& method, const Stmt& stmt) {
    constexpr Effects kForbidden = kImpure & ~kChangesOwnData;
    const std::string reason = Text(Quote(method.name), " may be run any number of times");
    constexpr std::string_view kHint = "do this in an ordinary method";
    ForEachExpr(stmt, [&](const Expr& expr) { Forbid(expr, kForbidden, reason, kHint); });
    const bool is_simple = stmt.body.empty() && stmt.branches.empty();
    if (is_simple && (stmt.effects & kForbidden) != 0) {
      reporter_.Error(stmt.span, Text("this ", Verb(stmt.effects), ", but ", reason), kHint);
    }
  }

  void CheckArguments(const Expr& call) {
    for (const Expr* argument : call.operands) {
      if (call.builtin->form == Form::kPrint) {
        Forbid(*argument, kImpure, "the arguments of `print` are skipped when no trace is taken",
               "work it out on a line of its own, and print the variable");
      }
      if (argument->kind != ExprKind::kLambda || argument->slot < 0) continue;
      const Expr& body = *argument->operands.back();
      // The key of a `min`, `max` or `sorted` is run just as in Python.
      const Effects allowed = (call.builtin->effects & kBlocks) == 0 ? Effects{kInsertsDefault} : 0;
      Forbid(body, kImpure & ~allowed, "a lambda may be run any number of times",
             "work it out beforehand, and use the variable");
      if (call.builtin->parameters[argument->slot].accepts == Accepts::kKey) continue;
      Forbid(body, kReadsClock, "a condition is tried again only after an event", kHintForClock);
      if (clocked_method_ == nullptr || (body.effects & kComparesObjects) == 0) continue;
      reporter_.Error(
          body.span,
          Text("this may call ", Quote(clocked_method_->name),
               ", which reads the clock, but a condition is tried again only after an event"),
          kHintForClock);
    }
  }

  void CheckUpdate(const Stmt& update) {
    const Expr& target = *update.targets[0];
    if (!IsGlobal(RootOf(target)) || types_.kind(target.type) == TypeKind::kList ||
        update.update.helper != nullptr)
      return;
    Forbid(
        *update.value, kBlocks,
        Text("what other processes do to ", Quote(RootOf(target).name), " meanwhile would be lost"),
        "assign the right side to a local variable first, then update with that");
  }

  // Reports the innermost part of `expr` that has a forbidden effect.
  void Forbid(const Expr& expr, Effects forbidden, std::string_view reason, std::string_view hint) {
    const auto offends = [&](const Expr* part) { return (part->effects & forbidden) != 0; };
    if (!offends(&expr)) return;
    const auto inner = std::ranges::find_if(expr.operands, [&](const Expr* part) {
      return offends(part) && part->kind != ExprKind::kName;
    });
    if (inner != expr.operands.end()) return Forbid(**inner, forbidden, reason, hint);
    const std::string& name = expr.kind == ExprKind::kCall ? expr.operands[0]->name : expr.name;
    const bool is_update = forbidden == kBlocks;
    reporter_.Error(expr.span,
                    Text(name.empty() || name == "this" ? "this" : Quote(name), " ",
                         Verb(expr.effects & forbidden), is_update ? ", and " : ", but ", reason),
                    hint);
  }

  const TypeTable& types_;
  Reporter& reporter_;
  const Definition* clocked_method_ = nullptr;  // A special method that compares by the clock.
};

}  // namespace

void CheckEffects(std::span<Definition* const> functions, const TypeTable& types,
                  Reporter& reporter) {
  EffectRules rules(functions, types, reporter);
  const std::vector<bool> runs_in_replication = ReachedFrom(functions, [](const Definition& root) {
    return root.index == 0 || root.is_process || root.is_special;
  });
  for (const Definition* function : std::views::reverse(functions)) {
    rules.Check(*function, runs_in_replication[function->index]);
  }
}

}  // namespace manyrun::language

#include "engine/language/lowering/lambdas.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "engine/bytecode/lambda_facts.h"
#include "engine/language/lowering/conditions.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

// In nodes and steps. A key has only one call, but keys can nest, and each level would be copied.
constexpr int64_t kLargestInlinedKey = 1'000;

const Expr* ParameterOf(const Expr& lambda) {
  return lambda.operands.size() > 1 ? lambda.operands[0] : nullptr;
}

void ReturnValue(Context& context, const Expr& body) {
  context.code.Return(LowerValue(context, body), body.span);
}

// The two outcomes return apart, so that the deadlock finder can see which of them is possible.
void ReturnTruth(Context& context, const Expr& body) {
  const Label no = context.code.NewLabel();
  BranchOn(context, body, false, no);
  context.code.Return(context.Number(1), body.span);
  context.code.Bind(no);
  context.code.Return(context.Number(0), body.span);
}

// Those that the syntax tree shows. The passes add the rest.
LambdaFacts FactsOfCallback(const Expr& lambda, bool is_key) {
  using enum LambdaFacts::Role;
  Effects unwatched = kReadsClock | kReadsStatistics | kReadsMetrics | kNeedsProcess;
  // Only a key is allowed to compare objects whose `__lt__` reads the clock.
  if (is_key) unwatched |= kComparesObjects;
  const LambdaFacts::Role test = ParameterOf(lambda) != nullptr ? kFilter : kCondition;
  return {.role = is_key ? kKey : test,
          .reads_unwatched = (lambda.operands.back()->effects & unwatched) != 0,
          .is_wrapper = lambda.helper != nullptr};
}

}  // namespace

Captures::Captures(Context& context, std::span<Expr* const> exprs) : context_(context) {
  absl::flat_hash_set<LocalName> seen;
  for (Expr* expr : exprs) {
    VisitAll(*expr, [&](const Expr& part) {
      const LocalName name = LocalNameOf(part);
      if (context.names.Has(name) && seen.insert(name).second) names_.push_back(name);
    });
  }
}

void Captures::AppendTo(Values& arguments, SourceSpan span) const {
  for (const LocalName name : names_) arguments.push_back(context_.names.Read(name, span));
}

int32_t Captures::AddFunction(std::string name, SourceSpan span, const Expr* own,
                              absl::FunctionRef<void(Context&)> lower_body) const {
  const int32_t function =
      context_.module().AddFunction({.name = std::move(name), .span = span, .is_lambda = true});
  Context inner(context_.model, function, context_.is_run_by_outputs);
  const auto add_parameter = [&](LocalName parameter) {
    const Symbol& symbol = *parameter.symbol;
    const bool is_exception = symbol.kind == SymbolKind::kException;
    const ir::Type type = is_exception        ? ir::kNumber
                          : symbol.is_boxed() ? ir::kCell
                                              : inner.TypeOf(symbol.type);
    inner.names.Bind(parameter, inner.code.AddParameter(type));
  };
  if (own != nullptr) add_parameter({own->symbol});
  std::ranges::for_each(names_, add_parameter);
  // Code that cannot be reached may not have bound what it would capture.
  context_.code.is_reachable() ? lower_body(inner) : inner.code.Return(inner.none(), span);
  inner.code.Finish();
  return function;
}

KeyFunction::KeyFunction(Context& context, Expr* lambda)
    : context_(context),
      lambda_(lambda),
      captures_(context, {&lambda, lambda != nullptr ? 1U : 0U}) {
  if (lambda == nullptr) return;
  function_ = captures_.AddFunction("lambda", lambda->span, ParameterOf(*lambda), [&](Context& in) {
    ReturnValue(in, *lambda->operands.back());
  });
  ir::Body& body = context.module().body(function_);
  body.is_small = body.work + std::ssize(body.graph.nodes) <= kLargestInlinedKey;
}

std::optional<TypeId> KeyFunction::type() const {
  return lambda_ != nullptr ? std::optional(lambda_->operands.back()->type) : std::nullopt;
}

ValueId KeyFunction::operator()(ValueId item) const {
  if (lambda_ == nullptr) return item;
  Values arguments = {item};
  captures_.AppendTo(arguments, lambda_->span);
  const Expr& body = *lambda_->operands.back();
  return context_.code.Emit(Opcode::kCall, lambda_->span, std::move(arguments),
                            {.immediates = {function_},
                             .type = context_.TypeOf(body),
                             .may_raise = context_.CanRaise(body.effects)});
}

Values LowerCallbacks(Context& context, const Expr& call, Values& arguments) {
  std::vector<Expr*> lambdas;
  std::ranges::copy_if(call.operands, std::back_inserter(lambdas),
                       [](const Expr* argument) { return argument->kind == ExprKind::kLambda; });
  if (lambdas.empty()) return {};
  const Captures captures(context, lambdas);
  for (const Expr* lambda : lambdas) {
    const bool is_key = call.builtin->parameters[lambda->slot].accepts == Accepts::kKey;
    const int32_t function =
        captures.AddFunction("lambda", lambda->span, ParameterOf(*lambda), [&](Context& inner) {
          (is_key ? ReturnValue : ReturnTruth)(inner, *lambda->operands.back());
        });
    const LambdaFacts facts = FactsOfCallback(*lambda, is_key);
    ir::Body& body = context.module().body(function);
    body.is_callback = true;
    // The inputs of a condition are numbered before any parameter could be taken apart.
    body.has_unknown_callers = facts.role == LambdaFacts::Role::kCondition;
    body.is_watched = !is_key || !facts.reads_unwatched;
    context.program().functions[function].facts = std::make_shared<LambdaFacts>(facts);
    arguments[lambda->slot] = function;
  }
  Values run;
  // The VM puts each item here in turn.
  if (ParameterOf(*lambdas[0]) != nullptr) run.push_back(context.none());
  captures.AppendTo(run, call.span);
  return run;
}

}  // namespace manyrun::language

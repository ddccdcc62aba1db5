// Small functions are generated in place of each call, so a helper costs nothing. A parameter that
// is never assigned is then simply its argument's variable or constant.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/language/generator.h"

namespace manyrun::language {
namespace {

// In nodes of the syntax tree, with those of inlined calls. They bound depth and time.
constexpr int64_t kLargestInlined = 300;
constexpr int64_t kMostInlined = 300'000;

// What a function returns, if it does so only in its last statement; else null.
const Expr* FinalResult(const Definition& function) {
  const auto first = std::ranges::find_if(
      function.body, [](const Stmt* stmt) { return (stmt->effects & kReturns) != 0; });
  return first != function.body.end() && (*first)->kind == StmtKind::kReturn ? (*first)->value
                                                                             : nullptr;
}

}  // namespace

void Generator::ChooseInlined(std::span<Definition* const> functions) {
  std::vector<int64_t> calls(functions.size());
  for (const Definition* function : functions) {
    for (const Expr* call : function->calls) {
      if (const Definition* callee = CalledFunction(*call)) ++calls[callee->index];
    }
  }
  std::vector<int64_t> sizes(functions.size());
  int64_t room = kMostInlined;
  for (const Definition* function : functions) {
    int64_t& size = sizes[function->index];
    size = 1 + std::ssize(function->fields);
    VisitAll(function->body, [&](const Stmt&) { ++size; });
    for (const Stmt* stmt : function->body) {
      VisitAllExprs(*stmt, [&](const Expr& expr) {
        size += IsInlined(expr) ? sizes[expr.definition->index] : 1;
      });
    }
    const int64_t total = size * calls[function->index];
    if (size > kLargestInlined || total == 0 || total > room) continue;
    room -= total;
    inlined_.insert(function);
  }
}

bool Generator::IsInlined(const Expr& expr) const {
  return expr.kind == ExprKind::kCall && inlined_.contains(CalledFunction(expr));
}

// Evaluates the arguments, and generates `body` as the function's.
void Generator::Within(const Expr& call, absl::FunctionRef<void()> body) {
  const Definition& callee = *call.definition;
  std::vector<Operand> values(callee.fields.size(), kAnywhere);
  const auto pass = [&](const Expr& argument, size_t slot) {
    values[slot] =
        callee.locals[slot]->assignments > 1 ? Push(argument) : Held(argument, call.effects);
  };
  for (const Expr* argument : std::span(call.operands).subspan(1)) pass(*argument, argument->slot);
  for (size_t slot = 0; slot < values.size(); ++slot) {
    if (values[slot] == kAnywhere) pass(*callee.fields[slot].default_value, slot);
  }
  // Only now, as an argument may have called the same function.
  for (size_t slot = 0; slot < values.size(); ++slot)
    homes_[callee.locals[slot]->index] = values[slot];

  code_.BeginInlined(callee.index, call.span);
  DeclareLocals(callee, values.size());
  std::vector<Scope> outer_scopes = std::exchange(scopes_, {});
  body();
  scopes_ = std::move(outer_scopes);
  code_.EndInlined();
}

// Generates an inlined function up to its one `return`, whose value it leaves to `use`. Returns
// false, having done nothing, for any other expression.
bool Generator::InlineUpToResult(const Expr& call, absl::FunctionRef<void(const Expr&)> use) {
  const Expr* const result = IsInlined(call) ? FinalResult(*call.definition) : nullptr;
  if (result == nullptr || call.is_untyped || result->kind == ExprKind::kNone) return false;
  Within(call, [&] {
    const Block& body = call.definition->body;
    Generate(Block(body.begin(), std::ranges::find(body, result, &Stmt::value)));
    use(*result);
  });
  return true;
}

Operand Generator::InlinedValue(const Expr& call, Operand hint) {
  const Operand mark = code_.top();
  const Operand to = hint != kAnywhere ? hint : mark;
  Operand value = to;
  if (!InlineUpToResult(call, [&](const Expr& result) { value = Value(result, to); })) {
    InlineBody(call, to);
  }
  code_.SetTop(mark);
  if (value < mark) return value;
  code_.Move(Result(mark, hint), value, call.span);
  return to;
}

// The result goes to `to`, or is dropped if that is kAnywhere.
void Generator::InlineBody(const Expr& call, Operand to) {
  Within(call, [&] {
    const ReturnPoint outer = std::exchange(return_point_, {code_.NewLabel(), to});
    Generate(call.definition->body);
    Leave(kReturn, code_.none(), call.definition->span);
    code_.Bind(return_point_.label);
    return_point_ = outer;
  });
}

}  // namespace manyrun::language

#include "engine/language/lowering/formats.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "engine/language/check/builtins.h"
#include "engine/language/lowering/conditions.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/lowering/lambdas.h"

namespace manyrun::language {
namespace {

// Adds the strings of `"a" if c else "b"` to `choices`, and stores the index of the one chosen.
void ChooseString(Context& context, const Expr& expr, VariableId index,
                  std::vector<std::string>& choices) {
  if (expr.kind == ExprKind::kConditional) {
    return Choose(context, expr,
                  [&](const Expr& part) { ChooseString(context, part, index, choices); });
  }
  context.code.Store(index, context.Number(static_cast<double>(choices.size())), expr.span);
  choices.push_back(expr.format->pieces[0]);
}

}  // namespace

Message::Message(Context& context, std::string text)
    : context_(context), format_{.pieces = {std::move(text)}} {}

Message& Message::AddText(std::string_view text) {
  format_.pieces.back() += text;
  return *this;
}

Message& Message::Add(const Expr& expr) {
  if (expr.kind != ExprKind::kString) {
    AddGap(expr, "");
    return *this;
  }
  for (size_t i = 0; i < expr.operands.size(); ++i) {
    AddText(expr.format->pieces[i]);
    AddGap(*expr.operands[i], expr.format->specs[i]);
  }
  return AddText(expr.format->pieces.back());
}

ValueId Message::Emit(Opcode opcode, SourceSpan span) {
  return context_.code.Emit(opcode, span, std::move(values_),
                            {.immediates = {context_.module().AddFormat(std::move(format_))}});
}

void Message::AddGap(const Expr& expr, std::string spec) {
  std::vector<std::string>& choices = format_.choices.emplace_back();
  if (IsChoiceOfStrings(expr)) {
    const VariableId index = context_.code.AddVariable(ir::kNumber);
    ChooseString(context_, expr, index, choices);
    values_.push_back(context_.code.Load(index, expr.span));
  } else {
    values_.push_back(LowerValue(context_, expr));
  }
  format_.specs.push_back(std::move(spec));
  format_.pieces.emplace_back();
}

void LowerPrint(Context& context, const Expr& call) {
  const std::span<Expr* const> arguments = PositionalArguments(call);
  const Expr* const separator = BuiltinArgument(call, "sep");
  const Captures captures(context, arguments);
  const int32_t function = captures.AddFunction("print", call.span, nullptr, [&](Context& inner) {
    Message message(inner);
    for (const Expr* argument : arguments) {
      if (argument != arguments.front()) {
        message.AddText(separator != nullptr ? separator->format->pieces[0] : " ");
      }
      message.Add(*argument);
    }
    message.Emit(Opcode::kPrint, call.span);
    inner.code.Return(inner.none(), call.span);
  });
  context.module().body(function).is_callback = true;
  Values run;
  captures.AppendTo(run, call.span);
  context.code.Emit(Opcode::kRunPrint, call.span, std::move(run), {.immediates = {function}});
}

}  // namespace manyrun::language

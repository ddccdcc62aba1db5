#include "engine/language/lowering/formats.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "engine/language/lowering/conditions.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/lowering/lambdas.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {

Message::Message(Context& context, std::string text)
    : context_(context), format_{.pieces = {std::move(text)}} {}

Message& Message::AddText(std::string_view text) {
  format_.pieces.back() += text;
  return *this;
}

Message& Message::Add(const Expr& expr) {
  if (expr.kind != ExprKind::kString) {
    AddGap(expr, "", /*is_repr=*/false);
    return *this;
  }
  for (size_t i = 0; i < expr.operands.size(); ++i) {
    AddText(expr.format->pieces[i]);
    AddGap(*expr.operands[i], expr.format->specs[i],
           i < expr.format->is_repr.size() && expr.format->is_repr[i]);
  }
  return AddText(expr.format->pieces.back());
}

ValueId Message::Emit(Opcode opcode, SourceSpan span) {
  return context_.code.Emit(opcode, span, std::move(values_),
                            {.immediates = {context_.module().AddFormat(std::move(format_))},
                             .type = opcode == Opcode::kFormat ? ir::kAny : ir::kNumber});
}

void Message::AddGap(const Expr& expr, std::string spec, bool is_repr) {
  values_.push_back(LowerValue(context_, expr));
  format_.is_repr.push_back(is_repr);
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

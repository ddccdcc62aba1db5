#include <algorithm>
#include <utility>

#include "engine/language/generator.h"

namespace manyrun::language {
namespace {

// A generator runs only once the call has all its arguments. Where nothing could tell, it is run
// sooner, in its place.
bool MustRunLast(const Expr& call, size_t index) {
  const Expr& argument = *call.operands[index];
  return IsLazy(argument) &&
         std::ranges::any_of(std::span(call.operands).subspan(index + 1),
                             [&](const Expr* next) { return OrderMatters(argument, *next); });
}

}  // namespace

Operand Generator::Call(const Expr& call, Operand hint) {
  if (call.builtin != nullptr) return CallBuiltin(call, hint);
  const Operand mark = code_.top();
  if (call.definition == nullptr) {
    Value(*call.operands[0]->operands[0]);  // A method of something untyped, so this fails.
    code_.SetTop(mark);
    return code_.none();
  }
  const Definition& callee = *call.definition;
  if (callee.is_record) {
    const int32_t count = std::ssize(callee.fields);
    return Produce(Opcode::kNewCell, call.span, mark, hint,
                   {Evaluate(call).run, count, kFirstRecordShape + callee.index});
  }
  if (IsInlined(call)) return InlinedValue(call, hint);
  code_.Allocate();  // For the way back.
  const Operand run = Evaluate(call).run;
  code_.SetTop(run + program_.functions[callee.index].stack_size);
  return Produce(Opcode::kCall, call.span, mark, hint, {callee.index, run});
}

Operand Generator::CallBuiltin(const Expr& call, Operand hint) {
  const Operand mark = code_.top();
  const SourceSpan span = call.span;
  const Expr& first = *call.operands[std::min<size_t>(1, call.operands.size() - 1)];
  switch (call.builtin->form) {
    case Form::kLength:
      return Produce(KindOf(first) == TypeKind::kStore ? Opcode::kStoreSize : Opcode::kLength, span,
                     mark, hint, {Value(first)});
    case Form::kLogarithm: {
      std::vector<Operand> logarithms = Evaluate(call).values;
      for (Operand& value : logarithms)
        value = Produce(Opcode::kLog, span, code_.top(), kAnywhere, {value});
      return Produce(Opcode::kDivide, span, mark, hint, logarithms);
    }
    case Form::kExtreme:
      return Extreme(call, hint);
    case Form::kSum:
      return Sum(call);
    case Form::kAny:
    case Form::kAll:
      return AnyOrAll(call, hint);
    case Form::kSorted:
      return Sorted(call, hint);
    case Form::kList:
      if (IsLazy(first) || KindOf(first) != TypeKind::kList)
        return Collect(call, nullptr, [&] { return Open(first); });
      return Produce(Opcode::kRepeat, span, mark, hint, {Value(first), code_.Number(1)});
    case Form::kSpawn:
    case Form::kArrivals:
      return StartProcess(call, hint, /*wants_handle=*/true);
    case Form::kPrint:
      Print(call);
      return code_.none();
    case Form::kMetric: {
      Format format{.pieces = {""}};
      AddToFormat(first, format);
      return Produce(Opcode::kMetric, span, mark, hint,
                     {code_.FormatIndex(std::move(format)), mark});
    }
    default:
      return Instruction(call, hint);
  }
}

// In the order of the text. `keep_amount` is for `with`, which needs the amount again.
Generator::Arguments Generator::Evaluate(const Expr& call, bool keep_amount) {
  Arguments arguments{.run = code_.top()};
  const std::span<const Field> fields =
      call.definition != nullptr ? call.definition->fields : std::span<const Field>();
  if (call.builtin != nullptr) arguments.values.resize(call.builtin->parameters.size(), kAnywhere);
  std::vector<Effects> later(call.operands.size());
  for (size_t i = later.size() - 1; i > 0; --i) later[i - 1] = later[i] | call.operands[i]->effects;
  std::vector<std::pair<const Expr*, Source>> deferred;
  Effects of_deferred = 0;
  const auto reserve_run = [&] {
    code_.SetTop(std::max<Operand>(code_.top(), arguments.run + fields.size()));
  };

  std::vector<bool> is_given(fields.size());
  for (size_t i = 1; i < call.operands.size(); ++i) {
    const Expr& argument = *call.operands[i];
    if (argument.slot < 0) continue;
    const bool is_next = !argument.is_for_builtin && arguments.run + argument.slot == code_.top();
    if (!is_next) reserve_run();
    if (MustRunLast(call, i) || (IsLazy(argument) && !deferred.empty())) {
      code_.Note(kArgumentsInOrder);
      deferred.emplace_back(&argument, Open(argument));
      of_deferred |= argument.effects;
    } else if (argument.is_for_builtin) {
      const BuiltinParameter& parameter = call.builtin->parameters[argument.slot];
      arguments.values[argument.slot] =
          keep_amount && parameter.name == "amount"
              ? Unchanging(argument)
              : BuiltinValue(argument, parameter.accepts, later[i] | of_deferred);
    } else {
      is_next ? static_cast<void>(Push(argument)) : Into(argument, arguments.run + argument.slot);
      is_given[argument.slot] = true;
    }
  }
  for (const std::pair<const Expr*, Source>& lazy : deferred) {
    arguments.values[lazy.first->slot] = Collect(*lazy.first, nullptr, [&] { return lazy.second; });
  }
  reserve_run();
  for (size_t slot = 0; slot < fields.size(); ++slot) {
    if (!is_given[slot]) Into(*fields[slot].default_value, arguments.run + slot);
  }
  for (size_t slot = 0; slot < arguments.values.size(); ++slot) {
    const BuiltinParameter& parameter = call.builtin->parameters[slot];
    if (arguments.values[slot] != kAnywhere) continue;
    const bool is_operand = parameter.accepts < Accepts::kKey;
    arguments.values[slot] = is_operand ? code_.Constant(*parameter.default_value) : 0;
  }
  return arguments;
}

Operand Generator::BuiltinValue(const Expr& argument, Accepts accepts, Effects later) {
  if (accepts < Accepts::kIterable) return Held(argument, later);
  if (accepts < Accepts::kKey) return Sequence(argument, later);
  if (argument.kind == ExprKind::kLambda) return code_.NewLabel();
  return accepts == Accepts::kPreempt
             ? static_cast<int32_t>(*PreemptNamed(argument.format->pieces[0]))
             : 0;
}

// For a value that must last through a block of statements.
Operand Generator::Unchanging(const Expr& expr) {
  const Symbol* symbol = expr.symbol;
  const bool lasts = expr.kind == ExprKind::kNumber ||
                     (symbol != nullptr && !symbol->is_shared &&
                      (symbol->assignments == 1 || (IsGlobal(expr) && function_->index != 0)));
  return lasts ? Value(expr) : Push(expr);
}

Operand Generator::Instruction(const Expr& call, Operand hint) {
  const Operand mark = code_.top();
  Operand receiver = kAnywhere;
  if (call.builtin->receiver != kNoReceiver) {
    Effects later = 0;
    for (const Expr* argument : std::span(call.operands).subspan(1)) later |= argument->effects;
    receiver = Held(*call.operands[0]->operands[0], later);
  }
  return EmitInstruction(call, receiver, Evaluate(call), mark, hint);
}

Operand Generator::EmitInstruction(const Expr& call, Operand receiver, const Arguments& arguments,
                                   Operand mark, Operand hint) {
  const Builtin& builtin = *call.builtin;
  const std::string_view signature = SignatureOf(builtin.opcode);
  const bool has_result = signature.starts_with('w');
  const Operand free = std::max(code_.top(), mark + has_result);
  std::vector<int32_t> fields;
  if (has_result)
    fields.push_back(Result(
        mark, (builtin.effects & kBlocks) != 0 && CanRaise(call.effects) ? kAnywhere : hint));
  const Operand top = has_result ? code_.top() : mark;
  if (receiver != kAnywhere) fields.push_back(receiver);
  if (builtin.form == Form::kDraw) fields.push_back(call.site);
  if (builtin.form == Form::kObject && signature[1] == 'D') {
    const Expr* report = BuiltinArgument(call, "report");
    fields.push_back(std::ssize(program_.declarations));
    program_.declarations.push_back({.report = report == nullptr || report->number != 0});
  }
  for (const char slot : builtin.layout)
    fields.push_back(slot == '-' ? code_.none() : arguments.values[slot - '0']);
  if (signature.ends_with('r')) fields.push_back(free);  // For the item that fragments look at.
  for (size_t slot = 0; fields.size() + signature.starts_with('-') < signature.size(); ++slot)
    fields.push_back(arguments.values[slot]);
  code_.Emit(builtin.opcode, call.span, fields);

  if (signature.find('j') != signature.npos) {
    code_.SetTop(free);
    Fragments(call, arguments);
  }
  code_.SetTop(top);
  return has_result ? fields[0] : code_.none();
}

// A lambda finds its item, if it takes one, in the first free register.
void Generator::Fragments(const Expr& call, const Arguments& arguments) {
  const Operand mark = code_.top();
  const Label end = code_.NewLabel();
  for (const Expr* lambda : call.operands) {
    if (lambda->kind != ExprKind::kLambda) continue;
    code_.Jump(end, call.span);
    code_.Bind(arguments.values[lambda->slot]);
    const Expr& body = *lambda->operands.back();
    if (lambda->operands.size() > 1) homes_[lambda->operands[0]->symbol->index] = code_.Allocate();
    if (call.builtin->parameters[lambda->slot].accepts == Accepts::kKey) {
      code_.Emit(Opcode::kEndFragment, body.span, {Value(body)});
    } else {
      const Label no = code_.NewLabel();
      Branch(body, false, no);
      code_.Emit(Opcode::kEndFragment, body.span, {code_.Number(1)});
      code_.Bind(no);
      code_.Emit(Opcode::kEndFragment, body.span, {code_.Number(0)});
    }
    code_.SetTop(mark);
  }
  code_.Bind(end);
}

Operand Generator::StartProcess(const Expr& call, Operand hint, bool wants_handle) {
  const Arguments arguments = Evaluate(call);
  const Operand run = arguments.run;
  const int32_t function = call.definition->index;
  if (call.builtin->form == Form::kArrivals) {
    code_.Emit(Opcode::kArrivals, call.span,
               {function, run, arguments.values[0], arguments.values[1], call.site});
  } else if (wants_handle) {
    return Produce(Opcode::kSpawnWithHandle, call.span, run, hint, {function, run});
  } else {
    code_.Emit(Opcode::kSpawn, call.span, {function, run});
  }
  code_.SetTop(run);
  return code_.none();
}

void Generator::Print(const Expr& call) {
  const Operand values = code_.top();
  const Label end = code_.NewLabel();
  const int32_t index = code_.FormatIndex({});
  code_.Emit(Opcode::kPrint, call.span, {end, index, values});
  const Expr* separator = BuiltinArgument(call, "sep");
  Format format{.pieces = {""}};
  for (const Expr* argument : PositionalArguments(call)) {
    if (argument != call.operands[1])
      format.pieces.back() += separator != nullptr ? separator->format->pieces[0] : " ";
    AddToFormat(*argument, format);
  }
  program_.formats[index] = std::move(format);
  code_.Emit(Opcode::kEndFragment, call.span, {code_.none()});
  code_.Bind(end);
  code_.SetTop(values);
}

// Adds the strings of `expr` to `choices`, and sets `index` to that of the one chosen.
void Generator::ChooseString(const Expr& expr, Operand index, std::vector<std::string>& choices) {
  if (expr.kind == ExprKind::kConditional) {
    return Choose(expr, [&](const Expr& part) { ChooseString(part, index, choices); });
  }
  code_.Move(index, code_.Number(choices.size()), expr.span);
  choices.push_back(expr.format->pieces[0]);
}

// Pushes the values that fill the new gaps.
void Generator::AddToFormat(const Expr& expr, Format& format) {
  const bool is_string = expr.kind == ExprKind::kString;
  if (is_string) format.pieces.back() += expr.format->pieces[0];
  for (size_t i = 0; i < (is_string ? expr.operands.size() : 1); ++i) {
    const Expr& value = is_string ? *expr.operands[i] : expr;
    std::vector<std::string>& choices = format.choices.emplace_back();
    IsChoiceOfStrings(value) ? ChooseString(value, code_.Allocate(), choices)
                             : static_cast<void>(Push(value));
    format.specs.push_back(is_string ? expr.format->specs[i] : "");
    format.pieces.push_back(is_string ? expr.format->pieces[i + 1] : "");
  }
}

}  // namespace manyrun::language

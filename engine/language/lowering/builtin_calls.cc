#include "engine/language/lowering/builtin_calls.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/language/lowering/collections.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/lowering/formats.h"
#include "engine/language/lowering/iteration.h"
#include "engine/language/lowering/lambdas.h"
#include "engine/language/lowering/reductions.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

// The index in Program::log_columns for a type of Log.
int32_t ColumnsOf(ModelContext& model, TypeId log) {
  auto& lists = model.module.program().log_columns;
  const auto [entry, is_new] = model.logs.emplace(model.types.SetOf(log), lists.size());
  if (is_new) lists.emplace_back();
  return entry->second;
}

// The place of the column that `cell`, an argument of `call`, fills.
int32_t DeclareColumn(ModelContext& model, const Expr& call, const Expr& cell) {
  const int32_t log = ColumnsOf(model, call.receiver->type);
  std::vector<ColumnDeclaration>& columns = model.module.program().log_columns[log];
  const auto [entry, is_new] =
      model.log_columns.emplace(std::pair(log, cell.keyword->name), columns.size());
  if (is_new) columns.push_back({cell.keyword->name});
  const TypeKind kind = model.types.kind(cell.type);
  columns[entry->second].is_text |= kind != TypeKind::kNumber && kind != TypeKind::kUnknown;
  return entry->second;
}

// All the arguments are evaluated first, since one may block or add a row of its own.
void LowerLogRow(Context& context, const Expr& call) {
  const ValueId log = LowerValue(context, *call.operands[0]->operands[0]);
  std::vector<std::pair<int32_t, ValueId>> cells;
  for (const Expr* cell : ArgumentsOf(call)) {
    cells.emplace_back(DeclareColumn(context.model, call, *cell), LowerValue(context, *cell));
  }
  for (const auto& [column, value] : cells) {
    context.code.Emit(Opcode::kLogCell, call.span, {value}, {.immediates = {column}});
  }
  context.code.Emit(Opcode::kLogRow, call.span, {log});
}

// What a built-in passes for the fields of its instruction, in order. See Builtin::layout.
Values FieldsOfBuiltin(Context& context, const Expr& call, std::optional<ValueId> receiver,
                       const Values& arguments) {
  const Builtin& builtin = *call.builtin;
  Values fields;
  if (receiver) fields.push_back(*receiver);
  if (FindField(builtin.opcode, "S")) fields.push_back(call.site);
  if (FindField(builtin.opcode, "D")) {
    std::vector<ObjectDeclaration>& declarations = context.program().declarations;
    fields.push_back(static_cast<int32_t>(declarations.size()));
    declarations.push_back({.report = context.module().NumberOf(arguments.back()) != 0});
    if (builtin.result == TypeKind::kLog) {
      declarations.back().columns = ColumnsOf(context.model, call.type);
    }
  }
  if (builtin.layout.empty()) fields.insert(fields.end(), arguments.begin(), arguments.end());
  for (const char slot : builtin.layout) {
    fields.push_back(slot == '-' ? context.none() : arguments[slot - '0']);
  }
  if (builtin.opcode == Opcode::kNewState)
    fields.push_back(NamesOfKeys(context.model, call.element_type));
  return fields;
}

// An instruction fixes what happens to work that is cut off. So this calls `emit` for the choice
// that `option` writes out, or else for each choice, in code that picks one as the model runs.
void ForEachPreempt(Context& context, const Expr& call, std::string_view option,
                    const Values& arguments, absl::FunctionRef<void(Preempt)> emit) {
  const Expr* const given = BuiltinArgument(call, option);
  if (given == nullptr) return emit(Preempt::kNever);
  if (IsPlainString(*given)) {
    return emit(PreemptNamed(given->format->pieces[0]).value_or(Preempt::kNever));
  }
  Builder& code = context.code;
  const Label end = code.NewLabel();
  const auto emit_if = [&](ValueId value, Preempt choice) {
    const Label other = code.NewLabel();
    code.JumpIf(Opcode::kJumpIfSame, false, other, given->span, {arguments[given->slot], value});
    emit(choice);
    code.Jump(end, call.span);
    code.Bind(other);
  };
  emit_if(context.none(), Preempt::kNever);
  for (const auto& [name, choice] : kPreemptNames)
    emit_if(context.module().Constant(std::string(name)), choice);
  context.Fail(given->span, PreemptRule(option));
  code.Bind(end);
}

// An instruction also fixes whether its object is reported, which is its last argument.
void MakeObject(Context& context, const Expr& call, Values arguments, VariableId object) {
  Builder& code = context.code;
  const auto make = [&](ValueId report) {
    arguments.back() = report;
    code.Store(object, EmitBuiltin(context, call, std::nullopt, arguments), call.span);
  };
  const ValueId report = arguments.back();
  if (context.module().NumberOf(report)) return make(report);
  const Label unreported = code.NewLabel();
  const Label end = code.NewLabel();
  code.JumpIf(Opcode::kJumpIfTrue, false, unreported, call.span, {report});
  make(context.Number(1));
  code.Jump(end, call.span);
  code.Bind(unreported);
  make(context.Number(0));
  code.Bind(end);
}

ValueId LowerObject(Context& context, const Expr& call) {
  Builder& code = context.code;
  const Values arguments = LowerArguments(context, call).of_builtin;
  const VariableId object = code.AddVariable(context.TypeOf(call));
  const std::vector<BuiltinParameter>& parameters = call.builtin->parameters;
  const auto slot = static_cast<size_t>(
      std::ranges::find(parameters, "preempt", &BuiltinParameter::name) - parameters.begin());
  ForEachPreempt(context, call, "preempt", arguments, [&](Preempt choice) {
    Values chosen = arguments;
    if (slot < chosen.size()) chosen[slot] = static_cast<int32_t>(choice);
    MakeObject(context, call, std::move(chosen), object);
  });
  ForEachPreempt(context, call, "cutoff", arguments, [&](Preempt choice) {
    if (choice == Preempt::kNever) return;
    code.Emit(Opcode::kSetCutoff, call.span, {code.Load(object, call.span)},
              {.immediates = {static_cast<int32_t>(choice)}});
  });
  return code.Load(object, call.span);
}

// Emits the options of a blocking call for which its own instruction has no room.
void BeginWait(Context& context, const Expr& call, Values& arguments) {
  if (call.builtin->opcode == Opcode::kStoreGetBatch) {
    context.code.Emit(Opcode::kSetBatchSize, call.span, {arguments[0], arguments[1]});
  }
  if (const Expr* const unless = BuiltinArgument(call, "unless")) {
    ValueId& timeout = arguments[unless->slot - 1];
    timeout =
        context.code.Emit(Opcode::kBeginUnless, call.span, {arguments[unless->slot], timeout});
  }
}

// A range, or a view of a dict, need not be listed to be counted.
ValueId LowerLength(Context& context, const Expr& items, SourceSpan span) {
  const Form form = items.builtin != nullptr ? items.builtin->form : Form::kInstruction;
  if (form == Form::kRange)
    return context.code.Emit(Opcode::kLength, span, {LowerRangeView(context, items)});
  const Expr& whole = form >= Form::kKeys && form <= Form::kEntries ? *items.receiver : items;
  return context.code.Emit(LengthOpcode(context.KindOf(whole)), span, {LowerValue(context, whole)});
}

ValueId LowerConversion(Context& context, const Expr& call) {
  const ValueId value = LowerArguments(context, call).of_builtin[0];
  const bool truncates = call.builtin->opcode == Opcode::kTruncate;
  if (call.operands.size() > 1 && context.KindOf(*call.operands[1]) == TypeKind::kString) {
    return context.code.Emit(truncates ? Opcode::kParseInt : Opcode::kParseFloat, call.span,
                             {value});
  }
  return truncates ? context.code.Emit(Opcode::kTruncate, call.span, {value}) : value;
}

}  // namespace

ValueId LowerBuiltinCall(Context& context, const Expr& call) {
  Builder& code = context.code;
  const SourceSpan span = call.span;
  const Expr& first = *call.operands[std::min<size_t>(1, call.operands.size() - 1)];
  if (IsLazy(call)) return Collect(context, span, [&] { return OpenIterable(context, call); });
  switch (call.builtin->form) {
    case Form::kObject:
      return LowerObject(context, call);
    case Form::kConversion:
      return LowerConversion(context, call);
    case Form::kLength:
      return LowerLength(context, first, span);
    case Form::kNext:
      return LowerNext(context, call);
    case Form::kLogarithm: {
      Values logarithms = LowerArguments(context, call).of_builtin;
      for (ValueId& value : logarithms) value = code.Emit(Opcode::kLog, span, {value});
      return code.Emit(Opcode::kDivide, span, logarithms);
    }
    case Form::kExtreme:
      return LowerMinOrMax(context, call);
    case Form::kSum:
      return LowerSum(context, call);
    case Form::kAny:
    case Form::kAll:
      return LowerAnyOrAll(context, call);
    case Form::kSorted:
      return LowerSorted(context, call);
    case Form::kList:
      if (IsLazy(first) || context.KindOf(first) != TypeKind::kList) {
        return Collect(context, span, [&] { return OpenIterable(context, first); });
      }
      return CopyList(context, LowerValue(context, first), span);
    case Form::kPrint:
      LowerPrint(context, call);
      return context.none();
    case Form::kLogRow:
      LowerLogRow(context, call);
      return context.none();
    case Form::kMetric:
      return Message(context).Add(first).Emit(Opcode::kMetric, span);
    default:
      std::optional<ValueId> receiver;
      if (call.builtin->receiver != kNoReceiver) {
        receiver = LowerValue(context, *call.operands[0]->operands[0]);
      }
      return EmitBuiltin(context, call, receiver, LowerArguments(context, call).of_builtin);
  }
}

ValueId EmitBuiltin(Context& context, const Expr& call, std::optional<ValueId> receiver,
                    Values arguments) {
  const Opcode opcode = call.builtin->opcode;
  const Values run = LowerCallbacks(context, call, arguments);
  BeginWait(context, call, arguments);
  const Values fields = FieldsOfBuiltin(context, call, receiver, arguments);
  Details details = {.type = context.TypeOf(call),
                     .may_raise = MayBlock(opcode) && context.CanRaise(call.effects)};
  Values operands;
  const int32_t* field = fields.data();
  int32_t* immediate = details.immediates.data();
  for (const char letter : SignatureOf(opcode)) {
    if (IsValueField(letter)) operands.push_back(*field++);
    if (IsIntegerField(letter)) *immediate++ = *field++;
  }
  operands.insert(operands.end(), run.begin(), run.end());
  if (call.builtin->result == kNoResult) details.type = ir::kAny;
  SelectStream(context, call, arguments);
  const ValueId result = context.code.Emit(opcode, call.span, std::move(operands), details);
  const Features& features = context.model.features;
  if (opcode == Opcode::kCounterAdd && features.reads_counters)
    context.code.Emit(Opcode::kCounterChanged, call.span, {*receiver});
  if (opcode == Opcode::kObserve && features.reads_tallies)
    context.code.Emit(Opcode::kTallyChanged, call.span, {*receiver});
  if (BuiltinArgument(call, "unless") != nullptr)
    context.code.Emit(Opcode::kEndUnless, call.span, {});
  if (opcode == Opcode::kJoin) {
    // The result is read only if the checker has found that it may be something other than None.
    if (context.KindOf(call) == TypeKind::kUnknown) return context.none();
    return context.code.Emit(Opcode::kProcessResult, call.span, {*receiver},
                             {.type = details.type});
  }
  const Expr* const name =
      call.builtin->form == Form::kObject ? BuiltinArgument(call, "name") : nullptr;
  if (name != nullptr && opcode != Opcode::kNewSchedule)
    context.code.Emit(Opcode::kSetName, name->span, {result, arguments[name->slot]});
  return call.builtin->result != kNoResult ? result : context.none();
}

void DeclareLogColumns(ModelContext& model, std::span<Definition* const> functions) {
  std::vector<const Expr*> rows;
  for (const Definition* function : functions) {
    for (const Expr* call : function->calls) {
      if (call->builtin != nullptr && call->builtin->form == Form::kLogRow) rows.push_back(call);
    }
  }
  std::ranges::stable_sort(rows, {}, [](const Expr* call) {
    return std::tuple(call->span.file, call->span.line, call->span.column);
  });
  for (const Expr* call : rows) {
    for (const Expr* cell : ArgumentsOf(*call)) DeclareColumn(model, *call, *cell);
  }
}

void SelectStream(Context& context, const Expr& call, const Values& arguments) {
  const Expr* const key = BuiltinArgument(call, "stream");
  if (key == nullptr || IsPlainString(*key)) return;
  context.code.Emit(Opcode::kSelectStream, key->span, {arguments[key->slot]},
                    {.immediates = {call.site}});
}

}  // namespace manyrun::language

#include <algorithm>
#include <utility>

#include "engine/language/generator.h"

namespace manyrun::language {

void Generator::Assignment(const Stmt& stmt) {
  if (stmt.value == nullptr) return;
  const Expr& first = *stmt.targets[0];
  if (stmt.targets.size() > 1) {
    const Operand value = Push(*stmt.value);
    for (const Expr* target : stmt.targets) Assign(*target, {value});
  } else if (CallsBuiltin(*stmt.value, "param")) {
    Store(first, Parameter(first, *stmt.value));
  } else if (RegisterOf(&first) != kAnywhere) {
    Into(*stmt.value, RegisterOf(&first));
  } else {
    Assign(first, Spread(*stmt.value, &first, 0));
  }
  ForEachBoundName(first, [&](const Expr& name) {
    if (name.symbol->is_object)
      code_.Emit(Opcode::kNameObjects, name.span,
                 {homes_[name.symbol->index], code_.TextIndex(name.name)});
  });
}

Operand Generator::Parameter(const Expr& name, const Expr& call) {
  const int32_t index = std::ssize(program_.parameters);
  ParameterInfo& info = program_.parameters.emplace_back(ParameterInfo{name.name});
  for (TypeId type = call.type; types_.kind(type) == TypeKind::kList; type = types_.parts(type)[0])
    ++info.depth;
  const Operand result = code_.top();
  const Label given = code_.NewLabel();
  code_.Emit(Opcode::kParameter, call.span, {given, index, result});
  Produce(Opcode::kDefaultParameter, call.span, result, kAnywhere,
          {index, Value(*call.operands[1])});
  code_.Bind(given);
  return result;
}

void Generator::Update(const Stmt& stmt) {
  const Expr& target = *stmt.targets[0];
  const Effects later = stmt.value->effects;
  const bool is_name = target.kind == ExprKind::kName;
  const std::vector<Operand> place = is_name ? std::vector<Operand>{} : Place(target, later);
  const Operand mark = code_.top();
  Operand value = is_name ? Held(target, later) : LoadFrom(target, place, mark, kAnywhere);
  FailIfUntyped(target);
  const Operand operand = Value(*stmt.value);
  if (KindOf(target) == TypeKind::kList) {
    code_.Emit(stmt.update.op == Operator::kAdd ? Opcode::kExtend : Opcode::kRepeatInPlace,
               stmt.update.span, {value, operand});
  } else {
    if (!is_name && (later & kBlocks) != 0) FailIfChanged(target, place, value);
    value = Arithmetic(stmt.update, target.type, value, stmt.value->type, operand, mark,
                       RegisterOf(&target));
  }
  is_name ? Store(target, value) : StoreAt(target, place, value);
}

// Whether a list or record in a local variable is shared shows only at run time.
void Generator::FailIfChanged(const Expr& target, std::span<const Operand> place, Operand old) {
  const Operand mark = code_.top();
  const Label same = code_.NewLabel();
  code_.Emit(Opcode::kJumpIfSame, target.span,
             {same, LoadFrom(target, place, mark, kAnywhere), old});
  Fail(
      target.span,
      "this changed while the right side of its update was waiting, and that change would be lost; "
      "assign the right side to a variable first");
  code_.Bind(same);
  code_.SetTop(mark);
}

// Evaluates `value`, but does not build a tuple or list that `target` would take apart. As its
// own target, only its tuples are spread, since those are what Gather builds.
Generator::Item Generator::Spread(const Expr& value, const Expr* target, Effects later) {
  Item item;
  const auto spread_result = [&](const Expr& result) { item = Spread(result, target, later); };
  if (target != nullptr && IsDisplay(*target) && InlineUpToResult(value, spread_result))
    return item;
  const bool is_kept_whole = target == &value && value.kind != ExprKind::kTuple;
  if (target == nullptr || is_kept_whole || !IsDisplay(*target) || !IsDisplay(value) ||
      target->operands.size() != value.operands.size()) {
    return {Held(value, later)};
  }
  for (size_t i = 0; i < value.operands.size(); ++i) {
    item.parts.push_back(Spread(*value.operands[i], target->operands[i], later | value.effects));
  }
  return item;
}

Operand Generator::Gather(const Item& item, SourceSpan span) {
  if (!item.is_spread()) return item.operand;
  const Operand run = code_.top();
  for (const Item& part : item.parts) {
    const Operand next = code_.top();
    const Operand value = Gather(part, span);
    code_.Move(Result(next), value, span);
  }
  return Produce(Opcode::kNewCell, span, run, kAnywhere, {run, code_.top() - run, kTupleShape});
}

void Generator::Assign(const Expr& target, const Item& item) {
  const Operand mark = code_.top();
  std::vector<std::pair<const Expr*, Operand>> stores;
  absl::flat_hash_set<Operand> overwritten;
  // All the values are read before any target is written.
  const auto plan = [&](const auto& self, const Expr& part, const Item& value) -> void {
    if (IsDisplay(part) && value.is_spread()) {
      for (size_t i = 0; i < value.parts.size(); ++i) self(self, *part.operands[i], value.parts[i]);
      return;
    }
    const Operand operand = Hold(Gather(value, part.span), target.effects, part.span);
    stores.emplace_back(&part, overwritten.contains(operand) ? Copy(operand, part.span) : operand);
    ForEachBoundName(part,
                     [&](const Expr& name) { overwritten.insert(homes_[name.symbol->index]); });
  };
  plan(plan, target, item);
  for (const auto& [part, operand] : stores) Store(*part, operand);
  code_.SetTop(mark);
}

void Generator::Store(const Expr& target, Operand value) {
  const Operand mark = code_.top();
  if (IsGlobal(target)) {
    code_.Emit(Opcode::kSetGlobal, target.span, {homes_[target.symbol->index], value});
  } else if (target.kind == ExprKind::kName) {
    code_.Move(RegisterOf(&target), value, target.span);
  } else if (IsDisplay(target)) {
    Unpack(target, value);
  } else {
    StoreAt(target, Place(target, 0), value);
  }
  code_.SetTop(mark);
}

void Generator::StoreAt(const Expr& target, std::span<const Operand> place, Operand value) {
  code_.Emit(target.kind == ExprKind::kIndex ? Opcode::kSetItem : Opcode::kSetField, target.span,
             {place[0], target.kind == ExprKind::kIndex ? place[1] : target.field, value});
}

void Generator::Unpack(const Expr& target, Operand cell) {
  FailIfUntyped(target);
  const int32_t count = std::ssize(target.operands);
  const bool is_list = KindOf(target) == TypeKind::kList;
  if (is_list) code_.Emit(Opcode::kCheckLength, target.span, {cell, count});
  const bool is_direct = std::ranges::all_of(target.operands, [&](const Expr* part) {
    return RegisterOf(part) != kAnywhere && RegisterOf(part) != cell;
  });
  Item item;
  for (int32_t i = 0; i < count; ++i) {
    const Operand hint = is_direct ? RegisterOf(target.operands[i]) : kAnywhere;
    item.parts.push_back({Produce(is_list ? Opcode::kGetItem : Opcode::kGetField, target.span,
                                  code_.top(), hint, {cell, is_list ? code_.Number(i) : i})});
  }
  if (!is_direct) Assign(target, item);
}

// The register that `target` names, if it does.
Operand Generator::RegisterOf(const Expr* target) const {
  return target != nullptr && target->kind == ExprKind::kName && !IsGlobal(*target)
             ? homes_[target->symbol->index]
             : kAnywhere;
}

}  // namespace manyrun::language

#include <algorithm>
#include <utility>

#include "engine/language/generator.h"

namespace manyrun::language {
namespace {

// The name in `target` that part `index` of each item of `enumerate` or `zip` can go straight to.
const Expr* NameFor(const Expr* target, size_t index) {
  const bool is_flat = target != nullptr && IsDisplay(*target) &&
                       std::ranges::all_of(target->operands, [](const Expr* part) {
                         return part->kind == ExprKind::kName;
                       });
  return is_flat ? target->operands[index] : nullptr;
}

// If a later iterable of `zip` runs out, the function's variables must keep their values.
const Expr* ZipNameFor(const Expr* target, size_t index) {
  const Expr* name = NameFor(target, index);
  return name != nullptr &&
                 (name == target->operands.back() || name->symbol->kind == SymbolKind::kInner)
             ? name
             : nullptr;
}

}  // namespace

Generator::Source Generator::Open(const Expr& iterable) {
  const Operand mark = code_.top();
  if (!IsLazy(iterable)) return OpenCell(iterable, Sequence(iterable, 0), mark);
  if (iterable.kind == ExprKind::kGenerator) return OpenClauses(iterable);
  if (iterable.builtin->form == Form::kRange) {
    const auto [start, stop, step] = RangeArguments(iterable);
    code_.SetTop(mark + 3);
    code_.Emit(Opcode::kStartRange, iterable.span, {mark, start, stop, step});
    return {Source::kRange, &iterable, mark};
  }
  if (iterable.builtin->form == Form::kZip) {
    Source zip{Source::kZip, &iterable};
    for (const Expr* part : PositionalArguments(iterable)) zip.inner.push_back(Open(*part));
    return zip;
  }
  const Operand count = code_.Allocate();
  return {Source::kEnumerate, &iterable, count, {OpenWithStart(iterable, count)}};
}

// Evaluates the arguments of `enumerate` or `sum` in the order of the text, `start` into `to`.
Generator::Source Generator::OpenWithStart(const Expr& call, Operand to) {
  const Expr& iterable = *BuiltinArgument(call, "iterable");
  const Expr* start = BuiltinArgument(call, "start");
  if (start == call.operands[1]) {
    if (OrderMatters(*start, iterable)) code_.Note(kArgumentsInOrder);
    Into(*start, to);
    return Open(iterable);
  }
  Source source = call.builtin->form == Form::kSum ? OpenToReduce(call, iterable) : Open(iterable);
  start != nullptr ? Into(*start, to) : code_.Move(to, code_.Number(0), call.span);
  return source;
}

// Of a call with nothing else to evaluate, which takes every item. A comprehension that does
// nothing but read need not then be built.
Generator::Source Generator::OpenToReduce(const Expr& call, const Expr& iterable) {
  const bool is_streamed = iterable.kind == ExprKind::kComprehension && call.operands.size() == 2 &&
                           (iterable.effects & ~kReads) == 0;
  return is_streamed ? OpenClauses(iterable) : Open(iterable);
}

Generator::Source Generator::OpenCell(const Expr& expr, Operand cell, Operand mark) {
  code_.SetTop(mark + 2);
  code_.Emit(Opcode::kStartList, expr.span, {mark, cell});
  return {Source::kCell, &expr, mark};
}

Generator::Source Generator::OpenClauses(const Expr& comprehension) {
  return {Source::kClauses, &comprehension, 0, {Open(*comprehension.operands[0]->operands[0])}};
}

std::array<Operand, 3> Generator::RangeArguments(const Expr& range) {
  const std::vector<Operand> values = Evaluate(range).values;
  if (values.size() == 1) return {code_.Number(0), values[0], code_.Number(1)};
  return {values[0], values[1], values[2]};
}

void Generator::Walk(const Source& source, const Expr* target, LoopBody body) {
  const Operand mark = code_.top();
  const SourceSpan span = source.expr->span;
  const Label end = code_.NewLabel();
  if (source.kind == Source::kClauses) {
    WalkClauses(source, 0, 0,
                [&](Label next) { body(Spread(*source.expr->operands.back(), target, 0), next); });
  } else if (source.kind == Source::kEnumerate) {
    Walk(source.inner[0], NameFor(target, 1),
         [&](const Item& item, Label next) { body(Numbered(source, target, item), next); });
  } else if (source.kind == Source::kZip) {
    Walk(source.inner[0], ZipNameFor(target, 0),
         [&](const Item& item, Label next) { body(Zipped(source, target, item, end), next); });
  } else {
    const Operand item = Result(mark, RegisterOf(target));
    const Label start = code_.NewEntry();
    const Label next = code_.NewLabel();
    code_.Jump(next, span);
    code_.Bind(start);
    body({item}, next);
    code_.Bind(next);
    code_.Emit(source.kind == Source::kRange ? Opcode::kForRange : Opcode::kForList, span,
               {start, source.state, item});
  }
  code_.Bind(end);
  code_.SetTop(mark);
}

// From clause `index` on. `next` goes on to the next item of the loop around it.
void Generator::WalkClauses(const Source& clauses, size_t index, Label next,
                            absl::FunctionRef<void(Label)> body) {
  const std::vector<Expr*>& operands = clauses.expr->operands;
  if (index + 1 == operands.size()) return body(next);
  const Expr& clause = *operands[index];
  if (clause.kind != ExprKind::kForClause) {
    Branch(clause, false, next);
    return WalkClauses(clauses, index + 1, next, body);
  }
  const Source source = index == 0 ? clauses.inner[0] : Open(*clause.operands[0]);
  const Expr& target = *clause.operands[1];
  std::vector<Operand*> new_homes;
  ForEachBoundName(target, [&](const Expr& name) {
    Operand& home = homes_[name.symbol->index];
    if (home == kAnywhere) *new_homes.emplace_back(&home) = code_.Allocate();
  });
  Walk(source, &target, [&](const Item& item, Label inner_next) {
    Assign(target, item);
    WalkClauses(clauses, index + 1, inner_next, body);
  });
  for (Operand* home : new_homes) *home = kAnywhere;  // An inlined function comes here again.
}

// Takes the next item of a source that has no clauses.
Generator::Item Generator::Pull(const Source& source, const Expr* target, Label exhausted) {
  if (source.kind == Source::kEnumerate)
    return Numbered(source, nullptr, Pull(source.inner[0], nullptr, exhausted));
  if (source.kind == Source::kZip)
    return Zipped(source, nullptr, Pull(source.inner[0], nullptr, exhausted), exhausted);
  const Operand item = Result(code_.top(), RegisterOf(target));
  const Label found = code_.NewLabel();
  code_.Emit(source.kind == Source::kRange ? Opcode::kForRange : Opcode::kForList,
             source.expr->span, {found, source.state, item});
  code_.Jump(exhausted, source.expr->span);
  code_.Bind(found);
  return {item};
}

Generator::Item Generator::Numbered(const Source& source, const Expr* target, Item item) {
  Operand hint = RegisterOf(NameFor(target, 0));
  if (item.is_spread() || item.operand == hint) hint = kAnywhere;
  const Operand number = Result(code_.top(), hint);
  code_.Move(number, source.state, source.expr->span);
  code_.Emit(Opcode::kAdd, source.expr->span, {source.state, source.state, code_.Number(1)});
  return {.parts = {{number}, std::move(item)}};
}

Generator::Item Generator::Zipped(const Source& source, const Expr* target, Item first,
                                  Label exhausted) {
  Item item{.parts = {std::move(first)}};
  for (size_t i = 1; i < source.inner.size(); ++i)
    item.parts.push_back(Pull(source.inner[i], ZipNameFor(target, i), exhausted));
  return item;
}

// A new list of the items, or of their keys.
Operand Generator::Collect(const Expr& expr, const Expr* key, absl::FunctionRef<Source()> open) {
  const Operand list = NewCell({}, kListShape, expr.span, kAnywhere);
  Walk(open(), nullptr, [&](const Item& item, Label) {
    code_.Emit(Opcode::kAppend, expr.span, {list, Key(key, Gather(item, expr.span))});
  });
  return Result(list);
}

Operand Generator::Key(const Expr* lambda, Operand item) {
  if (lambda == nullptr) return item;
  homes_[lambda->operands[0]->symbol->index] = item;
  return Value(*lambda->operands[1]);
}

Operand Generator::Sum(const Expr& call) {
  const Operand total = code_.Allocate();
  Walk(OpenWithStart(call, total), nullptr, [&](const Item& item, Label) {
    code_.Emit(Opcode::kAdd, call.span, {total, total, item.operand});
  });
  return Result(total);
}

Operand Generator::AnyOrAll(const Expr& call, Operand hint) {
  const Expr& iterable = *call.operands[1];
  const bool is_any = call.builtin->form == Form::kAny;
  return Truth(call.span, hint, [&](Label no) {
    const Label yes = code_.NewLabel();
    const Label decided = is_any ? yes : no;
    const Source source = Open(iterable);
    if (source.kind == Source::kClauses) {
      WalkClauses(source, 0, 0, [&](Label) { Branch(*iterable.operands.back(), is_any, decided); });
    } else {
      Walk(source, nullptr, [&](const Item& item, Label) {
        BranchOnValue(Gather(item, call.span), call.item_type, call.span, is_any, decided);
      });
    }
    if (is_any) code_.Jump(no, call.span);
    code_.Bind(yes);
  });
}

Operand Generator::Extreme(const Expr& call, Operand hint) {
  const std::span<Expr* const> values = PositionalArguments(call);
  if (values.size() == 1 || KindOf(call) != TypeKind::kNumber ||
      BuiltinArgument(call, "key") != nullptr)
    return Best(call);
  const Operand mark = code_.top();
  Operand best = Held(*values[0], values[1]->effects);
  for (const Expr* value : values.subspan(1)) {
    best = Produce(call.builtin->opcode, call.span, mark, value == values.back() ? hint : kAnywhere,
                   {best, Value(*value)});
  }
  return best;
}

// `min` or `max` as a loop.
Operand Generator::Best(const Expr& call) {
  const SourceSpan span = call.span;
  const std::span<Expr* const> values = PositionalArguments(call);
  const Expr* key = BuiltinArgument(call, "key");
  const Expr* default_value = BuiltinArgument(call, "default");
  const Operand best = Copy(code_.unassigned(), span);
  const Source source =
      values.size() == 1 ? OpenToReduce(call, *values[0])
                         : OpenCell(call, NewCell(values, kTupleShape, span, kAnywhere), best + 1);
  const Operand if_empty =
      default_value != nullptr ? Held(*default_value, call.effects) : kAnywhere;
  const TypeId key_type = key != nullptr ? key->operands[1]->type : call.type;
  if (types_.kind(key_type) == TypeKind::kTuple) {
    KeepBestByParts(call, source, best, key_type);
  } else if (key == nullptr && KindOf(call) == TypeKind::kNumber && source.kind == Source::kCell) {
    const bool is_min = call.builtin->opcode == Opcode::kMin;
    code_.Emit(is_min ? Opcode::kLeast : Opcode::kGreatest, span, {best, source.state});
  } else {
    KeepBest(call, source, best, key_type);
  }
  const Label found = code_.NewLabel();
  code_.Emit(Opcode::kJumpUnlessSame, span, {found, best, code_.unassigned()});
  default_value != nullptr ? code_.Move(best, if_empty, span)
                           : Fail(span, Text(Quote(call.builtin->name),
                                             " has no items to choose from; give it a `default=`"));
  code_.Bind(found);
  return Result(best);
}

// Walks the source, and keeps its best item in `best`, which starts unassigned.
void Generator::KeepBest(const Expr& call, const Source& source, Operand best, TypeId key_type) {
  const SourceSpan span = call.span;
  const Expr* key = BuiltinArgument(call, "key");
  const Operand best_key = key != nullptr ? code_.Allocate() : best;
  Walk(source, nullptr, [&](const Item& item, Label next) {
    const Operand value = Gather(item, span);
    const Operand rank = Key(key, value);
    const Label take = code_.NewLabel();
    code_.Emit(Opcode::kJumpIfSame, span, {take, best, code_.unassigned()});
    if (key == nullptr && KindOf(call) == TypeKind::kNumber) {
      code_.Emit(call.builtin->opcode, span, {best, best, value});
      code_.Jump(next, span);
    } else {
      const auto [first, second] = Rivals(call, key_type, rank, best_key);
      code_.Emit(Opcode::kJumpUnlessLess, span, {next, first, second});
    }
    code_.Bind(take);
    code_.Move(best, value, span);
    if (key != nullptr) code_.Move(best_key, rank, span);
  });
}

// Likewise where tuples decide. Their parts are compared in registers, so few need be built.
void Generator::KeepBestByParts(const Expr& call, const Source& source, Operand best,
                                TypeId key_type) {
  const SourceSpan span = call.span;
  const Expr* key = BuiltinArgument(call, "key");
  const std::span<const TypeId> types = types_.parts(key_type);
  const int32_t count = std::ssize(types);
  const Operand best_parts = code_.Allocate(count);
  const Expr* shape = source.kind == Source::kClauses ? source.expr->operands.back() : nullptr;
  Walk(source, shape, [&](Item item, Label next) {
    Item rank = item;
    if (key != nullptr) {
      item = {Gather(item, span)};
      homes_[key->operands[0]->symbol->index] = item.operand;
      rank = Spread(*key->operands[1], key->operands[1], 0);
    }
    std::vector<Operand> parts(count);
    for (int32_t i = 0; i < count; ++i) {
      parts[i] = rank.is_spread()
                     ? Gather(rank.parts[i], span)
                     : Produce(Opcode::kGetField, span, code_.top(), kAnywhere, {rank.operand, i});
    }
    const Label take = code_.NewLabel();
    code_.Emit(Opcode::kJumpIfSame, span, {take, best, code_.unassigned()});
    for (int32_t i = 0; i < count; ++i) {
      const auto [first, second] = Rivals(call, types[i], parts[i], best_parts + i);
      code_.Emit(Opcode::kJumpUnlessAtMost, span, {next, first, second});
      code_.Emit(Opcode::kJumpIfLess, span, {take, first, second});
    }
    code_.Jump(next, span);
    code_.Bind(take);
    code_.Move(best, Gather(item, span), span);
    for (int32_t i = 0; i < count; ++i) code_.Move(best_parts + i, parts[i], span);
  });
}

// Two numbers, of which the first is less if `key` beats `best_key`.
std::array<Operand, 2> Generator::Rivals(const Expr& call, TypeId type, Operand key,
                                         Operand best_key) {
  std::array rivals = {key, best_key};
  if (call.builtin->opcode == Opcode::kMax) std::swap(rivals[0], rivals[1]);
  if (types_.kind(type) != TypeKind::kNumber) {
    rivals = {Produce(Opcode::kOrder, call.span, code_.top(), kAnywhere, {rivals[0], rivals[1]}),
              code_.Number(0)};
  }
  if (is_run_by_outputs_[function_->index]) code_.Emit(Opcode::kCheckOrdered, call.span, rivals);
  return rivals;
}

Operand Generator::Sorted(const Expr& call, Operand hint) {
  const Operand mark = code_.top();
  const Expr* key = BuiltinArgument(call, "key");
  const Arguments arguments = Evaluate(call);
  const Operand items = arguments.values[0];
  const Operand keys = key == nullptr
                           ? items
                           : Collect(call, key, [&] { return OpenCell(call, items, code_.top()); });
  return Produce(Opcode::kSort, call.span, mark, hint, {items, keys, arguments.values[2]});
}

}  // namespace manyrun::language

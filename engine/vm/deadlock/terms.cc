#include "engine/vm/deadlock/terms.h"

#include <algorithm>
#include <cmath>

#include "engine/vm/execute/query_instructions.h"
#include "engine/vm/values/arithmetic.h"
#include "engine/vm/values/dict.h"

namespace manyrun::vm::deadlock {
namespace {

// A term that may have more values than this counts as unknown.
constexpr size_t kMaxValues = 64;

Values Known(Value value) { return value.Is(Value::Kind::kUnassigned) ? Values() : Values{value}; }
Values Known(double number) { return {Value(number)}; }

// Adds `more` to `values`. Returns false if the union is unknown.
bool Unite(Values& values, const Values& more) {
  for (const Value value : more) {
    if (values.empty() || !values.back().SameAs(value)) values.push_back(value);
  }
  return !more.empty() && values.size() <= kMaxValues;
}

}  // namespace

std::optional<int64_t> KnownIndex(const Cell& list, std::optional<double> index) {
  if (!index || !IsWhole(*index)) return std::nullopt;
  const double position = *index < 0 ? *index + list.size : *index;
  if (position < 0 || position >= list.size) return std::nullopt;
  return static_cast<int64_t>(position);
}

std::optional<int64_t> KnownEntry(const Cell& dict, const Values& key) {
  // Hashing could run the model's code, so this only looks through a small dict.
  if (key.size() != 1 || AllEntriesOf(dict).size() > kMaxValues) return std::nullopt;
  for (const DictEntry& entry : EntriesOf(dict)) {
    if (entry.key.SameAs(key.front())) return PartOf(dict, entry);
  }
  return std::nullopt;
}

Values TermReader::Read(TermId id) const {
  switch (const Term& term = outline_.terms[id]; term.kind) {
    case Term::Kind::kInput:
      return Known(inputs_[term.a]);
    case Term::Kind::kStatic: {
      const Value& value = vm_.statics()[term.a];
      const bool is_fixed =
          !vm_.image.IsSetByFunctions(term.a) ||
          (trust_ == Trust::kAll && !may_change_({Change::Kind::kGlobal, &value}));
      return is_fixed ? Known(value) : Values();
    }
    case Term::Kind::kEither: {
      Values values = Read(term.a);
      return !values.empty() && Unite(values, Read(term.b)) ? values : Values();
    }
    case Term::Kind::kOperation:
      return Operate(term);
    default:
      return {};
  }
}

std::optional<double> TermReader::Number(TermId id) const {
  const Values values = Read(id);
  if (values.size() != 1 || !values.front().is_number()) return std::nullopt;
  return values.front().number();
}

Values TermReader::Operate(const Term& term) const {
  const char first_operand = SignatureOf(term.opcode)[1];
  if (first_operand == 'n' || first_operand == 'x') return Arithmetic(term);
  Values values;
  for (const Value owner : Read(term.a)) {
    if (owner.is_number() || owner.Is(Value::Kind::kNone) || owner.Is(Value::Kind::kString) ||
        owner.Is(Value::Kind::kUnassigned))
      return {};
    const bool is_cell = owner.Is(Value::Kind::kCell);
    if (!Unite(values,
               is_cell ? Part(term, *owner.pointer<Cell>()) : Property(term.opcode, owner))) {
      return {};
    }
  }
  return values;
}

Values TermReader::Arithmetic(const Term& term) const {
  const std::optional<double> a = Number(term.a);
  const std::optional<double> b = a ? Number(term.b) : std::nullopt;
  if (!b) return {};
  switch (term.opcode) {
    case Opcode::kAdd:
      return Known(*a + *b);
    case Opcode::kSubtract:
      return Known(*a - *b);
    case Opcode::kMultiply:
      return Known(*a * *b);
    default:
      if (*b == 0) return {};
      return Known(term.opcode == Opcode::kModulo ? Modulo(*a, *b) : FloorDivide(*a, *b));
  }
}

Values TermReader::Property(Opcode opcode, Value object) const {
  if (trust_ != Trust::kAll) return {};
  const auto unless_changed = [&](const Observable& owner, double value) {
    return may_change_(ChangeOf(Change::Kind::kObject, owner)) ? Values() : Known(value);
  };
  if (object.Is(Value::Kind::kProcess)) {
    const auto& handle = *object.pointer<ProcessHandle>();
    return opcode == Opcode::kAlive ? unless_changed(handle, handle.process() != nullptr)
                                    : Values();
  }
  // A term that merges the items of a mixed tuple may give an object of another type.
  switch (opcode) {
#define MANYRUN_CASE(name, Type, getter)                                    \
  case Opcode::k##name: {                                                   \
    const auto* const owner = dynamic_cast<Type*>(object.pointer<Meter>()); \
    return owner ? unless_changed(*owner, owner->getter()) : Values();      \
  }
    MANYRUN_PROPERTIES(MANYRUN_CASE)
#undef MANYRUN_CASE
    default:
      return {};
  }
}

// Evaluates a GetItem, GetField, DictGet or Length.
Values TermReader::Part(const Term& term, const Cell& cell) const {
  const bool is_dict = term.opcode == Opcode::kDictGet;
  // A term that merges the items of a mixed tuple may give a cell of another shape.
  if (is_dict ? cell.shape != kDictShape || cell.dict.count == 0 : cell.is_dict_or_set()) return {};
  std::optional<int64_t> position;
  if (is_dict) position = KnownEntry(cell, Read(term.b));
  if (term.opcode == Opcode::kGetField) position = KnownIndex(cell, term.b);
  if (term.opcode == Opcode::kGetItem) position = KnownIndex(cell, Number(term.b));
  const bool is_length = term.opcode == Opcode::kLength;

  if ((cell.watchers & Cell::kFrozen) == 0 && cell.shape != kTupleShape) {
    const bool is_list = cell.shape == kListShape || is_dict;
    if (trust_ != Trust::kAll) {
      if (cell.size == 0) return {};
      const int64_t first = is_dict ? PartOf(cell, EntriesOf(cell).front()) : 0;
      const Value item = cell.items[position.value_or(first)];
      if (item.is_number() || item.Is(Value::Kind::kString)) return {};
      if (!is_list && trust_ == Trust::kStructure && vm_.image.Uses(Opcode::kSetField)) return {};
    }
    const int64_t part = is_length ? Conditions::kLength : position.value_or(Conditions::kAnyItem);
    if (may_change_({is_list ? Change::Kind::kList : Change::Kind::kField, &cell, part})) return {};
  }
  if (is_length) return Known(cell.size);
  if (position) return Known(cell.items[*position]);
  if ((is_dict ? AllEntriesOf(cell).size() : cell.size) > kMaxValues) return {};
  if (!is_dict) return {cell.span().begin(), cell.span().end()};
  Values values;
  for (const DictEntry& entry : EntriesOf(cell)) values.push_back(entry.value);
  return values;
}

std::optional<bool> TermReader::Jumps(const OutlineStep& step) const {
  using enum Opcode;
  const Opcode opcode = step.instruction->opcode;
  const Values a = Read(step.a);
  if (a.size() != 1) return std::nullopt;
  const double left = a.front().number();
  if (opcode == kJumpIfTrue || opcode == kJumpUnlessTrue) {
    return (left != 0) == (opcode == kJumpIfTrue);
  }
  const Values b = Read(step.b);
  if (b.size() != 1) return std::nullopt;
  const double right = b.front().number();
  switch (opcode) {
    case kJumpIfLess:
    case kJumpUnlessLess:
      return (left < right) == (opcode == kJumpIfLess);
    case kJumpIfAtMost:
    case kJumpUnlessAtMost:
      return (left <= right) == (opcode == kJumpIfAtMost);
    case kJumpIfEqual:
    case kJumpUnlessEqual:
      return (left == right) == (opcode == kJumpIfEqual);
    default:
      return a.front().SameAs(b.front()) == (opcode == kJumpIfSame);
  }
}

double TermReader::ResultOfStoring(TermId id) const {
  if (const std::optional<double> number = Number(id)) return *number;
  const Term& term = outline_.terms[id];
  if (term.opcode != Opcode::kAdd && term.opcode != Opcode::kSubtract) return kUndefined;
  // This is assumed to be `x += n` or `x -= n`, with n positive unless it is known not to be.
  const bool rises = (term.opcode == Opcode::kAdd) == (Number(term.b).value_or(1) >= 0);
  return rises ? Effect::kRises : Effect::kFalls;
}

}  // namespace manyrun::vm::deadlock

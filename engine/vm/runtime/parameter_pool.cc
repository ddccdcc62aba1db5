#include "engine/vm/runtime/parameter_pool.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "engine/replication/model_error.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/values/dict.h"
#include "engine/vm/values/formatting.h"

namespace manyrun::vm {
namespace {

// A result shows no more of a value than this, so no more is thawed for it.
constexpr int64_t kMostItemsReported = 1000;

size_t PositionOf(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) - names.begin();
}

const std::string& TextIn(const ParameterValue& value) {
  return AsDatum(value, Datum::kText)->text;
}

// The place in an object of its type's field number `field`.
size_t PlaceOf(const Program& program, const ParameterType& record, size_t field) {
  return PositionOf(program.records[record.record].fields, record.names[field]);
}

// Counts `left` down by the items in a value, and stops soon after 0.
bool FitsIn(Value value, int64_t& left) {
  if (!value.Is(Value::Kind::kCell)) return true;
  const Cell& cell = *value.pointer<Cell>();
  left -= cell.size;
  return left >= 0 && std::ranges::all_of(cell.span(), [&](Value v) { return FitsIn(v, left); });
}

ParameterValue ThawToReport(Runtime& vm, Value value, const ParameterType& type) {
  if (int64_t left = kMostItemsReported; FitsIn(value, left)) return Thaw(vm, value, type);
  const Cell& cell = *value.pointer<Cell>();
  const uint32_t count = cell.shape == kDictShape ? cell.dict.count : cell.size;
  const char* const noun = type.kind == ParameterType::kTable  ? "table of "
                           : type.kind == ParameterType::kList ? "list of "
                                                               : "mapping of ";
  return Share({.kind = Datum::kElided, .text = noun + std::to_string(count)});
}

void ThawFieldDefaults(Runtime& vm, const Cell& tuple, const ParameterType& type,
                       std::vector<ParameterValue>& defaults) {
  if (const int32_t index = type.default_index; index >= 0)
    defaults[index] = Thaw(vm, tuple.items[index], type);
  for (const ParameterType& part : type.parts) ThawFieldDefaults(vm, tuple, part, defaults);
}

// Makes the cells of values that have been checked against their types.
class Freezer {
 public:
  Freezer(Runtime& vm, StringTable& strings, std::span<const ParameterValue> field_defaults)
      : vm_(vm), strings_(strings), field_defaults_(field_defaults) {}

  std::shared_ptr<const FrozenCells> cells() const { return cells_; }

  Value Freeze(const ParameterValue& value, const ParameterType& type) {
    if (const auto* number = std::get_if<double>(&value)) return Value(*number);
    if (AsDatum(value, Datum::kNone) != nullptr) return Value::None();
    if (type.is_scalar()) return FreezeText(TextIn(value), type);
    if (const Datum* const rows = AsDatum(value, Datum::kRows)) return FreezeRows(*rows, type);
    if (const Datum* const map = AsDatum(value, Datum::kMap))
      return type.kind == ParameterType::kDict ? FreezeDict(*map, type) : FreezeRecord(*map, type);
    if (const auto* list = std::get_if<1>(&value); list != nullptr && type.is_plain())
      return cells_->NewList(**list);
    const std::vector<ParameterValue> items = *ItemsOf(value);
    const bool is_tuple = type.kind == ParameterType::kTuple;
    return Collect(items.size(), type,
                   [&](size_t i) { return Freeze(items[i], type.parts[is_tuple ? i : 0]); });
  }

  // Finds the part within `root`, and gives its type. If the setting has a value, that replaces the
  // part, and `root` and the cells between become copies.
  std::pair<Value, const ParameterType*> Patch(Value& root, const ParameterType& whole,
                                               const PartSetting& part, bool replaces) {
    Value* slot = &root;
    const ParameterType* type = &whole;
    for (const ParameterValue& step : part.path) {
      if (slot->Is(Value::Kind::kNone)) Fail("there is no `{}`: it would be in a None", part.name);
      Cell* cell = slot->pointer<Cell>();
      if (replaces && !copies_.contains(cell)) {
        copies_.insert(cell = &cells_->Copy(*cell));
        *slot = cell->AsValue();
      }
      std::tie(slot, type) = Step(*cell, *type, step, part.name);
    }
    if (replaces) *slot = Freeze(*part.value, *type);
    return {*slot, type};
  }

 private:
  std::pair<Value*, const ParameterType*> Step(const Cell& cell, const ParameterType& type,
                                               const ParameterValue& step,
                                               const std::string& name) {
    if (type.kind == ParameterType::kRecord) {
      const size_t field = PositionOf(type.names, TextIn(step));
      return {&cell.items[PlaceOf(vm_.program(), type, field)], &type.parts[field]};
    }
    if (cell.shape == kDictShape) {
      DictEntry* const entry = FindEntry(vm_.values, cell, Freeze(step, KeyTypeOf(type)));
      if (entry == nullptr) Fail("there is no `{}`: no key is {}", name, ValueText(step));
      return {&entry->value, &type.parts.back()};
    }
    const double index = std::get<double>(step);
    if (index >= cell.size || index < -1.0 * cell.size)
      Fail("there is no `{}`: there are {} items, counted from 0", name, 1.0 * cell.size);
    const auto position = static_cast<size_t>(index < 0 ? index + cell.size : index);
    return {&cell.items[position], &type.parts[type.kind == ParameterType::kTuple ? position : 0]};
  }

  static const ParameterType& KeyTypeOf(const ParameterType& dict) {
    return dict.kind == ParameterType::kTable ? dict.parts[0].parts[dict.key] : dict.parts[0];
  }

  Value FreezeText(const std::string& text, const ParameterType& type) {
    if (type.kind == ParameterType::kEnum) return vm_.image.MemberOf(type.record, text);
    if (type.kind == ParameterType::kIntEnum)
      return Value(type.numbers[PositionOf(type.names, text)]);
    CheckStringSize(text.size());
    if (const String* const known = vm_.image.constant_strings().Find(text))
      return known->AsValue();
    const String& string = strings_.Add(text, /*is_constant=*/true);
    cells_->strings.insert(&string);
    return string.AsValue();
  }

  Value DefaultOf(const ParameterType& field) {
    if (field.default_index < 0) return Value::None();
    return Freeze(field_defaults_[field.default_index], field);
  }

  Cell& NewRecord(const ParameterType& type) {
    Cell& record = cells_->New(kFirstRecordShape + type.record,
                               vm_.program().records[type.record].fields.size());
    std::ranges::fill(record.span(), Value::Unassigned());
    return record;
  }

  Value FreezeRecord(const Datum& map, const ParameterType& type) {
    const Cell& record = NewRecord(type);
    size_t next = 0;  // The fields that it has are in order.
    for (size_t i = 0; i < type.parts.size(); ++i) {
      const bool is_given = next < map.keys.size() && TextIn(map.keys[next]) == type.names[i];
      record.items[PlaceOf(vm_.program(), type, i)] =
          is_given ? Freeze(map.items[next++], type.parts[i]) : DefaultOf(type.parts[i]);
    }
    return record.AsValue();
  }

  Cell& NewDict(size_t count, const ParameterType& type) {
    const ParameterType& key = KeyTypeOf(type);
    const std::vector<NumberNames>& enums = vm_.program().int_enums;
    const auto names = std::ranges::find_if(enums, [&](const NumberNames& each) {
      return key.kind == ParameterType::kIntEnum &&
             std::ranges::equal(each.members, key.names, {},
                                &std::pair<double, std::string>::second);
    });
    return cells_->NewDict(count,
                           names != enums.end() ? static_cast<int32_t>(names - enums.begin()) : -1);
  }

  void AddEntry(Cell& dict, Value key, Value value) {
    if (AddToFrozenDict(vm_.values, dict, key, value)) return;
    Fail("this parameter has the key {} twice", DescribeKey(vm_.values, dict, key));
  }

  Value FreezeDict(const Datum& map, const ParameterType& type) {
    Cell& dict = NewDict(map.keys.size(), type);
    for (size_t i = 0; i < map.keys.size(); ++i)
      AddEntry(dict, Freeze(map.keys[i], type.parts[0]), Freeze(map.items[i], type.parts[1]));
    return dict.AsValue();
  }

  // A list, a tuple or a table.
  template <typename MakeItem>
  Value Collect(size_t count, const ParameterType& type, MakeItem make_item) {
    if (type.key < 0) {
      const Cell& list =
          cells_->New(type.kind == ParameterType::kTuple ? kTupleShape : kListShape, count);
      for (size_t i = 0; i < count; ++i) list.items[i] = make_item(i);
      return list.AsValue();
    }
    Cell& dict = NewDict(count, type);
    const size_t key = PlaceOf(vm_.program(), type.parts[0], type.key);
    for (size_t i = 0; i < count; ++i) {
      const Value row = make_item(i);
      AddEntry(dict, row.pointer<Cell>()->items[key], row);
    }
    return dict.AsValue();
  }

  Value FreezeRows(const Datum& rows, const ParameterType& table) {
    struct Field {
      size_t place;
      Value blank;
      std::vector<Value> texts;
    };
    const ParameterType& row = table.parts[0];
    std::vector<Field> fields;
    for (size_t i = 0; i < row.parts.size(); ++i) {
      Field& field =
          fields.emplace_back(Field{PlaceOf(vm_.program(), row, i), DefaultOf(row.parts[i]), {}});
      cells_->strings.reserve(cells_->strings.size() + rows.columns[i].texts.size());
      for (const std::string& text : rows.columns[i].texts)
        field.texts.push_back(FreezeText(text, row.parts[i]));
    }
    return Collect(rows.row_count, table, [&](size_t index) {
      const Cell& record = NewRecord(row);
      for (size_t i = 0; i < fields.size(); ++i) {
        const std::vector<double>& cells = rows.columns[i].cells;
        const auto& [place, blank, texts] = fields[i];
        record.items[place] = cells.empty() || std::isnan(cells[index]) ? blank
                              : texts.empty()                           ? Value(cells[index])
                                              : texts[static_cast<size_t>(cells[index])];
      }
      return record.AsValue();
    });
  }

  Runtime& vm_;
  StringTable& strings_;
  const std::span<const ParameterValue> field_defaults_;
  const std::shared_ptr<FrozenCells> cells_ = std::make_shared<FrozenCells>();
  absl::flat_hash_set<const Cell*> copies_;  // Those that Patch has made, and so may change.
};

ParameterValue ThawNumber(double number, const ParameterType& type) {
  if (std::isnan(number)) Fail("a parameter's default cannot be nan");
  if (type.kind != ParameterType::kIntEnum) return number;
  const auto member = std::ranges::find(type.numbers, number);
  if (member == type.numbers.end()) return number;
  return TextValue(type.names[member - type.numbers.begin()]);
}

ParameterValue ThawRecord(Runtime& vm, const Cell& cell, const ParameterType& type) {
  if (cell.shape != kFirstRecordShape + type.record)
    Fail("a parameter cannot hold objects of several classes");
  if (type.kind == ParameterType::kEnum) return TextValue(std::string(TextOf(cell.items[0])));
  Datum map = {.kind = Datum::kMap};
  for (size_t i = 0; i < type.parts.size(); ++i) {
    const Value field = cell.items[PlaceOf(vm.program(), type, i)];
    if (field.Is(Value::Kind::kUnassigned)) Fail("a parameter's `{}` has no value", type.names[i]);
    map.keys.push_back(TextValue(type.names[i]));
    map.items.push_back(Thaw(vm, field, type.parts[i]));
  }
  return Share(std::move(map));
}

int64_t UseCount(const ParameterValue& value) {
  if (const auto* list = std::get_if<1>(&value)) return list->use_count();
  const auto* const datum = std::get_if<2>(&value);
  return datum != nullptr ? datum->use_count() : 0;
}

const void* AddressOf(const ParameterValue& value) {
  if (const auto* list = std::get_if<1>(&value)) return list->get();
  const auto* const datum = std::get_if<2>(&value);
  return datum != nullptr ? datum->get() : nullptr;
}

}  // namespace

ParameterValue Thaw(Runtime& vm, Value value, const ParameterType& type) {
  if (value.is_number()) return ThawNumber(value.number(), type);
  if (value.Is(Value::Kind::kNone)) {
    if (!type.is_optional) FailNone();
    return Share({});
  }
  // A value that is nested in several places is copied for each, so the copy can be far larger.
  MemoryBudget& budget = vm.scheduler().budget();
  if (value.Is(Value::Kind::kString)) {
    budget.Charge(static_cast<int64_t>(sizeof(Datum) + TextOf(value).size()));
    return TextValue(std::string(TextOf(value)));
  }
  const Cell& cell = *value.pointer<Cell>();
  vm.work().SpendWithoutPause(cell.size);
  budget.Charge(static_cast<int64_t>(2 * (sizeof(Cell) + cell.span().size_bytes())));
  if (!type.is_plain()) budget.Charge(static_cast<int64_t>(sizeof(Datum) * (1 + cell.size)));
  if (type.record >= 0) return ThawRecord(vm, cell, type);
  Datum map = {.kind = Datum::kMap};
  if (cell.shape == kDictShape) {
    for (const DictEntry& entry : EntriesOf(cell)) {
      if (type.kind == ParameterType::kDict) map.keys.push_back(Thaw(vm, entry.key, type.parts[0]));
      map.items.push_back(Thaw(vm, entry.value, type.parts.back()));
    }
    return type.kind == ParameterType::kDict ? Share(std::move(map)) : ListValue(map.items);
  }
  const bool is_tuple = type.kind == ParameterType::kTuple;
  if (is_tuple && cell.size != type.parts.size()) Fail("a parameter's tuples must have one size");
  for (size_t i = 0; i < cell.size; ++i)
    map.items.push_back(Thaw(vm, cell.items[i], type.parts[is_tuple ? i : 0]));
  return ListValue(std::move(map.items));
}

BoundParameter ParameterPool::Bind(Runtime& vm, const Whole& whole, const Datum* patch) {
  if (patch == nullptr && std::holds_alternative<double>(whole.value))
    return BoundParameter(whole.value);
  const ParameterType& type = *vm.program().parameters[whole.parameter].type;
  std::vector<ParameterValue> defaults;
  if (whole.field_defaults.Is(Value::Kind::kCell)) {
    const Cell& tuple = *whole.field_defaults.pointer<Cell>();
    defaults.resize(tuple.size);
    ThawFieldDefaults(vm, tuple, type, defaults);
  }

  std::unique_lock lock(mutex_);
  // A study's resamples come and go, so now and then drop the values that only the pool holds.
  if (whole.is_given && std::has_single_bit(entries_.size())) {
    absl::erase_if(entries_, [](const auto& entry) {
      return entry.first.second != nullptr && UseCount(entry.second.bound.given) == 1;
    });
  }
  Entry& entry = entries_[{whole.parameter, whole.is_given ? AddressOf(whole.value) : nullptr}];
  if (entry.bound.frozen.empty() || !AreEqual(entry.bound.given, whole.value) ||
      !std::ranges::equal(entry.field_defaults, defaults, AreEqual)) {
    Freezer freezer(vm, strings_, defaults);
    entry.bound.value = freezer.Freeze(whole.value, type);
    entry.bound.given = whole.value;
    entry.bound.frozen = {freezer.cells()};
    entry.field_defaults = defaults;
  }
  BoundParameter bound = entry.bound;
  if (patch == nullptr) return bound;

  Freezer freezer(vm, strings_, defaults);
  bound.frozen.push_back(freezer.cells());
  bool is_changed = false;
  for (const PartSetting& part : patch->parts) {
    if (part.value) freezer.Patch(bound.value, type, part, /*replaces=*/true);
    is_changed |= part.value.has_value();
  }
  for (const PartSetting& part : patch->parts) {
    // Another scenario's part need not exist in this one.
    try {
      const auto [value, part_type] = freezer.Patch(bound.value, type, part, /*replaces=*/false);
      bound.parts.push_back(ThawToReport(vm, value, *part_type));
    } catch (const ModelError&) {
      bound.parts.push_back(Share({}));
    }
  }
  if (is_changed) bound.given = ThawToReport(vm, bound.value, type);
  return bound;
}

}  // namespace manyrun::vm

#include "engine/vm/values/dict.h"

#include <algorithm>
#include <bit>

#include "engine/replication/model_error.h"
#include "engine/vm/values/dict_key.h"
#include "engine/vm/values/formatting.h"
#include "engine/vm/values/frozen_cells.h"

namespace manyrun::vm {
namespace {

// The two smallest sizes fill the heap's pooled buffers.
constexpr size_t kRoomWithoutIndex = 6;
constexpr size_t kLeastRoomWithIndex = 16;

// A slot holds an entry's position plus 1, or 0 if it is empty. At most half are in use.
uint32_t* SlotsOf(const Cell& dict) {
  return reinterpret_cast<uint32_t*>(dict.items + size_t{dict.dict.room} * kItemsPerEntry);
}

DictEntry* LookUp(const Cell& dict, const DictKey& key) {
  const std::span<DictEntry> entries = AllEntriesOf(dict);
  const uint32_t mask = dict.dict.mask;
  if (mask == 0) {
    const auto found = std::ranges::find_if(
        entries, [&](const DictEntry& entry) { return key.Matches(entry.key, entry.hash); });
    return found != entries.end() ? &*found : nullptr;
  }
  const uint32_t* const slots = SlotsOf(dict);
  for (size_t slot = key.hash() & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
    DictEntry& entry = entries[slots[slot] - 1];
    if (key.Matches(entry.key, entry.hash)) return &entry;
  }
  return nullptr;
}

// The first slot that holds `content`, from where a search for `hash` starts.
size_t SlotHolding(const Cell& dict, uint64_t hash, size_t content) {
  size_t slot = hash & dict.dict.mask;
  while (SlotsOf(dict)[slot] != content) slot = (slot + 1) & dict.dict.mask;
  return slot;
}

void AddToIndex(const Cell& dict, size_t position) {
  if (dict.dict.mask == 0) return;
  SlotsOf(dict)[SlotHolding(dict, AllEntriesOf(dict)[position].hash, 0)] =
      static_cast<uint32_t>(position + 1);
}

// Shifts later slots back into the gap, so that the index needs no tombstones.
void RemoveFromIndex(const Cell& dict, size_t position) {
  const uint32_t mask = dict.dict.mask;
  if (mask == 0) return;
  uint32_t* const slots = SlotsOf(dict);
  const std::span<const DictEntry> entries = AllEntriesOf(dict);
  size_t gap = SlotHolding(dict, entries[position].hash, position + 1);
  for (size_t slot = (gap + 1) & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
    const size_t displacement = (slot - entries[slots[slot] - 1].hash) & mask;
    if (displacement < ((slot - gap) & mask)) continue;
    slots[gap] = slots[slot];
    gap = slot;
  }
  slots[gap] = 0;
}

void NotifyParts(ValueContext& context, const Cell& dict, int64_t first, int64_t last) {
  if (dict.watchers != 0) context.conditions.Changed(dict.watchers, &dict, first, last);
}

// Gives `dict` the entries of `source`, which may be itself, with no gaps and with room for more.
void Rebuild(ValueContext& context, Cell& dict, const Cell& source) {
  const size_t count = source.dict.count;
  const bool is_small = count < kRoomWithoutIndex;
  const size_t room = is_small ? kRoomWithoutIndex
                               : std::max(kLeastRoomWithIndex, std::bit_ceil(count + count / 2));
  const size_t slots = is_small ? 0 : 2 * room;
  context.Spend(source.size + slots);
  if (AllEntriesOf(dict).size() > dict.dict.count) {
    ++dict.dict.compactions;
    NotifyParts(context, dict, 0, Conditions::kLastPart);
  }
  const auto copy_to = [&source](Value* items) {
    auto* to = reinterpret_cast<DictEntry*>(items);
    for (const DictEntry entry : EntriesOf(source)) *to++ = entry;
  };
  if (room == dict.dict.room) {
    copy_to(dict.items);
  } else {
    const size_t capacity = room * kItemsPerEntry + slots * sizeof(uint32_t) / sizeof(Value);
    const std::span<Value> buffer =
        context.heap.NewBufferFor(dict, Heap::RoundedCapacity(capacity));
    copy_to(buffer.data());
    context.heap.ReplaceBuffer(dict, buffer);
  }
  dict.size = static_cast<uint32_t>(count * kItemsPerEntry);
  dict.dict.count = static_cast<uint32_t>(count);
  dict.dict.first = 0;
  dict.dict.room = static_cast<uint32_t>(room);
  dict.dict.mask = static_cast<uint32_t>(is_small ? 0 : slots - 1);
  std::fill_n(SlotsOf(dict), slots, 0);
  for (size_t position = 0; position < count; ++position) AddToIndex(dict, position);
}

size_t SlotsInFrozenDict(size_t count) {
  return count <= kRoomWithoutIndex ? 0 : std::bit_ceil(2 * count);
}

void AppendEntry(Cell& dict, const DictKey& key, Value value) {
  dict.size += kItemsPerEntry;
  ++dict.dict.count;
  AllEntriesOf(dict).back() = {key.value(), value, key.hash()};
  AddToIndex(dict, AllEntriesOf(dict).size() - 1);
}

const char* NounFor(const Cell& dict) { return dict.shape == kSetShape ? "set" : "dict"; }

}  // namespace

Cell& NewDict(Heap& heap, int shape, int32_t key_names) {
  Cell& dict = heap.NewCell(shape, 0);
  dict.dict = {.key_names = key_names, .factory = Value::None()};
  return dict;
}

size_t FrozenDictCapacity(size_t count) {
  return count * kItemsPerEntry + SlotsInFrozenDict(count) * sizeof(uint32_t) / sizeof(Value);
}

void StartFrozenDict(Cell& dict, size_t count, int32_t key_names) {
  dict.size = 0;
  dict.dict = {.room = static_cast<uint32_t>(count),
               .mask = static_cast<uint32_t>(std::max<size_t>(SlotsInFrozenDict(count), 1) - 1),
               .key_names = key_names,
               .factory = Value::None()};
}

bool AddToFrozenDict(ValueContext& context, Cell& dict, Value key, Value value) {
  const DictKey hashed(context, key);
  if (LookUp(dict, hashed) != nullptr) return false;
  AppendEntry(dict, hashed, value);
  return true;
}

DictEntry* FindEntryByHash(ValueContext& context, const Cell& dict, Value key) {
  return LookUp(dict, DictKey(context, key));
}

void FailMissingKey(ValueContext& context, const Cell& dict, Value key) {
  const bool is_set = dict.shape == kSetShape;
  FailWithHint(is_set ? "check first with `in`, or use `discard`"
                      : "check first with `in`, or use `get` with a default",
               is_set ? "{} is not in the set" : "the dict has no key {}",
               DescribeKey(context, dict, key));
}

void SetEntry(ValueContext& context, Cell& dict, Value key, Value value) {
  CheckNotFrozen(dict);
  if (DictEntry* const entry = FindEntry(context, dict, key)) {
    if (dict.watchers != 0 && !entry->value.SameAs(value)) {
      NotifyParts(context, dict, PartOf(dict, *entry), PartOf(dict, *entry));
      NotifyParts(context, dict, Conditions::kAnyItem, Conditions::kAnyItem);
    }
    entry->value = value;
    return;
  }
  const DictKey hashed(context, key);
  if (AllEntriesOf(dict).size() == dict.dict.room) Rebuild(context, dict, dict);
  NotifyParts(context, dict, Conditions::kLength, Conditions::kAnyItem);
  NotifyParts(context, dict, PartOfMissingKey(hashed), PartOfMissingKey(hashed));
  AppendEntry(dict, hashed, value);
}

Value PopEntry(ValueContext& context, Cell& dict, Value key) {
  CheckNotFrozen(dict);
  // With gaps kept in proportion, a loop over the dict takes time in proportion to its length.
  DictState& state = dict.dict;
  if (AllEntriesOf(dict).size() - state.first > 4 * size_t{state.count} + kLeastRoomWithIndex) {
    Rebuild(context, dict, dict);
  }
  DictEntry* const entry = FindEntry(context, dict, key);
  if (entry == nullptr) FailMissingKey(context, dict, key);
  NotifyParts(context, dict, Conditions::kLength, Conditions::kAnyItem);
  NotifyParts(context, dict, PartOf(dict, *entry), PartOf(dict, *entry));
  const Value value = entry->value;
  RemoveFromIndex(dict, entry - AllEntriesOf(dict).data());
  *entry = {Value::Unassigned(), Value::None(), 0};
  if (--state.count == 0) {
    dict.size = state.first = 0;
    return value;
  }
  while (AllEntriesOf(dict).back().is_deleted()) dict.size -= kItemsPerEntry;
  while (AllEntriesOf(dict)[state.first].is_deleted()) ++state.first;
  return value;
}

void ClearDict(ValueContext& context, Cell& dict) {
  CheckNotFrozen(dict);
  if (dict.dict.count == 0) return;
  NotifyParts(context, dict, Conditions::kLength, Conditions::kLastPart);
  context.heap.ReplaceBuffer(dict, dict.local);
  dict.size = 0;
  dict.dict = {.compactions = dict.dict.compactions + 1,
               .key_names = dict.dict.key_names,
               .factory = dict.dict.factory};
}

Value CopyDict(ValueContext& context, const Cell& dict) {
  Cell& copy = NewDict(context.heap, dict.shape, dict.dict.key_names);
  copy.dict.factory = dict.dict.factory;
  if (dict.dict.count > 0) Rebuild(context, copy, dict);
  return copy.AsValue();
}

Value LastKey(const Cell& dict) {
  if (dict.dict.count == 0) Fail("cannot pop from an empty {}", NounFor(dict));
  return AllEntriesOf(dict).back().key;
}

const DictEntry* DictIterator::NextSlowPath(ValueContext& context) {
  const Cell& cell = *dict.pointer<Cell>();
  const std::span<const DictEntry> entries = AllEntriesOf(cell);
  const uint32_t start = position;
  while (position < entries.size() && entries[position].is_deleted()) ++position;
  context.Spend(position - start);
  const bool has_more = position < entries.size();
  if (count != cell.dict.count || compactions != cell.dict.compactions || has_more != (left > 0)) {
    FailWithHint("loop over a copy, made with `list(...)`",
                 count != cell.dict.count ? "the {} changed size during this loop over it"
                                          : "the {} changed its keys during this loop over it",
                 NounFor(cell));
  }
  if (!has_more) return nullptr;
  --left;
  return &entries[position++];
}

}  // namespace manyrun::vm

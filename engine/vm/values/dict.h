// Dicts and sets, laid out as CPython's dicts are. The cell's items are its entries, in order of
// insertion, with gaps where some have been deleted. After the room for those, the buffer has an
// index: a hash table of their positions, with linear probing. A small dict has no index.

#ifndef MANYRUN_ENGINE_VM_VALUES_DICT_H_
#define MANYRUN_ENGINE_VM_VALUES_DICT_H_

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>

#include "engine/process/value.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/dict_key.h"
#include "engine/vm/values/value_context.h"

namespace manyrun::vm {

struct DictEntry {
  bool is_deleted() const { return key.Is(Value::Kind::kUnassigned); }

  Value key;
  Value value;  // None in a set.
  uint64_t hash;
};

inline constexpr uint32_t kItemsPerEntry = sizeof(DictEntry) / sizeof(Value);

// Deleted entries are included.
inline std::span<DictEntry> AllEntriesOf(const Cell& dict) {
  return {reinterpret_cast<DictEntry*>(dict.items), dict.size / kItemsPerEntry};
}

// In order of insertion.
inline auto EntriesOf(const Cell& dict) {
  return AllEntriesOf(dict).subspan(dict.dict.first) |
         std::views::filter([](const DictEntry& entry) { return !entry.is_deleted(); });
}

// The part of the dict that a condition watches, once it has read the entry.
inline int64_t PartOf(const Cell& dict, const DictEntry& entry) {
  return (&entry - AllEntriesOf(dict).data()) * kItemsPerEntry + 1;
}

// The part that changes when this key is added. Two keys rarely share one, which does no harm.
inline int64_t PartOfMissingKey(const DictKey& key) {
  return Conditions::kLength - 1 - static_cast<int64_t>(key.hash());
}

// `key_names` is an index into Program::int_enums, or -1.
Cell& NewDict(Heap& heap, int shape, int32_t key_names = -1);

// For a dict outside any heap: how many items its buffer needs, to hold `count` entries.
size_t FrozenDictCapacity(size_t count);
// Makes an empty dict of a frozen cell that has such a buffer, filled with zeros.
void StartFrozenDict(Cell& dict, size_t count, int32_t key_names);
// Returns false, and adds nothing, if it has the key already.
bool AddToFrozenDict(ValueContext& context, Cell& dict, Value key, Value value);

DictEntry* FindEntryByHash(ValueContext& context, const Cell& dict, Value key);

// Null if the key is missing. Fails the model if it cannot be a key.
inline DictEntry* FindEntry(ValueContext& context, const Cell& dict, Value key) {
  if (dict.dict.mask == 0) {
    // Which key is wanted is often random, so this does not stop early, and has no branch on it.
    DictEntry* found = nullptr;
    for (DictEntry& entry : AllEntriesOf(dict)) found = entry.key.SameAs(key) ? &entry : found;
    if (found != nullptr) return found;
  }
  return FindEntryByHash(context, dict, key);
}

[[noreturn, gnu::cold]] void FailMissingKey(ValueContext& context, const Cell& dict, Value key);

// These count their work, and notify conditions of what they change.
void SetEntry(ValueContext& context, Cell& dict, Value key, Value value);
Value PopEntry(ValueContext& context, Cell& dict, Value key);
void ClearDict(ValueContext& context, Cell& dict);
Value CopyDict(ValueContext& context, const Cell& dict);
Value LastKey(const Cell& dict);

// The state of a `for` loop, as it lies in three registers. To the collector, the second and third
// are numbers, since no count reaches 2^31.
struct [[gnu::may_alias]] DictIterator {
  static DictIterator Over(const Cell& dict) {
    return {dict.AsValue(), dict.dict.first, dict.dict.count, dict.dict.compactions,
            dict.dict.count};
  }

  // Null at the end. Fails the model if keys have been added or removed.
  const DictEntry* Next(ValueContext& context) {
    const Cell& cell = *dict.pointer<Cell>();
    const DictEntry* const next = AllEntriesOf(cell).data() + position;
    if (left == 0 || position * kItemsPerEntry >= cell.size || next->is_deleted() ||
        count != cell.dict.count || compactions != cell.dict.compactions) [[unlikely]] {
      return NextSlowPath(context);
    }
    --left;
    ++position;
    return next;
  }
  const DictEntry* NextSlowPath(ValueContext& context);

  // The value of the entry that Next last gave.
  Value value() const {
    const std::span<const DictEntry> entries = AllEntriesOf(*dict.pointer<Cell>());
    return position - 1 < entries.size() ? entries[position - 1].value : Value::None();
  }

  Value dict;
  uint32_t position;  // Of the next entry.
  uint32_t left;      // The keys that are still to come.
  uint32_t compactions;
  uint32_t count;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_DICT_H_

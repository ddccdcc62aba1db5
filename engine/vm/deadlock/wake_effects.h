#ifndef MANYRUN_ENGINE_VM_DEADLOCK_WAKE_EFFECTS_H_
#define MANYRUN_ENGINE_VM_DEADLOCK_WAKE_EFFECTS_H_

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/metrics/meter.h"
#include "engine/process/conditions.h"
#include "engine/process/observable.h"
#include "engine/vm/deadlock/program_points.h"

namespace manyrun::vm::deadlock {

// Something that one process can bring about, and that another may be waiting for.
struct Change {
  enum class Kind : uint8_t {
    kPut,
    kGet,
    kFire,
    kInterrupt,
    kEnd,  // The end of a process.
    kRelease,
    kUp,
    kSetCapacity,
    // The rest are changes that a condition can see.
    kGlobal,
    kField,
    kList,
    kObject,
    kNotGlobal,  // Any of the last three. It can be waited for, but is never caused.
  };

  // A part in addition to those that Conditions names: the length of a list and all its items.
  static constexpr int64_t kWholeList = -3;

  Kind kind;
  // The address of the Observable, the cell or the global. Null if it could be any.
  const void* address;
  int64_t part = 0;

  bool operator==(const Change&) const = default;
};

// A change that a process may cause.
struct Effect {
  static constexpr double kRises = kInfinity;
  static constexpr double kFalls = -kInfinity;

  Change change;
  double result = kUndefined;  // The new value, kRises, kFalls, or NaN if nothing is known.
  int32_t cause = 0;           // The caller's number for the process that has this effect.
  bool is_redundant = false;   // It stores the value that is there now.
};

// Effects, indexed by what they act on.
class Effects {
 public:
  explicit Effects(SearchBudget& budget) : budget_(budget) {}

  void Clear() {
    entries_.clear();
    latest_.clear();
  }
  size_t size() const { return entries_.size(); }

  // Ignores a duplicate. All the effects of one cause must be added consecutively.
  void Add(const Effect& effect) {
    int32_t& latest = latest_.try_emplace(effect.change.address, kNone).first->second;
    for (int32_t i = latest; i != kNone && entries_[i].effect.cause == effect.cause;
         i = entries_[i].earlier) {
      budget_.Spend(1);
      const Effect& known = entries_[i].effect;
      if (known.change == effect.change && AreAlike(known.result, effect.result)) return;
    }
    entries_.push_back({effect, latest});
    latest = static_cast<int32_t>(entries_.size()) - 1;
  }

  // Whether `accept` is true of any effect that may be the change `awaited`. It tries the effects
  // on that exact address first, newest first, and then those whose address is unknown.
  template <typename Accept>
  bool Any(const Change& awaited, Accept accept) const {
    for (const void* const address : {awaited.address, static_cast<const void*>(nullptr)}) {
      const auto found = latest_.find(address);
      if (found == latest_.end()) continue;
      for (int32_t i = found->second; i != kNone; i = entries_[i].earlier) {
        budget_.Spend(1);
        if (Overlap(entries_[i].effect.change, awaited) && accept(entries_[i].effect)) return true;
      }
    }
    return false;
  }

  bool Has(const Change& awaited) const {
    return Any(awaited, [](const Effect&) { return true; });
  }

  template <typename Visit>
  void ForEach(const Change& awaited, Visit visit) const {
    Any(awaited, [&](const Effect& effect) { return visit(effect), false; });
  }

  static bool AreAlike(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

  static bool Overlap(const Change& caused, const Change& awaited) {
    const bool kinds_agree = awaited.kind == Change::Kind::kNotGlobal
                                 ? caused.kind > Change::Kind::kGlobal
                                 : caused.kind == awaited.kind;
    if (!kinds_agree) return false;
    if (caused.part == awaited.part || caused.part == Change::kWholeList) return true;
    return awaited.part == Conditions::kAnyItem ||
           (caused.part == Conditions::kAnyItem && awaited.part >= 0);
  }

 private:
  static constexpr int32_t kNone = -1;

  struct Entry {
    Effect effect;
    int32_t earlier;  // The previous entry for the same address.
  };

  SearchBudget& budget_;
  std::vector<Entry> entries_;
  absl::flat_hash_map<const void*, int32_t> latest_;
};

inline Change ChangeOf(Change::Kind kind, const Observable& object) { return {kind, &object}; }

}  // namespace manyrun::vm::deadlock

#endif  // MANYRUN_ENGINE_VM_DEADLOCK_WAKE_EFFECTS_H_

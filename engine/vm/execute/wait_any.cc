#include "engine/vm/execute/wait_any.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "engine/process/process_handle.h"
#include "engine/vm/execute/effect_instructions.h"
#include "engine/vm/values/arithmetic.h"

namespace manyrun::vm {
namespace {

constexpr size_t kMaxLinearSearch = 16;

// Keeps the first mention of each resource, with the shortest of its waits.
void MergeRepeats(std::vector<Resource::Option>& options) {
  absl::flat_hash_map<const Resource*, size_t> places;
  const bool are_few = options.size() <= kMaxLinearSearch;
  size_t kept = 0;
  for (const Resource::Option option : options) {
    const size_t place = are_few ? std::ranges::find(options.begin(), options.begin() + kept,
                                                     option.resource, &Resource::Option::resource) -
                                       options.begin()
                                 : places.try_emplace(option.resource, kept).first->second;
    if (place == kept) {
      options[kept++] = option;
    } else {
      options[place].after = std::min(options[place].after, option.after);
    }
  }
  options.resize(kept);
}

double AmountAt(const Cell* amounts, size_t index) {
  return amounts != nullptr ? instructions::Units(amounts->items[index].number()) : 1;
}

SharedQueue* FindSharedQueue(Runtime& vm, const Cell& list) {
  absl::InlinedVector<Resource*, 64> resources(list.size);
  for (size_t i = 0; i < list.size; ++i) resources[i] = &As<Resource>(list.items[i]);
  vm.work().Spend(list.size);
  return vm.world.shared_queues().Find(resources);
}

}  // namespace

bool SeizeAny(Runtime& vm, Process& process, const Cell& resources, const Cell* after,
              const Resource::Request& request) {
  if (resources.size == 0) Fail("seize_any needs at least one resource");
  if (after != nullptr && after->size != resources.size) {
    Fail("seize_any has {} resources but {} times in `after`", static_cast<double>(resources.size),
         static_cast<double>(after->size));
  }
  if (after == nullptr && resources.size >= SharedQueues::kMinMembers) {
    if (SharedQueue* queue = FindSharedQueue(vm, resources)) return queue->Seize(process, request);
  }
  vm.work().Spend(int64_t{8} * resources.size);
  vm.seize_options.clear();
  for (size_t i = 0; i < resources.size; ++i) {
    const double wait = after != nullptr ? after->items[i].number() : 0;
    if (!(wait >= 0)) FailBadNumber("a time in `after`", "0 or more", wait);
    vm.seize_options.push_back({&As<Resource>(resources.items[i]), wait});
  }
  MergeRepeats(vm.seize_options);
  return Resource::SeizeAny(process, vm.seize_options, request);
}

bool SeizeAll(Runtime& vm, Process& process, const Cell& resources, const Cell* amounts,
              const Resource::Request& request) {
  if (resources.size == 0) Fail("seize_all needs at least one resource");
  if (amounts != nullptr && amounts->size != resources.size) {
    Fail("seize_all has {} resources but {} amounts", static_cast<double>(resources.size),
         static_cast<double>(amounts->size));
  }
  vm.work().Spend(int64_t{16} * resources.size);
  JointParts parts;
  for (size_t i = 0; i < resources.size; ++i) {
    parts.emplace_back(&As<Resource>(resources.items[i]), AmountAt(amounts, i));
  }
  return vm.world.joint_requests().Seize(process, parts, request.priority, request.timeout,
                                         request.result);
}

void ReleaseAll(Runtime& vm, Process& process, const Cell& resources, const Cell* amounts,
                uint64_t first_serial) {
  for (size_t i = 0; i < resources.size; ++i) {
    As<Resource>(resources.items[i]).ReleaseRest(process, AmountAt(amounts, i), first_serial);
  }
  vm.scheduler().ServePending();
}

bool GetAny(Runtime& vm, Process& process, const Cell& stores, double timeout, Value* result) {
  if (stores.size == 0) Fail("get_any needs at least one store");
  vm.work().Spend(int64_t{8} * stores.size);
  absl::InlinedVector<Store*, kMaxLinearSearch> distinct;
  absl::flat_hash_set<const Store*> seen;
  for (const Value value : stores.span()) {
    Store* const store = &As<Store>(value);
    const bool is_new = stores.size <= kMaxLinearSearch ? std::ranges::count(distinct, store) == 0
                                                        : seen.insert(store).second;
    if (is_new) distinct.push_back(store);
  }
  return Store::GetAny(process, distinct, result, timeout);
}

bool JoinAny(Runtime& vm, Process& process, std::span<const Value> handles, double timeout,
             Value* result) {
  if (handles.empty()) Fail("join_any needs at least one process");
  vm.work().Spend(4 * std::ssize(handles));
  for (const Value handle : handles) {
    if (handle.Is(Value::Kind::kNone)) FailNone();
    if (handle.pointer<ProcessHandle>()->process() == nullptr) {
      if (result != nullptr) *result = handle;
      return true;
    }
  }
  for (const Value handle : handles) handle.pointer<ProcessHandle>()->Enqueue(process, result);
  vm.scheduler().Block(process, timeout, "a process to end");
  return false;
}

}  // namespace manyrun::vm

#include "engine/vm/execute/wait_any.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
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

template <typename Object>
absl::InlinedVector<Object*, kMaxLinearSearch> ObjectsIn(const Cell& list) {
  absl::InlinedVector<Object*, kMaxLinearSearch> objects(list.size);
  for (size_t i = 0; i < list.size; ++i) objects[i] = &As<Object>(list.items[i]);
  return objects;
}

// The queue that the requests over this list share, if any. `find` is given the list's objects, but
// only if the list has changed since it last gave a queue.
template <typename Queue, typename Object>
Queue* SharedQueueOf(Runtime& vm, Cell& list, const auto& find) {
  if (list.size < SharedQueues::kMinMembers) return nullptr;
  SharedQueues& queues = vm.world.shared_queues();
  const uint64_t stamp = vm.heap.StampOf(list);
  if (Waitable* const known = queues.Recall(stamp)) return static_cast<Queue*>(known);
  Queue* const queue = find(ObjectsIn<Object>(list));
  if (queue == nullptr) return nullptr;
  vm.work().Spend(list.size);
  queues.Remember(stamp, *queue);
  return queue;
}

}  // namespace

bool SeizeAny(Runtime& vm, Process& process, Cell& resources, const Cell* after,
              const Resource::Request& request) {
  if (resources.size == 0) Fail("seize_any needs at least one resource");
  if (after != nullptr && after->size != resources.size) {
    Fail("seize_any has {} resources but {} times in `after`", static_cast<double>(resources.size),
         static_cast<double>(after->size));
  }
  if (after == nullptr) {
    SharedQueue* const shared = SharedQueueOf<SharedQueue, Resource>(
        vm, resources, [&](const auto& list) { return vm.world.shared_queues().Find(list); });
    if (shared != nullptr) return shared->Seize(process, request);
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

bool GetAny(Runtime& vm, Process& process, Cell& stores, double timeout, Value* result) {
  if (stores.size == 0) Fail("get_any needs at least one store");
  SharedGets* const shared = SharedQueueOf<SharedGets, Store>(vm, stores, &SharedGets::For);
  if (shared != nullptr && !shared->is_full()) return shared->Get(process, result, timeout);
  vm.work().Spend(int64_t{8} * stores.size);
  return Store::GetAny(process, ObjectsIn<Store>(stores), result, timeout);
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

#include "engine/vm/execute/wait_any.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/process/process_handle.h"
#include "engine/vm/values/arithmetic.h"

namespace manyrun::vm {
namespace {

// Keeps the first mention of each resource, with the shortest of its waits.
void MergeRepeats(std::vector<Resource::Option>& options) {
  constexpr size_t kMaxLinearSearch = 16;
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

}  // namespace

bool SeizeAny(Runtime& vm, Process& process, const Cell& resources, const Cell* after,
              const Resource::Request& request) {
  if (resources.size == 0) Fail("seize_any needs at least one resource");
  if (after != nullptr && after->size != resources.size) {
    Fail("seize_any has {} resources but {} times in `after`", static_cast<double>(resources.size),
         static_cast<double>(after->size));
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

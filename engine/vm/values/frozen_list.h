#ifndef MANYRUN_ENGINE_VM_VALUES_FROZEN_LIST_H_
#define MANYRUN_ENGINE_VM_VALUES_FROZEN_LIST_H_

#include <deque>
#include <vector>

#include "engine/bytecode/parameter.h"
#include "engine/process/value.h"
#include "engine/vm/values/cell.h"

namespace manyrun::vm {

// A list parameter or constant, as immutable cells that all threads can share.
class FrozenList {
 public:
  explicit FrozenList(const NumberList& list) : value_(Freeze(list)) {}
  FrozenList(const FrozenList&) = delete;
  FrozenList& operator=(const FrozenList&) = delete;

  Value value() const { return value_; }

 private:
  Value Freeze(const NumberList& list);

  std::deque<Cell> cells_;
  std::vector<std::vector<Value>> buffers_;
  Value value_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_FROZEN_LIST_H_

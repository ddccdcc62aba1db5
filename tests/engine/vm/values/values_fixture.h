// A heap and the operations on its values, with no code running.

#ifndef MANYRUN_TESTS_ENGINE_VM_VALUES_VALUES_FIXTURE_H_
#define MANYRUN_TESTS_ENGINE_VM_VALUES_VALUES_FIXTURE_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/objects/world.h"
#include "engine/replication/model_error.h"
#include "engine/vm/values/cell_operations.h"
#include "engine/vm/values/dict.h"
#include "engine/vm/values/formatting.h"
#include "engine/vm/values/string_operations.h"

namespace manyrun::vm {

// The message of the model error that `action` throws.
inline std::string ErrorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const ModelError& error) {
    return error.message;
  }
  return "no error";
}

inline Cell& CellOf(Value value) { return *value.pointer<Cell>(); }

class ValuesTest : public testing::Test, private Evaluator, private MethodCaller {
 protected:
  // The shapes of the classes that Classes() declares.
  enum : int { kPoint = kFirstRecordShape, kNode, kColor, kJob, kClosure };
  enum : int32_t { kJobLess = 1, kJobEquals, kJobRepr };

  ValuesTest() {
    context.methods = this;
    Restart({});
    world.scheduler().work().WatchForCancel(cancelled_);
  }

  void Restart(const RunLimits& limits) {
    roots.clear();
    heap.Reset();
    world.Reset({.limits = limits}, *this, nullptr);
  }

  // Everything that these make stays alive until `roots` is cleared.
  Value Keep(Value value) { return roots.emplace_back(value); }
  Value Str(std::string_view text) { return Keep(heap.Intern(text)); }
  Value Make(int shape, const std::vector<Value>& items) {
    Cell& cell = heap.NewCell(shape, items.size());
    std::ranges::copy(items, cell.items);
    return Keep(cell.AsValue());
  }
  Value List(const auto&... items) { return Make(kListShape, {Of(items)...}); }
  Value Tuple(const auto&... items) { return Make(kTupleShape, {Of(items)...}); }
  Value Object(int shape, const auto&... fields) { return Make(shape, {Of(fields)...}); }
  Cell& Dict(int shape = kDictShape, int32_t key_names = -1) {
    return CellOf(Keep(NewDict(heap, shape, key_names).AsValue()));
  }
  void Set(Cell& dict, const auto& key, const auto& value) {
    SetEntry(context, dict, Of(key), Of(value));
  }

  static Value Of(Value value) { return value; }
  static Value Of(double number) { return Value(number); }
  static Value Of(int number) { return Value(number); }
  Value Of(const char* text) { return Str(text); }

  std::string Repr(Value value) {
    Keep(value);
    const Format format = {.pieces = {"", ""}, .specs = {""}, .is_repr = {true}};
    return std::string(TextOf(FormatString(context, format, &value)));
  }

  int64_t BytesInUse() {
    return world.scheduler().budget().limit() - world.scheduler().budget().left();
  }

  Program program = Classes();
  World world;
  StringTable constants;
  std::vector<Value> roots;
  Heap heap{
      world.scheduler(),
      constants,
      {.mark_roots = [this] { std::ranges::for_each(roots, [this](Value v) { heap.Mark(v); }); },
       .sweep_objects = [] {}}};
  ValueContext context{program, heap, world.conditions(), world.scheduler()};
  CellOperations cells{context};
  StringOperations strings{context};
  std::function<void()> in_each_method = [] {};

 private:
  static Program Classes() {
    using enum RecordType::Kind;
    return {.records = {{.name = "Point",
                         .fields = {"x", "y", "note"},
                         .shown_fields = {0, 1},
                         .compared_fields = {0, 1},
                         .is_ordered = true},
                        {.name = "Node", .fields = {"left", "right"}, .kind = kPlain},
                        {.name = "Color", .fields = {"name", "value"}, .kind = kEnum},
                        {.name = "Job",
                         .fields = {"due", "id"},
                         .kind = kPlain,
                         .less = kJobLess,
                         .equals = kJobEquals,
                         .repr = kJobRepr},
                        {.name = "closure", .fields = {"captured"}, .kind = kInternal}},
            .int_enums = {{{{1, "LOW"}, {2, "HIGH"}}}}};
  }

  // A Job is ordered by its `due`, and is compared and shown by its `id`.
  Value Call(int32_t function, Value self, Value other) override {
    in_each_method();
    const auto field = [](Value job, int index) { return CellOf(job).items[index].number(); };
    if (function == kJobLess) return Value(field(self, 0) < field(other, 0) ? 1 : 0);
    if (function == kJobEquals) return Value(field(self, 1) == field(other, 1) ? 1 : 0);
    return heap.Intern("job" + Show(field(self, 1)));
  }

  bool ConditionHolds(Process& /*process*/) override { return false; }
  const ConditionSignature* SignatureOf(const Process& /*process*/) override { return nullptr; }
  void NoteSharedInput(const Process& /*process*/, int /*input*/) override {}
  StoreItems::Item* Select(Process& /*process*/, StoreItems::Item* /*first*/,
                           const StoreItems::Item* /*end*/) override {
    return nullptr;
  }
  bool PlanIndex(Process& /*process*/, IndexPlan& /*plan*/) override { return false; }
  IndexLabel LabelItem(Process& /*process*/, const IndexPlan& /*plan*/, Value /*item*/) override {
    return {};
  }
  IndexLabel LabelGet(Process& /*process*/, const IndexPlan& /*plan*/) override { return {}; }
  Value Gather(Process& /*process*/, std::span<const Value> /*values*/) override { return {}; }
  int LineOf(const Process& /*process*/) const override { return 0; }
  int FileOf(const Process& /*process*/) const override { return 0; }

  std::atomic<bool> cancelled_ = false;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_TESTS_ENGINE_VM_VALUES_VALUES_FIXTURE_H_

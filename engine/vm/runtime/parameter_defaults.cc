#include "engine/vm/runtime/parameter_defaults.h"

#include <cmath>
#include <memory>

#include "engine/replication/model_error.h"
#include "engine/vm/values/cell.h"

namespace manyrun::vm {
namespace {

double ParameterNumber(Value value) {
  if (std::isnan(value.number())) Fail("a parameter's default cannot be nan");
  return value.number();
}

NumberList ToNumberList(Runtime& vm, const Cell& cell) {
  vm.work().SpendWithoutPause(cell.size);
  // A list that is nested in several places is copied for each, so the copy can be far larger.
  vm.scheduler().budget().Charge(
      static_cast<int64_t>(2 * (sizeof(Cell) + cell.span().size_bytes())));
  NumberList list;
  for (const Value item : cell.span()) {
    if (item.is_number()) {
      list.numbers.push_back(ParameterNumber(item));
    } else {
      list.lists.push_back(ToNumberList(vm, *item.pointer<Cell>()));
    }
  }
  return list;
}

}  // namespace

Value SetDefault(Runtime& vm, int32_t parameter, Value value) {
  const ParameterValue given =
      value.is_number()
          ? ParameterValue(ParameterNumber(value))
          : std::make_shared<const NumberList>(ToNumberList(vm, *value.pointer<Cell>()));
  return vm.defaults.emplace_back(parameter, BoundParameter(given)).second.value;
}

}  // namespace manyrun::vm

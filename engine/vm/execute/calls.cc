#include "engine/vm/execute/calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "engine/diagnostics/suggest.h"
#include "engine/process/process_handle.h"
#include "engine/vm/values/arithmetic.h"
#include "engine/vm/values/formatting.h"

namespace manyrun::vm {
namespace {

double ParameterNumber(Value value) {
  if (std::isnan(value.number())) Fail("a parameter's default cannot be nan");
  return value.number();
}

NumberList ToNumberList(Runtime& vm, const Cell& cell) {
  vm.work().SpendWithoutPause(cell.size);
  // Lists that appear many times over are copied each time.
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

// Keeps the first mention of each resource, with the shortest of its waits.
void MergeRepeats(std::vector<Resource::Option>& options) {
  constexpr size_t kFew = 16;
  absl::flat_hash_map<const Resource*, size_t> places;
  const bool are_few = options.size() <= kFew;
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

Value ItemsOf(Runtime& vm, const Store& store) {
  Cell& list = vm.heap.NewCell(kListShape, static_cast<size_t>(store.level()));
  Value* to = list.items;
  store.ForEachItem([&to](Value item) { *to++ = item; });
  return list.AsValue();
}

ModelError UnknownMetric(const Layout& layout, const std::string& name) {
  std::vector<std::string> names;
  names.reserve(layout.metrics.size());
  for (const MetricInfo& metric : layout.metrics) names.push_back(metric.name);
  std::string message = fmt::format("there is no metric `{}`", name);
  const size_t dot = name.rfind(".p");
  if (double percent = 0; dot != std::string::npos &&
                          layout.place_of_metric.contains(name.substr(0, dot) + ".sd") &&
                          absl::SimpleAtod(name.substr(dot + 2), &percent)) {
    return {std::move(message),
            fmt::format("ask for it: `Tally(quantiles=[{:g}])`", percent / 100)};
  }
  const auto nearest = NearestName(name, names);
  return {std::move(message), nearest ? fmt::format("did you mean `{}`?", *nearest)
                                      : "`manyrun check` lists the model's metrics"};
}

double ReadMetric(Runtime& vm, const Format& format, const Value* values) {
  if (!vm.in_output) Fail("metrics can be read only in an @output");
  vm.work().Spend(32);
  const Layout& layout = *vm.binding->layout;
  const std::string name = FormatValues(vm.program(), vm.scheduler(), format, values);
  const auto found = layout.place_of_metric.find(name);
  if (found == layout.place_of_metric.end()) throw UnknownMetric(layout, name);
  const std::vector<double>& metrics = vm.world.recorder().outcome().metrics;
  if (found->second >= metrics.size()) {
    FailWithHint("move its `def` above this one", "the output `{}` has not been worked out yet",
                 std::string_view(name));
  }
  return metrics[found->second];
}

Value SetDefault(Runtime& vm, int32_t parameter, Value value) {
  const ParameterValue given =
      value.is_number()
          ? ParameterValue(ParameterNumber(value))
          : std::make_shared<const NumberList>(ToNumberList(vm, *value.pointer<Cell>()));
  return vm.defaults.emplace_back(parameter, BoundParameter(given)).second.value;
}

void StartArrivals(Runtime& vm, const Instruction& call, const Value* arguments, Value rate,
                   double until) {
  ProcessType* const type = vm.type_of_function[call.a];
  vm.world.StartArrivals({.type = type,
                          .arguments = {arguments, static_cast<size_t>(type->shape().arity)},
                          .rate = rate.number(),
                          .schedule = rate.is_number() ? nullptr : &As<Schedule>(rate),
                          .until = until,
                          .stream = vm.draws.NewArrivalStream(call.e),
                          .origin = &call});
}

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

void PrepareToEnd(Process& process) {
  if (const Claim* const claim = process.claims) {
    throw ModelError{
        fmt::format("`{}` ends while it still holds {} of `{}`", TypeOf(process)->name,
                    Show(AmountOf(*claim)), static_cast<Resource*>(claim->target)->name),
        "release it on every path, or seize it in a `with`", ModelError::kOfFunction};
  }
  if ((process.flags & Process::kHasHandle) != 0) process.handle->Detach();
}

void TraceCall(Runtime& vm, const Process& process, const Meter& object, const char* method,
               std::optional<double> argument) {
  const std::string shown = argument ? fmt::format("{:g}", *argument) : "";
  vm.scheduler().WriteTrace(TraceKind::kChange, &process, object.name, argument.value_or(0),
                            fmt::format("{}.{}({})", object.name, method, shown));
}

}  // namespace manyrun::vm

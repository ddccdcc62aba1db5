// What a scenario fixes before its replications run: the parameters, and the objects and metrics
// that follow from them. Machine::TakeSurvey finds these by running the top level once.

#ifndef MANYRUN_ENGINE_VM_RUNTIME_BINDING_H_
#define MANYRUN_ENGINE_VM_RUNTIME_BINDING_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/parameter.h"
#include "engine/process/value.h"
#include "engine/replication/log_table.h"
#include "engine/replication/outcome.h"
#include "engine/vm/values/frozen_cells.h"

namespace manyrun::vm {

struct Layout {
  struct Object {
    int32_t declaration;
    std::string name;               // Empty if it has none.
    std::vector<double> quantiles;  // Those of a Tally, or a State's signature.
    bool operator==(const Object&) const = default;
  };

  // The range of `metrics` that an output gives.
  struct Output {
    size_t first;
    size_t count;
    // It returns a dict, but has not yet been seen to. Until then it has one undefined metric.
    bool lacks_keys;
    bool operator==(const Output&) const = default;
  };

  std::vector<Object> objects;      // In the order that they are made.
  std::vector<MetricInfo> metrics;  // Those of processes, then objects, then the outputs.
  std::vector<MetricInfo> series;
  std::vector<Output> outputs;
  std::vector<LogInfo> logs;  // They follow from `objects`.
  // The top level draws nothing, so that every replication makes these objects in this order.
  bool objects_are_fixed = false;
  absl::flat_hash_map<std::string, size_t> place_of_metric;
};

// A parameter's value, both as an experiment sees it and as the VM does.
struct BoundParameter {
  BoundParameter() = default;
  // For a number, or a list of numbers.
  explicit BoundParameter(const ParameterValue& given) : given(given) {
    if (const auto* number = std::get_if<double>(&given)) {
      value = Value(*number);
    } else {
      const auto cells = std::make_shared<FrozenCells>();
      value = cells->NewList(*std::get<1>(given));
      frozen.push_back(cells);
    }
  }

  ParameterValue given;
  Value value;
  // What `value` lies in: the cells of the whole, and then any that replace parts of it.
  std::vector<std::shared_ptr<const FrozenCells>> frozen;
  std::vector<ParameterValue> parts;  // The value of each PartSetting.
};

struct Binding {
  // The survey gives a value to each parameter that has none.
  std::vector<std::optional<BoundParameter>> parameters;
  // For the survey: what the experiment gives such parameters. It may be empty.
  std::vector<std::optional<ParameterValue>> settings;
  std::vector<const StringSet*> strings;  // Those in the parameters.
  std::shared_ptr<const Layout> layout;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_BINDING_H_

#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_DESIGN_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_DESIGN_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/bytecode/parameter.h"
#include "engine/experiment/plan/parameter_parts.h"
#include "engine/experiment/plan/spec.h"

namespace manyrun {

// The scenarios of a spec: `scenarios` times `sweep` times `sample`. Immutable.
class Design {
 public:
  static absl::StatusOr<Design> Make(const ExperimentSpec& spec,
                                     std::span<const ParameterInfo> parameters,
                                     const std::optional<ModelClock>& clock);

  size_t size() const { return size_; }
  std::string Name(size_t scenario) const;
  // The scenario's parameter values, in the form that a Binder takes.
  std::vector<std::optional<ParameterValue>> Values(size_t scenario) const;
  // The parts that the spec names anywhere, in the order of their parameters.
  std::vector<std::string> PartNames() const;
  // The indices of the parameters that differ between scenarios, in the order that the spec first
  // names them. Those of parts come after those of the parameters.
  const std::vector<int>& varied_parameters() const { return varied_; }

 private:
  class Builder;

  struct Level {
    std::string name;
    std::vector<std::pair<int, ParameterValue>> values;
  };

  Design() = default;

  std::vector<const Level*> LevelsOf(size_t scenario) const;

  std::vector<ParameterPart> parts_;
  std::vector<std::optional<ParameterValue>> common_;  // Of each parameter, and then each part.
  // One factor for `scenarios`, one for each axis of `sweep`, and one for `sample`. A scenario
  // takes one level of each factor.
  std::vector<std::vector<Level>> factors_;
  std::vector<int> varied_;
  size_t size_ = 1;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_DESIGN_H_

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

// A parameter or part that a field of the spec reads, without setting it.
struct Mention {
  std::string field;
  std::string name;
};

// The scenarios of a spec: `scenarios` times `sweep` times `sample`.
class Design {
 public:
  // A value for the parameter or part of some index.
  using Setting = std::pair<int, ParameterValue>;

  // The parts among `mentions` get indices, as those that the spec sets do.
  static absl::StatusOr<Design> Make(const ExperimentSpec& spec,
                                     std::span<const ParameterInfo> parameters,
                                     const std::optional<ModelClock>& clock,
                                     std::span<const Mention> mentions);

  // Removes all but these scenarios.
  void Keep(std::vector<size_t> scenarios);

  size_t size() const { return kept_ ? kept_->size() : size_; }
  std::string Name(size_t scenario) const;
  // The scenario's parameter values, in the form that a Binder takes. `changes` override them.
  std::vector<std::optional<ParameterValue>> Values(size_t scenario,
                                                    std::span<const Setting> changes = {}) const;
  // What the spec itself gives each parameter, and then each part.
  std::vector<std::optional<ParameterValue>> Given(size_t scenario) const;
  // The index of a parameter, or of a part that the spec names.
  std::optional<int> Find(const std::string& name) const;
  // For any index. A whole parameter has no path.
  ParameterPart PartAt(int index) const;
  // The parts that the spec names anywhere, in the order of their parameters.
  std::vector<std::string> PartNames() const;
  // The indices of the parameters that differ between scenarios, in the order that the spec first
  // names them. Those of parts come after those of the parameters.
  const std::vector<int>& varied_parameters() const { return varied_; }

 private:
  class Builder;

  struct Level {
    std::string name;
    std::vector<Setting> values;
  };

  Design() = default;

  std::vector<const Level*> LevelsOf(size_t scenario) const;

  std::vector<ParameterType> types_;  // Of the parameters.
  std::vector<std::string> names_;    // Of the parameters, and then the parts.
  std::vector<ParameterPart> parts_;
  std::vector<std::optional<ParameterValue>> common_;  // Of each parameter, and then each part.
  // One factor for `scenarios`, one for each axis of `sweep`, and one for `sample`. A scenario
  // takes one level of each factor.
  std::vector<std::vector<Level>> factors_;
  std::vector<int> varied_;
  size_t size_ = 1;
  std::optional<std::vector<size_t>> kept_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_DESIGN_H_

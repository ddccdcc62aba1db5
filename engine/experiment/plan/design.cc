#include "engine/experiment/plan/design.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "engine/experiment/plan/message_text.h"
#include "engine/experiment/plan/sweep_values.h"

namespace manyrun {
namespace {

constexpr size_t kLongestScenarioName = 1000;

bool HasDepth(const NumberList& list, int depth) {
  if (depth == 1) {
    return list.lists.empty() &&
           std::ranges::none_of(list.numbers, [](double x) { return std::isnan(x); });
  }
  return list.numbers.empty() && std::ranges::all_of(list.lists, [depth](const NumberList& inner) {
           return HasDepth(inner, depth - 1);
         });
}

bool HasDepth(const ParameterValue& value, int depth) {
  if (const auto* number = std::get_if<double>(&value)) return depth == 0 && !std::isnan(*number);
  return depth > 0 && std::get<1>(value) != nullptr && HasDepth(*std::get<1>(value), depth);
}

std::string DescribeDepth(int depth) {
  if (depth == 0) return "a number";
  std::string words = "a list of ";
  for (int i = 1; i < depth; ++i) words += "lists of ";
  return words + "numbers";
}

}  // namespace

class Design::Builder {
 public:
  Builder(const ExperimentSpec& spec, std::span<const ParameterInfo> parameters)
      : spec_(spec), parameters_(parameters), varied_by_(parameters.size()) {
    for (const ParameterInfo& parameter : parameters) {
      index_of_[parameter.name] = names_.size();
      names_.push_back(parameter.name);
    }
  }

  absl::StatusOr<Design> Build() && {
    absl::Status status = AddCommon();
    if (status.ok() && !spec_.scenarios.empty()) status = AddScenarios();
    for (const SweepAxis& axis : spec_.sweep) {
      if (status.ok()) status = AddSweep(axis);
    }
    if (status.ok() && spec_.sample) status = AddSample(*spec_.sample);
    if (!status.ok()) return status;
    return std::move(design_);
  }

 private:
  absl::Status Set(Level& level, const std::string& place, const std::string& name,
                   const ParameterValue& value) const {
    const auto found = index_of_.find(name);
    if (found == index_of_.end()) return UnknownNameError(place, "parameter", name, names_);
    const int depth = parameters_[found->second].depth;
    if (!HasDepth(value, depth)) {
      return SpecError("{}: must be {}", place, DescribeDepth(depth));
    }
    level.values.emplace_back(found->second, value);
    return absl::OkStatus();
  }

  absl::Status SetAll(Level& level, const std::string& place,
                      std::span<const ParameterSetting> settings) const {
    absl::flat_hash_set<std::string> seen;
    for (const auto& [name, value] : settings) {
      const std::string path = FieldPath(place, name);
      if (!seen.insert(name).second) return SpecError("{}: is set twice", path);
      if (absl::Status status = Set(level, path, name, value); !status.ok()) return status;
    }
    return absl::OkStatus();
  }

  // Sets a parameter in the level, and adds "name=value" to the level's name.
  absl::Status Vary(Level& level, const std::string& place, const std::string& name,
                    const ParameterValue& value, size_t index) const {
    absl::Status status = Set(level, place, name, value);
    if (status.ok()) {
      level.name +=
          fmt::format("{}{}={}", level.name.empty() ? "" : ", ", name, ValueName(value, index));
    }
    return status;
  }

  // Records that the spec's field `key` varies a parameter. Only one field may.
  absl::Status MarkVaried(int parameter, std::string_view key) {
    if (!varied_by_[parameter].empty()) {
      return SpecError("{}: is already varied by {}", FieldPath(key, names_[parameter]),
                       varied_by_[parameter]);
    }
    varied_by_[parameter] = key;
    design_.varied_.push_back(parameter);
    return absl::OkStatus();
  }

  // Called before the levels are made, so that a huge design is refused quickly.
  absl::Status MultiplyBy(size_t levels) {
    const DesignLimits& limits = spec_.design_limits;
    if (levels > limits.scenarios / design_.size_)
      return LimitError("scenarios (--max-scenarios)", limits.scenarios);
    design_.size_ *= levels;
    if (parameters_.size() > limits.parameters / design_.size_) {
      return LimitError("parameters over all its scenarios", limits.parameters);
    }
    return absl::OkStatus();
  }

  absl::Status AddCommon() {
    Level level;
    absl::Status status = SetAll(level, "parameters", spec_.parameters);
    design_.common_.resize(parameters_.size());
    for (const auto& [parameter, value] : level.values) design_.common_[parameter] = value;
    return status;
  }

  absl::Status AddScenarios() {
    absl::Status status = MultiplyBy(spec_.scenarios.size());
    if (!status.ok()) return status;
    std::vector<Level>& levels = design_.factors_.emplace_back();
    for (const auto& [name, settings] : spec_.scenarios) {
      if (name.empty() || name.size() > kLongestScenarioName) {
        return SpecError("scenarios[{}]: needs a name, of at most {} bytes", levels.size(),
                         kLongestScenarioName);
      }
      const std::string place = fmt::format("scenarios[{}].parameters", levels.size());
      Level& level = levels.emplace_back(Level{.name = name});
      status = SetAll(level, place, settings);
      for (const auto& [parameter, value] : level.values) {
        if (varied_by_[parameter].empty()) status.Update(MarkVaried(parameter, "scenarios"));
      }
      if (!status.ok()) break;
    }
    return status;
  }

  absl::Status AddSweep(const SweepAxis& axis) {
    const std::string place = FieldPath("sweep", axis.parameter);
    std::vector<ParameterValue> values;
    if (const auto* range = std::get_if<SweepRange>(&axis.values)) {
      const auto numbers = SweepValues(*range, place, spec_.design_limits.scenarios);
      if (!numbers.ok()) return numbers.status();
      values.assign(numbers->begin(), numbers->end());
    } else {
      values = std::get<0>(axis.values);
    }
    if (values.empty()) return SpecError("{}: has no values", place);

    absl::Status status = MultiplyBy(values.size());
    std::vector<Level>& levels = design_.factors_.emplace_back();
    for (size_t i = 0; i < values.size() && status.ok(); ++i) {
      status = Vary(levels.emplace_back(), place, axis.parameter, values[i], i);
    }
    return status.ok() ? MarkVaried(index_of_[axis.parameter], "sweep") : status;
  }

  absl::Status AddSample(const SampleSpec& sample) {
    if (sample.points < 1) return SpecError("sample.points: must be at least 1");
    if (sample.ranges.empty()) return SpecError("sample.ranges: must name a parameter");
    absl::Status status = MultiplyBy(sample.points);
    if (!status.ok()) return status;
    std::vector<Level>& levels = design_.factors_.emplace_back(sample.points);
    for (const SampleRange& range : sample.ranges) {
      const std::string place = FieldPath("sample.ranges", range.parameter);
      const auto values = SampleValues(range, place, sample.points, spec_.seed);
      status = values.status();
      for (size_t i = 0; i < levels.size() && status.ok(); ++i) {
        status = Vary(levels[i], place, range.parameter, (*values)[i], i);
      }
      if (status.ok()) status = MarkVaried(index_of_[range.parameter], "sample.ranges");
      if (!status.ok()) break;
    }
    return status;
  }

  const ExperimentSpec& spec_;
  std::span<const ParameterInfo> parameters_;
  std::vector<std::string> names_;
  absl::flat_hash_map<std::string, int> index_of_;
  std::vector<std::string_view> varied_by_;
  Design design_;
};

absl::StatusOr<Design> Design::Make(const ExperimentSpec& spec,
                                    std::span<const ParameterInfo> parameters) {
  return Builder(spec, parameters).Build();
}

std::vector<const Design::Level*> Design::LevelsOf(size_t scenario) const {
  std::vector<const Level*> levels(factors_.size());
  for (size_t i = factors_.size(); i-- > 0;) {
    levels[i] = &factors_[i][scenario % factors_[i].size()];
    scenario /= factors_[i].size();
  }
  return levels;
}

std::string Design::Name(size_t scenario) const {
  std::string name;
  for (const Level* level : LevelsOf(scenario)) name += (name.empty() ? "" : ", ") + level->name;
  return name.empty() ? "base" : name;
}

std::vector<std::optional<ParameterValue>> Design::Values(size_t scenario) const {
  std::vector<std::optional<ParameterValue>> values = common_;
  for (const Level* level : LevelsOf(scenario)) {
    for (const auto& [parameter, value] : level->values) values[parameter] = value;
  }
  return values;
}

}  // namespace manyrun

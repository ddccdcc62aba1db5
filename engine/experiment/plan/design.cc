#include "engine/experiment/plan/design.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "engine/bytecode/datum.h"
#include "engine/experiment/plan/message_text.h"
#include "engine/experiment/plan/parameter_values.h"
#include "engine/experiment/plan/sweep_values.h"

namespace manyrun {
namespace {

constexpr size_t kLongestScenarioName = 1000;

}  // namespace

class Design::Builder {
 public:
  Builder(const ExperimentSpec& spec, std::span<const ParameterInfo> parameters,
          const std::optional<ModelClock>& clock)
      : spec_(spec), parameters_(parameters), clock_(clock) {
    for (const ParameterInfo& parameter : parameters) {
      index_of_[parameter.name] = names_.size();
      names_.push_back(parameter.name);
      types_.push_back(TypeOf(parameter));
    }
  }

  absl::StatusOr<Design> Build(std::span<const Mention> mentions) && {
    absl::Status status = FindParts(mentions);
    if (status.ok()) status = AddCommon();
    if (status.ok() && !spec_.scenarios.empty()) status = AddScenarios();
    for (const SweepAxis& axis : spec_.sweep) {
      if (status.ok()) status = AddSweep(axis);
    }
    if (status.ok() && spec_.sample) status = AddSample(*spec_.sample);
    if (!status.ok()) return status;
    return std::move(design_);
  }

 private:
  // Gives each part an index after those of the parameters. They are in the order in which they
  // apply: by parameter, and each before the parts within it.
  absl::Status FindParts(std::span<const Mention> mentions) {
    std::vector<ParameterPart>& parts = design_.parts_;
    absl::Status status;
    absl::flat_hash_set<std::string> seen;
    const auto add = [&](std::string_view field, const std::string& name) {
      const auto whole = index_of_.find(std::string(WholeOf(name)));
      if (!status.ok() || whole == index_of_.end() || index_of_.contains(name)) return;
      if (!seen.insert(name).second) return;
      const std::string place = FieldPath(field, name);
      const ParameterType* const type = parameters_[whole->second].type.get();
      const absl::StatusOr<ParameterPart> part =
          type != nullptr ? FindPart(name, *type, clock_, place)
                          : SpecError("{}: a C++ model's parameters are set whole", place);
      status = part.status();
      if (part.ok()) parts.emplace_back(*part).parameter = whole->second;
    };
    for (const ParameterSetting& setting : spec_.parameters) add("parameters", setting.name);
    for (size_t i = 0; i < spec_.scenarios.size(); ++i) {
      const std::string field = fmt::format("scenarios[{}].parameters", i);
      for (const auto& setting : spec_.scenarios[i].parameters) add(field, setting.name);
    }
    for (const SweepAxis& axis : spec_.sweep) add("sweep", axis.parameter);
    if (spec_.sample) {
      for (const SampleRange& range : spec_.sample->ranges) add("sample.ranges", range.parameter);
    }
    for (const auto& [field, name] : mentions) {
      if (!index_of_.contains(std::string(WholeOf(name)))) {
        status.Update(UnknownNameError(FieldPath(field, name), "parameter", WholeOf(name), names_));
      }
      add(field, name);
    }
    std::ranges::stable_sort(parts, {}, [](const ParameterPart& part) {
      return std::pair(part.parameter, part.path.size());
    });
    for (const ParameterPart& part : parts) {
      index_of_[part.name] = names_.size();
      names_.push_back(part.name);
    }
    varied_by_.resize(names_.size());
    return status;
  }

  absl::Status Set(Level& level, const std::string& place, const std::string& name,
                   const ParameterValue& value) const {
    const auto found = index_of_.find(name);
    if (found == index_of_.end()) {
      return UnknownNameError(place, "parameter", WholeOf(name), names_);
    }
    const size_t index = found->second;
    const ParameterPart* const part =
        index < types_.size() ? nullptr : &design_.parts_[index - types_.size()];
    const absl::StatusOr<ParameterValue> typed =
        Conform(value, part != nullptr ? *part->type : types_[index], clock_, place);
    if (!typed.ok()) return typed.status();
    level.values.emplace_back(index, *typed);
    return part != nullptr ? CheckKeepsKey(*part, *typed, place) : absl::OkStatus();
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
    if (names_.size() > limits.parameters / design_.size_) {
      return LimitError("parameters over all its scenarios", limits.parameters);
    }
    return absl::OkStatus();
  }

  absl::Status AddCommon() {
    Level level;
    absl::Status status = SetAll(level, "parameters", spec_.parameters);
    design_.common_.resize(names_.size());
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
        const ParameterValue& value = (*values)[i];
        status = Vary(levels[i], place, range.parameter, value,
                      std::ranges::find(range.choices, value) - range.choices.begin());
      }
      if (status.ok()) status = MarkVaried(index_of_[range.parameter], "sample.ranges");
      if (!status.ok()) return status;
    }
    // Steps and choices can give the same point twice.
    absl::flat_hash_set<std::string> seen;
    std::erase_if(levels, [&](const Level& level) { return !seen.insert(level.name).second; });
    design_.size_ = design_.size_ / sample.points * levels.size();
    return status;
  }

  const ExperimentSpec& spec_;
  std::span<const ParameterInfo> parameters_;
  const std::optional<ModelClock> clock_;
  absl::flat_hash_map<std::string, int> index_of_;
  std::vector<std::string_view> varied_by_;
  Design design_;
  std::vector<ParameterType>& types_ = design_.types_;
  std::vector<std::string>& names_ = design_.names_;
};

absl::StatusOr<Design> Design::Make(const ExperimentSpec& spec,
                                    std::span<const ParameterInfo> parameters,
                                    const std::optional<ModelClock>& clock,
                                    std::span<const Mention> mentions) {
  return Builder(spec, parameters, clock).Build(mentions);
}

void Design::Keep(std::vector<size_t> scenarios) {
  for (size_t& scenario : scenarios) scenario = kept_ ? (*kept_)[scenario] : scenario;
  kept_ = std::move(scenarios);
}

std::optional<int> Design::Find(const std::string& name) const {
  const auto found = std::ranges::find(names_, name);
  return found != names_.end() ? std::optional<int>(found - names_.begin()) : std::nullopt;
}

ParameterPart Design::PartAt(int index) const {
  if (index >= std::ssize(types_)) return parts_[index - types_.size()];
  return {.parameter = index, .name = names_[index], .type = &types_[index]};
}

std::vector<const Design::Level*> Design::LevelsOf(size_t scenario) const {
  if (kept_) scenario = (*kept_)[scenario];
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

std::vector<std::optional<ParameterValue>> Design::Given(size_t scenario) const {
  std::vector<std::optional<ParameterValue>> values = common_;
  for (const Level* level : LevelsOf(scenario)) {
    for (const auto& [parameter, value] : level->values) values[parameter] = value;
  }
  return values;
}

std::vector<std::optional<ParameterValue>> Design::Values(size_t scenario,
                                                          std::span<const Setting> changes) const {
  std::vector<std::optional<ParameterValue>> values = Given(scenario);
  for (const auto& [parameter, value] : changes) values[parameter] = value;
  const size_t wholes = values.size() - parts_.size();
  for (size_t i = 0; i < parts_.size();) {
    const int parameter = parts_[i].parameter;
    Datum patch = {.kind = Datum::kPatched};
    if (values[parameter]) patch.items = {*values[parameter]};
    for (; i < parts_.size() && parts_[i].parameter == parameter; ++i) {
      patch.parts.push_back({parts_[i].name, parts_[i].path, values[wholes + i]});
    }
    values[parameter] = Share(std::move(patch));
  }
  values.resize(wholes);
  return values;
}

std::vector<std::string> Design::PartNames() const {
  std::vector<std::string> names;
  for (const ParameterPart& part : parts_) names.push_back(part.name);
  return names;
}

}  // namespace manyrun

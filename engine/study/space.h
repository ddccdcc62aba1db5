#ifndef MANYRUN_ENGINE_STUDY_SPACE_H_
#define MANYRUN_ENGINE_STUDY_SPACE_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/experiment/plan/experiment_plan.h"
#include "engine/study/search/variable.h"

namespace manyrun {

// The variables of `over`. A point has a number for each: its value, or else the index of its
// choice. Immutable.
class Space {
 public:
  struct Axis {
    bool is_numeric() const { return choices.empty(); }

    ParameterPart part;
    int index = 0;  // In the plan's design.
    search::Variable range;
    std::vector<ParameterValue> choices;  // Empty if its values are all numbers.
    std::vector<std::string> labels;      // One for each of `choices`.
    double present = 0;                   // Its number before anything is varied.
    std::optional<int> decimals;          // To which its values are rounded, at the least.
    std::string prefix;                   // What comes before and after its value in a name.
    std::string suffix;
  };

  // A constraint's terms that are parameters, as a function of the point.
  struct Linear {
    double At(const search::Point& point) const;

    std::vector<double> coefficients;
    double constant = 0;
  };

  // The space refers to the plan's design and model, which must outlive it.
  static absl::StatusOr<Space> Make(const Plan& plan);

  const std::vector<Axis>& axes() const { return axes_; }
  std::vector<search::Variable> variables() const;
  search::Point present() const;
  // One for each of the plan's constraints.
  const std::vector<Linear>& linear() const { return linear_; }

  // Drops the digits that a person would not write, and the errors of `low + level * step`.
  search::Point Round(search::Point point) const;
  bool Fits(const search::Point& point) const;
  // The next two need a point that fits.
  std::vector<Design::Setting> SettingsAt(const search::Point& point) const;
  std::string NameOf(const search::Point& point) const;  // "shifts=[5, 7, 0], rule=SPT"
  // The inverse of NameOf.
  std::optional<search::Point> PointNamed(std::string_view name) const;

 private:
  std::vector<Axis> axes_;
  std::vector<Linear> linear_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STUDY_SPACE_H_

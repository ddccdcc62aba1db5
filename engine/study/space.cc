#include "engine/study/space.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "engine/bytecode/datum.h"
#include "engine/experiment/plan/message_text.h"
#include "engine/experiment/plan/parameter_values.h"
#include "engine/experiment/plan/sweep_values.h"
#include "engine/study/part_limits.h"
#include "engine/study/search/optimizer.h"

namespace manyrun {
namespace {

using Axis = Space::Axis;

constexpr size_t kMostChoices = 1000;
constexpr double kMostLevels = 1e15;

// The decimal places that give six significant digits.
int DecimalsForSixDigits(double size) {
  int decimals = 0;
  for (; size > 0 && size < 1e5; size *= 10) ++decimals;
  return decimals;
}

bool IsMultipleOf(double x, double step) {
  return std::abs(x / step - std::round(x / step)) <= 1e-9 + 1e-15 * std::abs(x / step);
}

// Whether `inner` is `outer`, or a part of it.
bool LiesIn(const ParameterPart& inner, const ParameterPart& outer) {
  return inner.parameter == outer.parameter && outer.path.size() <= inner.path.size() &&
         std::equal(outer.path.begin(), outer.path.end(), inner.path.begin(), AreEqual);
}

// x[-1] would not be recognised as the item that it is.
bool CountsFromEnd(const ParameterPart& part) { return part.name.find("[-") != std::string::npos; }

absl::Status CheckWithin(const DeclaredLimits& limits, double number, const std::string& place) {
  if (limits.low && number < *limits.low)
    return SpecError("{}: {} is below the lowest that the model allows, {}", place, number,
                     *limits.low);
  if (limits.high && number > *limits.high)
    return SpecError("{}: {} is above the highest that the model allows, {}", place, number,
                     *limits.high);
  return absl::OkStatus();
}

absl::Status CheckOnStep(const DeclaredLimits& limits, double number, const std::string& place) {
  if (!limits.step || IsMultipleOf(number - limits.low.value_or(0), *limits.step))
    return absl::OkStatus();
  return SpecError("{}: {} is not allowed, as the parameter goes in steps of {} from {}", place,
                   number, *limits.step, limits.low.value_or(0));
}

absl::Status SetChoices(const Plan& plan, std::span<const ParameterValue> given,
                        const DeclaredLimits& limits, const std::string& place, Axis& axis) {
  if (given.size() > kMostChoices)
    return SpecError("{}: has over {} choices; give a range", place, kMostChoices);
  std::vector<double>& numbers = axis.range.choices;
  for (const ParameterValue& each : given) {
    const absl::StatusOr<ParameterValue> choice =
        Conform(each, *axis.part.type, plan.model->clock(), place);
    if (!choice.ok()) return choice.status();
    const auto is_same = [&](const ParameterValue& other) { return AreEqual(*choice, other); };
    if (std::ranges::any_of(axis.choices, is_same))
      return SpecError("{}: has {} twice", place, ValueText(*choice));
    if (!limits.choices.empty() && std::ranges::none_of(limits.choices, is_same)) {
      return SpecError("{}: {} is not one of the model's choices, {}", place, ValueText(*choice),
                       ValueText(ListValue(limits.choices)));
    }
    if (const double* const number = std::get_if<double>(&*choice);
        number != nullptr && std::isfinite(*number)) {
      absl::Status status = CheckWithin(limits, *number, place);
      status.Update(CheckOnStep(limits, *number, place));
      if (!status.ok()) return status;
      numbers.push_back(*number);
    }
    axis.labels.push_back(ValueName(*choice, axis.choices.size()));
    axis.choices.push_back(*choice);
  }
  if (axis.choices.size() < 2) return SpecError("{}: needs two or more values", place);
  if (numbers.size() == axis.choices.size()) {
    std::ranges::sort(numbers);
    axis.choices.clear();
    axis.labels.clear();
    return absl::OkStatus();
  }
  numbers.clear();
  while (numbers.size() < axis.choices.size())
    numbers.push_back(static_cast<double>(numbers.size()));
  axis.range.ordered = false;
  return absl::OkStatus();
}

absl::Status SetRange(const OverRange& over, const DeclaredLimits& limits, const std::string& place,
                      Axis& axis) {
  if (!axis.part.type->is_number()) {
    return SpecError("{}: it is {}, so it needs a list of choices{}", place,
                     Describe(*axis.part.type),
                     axis.part.type->is_scalar()
                         ? ""
                         : fmt::format("; to vary each item, name {}[*]", over.parameter));
  }
  const std::optional<double> from = over.from ? over.from : limits.low;
  const std::optional<double> to = over.to ? over.to : limits.high;
  if (!from || !to) {
    return SpecError("{}: needs from and to, or a list of choices, as the model declares no {}=",
                     place, from ? "high" : "low");
  }
  if (!(std::isfinite(*to - *from) && *from < *to)) {
    return SpecError("{}: must run from a lower to a higher finite number, not from {} to {}",
                     place, *from, *to);
  }
  const double step = over.step ? *over.step : limits.step.value_or(0);
  if (over.step && !(step > 0)) return SpecError("{}: step must be above 0, not {}", place, step);
  if (step > (*to - *from) * (1 + 1e-9))
    return SpecError("{}: from {} to {} by {} has only one value", place, *from, *to, step);
  if (step > 0 && (*to - *from) / step > kMostLevels)
    return SpecError("{}: step is too small; leave it out", place);
  absl::Status status = CheckWithin(limits, *from, place);
  status.Update(CheckWithin(limits, *to, place));
  status.Update(CheckOnStep(limits, *from, place));
  status.Update(CheckOnStep(limits, *from + step, place));
  axis.range = {.low = *from, .high = *to, .step = step};
  axis.decimals =
      step > 0 ? std::max(Decimals(*from), Decimals(step)) : DecimalsForSixDigits(*to - *from);
  return status;
}

absl::StatusOr<Axis> MakeAxis(const Plan& plan, const OverRange& over) {
  const std::string place = FieldPath("over", over.parameter);
  const int index = *plan.design->Find(over.parameter);
  Axis axis{.part = plan.design->PartAt(index), .index = index};
  const ParameterValue& present = plan.ValueAt(0, index);
  if (AsDatum(present, Datum::kNone) != nullptr && !axis.part.type->is_optional) {
    return SpecError("{}: the parameter has no such part", place);
  }
  if (CountsFromEnd(axis.part))
    return SpecError("{}: count the item from 0, not from the end", place);

  const DeclaredLimits limits = LimitsOf(plan, axis.part);
  std::vector<ParameterValue> choices = over.choices;
  if (choices.empty()) {
    choices = limits.choices;
    // A range keeps the declared choices that lie in it.
    std::erase_if(choices, [&](const ParameterValue& choice) {
      const double* const number = std::get_if<double>(&choice);
      if (number == nullptr) return over.from || over.to;
      return *number < over.from.value_or(*number) || *number > over.to.value_or(*number);
    });
  }
  const bool is_range = choices.empty() && (limits.choices.empty() || !axis.part.type->is_number());
  absl::Status status = is_range ? SetRange(over, limits, place, axis)
                                 : SetChoices(plan, choices, limits, place, axis);
  if (!status.ok()) return status;

  const double* const number = std::get_if<double>(&present);
  if (axis.is_numeric()) {
    axis.present = number != nullptr && std::isfinite(*number) ? *number : axis.range.Quantile(0.5);
  } else {
    const auto found = std::ranges::find_if(
        axis.choices, [&](const auto& choice) { return AreEqual(choice, present); });
    axis.present =
        found != axis.choices.end() ? static_cast<double>(found - axis.choices.begin()) : 0;
  }
  return axis;
}

// The item's place, if the axis is an item of a list. Else -1.
double ItemOf(const Axis& axis) {
  const double* const item =
      axis.part.path.size() == 1 ? std::get_if<double>(axis.part.path.data()) : nullptr;
  return item != nullptr ? *item : -1;
}

// Names all the items of a list together, as "x=[1, 2]".
void SetAffixes(const Plan& plan, std::span<Axis> axes) {
  for (size_t first = 0, end = 0; first < axes.size(); first = end) {
    const int parameter = axes[first].part.parameter;
    while (end < axes.size() && axes[end].part.parameter == parameter &&
           ItemOf(axes[end]) == static_cast<double>(end - first))
      ++end;
    const auto items = ItemsOf(plan.ValueAt(0, parameter));
    const bool is_list = end > first && items && items->size() == end - first;
    if (!is_list) end = first + 1;
    axes[first].prefix =
        (first > 0 ? ", " : "") +
        (is_list ? plan.design->PartAt(parameter).name + "=[" : axes[first].part.name + "=");
    for (size_t i = first + 1; i < end; ++i) axes[i].prefix = ", ";
    if (is_list) axes[end - 1].suffix = "]";
  }
}

absl::StatusOr<Space::Linear> LinearOf(const Plan& plan, const Constraint& constraint,
                                       std::span<Axis> axes) {
  const absl::StatusOr<double> sum = plan.SumOfParameters(0, constraint);
  if (!sum.ok()) return sum.status();
  Space::Linear linear{.coefficients = std::vector<double>(axes.size()), .constant = *sum};
  for (const Constraint::Term& term : constraint.parameters) {
    const ParameterPart part = plan.design->PartAt(term.index);
    if (CountsFromEnd(part))
      return SpecError("{}: count {} from 0, not from the end", constraint.place,
                       Quoted(term.name));
    for (size_t i = 0; i < axes.size(); ++i) {
      Axis& axis = axes[i];
      if (!LiesIn(axis.part, part) && !LiesIn(part, axis.part)) continue;
      if (!axis.is_numeric())
        return SpecError("{}: the choices of {} are not all numbers", constraint.place,
                         Quoted(axis.part.name));
      linear.coefficients[i] += term.coefficient;
      linear.constant -= term.coefficient * axis.present;
      // Rounding could take a point that lies on the constraint past it.
      if (axis.range.step == 0 && constraint.metrics.empty()) axis.decimals.reset();
    }
  }
  if (!std::isfinite(linear.constant))
    return SpecError("{}: a parameter that it names is infinite", constraint.place);
  return linear;
}

}  // namespace

double Space::Linear::At(const search::Point& point) const {
  double sum = constant;
  for (size_t i = 0; i < point.size(); ++i) sum += coefficients[i] * point[i];
  return sum;
}

absl::StatusOr<Space> Space::Make(const Plan& plan) {
  if (plan.spec.over.size() > search::kMostVariables) {
    return SpecError("over: has {} variables, and the limit is {}", plan.spec.over.size(),
                     search::kMostVariables);
  }
  Space space;
  for (const OverRange& over : plan.spec.over) {
    absl::StatusOr<Axis> axis = MakeAxis(plan, over);
    if (!axis.ok()) return axis.status();
    for (const Axis& other : space.axes_) {
      if (!LiesIn(axis->part, other.part) && !LiesIn(other.part, axis->part)) continue;
      return SpecError("{}: is already varied as {}", FieldPath("over", over.parameter),
                       Quoted(other.part.name));
    }
    space.axes_.push_back(*std::move(axis));
  }
  std::ranges::stable_sort(space.axes_, {}, [](const Axis& axis) {
    return std::pair(axis.part.parameter, ItemOf(axis));
  });
  SetAffixes(plan, space.axes_);
  for (const Constraint& constraint : plan.constraints) {
    absl::StatusOr<Linear> linear = LinearOf(plan, constraint, space.axes_);
    if (!linear.ok()) return linear.status();
    space.linear_.push_back(*std::move(linear));
  }
  return space;
}

std::vector<search::Variable> Space::variables() const {
  std::vector<search::Variable> variables;
  variables.reserve(axes_.size());
  for (const Axis& axis : axes_) variables.push_back(axis.range);
  return variables;
}

search::Point Space::present() const {
  search::Point point;
  for (const Axis& axis : axes_) point.push_back(axis.present);
  return point;
}

search::Point Space::Round(search::Point point) const {
  for (size_t i = 0; i < axes_.size(); ++i) {
    const search::Variable& range = axes_[i].range;
    const std::optional<int> decimals = axes_[i].decimals;
    if (!decimals) continue;
    const int own = range.step > 0 ? 0 : DecimalsForSixDigits(std::abs(point[i]));
    point[i] =
        std::clamp(RoundToDecimals(point[i], std::max(*decimals, own)), range.low, range.high);
  }
  return point;
}

bool Space::Fits(const search::Point& point) const {
  return std::ranges::equal(axes_, point, [](const Axis& axis, double number) {
    return axis.is_numeric()
               ? std::isfinite(number) && FitsNumber(number, *axis.part.type)
               : std::ranges::binary_search(axis.range.choices, number) && !std::isnan(number);
  });
}

std::vector<Design::Setting> Space::SettingsAt(const search::Point& point) const {
  std::vector<Design::Setting> settings;
  settings.reserve(axes_.size());
  for (size_t i = 0; i < axes_.size(); ++i) {
    const Axis& axis = axes_[i];
    settings.emplace_back(axis.index, axis.is_numeric()
                                          ? ParameterValue(point[i])
                                          : axis.choices[static_cast<size_t>(point[i])]);
  }
  return settings;
}

std::string Space::NameOf(const search::Point& point) const {
  std::string name;
  for (size_t i = 0; i < axes_.size(); ++i) {
    const Axis& axis = axes_[i];
    name += axis.prefix +
            (axis.is_numeric() ? ValueText(point[i]) : axis.labels[static_cast<size_t>(point[i])]) +
            axis.suffix;
  }
  return name;
}

std::optional<search::Point> Space::PointNamed(std::string_view name) const {
  search::Point point;
  for (const Axis& axis : axes_) {
    if (!name.starts_with(axis.prefix)) return std::nullopt;
    name.remove_prefix(axis.prefix.size());
    double& number = point.emplace_back(std::nan(""));
    size_t length = 0;
    if (axis.is_numeric())
      length = std::from_chars(name.data(), name.data() + name.size(), number).ptr - name.data();
    for (size_t i = 0; i < axis.labels.size(); ++i) {
      if (!name.starts_with(axis.labels[i]) || axis.labels[i].size() < length) continue;
      number = static_cast<double>(i);
      length = axis.labels[i].size();
    }
    if (!name.substr(length).starts_with(axis.suffix)) return std::nullopt;
    name.remove_prefix(length + axis.suffix.size());
  }
  return name.empty() && Fits(point) ? std::optional(point) : std::nullopt;
}

}  // namespace manyrun

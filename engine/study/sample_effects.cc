#include "engine/study/sample_effects.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/bytecode/datum.h"
#include "engine/stats/moments.h"
#include "engine/stats/student_t.h"

namespace manyrun {
namespace {

// The means are fitted by a sum of one function of each variable: a cubic, or a value for each
// choice. A variable's index is the variance of its function, less what chance would give it, as a
// share of the variance of the means. Fitting them together keeps each from being noise to the
// rest.

constexpr size_t kMostMetrics = 3;
constexpr size_t kMostColumns = 400;
constexpr int kSweeps = 30;  // A Latin hypercube is nearly orthogonal, so backfitting is quick.
constexpr size_t kEffectPoints = 12;

using Column = std::vector<double>;

double Dot(const Column& a, const Column& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void AddMultiple(Column& sum, double factor, const Column& column) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += factor * column[i];
}

void Centre(Column& column) {
  const double mean = std::accumulate(column.begin(), column.end(), 0.0) / column.size();
  for (double& x : column) x -= mean;
}

struct SampledVariable {
  // Keeps the basis orthonormal, by Gram and Schmidt's method.
  void AddToBasis(Column column) {
    Centre(column);
    const double before = Dot(column, column);
    for (const Column& other : basis) AddMultiple(column, -Dot(column, other), other);
    const double after = Dot(column, column);
    if (!(after > 1e-12 * before)) return;
    for (double& x : column) x /= std::sqrt(after);
    basis.push_back(std::move(column));
  }

  std::string name;
  Column values;  // At each point: a number, or an index into `choices`.
  std::vector<std::string> choices;
  std::vector<Column> basis;
};

SampledVariable ReadVariable(const Plan& plan, int index) {
  SampledVariable variable{.name = plan.design->PartAt(index).name};
  const auto points = static_cast<int>(plan.scenarios.size());
  for (int i = 0; i < points; ++i) {
    const double* const number = std::get_if<double>(&plan.ValueAt(i, index));
    if (number != nullptr && std::isfinite(*number)) variable.values.push_back(*number);
  }
  if (std::ssize(variable.values) == points) {
    Column centred = variable.values;
    Centre(centred);
    Column power(points, 1);
    for (int degree = 1; degree <= 3; ++degree) {
      for (int i = 0; i < points; ++i) power[i] *= centred[i];
      variable.AddToBasis(power);
    }
    return variable;
  }
  variable.values.clear();
  std::vector<std::string>& choices = variable.choices;
  for (int i = 0; i < points && choices.size() <= kMostColumns; ++i) {
    const std::string label = ValueText(plan.ValueAt(i, index));
    variable.values.push_back(
        static_cast<double>(std::ranges::find(choices, label) - choices.begin()));
    if (variable.values.back() == static_cast<double>(choices.size())) choices.push_back(label);
  }
  for (size_t choice = 1; choice < choices.size() && choices.size() <= kEffectPoints; ++choice) {
    Column is_choice;
    for (const double value : variable.values)
      is_choice.push_back(value == static_cast<double>(choice) ? 1 : 0);
    variable.AddToBasis(std::move(is_choice));
  }
  return variable;
}

// Fits by backfitting, and leaves the residuals in `y`.
std::vector<Column> FitSum(std::span<const SampledVariable> variables, Column& y) {
  std::vector<Column> fits(variables.size(), Column(y.size()));
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (size_t i = 0; i < variables.size(); ++i) {
      for (const Column& column : variables[i].basis) {
        const double coefficient = Dot(y, column);
        AddMultiple(fits[i], coefficient, column);
        AddMultiple(y, -coefficient, column);
      }
    }
  }
  return fits;
}

void SetMainEffect(const SampledVariable& variable, const Column& fit, double mean,
                   SensitivityRow& row) {
  std::vector<std::pair<double, double>> curve;
  curve.reserve(fit.size());
  for (size_t i = 0; i < fit.size(); ++i) curve.emplace_back(variable.values[i], mean + fit[i]);
  std::ranges::sort(curve);
  curve.erase(std::ranges::unique(curve, {}, &std::pair<double, double>::first).begin(),
              curve.end());
  const size_t shown = std::min(kEffectPoints, curve.size());
  for (size_t i = 0; i < shown; ++i) {
    const auto [value, effect] = curve[shown > 1 ? i * (curve.size() - 1) / (shown - 1) : 0];
    row.effect_values.push_back(value);
    row.effect_means.push_back(effect);
  }
}

void AddEffects(const std::string& metric, Column means, std::span<const SampledVariable> variables,
                size_t columns, StudentT& t, std::vector<SensitivityRow>& rows) {
  const double mean = std::accumulate(means.begin(), means.end(), 0.0) / means.size();
  Centre(means);
  Column residuals = means;
  const std::vector<Column> fits = FitSum(variables, residuals);
  const auto freedom = static_cast<int64_t>(means.size() - columns - 1);
  const double total = Dot(means, means);
  const double noise = Dot(residuals, residuals) / freedom;
  const double lost = (means.size() - 1.0) / freedom;  // The variables are not quite orthogonal.
  for (size_t i = 0; i < variables.size(); ++i) {
    const Column& fit = fits[i];
    const double by_chance = variables[i].basis.size() * noise * lost;
    SensitivityRow& row =
        rows.emplace_back(SensitivityRow{.metric = metric,
                                         .variable = variables[i].name,
                                         .first = (Dot(fit, fit) - by_chance) / total,
                                         .choices = variables[i].choices});
    // The delta method, from each point's influence on the ratio.
    SkewMoments influences;
    for (size_t p = 0; p < fit.size(); ++p)
      influences.Add(fit[p] * (fit[p] + 2 * lost * residuals[p]) - row.first * means[p] * means[p]);
    row.first_half_width =
        t.CriticalValue(freedom) *
        std::sqrt(influences.sd() * influences.sd() * fit.size() + 2 * by_chance * noise * lost) /
        total;
    SetMainEffect(variables[i], fit, mean, row);
  }
  std::ranges::stable_sort(std::span(rows).last(variables.size()), {},
                           [](const SensitivityRow& row) { return -row.first; });
}

// The figure's mean at each point. Empty unless all have one, and they differ by more than noise.
Column MeansThatDiffer(const Plan& plan, const ExperimentResult& result, size_t figure) {
  const Figures& first = *plan.scenarios[0].figures;
  Column means;
  bool differ = false;
  for (size_t i = 0; i < plan.scenarios.size(); ++i) {
    const Figures& own = *plan.scenarios[i].figures;
    const std::optional<int> place =
        &own == &first ? std::optional<int>(figure) : own.Find(first[figure].name);
    if (!place || !(std::abs(result.scenarios[i].estimate(*place).mean) < 1e100)) return {};
    means.push_back(result.scenarios[i].estimate(*place).mean);
    if (i == 0) continue;
    const Difference& difference = result.scenarios[i].differences[*place];
    differ |= std::abs(difference.mean) >
                  (std::isnan(difference.half_width) ? 0 : difference.half_width) &&
              std::abs(means[i] - means[0]) > 1e-100;
  }
  return differ ? means : Column();
}

}  // namespace

std::vector<SensitivityRow> EffectsInSample(const Plan& plan, const ExperimentResult& result) {
  const ExperimentSpec& spec = plan.spec;
  if (!spec.scenarios.empty() || !spec.sweep.empty() || !spec.subject_to.empty() || spec.select)
    return {};
  if (plan.varied_parameters.size() > kMostColumns / 3) return {};
  std::vector<SampledVariable> variables;
  size_t columns = 0;
  for (const int index : plan.varied_parameters) {
    const SampledVariable& variable = variables.emplace_back(ReadVariable(plan, index));
    if (variable.basis.empty()) return {};
    columns += variable.basis.size();
  }
  if (variables.size() < 2 || columns > kMostColumns || plan.scenarios.size() < 2 * columns + 8)
    return {};

  const Figures& figures = *plan.scenarios[0].figures;
  const std::vector<Appraisal>& appraisals = result.scenarios[0].appraisals;
  std::vector<size_t> order(figures.size());
  std::iota(order.begin(), order.end(), 0);
  const auto lead = [&](size_t i) {
    return std::ranges::find(spec.leading_metrics, figures[i].name);
  };
  std::erase_if(order, [&](size_t i) {
    return !appraisals[i].is_prominent() && lead(i) == spec.leading_metrics.end();
  });
  std::ranges::stable_sort(order, {}, [&](size_t i) {
    return std::tuple(lead(i), appraisals[i].prominence, figures[i].source);
  });

  StudentT t(1 - spec.confidence);
  std::vector<SensitivityRow> rows;
  for (size_t i = 0; i < order.size() && rows.size() < kMostMetrics * variables.size(); ++i) {
    Column means = MeansThatDiffer(plan, result, order[i]);
    if (!means.empty())
      AddEffects(figures[order[i]].name, std::move(means), variables, columns, t, rows);
  }
  return rows;
}

}  // namespace manyrun

#include "client/format/study_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {

std::string StandingOf(const v1::Result& result, const RankedScenario& placing) {
  const v1::ScenarioResult& scenario = *placing.scenario;
  if (scenario.name() == result.selection().winner()) return "best";
  if (placing.dropped != nullptr) {
    return (scenario.feasibility() == v1::FEASIBILITY_INFEASIBLE ? "infeasible after "
                                                                 : "dropped after ") +
           Grouped(placing.dropped->replications());
  }
  if (scenario.feasibility() == v1::FEASIBILITY_INFEASIBLE) return "infeasible";
  if (scenario.feasibility() == v1::FEASIBILITY_UNDECIDED) return "too close to call";
  if (scenario.name() == result.selection().nearest()) return "nearest";
  if (!result.has_search()) return "in contention";
  return &scenario == &result.scenarios(0)    ? ""
         : result.state() == v1::Result::DONE ? "runner-up"
                                              : "finalist";
}

std::vector<std::string> ConstrainedMetrics(const v1::Result& result) {
  std::vector<std::string> names;
  for (const v1::MetricSummary& metric : result.scenarios(0).metrics()) {
    if (metric.prominence() == v1::MetricSummary::NAMED &&
        metric.name() != result.selection().metric())
      names.push_back(metric.name());
  }
  return names;
}

std::string DescribeSearch(const v1::Result& result) {
  const v1::Search& search = result.search();
  std::string text =
      fmt::format("The search spent {} of its budget of {}", Grouped(search.replications()),
                  Counted(search.budget(), "replication"));
  if (result.state() == v1::Result::DONE) {
    return fmt::format("{}, on {}. The figures here are from fresh replications.", text,
                       Counted(search.points_size(), "point"));
  }
  if (search.steps().empty()) return text + ".";
  const v1::Search::Step& step = *search.steps().rbegin();
  if (step.point() >= static_cast<uint32_t>(search.points_size())) return text + ".";
  const auto& values = search.points(static_cast<int>(step.point())).values();
  text += ". Its best so far is ";
  for (int i = 0; i < std::min(values.size(), search.variables_size()); ++i) {
    const v1::Search::Variable& variable = search.variables(i);
    const bool is_choice = values[i] >= 0 && values[i] < variable.choices_size();
    text += fmt::format(
        "{}={}, ", variable.name(),
        is_choice ? variable.choices(static_cast<int>(values[i])) : Significant(values[i], 6));
  }
  return Printable(fmt::format("{}where {} seemed to be {}.", text, result.selection().metric(),
                               Significant(step.mean(), 4)));
}

std::string ShareText(bool has_share, double share, double half_width) {
  if (!has_share) return "–";
  const int decimals = half_width < 0.01 ? 1 : 0;
  return fmt::format("{:.{}f}% ± {:.{}f}%", 100 * (share > 0 ? std::min(share, 1.0) : 0), decimals,
                     100 * half_width, decimals);
}

std::string DescribeSensitivity(const v1::Result& result) {
  const v1::SensitivityIndex& top = result.sensitivity(0);
  const double share = top.has_total() ? top.total() : top.first();
  const double half_width = top.has_total() ? top.total_half_width() : top.first_half_width();
  if (!(share > half_width))
    return Printable(fmt::format("No variable can be seen to move {}.", top.metric()));
  return Printable(fmt::format(
      "{} matters most to {}: it {} {} of how its mean varies.", top.variable(), top.metric(),
      top.has_total() ? "has a hand in" : "explains", ShareText(true, share, half_width)));
}

std::string ExplainSensitivity(const v1::Result& result) {
  if (result.provenance().spec().has_sample()) {
    return "'Alone' is the share of the variance between the points' means that a variable "
           "explains by itself. The rest is noise, or due to variables together, which sensitivity "
           "measures.";
  }
  return "These are shares of the variance of the mean, as the variables vary over their ranges. "
         "'Alone' is what a variable explains by itself, and 'in all' adds what it does together "
         "with others.";
}

std::string InputIntervalText(const v1::MetricSummary& metric) {
  const int decimals = DecimalsFor(metric.mean(), (metric.input_high() - metric.input_low()) / 2);
  return Rounded(metric.input_low(), decimals) + " to " + Rounded(metric.input_high(), decimals);
}

std::string MainSampleOf(const v1::Result& result, const v1::MetricSummary& metric) {
  const auto& samples = result.provenance().spec().bootstrap();
  const auto& shares = metric.input_shares();
  if (shares.empty() || shares.size() != samples.size()) return "";
  const auto most = static_cast<int>(std::ranges::max_element(shares) - shares.begin());
  return Printable(samples[most]) +
         (shares.size() > 1 ? fmt::format(" ({:.0f}%)", 100 * shares[most]) : "");
}

}  // namespace manyrun::client

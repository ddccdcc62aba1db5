#include "client/format/heading.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <set>

#include "client/format/clock_text.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

std::string DescribeCounts(const v1::Result& result) {
  uint32_t fewest = result.scenarios(0).replications();
  uint32_t most = fewest;
  for (const v1::ScenarioResult& scenario : result.scenarios()) {
    fewest = std::min(fewest, scenario.replications());
    most = std::max(most, scenario.replications());
  }
  std::string text = Counted(most, "replication");
  if (fewest != most) text.insert(0, Grouped(fewest) + " to ");
  if (result.scenarios_size() > 1) {
    text.insert(0, Counted(result.scenarios_size(), "scenario") + " × ");
  }
  return text;
}

}  // namespace

std::string Title(const v1::Result& result) {
  const v1::ExperimentSpec& spec = result.provenance().spec();
  std::string title = result.name();
  if (title.empty()) title = spec.native().empty() ? spec.model_name() : spec.native();
  if (result.state() == v1::Result::CANCELLED) title += " (interrupted)";
  if (result.state() == v1::Result::FAILED) title += " (failed)";
  if (result.state() == v1::Result::RUNNING || result.state() == v1::Result::QUEUED) {
    title += " (so far)";
  }
  return title;
}

bool HasReplications(const v1::Result& result) {
  return std::ranges::any_of(result.scenarios(), [](const v1::ScenarioResult& scenario) {
    return scenario.replications() > 0;
  });
}

std::vector<std::string> HeadingFacts(const v1::Result& result) {
  const v1::ExperimentSpec& spec = result.provenance().spec();
  std::vector<std::string> facts = {DescribeCounts(result)};
  if (spec.antithetic()) facts.emplace_back("antithetic");
  if (spec.controls()) facts.emplace_back("control variates");
  const v1::Clock& clock = result.clock();
  if (clock.has_start()) facts.push_back("from " + DayAndTime(0, clock));
  if (spec.has_until()) facts.push_back("until " + InLongestUnit(spec.until(), clock));
  if (spec.warmup().has_string_value() && result.has_warmup()) {
    facts.push_back("warm-up " + WithUnit(Significant(result.warmup(), 6), clock) + " (auto)");
  } else if (result.warmup() > 0) {
    facts.push_back("warm-up " + InLongestUnit(result.warmup(), clock));
  }
  if (result.has_clock()) facts.push_back("times in " + Printable(clock.unit()));
  if (spec.has_seed()) facts.push_back(fmt::format("seed {}", spec.seed()));
  if (result.scenarios(0).replications() > 1) {
    facts.push_back(Percent(result.confidence()) + " confidence intervals");
  }
  return facts;
}

std::string ControlSavingsText(const v1::Result& result) {
  uint64_t saved = 0;
  std::set<std::string> metrics;
  for (const v1::ScenarioResult& scenario : result.scenarios()) {
    if (!scenario.has_control_savings()) continue;
    saved += scenario.control_savings().replications();
    metrics.insert(scenario.control_savings().metric());
  }
  if (saved == 0) return "";
  uint64_t step = 1;  // It is an estimate, so two digits are enough.
  while (saved / step >= 100) step *= 10;
  return fmt::format("Control variates saved about {}{}.",
                     Counted((saved + step / 2) / step * step, "replication"),
                     metrics.size() == 1 ? ", judging by " + Printable(*metrics.begin()) : "");
}

}  // namespace manyrun::client

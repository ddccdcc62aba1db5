#include "engine/experiment/plan/check_spec.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <utility>

#include "engine/experiment/plan/message_text.h"
#include "engine/stats/estimate.h"

namespace manyrun {
namespace {

bool IsPositive(double x) { return x > 0 && std::isfinite(x); }

bool HasEnd(const ExperimentSpec& spec) { return spec.until && std::isfinite(*spec.until); }

double SeriesPoints(const ExperimentSpec& spec) {
  // 2.1 / 0.7 is a little over 3 in binary.
  return std::max(1.0, std::ceil(*spec.until / *spec.series_every * (1 - 1e-12)));
}

absl::Status CheckRunLength(const ExperimentSpec& spec) {
  if (spec.until && !(*spec.until > 0)) {
    return SpecError("until: must be above 0, not {}", *spec.until);
  }
  if (!(spec.warmup >= 0 && std::isfinite(spec.warmup))) {
    return SpecError("warmup: must be a finite time, 0 or more, not {}", spec.warmup);
  }
  if (spec.until && spec.warmup >= *spec.until) {
    return SpecError("warmup: {} must be less than until ({}), or nothing would be measured",
                     spec.warmup, *spec.until);
  }
  if (spec.auto_warmup && spec.warmup > 0) {
    return SpecError("warmup: cannot be both auto and {}", spec.warmup);
  }
  if (spec.auto_warmup && !HasEnd(spec)) return SpecError("warmup: auto needs until");
  if (spec.max_events && *spec.max_events < 1) {
    return SpecError("max_events: must be at least 1, not {}", *spec.max_events);
  }
  return absl::OkStatus();
}

absl::Status CheckSeries(const ExperimentSpec& spec) {
  if (!spec.series_every) return absl::OkStatus();
  if (!IsPositive(*spec.series_every)) {
    return SpecError("series.every: must be a time above 0, not {}", *spec.series_every);
  }
  if (!HasEnd(spec)) return SpecError("series: needs until, to know how far to go");
  if (SeriesPoints(spec) > spec.design_limits.series_points) {
    return LimitError("points in a series (until over every)", spec.design_limits.series_points);
  }
  return absl::OkStatus();
}

absl::Status CheckCount(std::string_view key, int64_t count, int64_t fewest) {
  if (count >= fewest && count <= kMaxReplications) return absl::OkStatus();
  return SpecError("{}: must be from {} to {}, not {}", key, fewest, kMaxReplications, count);
}

absl::Status CheckPrecision(const PrecisionSpec& precision) {
  if (precision.metrics.empty()) return SpecError("precision.metrics: must name at least one");
  if (precision.relative.has_value() == precision.absolute.has_value()) {
    return SpecError("precision: needs either relative or absolute, and not both");
  }
  if (precision.relative && !(*precision.relative > 0 && *precision.relative < 1)) {
    return SpecError("precision.relative: must be between 0 and 1 (0.01 is 1%), not {}",
                     *precision.relative);
  }
  if (precision.absolute && !IsPositive(*precision.absolute)) {
    return SpecError("precision.absolute: must be above 0, not {}", *precision.absolute);
  }
  return absl::OkStatus();
}

absl::Status CheckSelect(const SelectSpec& select) {
  if (select.minimize.empty() == select.maximize.empty()) {
    return SpecError("select: needs either minimize or maximize, and not both");
  }
  if (!IsPositive(select.tolerance)) {
    return SpecError("select.tolerance: the smallest difference that matters must be above 0");
  }
  return absl::OkStatus();
}

absl::Status CheckStopping(const ExperimentSpec& spec) {
  if (spec.precision && spec.select) {
    return SpecError("select: precision also decides when to stop; give only one of them");
  }
  if (spec.replications && (spec.precision || spec.select)) {
    return SpecError(
        "replications: {0} also decides when to stop; give only one of them ({0} "
        "takes max_replications)",
        spec.precision ? "precision" : "select");
  }
  const int64_t fewest = kFewestObservations * (spec.antithetic ? 2 : 1);
  absl::Status status;
  if (spec.precision) {
    status = CheckPrecision(*spec.precision);
    status.Update(
        CheckCount("precision.max_replications", spec.precision->max_replications, fewest));
  } else if (spec.select) {
    status = CheckSelect(*spec.select);
    status.Update(CheckCount("select.max_replications", spec.select->max_replications, fewest));
  } else {
    status = CheckCount("replications", MaxReplicationsOf(spec), 1);
  }
  if (status.ok() && spec.antithetic && MaxReplicationsOf(spec) % 2 != 0) {
    return SpecError("antithetic: replications come in pairs, so their number cannot be {}",
                     MaxReplicationsOf(spec));
  }
  return status;
}

absl::Status CheckBudget(std::string_view key, std::optional<int64_t> budget) {
  constexpr int64_t kMostBudget = 100'000'000;
  if (!budget || (*budget >= 1 && *budget <= kMostBudget)) return absl::OkStatus();
  return SpecError("{}: must be from 1 to {}, not {}", key, kMostBudget, *budget);
}

absl::Status CheckStudy(const ExperimentSpec& spec) {
  if (!spec.optimize && !spec.sensitivity) {
    if (spec.over.empty()) return absl::OkStatus();
    return SpecError("over: needs optimize or sensitivity; to try every value, use sweep");
  }
  const std::string_view key = spec.optimize ? "optimize" : "sensitivity";
  for (const auto& [is_given, other] :
       {std::pair(spec.replications.has_value(), "replications"),
        std::pair(spec.precision.has_value(), "precision"),
        std::pair(spec.select.has_value(), "select"),
        std::pair(spec.optimize && spec.sensitivity, "sensitivity")}) {
    if (!is_given) continue;
    return SpecError(
        "{0}: {1} also decides when to stop; give only one of them ({1} takes a budget)", other,
        key);
  }
  if (spec.over.empty()) return SpecError("{}: needs over, to say what may vary", key);
  if (!spec.scenarios.empty() || !spec.sweep.empty() || spec.sample) {
    return SpecError("over: cannot go with {}, as {} chooses its own points",
                     spec.sample          ? "sample"
                     : spec.sweep.empty() ? "scenarios"
                                          : "sweep",
                     key);
  }
  if (!spec.bootstrap.empty()) {
    return SpecError("bootstrap: cannot go with {}; run it afterwards, at the point of interest",
                     key);
  }
  if (spec.antithetic) return SpecError("antithetic: cannot go with {}", key);
  if (spec.sensitivity) {
    if (spec.sensitivity->metrics.empty())
      return SpecError("sensitivity.metrics: must name at least one");
    if (!spec.subject_to.empty()) {
      return SpecError(
          "subject_to: cannot go with sensitivity, whose variables must be independent");
    }
    return CheckBudget("sensitivity.budget", spec.sensitivity->budget);
  }
  if (spec.optimize->minimize.empty() == spec.optimize->maximize.empty()) {
    return SpecError("optimize: needs either minimize or maximize, and not both");
  }
  return CheckBudget("optimize.budget", spec.optimize->budget);
}

absl::Status CheckLeadingMetrics(const std::vector<std::string>& names) {
  constexpr size_t kMostNames = 20;
  if (names.size() > kMostNames) {
    return SpecError("leading_metrics: may name at most {}, not {}", kMostNames, names.size());
  }
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1)
      return SpecError("leading_metrics: names {} twice", Quoted(name));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckSpec(const ExperimentSpec& spec) {
  absl::Status status = CheckRunLength(spec);
  if (!(spec.confidence > 0 && spec.confidence < 1 && 1 - spec.confidence < 1)) {
    status.Update(
        SpecError("confidence: must be between 0 and 1 (0.95 is 95%), not {}", spec.confidence));
  }
  status.Update(CheckSeries(spec));
  status.Update(CheckLeadingMetrics(spec.leading_metrics));
  status.Update(CheckStudy(spec));
  status.Update(CheckStopping(spec));
  return status;
}

RunSettings SettingsOf(const ExperimentSpec& spec) {
  RunSettings settings{.warmup = spec.warmup,
                       .seed = spec.seed,
                       .antithetic = spec.antithetic,
                       .controls = spec.controls,
                       .limits = spec.run_limits};
  if (spec.until) settings.until = *spec.until;
  if (spec.max_events) settings.max_events = *spec.max_events;
  if (spec.series_every) {
    settings.series_every = *spec.series_every;
    settings.series_points = static_cast<int>(SeriesPoints(spec));
  }
  return settings;
}

int64_t MaxReplicationsOf(const ExperimentSpec& spec) {
  if (spec.precision) return spec.precision->max_replications;
  if (spec.select) return spec.select->max_replications;
  return spec.replications.value_or(kDefaultMaxReplications);
}

}  // namespace manyrun

#include "server/fit/fitting.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "absl/time/civil_time.h"
#include "common/csv/csv_header.h"
#include "engine/calendar/time_text.h"
#include "engine/fit/arrival_fit.h"
#include "engine/fit/value_fit.h"
#include "proto/status_macros.h"
#include "server/fit/model_code.h"
#include "server/fit/observations.h"

namespace manyrun::server {
namespace {

constexpr size_t kMostRatesInAll = 200'000;  // More would not fit in a model.

void AddFitNotes(std::span<const fit::Note> notes,
                 google::protobuf::RepeatedPtrField<v1::FitNote>& target) {
  for (const fit::Note& note : notes) {
    v1::FitNote& proto = *target.Add();
    proto.set_kind(note.kind);
    proto.set_message(note.message);
  }
}

void SetNumbers(std::span<const double> numbers, google::protobuf::RepeatedField<double>& target) {
  target.Assign(numbers.begin(), numbers.end());
}

v1::FittedDistribution& AddFitted(const std::string& group, const fit::Fitted& fitted,
                                  v1::FitResult& result) {
  v1::FittedDistribution& proto = *result.add_fits();
  proto.set_group(group);
  proto.set_distribution(fitted.distribution);
  proto.set_expression(fitted.expression);
  proto.set_log_likelihood(fitted.log_likelihood);
  proto.set_bic(fitted.bic);
  proto.set_aic(fitted.aic);
  proto.set_p_value(fitted.p_value);
  proto.set_acceptable(fitted.is_acceptable);
  proto.set_mean(fitted.mean);
  for (const auto& [name, value] : fitted.parameters) {
    v1::FittedDistribution::Parameter& parameter = *proto.add_parameters();
    parameter.set_name(name);
    parameter.set_value(value);
  }
  SetNumbers(fitted.bin_shares, *proto.mutable_bin_shares());
  SetNumbers(fitted.quantiles, *proto.mutable_quantiles());
  return proto;
}

v1::FitGroup& AddGroup(const GroupCode& code, const std::string& distribution,
                       const std::string& verdict, std::span<const fit::Note> notes,
                       v1::FitResult& result) {
  v1::FitGroup& group = *result.add_groups();
  group.set_group(code.name);
  group.set_count(static_cast<uint32_t>(code.count));
  group.set_distribution(distribution);
  group.set_expression(code.expression);
  group.set_verdict(verdict);
  AddFitNotes(notes, *group.mutable_notes());
  return group;
}

void FitEachGroupsValues(const v1::FitRequest& request, const Observations& data,
                         absl::FunctionRef<bool()> may_go_on, v1::FitResult& result) {
  const bool has_end = !request.end().empty();
  const fit::ValueOptions options = {.are_times = has_end || data.has_unit,
                                     .are_differences = has_end,
                                     .has_charts = request.charts()};
  std::vector<GroupCode> codes;
  for (const auto& [name, values] : data.groups) {
    if (!may_go_on()) return;
    const fit::ValueFit found = fit::FitValues(values, options, may_go_on);
    for (const fit::Fitted& fitted : found.fits)
      AddFitted(name, fitted, result).set_distance(fitted.distance);
    codes.push_back({name, values.size(), found.expression, found.empirical_values});
    v1::FitGroup& group =
        AddGroup(codes.back(), found.distribution, found.verdict, found.notes, result);
    group.set_mean(found.mean);
    group.set_sd(found.sd);
    group.set_min(found.min);
    group.set_max(found.max);
    SetNumbers(found.bin_edges, *group.mutable_bin_edges());
    SetNumbers(found.bin_shares, *group.mutable_bin_shares());
    SetNumbers(found.quantiles, *group.mutable_quantiles());
  }
  result.set_code((data.has_unit ? fmt::format("# In {}.\n", data.clock.unit.name) : "") +
                  DrawingCode(has_end ? "duration" : data.heading, request.by(), codes));
}

// 0 if there is no text.
absl::StatusOr<double> LengthOf(const char* field, const std::string& text,
                                const ModelClock& clock) {
  if (text.empty()) return 0;
  const absl::StatusOr<double> length = ReadDuration(text, clock);
  if (length.ok() && *length > 1e-100 && *length < 1e100) return *length;
  return absl::InvalidArgumentError(fmt::format(
      "{}: {} {}", field, QuoteCell(text),
      length.ok() ? "is not a length of time above 0" : std::string(length.status().message())));
}

// Says what the rates are per, and where in the data's time the schedule starts.
std::string RateComment(const Observations& data, const fit::ArrivalWindow& window, bool has_unit) {
  const std::string_view unit = data.clock.unit.name;
  const fit::ArrivalOptions& options = window.options;
  const std::string per = has_unit
                              ? fmt::format("# Arrivals per {}.", unit.substr(0, unit.size() - 1))
                              : "# Arrivals per unit of time.";
  if (options.step == 0) return per + "\n";
  if (!data.has_dates && options.period > 0) return per + "\n";
  if (!data.has_dates) return fmt::format("{} Time 0 is the data's {}.\n", per, window.origin);
  const auto divides = [&](double length) {
    return options.period > 0 &&
           std::abs(std::remainder(length, options.period)) < 1e-7 * options.period;
  };
  if (divides(options.day)) return per + " Time 0 is midnight.\n";
  if (divides(7 * options.day)) return per + " Time 0 is midnight at the start of a Monday.\n";
  const double seconds = window.origin * static_cast<double>(data.clock.unit.seconds);
  const absl::CivilSecond start = absl::CivilSecond(1970) + data.clock.start.value_or(0) +
                                  std::llround(std::clamp(seconds, -1e15, 1e15));
  return fmt::format("{} Time 0 is the start of {}.\n", per,
                     absl::FormatCivilTime(absl::CivilDay(start)));
}

absl::Status FitEachGroupsArrivals(const v1::FitRequest& request, const Observations& data,
                                   absl::FunctionRef<bool()> may_go_on, v1::FitResult& result) {
  const std::string every =
      request.every().empty() && !request.period().empty() ? "1h" : request.every();
  MANYRUN_LET(step, LengthOf("every", every, data.clock));
  MANYRUN_LET(period, LengthOf("period", request.period(), data.clock));
  const double day = data.has_dates ? data.clock.FromSeconds(kSecondsPerDay) : 0;
  std::vector<double> all;
  for (const auto& [name, times] : data.groups) all.insert(all.end(), times.begin(), times.end());
  if (data.groups.size() > 1) std::ranges::sort(all);
  MANYRUN_LET(window, fit::FindWindow(all, {step, period, day}));
  if (data.groups.size() * window.slots > kMostRatesInAll)
    return absl::InvalidArgumentError("every: that is too short for so many groups; lengthen it");
  std::vector<GroupCode> codes;
  for (const auto& [name, times] : data.groups) {
    if (!may_go_on()) return absl::OkStatus();
    const fit::ArrivalFit found = fit::FitArrivals(times, window);
    AddFitted(name, found.fitted, result);
    codes.push_back({name, times.size(), found.fitted.expression});
    v1::FitGroup& group =
        AddGroup(codes.back(), found.fitted.distribution, found.verdict, found.notes, result);
    SetNumbers(found.rates, *group.mutable_rates());
    if (step > 0) group.set_step(step);
    if (period > 0) group.set_period(period);
    if (found.dispersion) group.set_dispersion(*found.dispersion);
  }
  // A length such as 1h has put the plain numbers in a unit.
  const auto names_unit = [](const std::string& text) {
    return !text.empty() && !ReadDuration(text, {}).ok();
  };
  if (names_unit(every) || names_unit(request.period()))
    result.set_unit(std::string(data.clock.unit.name));
  result.set_code(RateComment(data, window, !result.unit().empty()) +
                  RateCode(request.by(), codes));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::FitResult> AnswerFit(const v1::FitRequest& request,
                                        absl::FunctionRef<bool()> may_go_on) {
  MANYRUN_LET(data, ReadObservations(request));
  v1::FitResult result;
  result.set_title(data.title);
  if (data.has_unit) result.set_unit(std::string(data.clock.unit.name));
  AddFitNotes(data.notes, *result.mutable_notes());
  if (request.arrivals().empty()) {
    FitEachGroupsValues(request, data, may_go_on, result);
  } else {
    MANYRUN_RETURN_IF_ERROR(FitEachGroupsArrivals(request, data, may_go_on, result));
  }
  if (!may_go_on()) return absl::CancelledError("the fit was stopped");
  return result;
}

}  // namespace manyrun::server

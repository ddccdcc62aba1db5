#include "server/convert/clock.h"

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/calendar/time_text.h"
#include "proto/status_macros.h"

namespace manyrun::server {
namespace {

absl::StatusOr<double> DurationOf(const char* field, const std::string& text, bool has_number,
                                  const std::optional<ModelClock>& clock) {
  constexpr size_t kLongestDuration = 100;
  if (has_number || text.size() > kLongestDuration) {
    return absl::InvalidArgumentError(absl::StrCat(field, ": give one number or one duration"));
  }
  const absl::StatusOr<double> length = ReadDuration(text, clock);
  if (length.ok()) return *length;
  return absl::InvalidArgumentError(
      absl::StrCat(field, ": '", text, "' ", length.status().message()));
}

}  // namespace

v1::Clock ClockToProto(const ModelClock& clock) {
  v1::Clock proto;
  proto.set_unit(std::string(clock.unit.name));
  proto.set_unit_seconds(static_cast<int32_t>(clock.unit.seconds));
  if (clock.start) proto.set_start(*clock.start);
  return proto;
}

absl::Status ResolveDurations(const std::optional<ModelClock>& clock, v1::ExperimentSpec& spec) {
  if (!spec.until_duration().empty()) {
    MANYRUN_LET(until, DurationOf("until", spec.until_duration(), spec.has_until(), clock));
    spec.set_until(until);
    spec.clear_until_duration();
  }
  if (const std::string& text = spec.warmup().string_value();
      !text.empty() && absl::ascii_isdigit(text[0])) {
    MANYRUN_LET(warmup, DurationOf("warmup", text, /*has_number=*/false, clock));
    spec.mutable_warmup()->set_number_value(warmup);
  }
  if (const v1::SeriesSpec& series = spec.series(); !series.every_duration().empty()) {
    MANYRUN_LET(every,
                DurationOf("series.every", series.every_duration(), series.every() != 0, clock));
    spec.mutable_series()->set_every(every);
    spec.mutable_series()->clear_every_duration();
  }
  return absl::OkStatus();
}

}  // namespace manyrun::server

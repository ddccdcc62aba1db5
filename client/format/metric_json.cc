#include "client/format/metric_json.h"

#include <string_view>
#include <utility>

namespace manyrun::client {
namespace {

// Writes one object, from its construction to its destruction.
class JsonObject {
 public:
  explicit JsonObject(JsonText& text) : text_(text) { text_.Add("{"); }
  ~JsonObject() { text_.Add("}"); }

  [[gnu::always_inline]] JsonText& Key(std::string_view key) {
    if (!std::exchange(empty_, false)) text_.Add(", ");
    text_.Add("\"");
    text_.Add(key);
    text_.Add("\": ");
    return text_;
  }

 private:
  JsonText& text_;
  bool empty_ = true;
};

#define MANYRUN_ADD_OPTIONAL(message, field) \
  if ((message).has_##field()) object.Key(#field).AddNumber((message).field())

void AddHistogram(const v1::Histogram& histogram, JsonText& text) {
  JsonObject object(text);
  MANYRUN_ADD_OPTIONAL(histogram, low);
  MANYRUN_ADD_OPTIONAL(histogram, width);
  object.Key("counts").Add("[");
  for (int i = 0; i < histogram.counts_size(); ++i) {
    if (i > 0) text.Add(", ");
    text.AddNumber(histogram.counts(i));
  }
  text.Add("]");
}

void AddSpread(const v1::Spread& spread, JsonText& text) {
  JsonObject object(text);
  MANYRUN_ADD_OPTIONAL(spread, p1);
  MANYRUN_ADD_OPTIONAL(spread, p5);
  MANYRUN_ADD_OPTIONAL(spread, p10);
  MANYRUN_ADD_OPTIONAL(spread, p25);
  MANYRUN_ADD_OPTIONAL(spread, p50);
  MANYRUN_ADD_OPTIONAL(spread, p75);
  MANYRUN_ADD_OPTIONAL(spread, p90);
  MANYRUN_ADD_OPTIONAL(spread, p95);
  MANYRUN_ADD_OPTIONAL(spread, p99);
  if (spread.has_histogram()) AddHistogram(spread.histogram(), object.Key("histogram"));
}

void AddDoubt(v1::Doubt doubt, JsonObject& object) {
  if (doubt != v1::DOUBT_UNSPECIFIED) object.Key("doubt").AddString(v1::Doubt_Name(doubt));
}

void AddDifference(const v1::Difference& difference, JsonText& text) {
  JsonObject object(text);
  MANYRUN_ADD_OPTIONAL(difference, n);
  MANYRUN_ADD_OPTIONAL(difference, mean);
  MANYRUN_ADD_OPTIONAL(difference, half_width);
  AddDoubt(difference.doubt(), object);
}

}  // namespace

void AddMetricJson(const v1::MetricSummary& metric, JsonText& text) {
  JsonObject object(text);
  if (!metric.name().empty()) object.Key("name").AddString(metric.name());
  MANYRUN_ADD_OPTIONAL(metric, n);
  MANYRUN_ADD_OPTIONAL(metric, mean);
  MANYRUN_ADD_OPTIONAL(metric, sd);
  MANYRUN_ADD_OPTIONAL(metric, half_width);
  MANYRUN_ADD_OPTIONAL(metric, min);
  MANYRUN_ADD_OPTIONAL(metric, max);
  if (metric.source() != v1::METRIC_SOURCE_UNSPECIFIED) {
    object.Key("source").AddString(v1::MetricSource_Name(metric.source()));
  }
  if (!metric.owner().empty()) object.Key("owner").AddString(metric.owner());
  if (metric.has_spread()) AddSpread(metric.spread(), object.Key("spread"));
  if (metric.has_difference()) AddDifference(metric.difference(), object.Key("difference"));
  if (metric.pooled()) object.Key("pooled").Add("true");
  if (metric.prominence() != v1::MetricSummary::PROMINENCE_UNSPECIFIED) {
    object.Key("prominence").AddString(v1::MetricSummary::Prominence_Name(metric.prominence()));
  }
  AddDoubt(metric.doubt(), object);
  MANYRUN_ADD_OPTIONAL(metric, chance_bound);
}

#undef MANYRUN_ADD_OPTIONAL

}  // namespace manyrun::client

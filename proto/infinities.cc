#include "proto/infinities.h"

#include <cmath>
#include <string>

namespace manyrun {
namespace {

using google::protobuf::Value;

// Protobuf's parser bounds the depth of this recursion.
void SpellOut(Value& value) {
  if (value.has_number_value()) SetNumber(value.number_value(), value);
  if (value.has_struct_value()) {
    for (auto& entry : *value.mutable_struct_value()->mutable_fields()) SpellOut(entry.second);
  }
  if (!value.has_list_value()) return;
  for (Value& item : *value.mutable_list_value()->mutable_values()) SpellOut(item);
}

void SpellOut(google::protobuf::Map<std::string, Value>& values) {
  for (auto& entry : values) SpellOut(entry.second);
}

}  // namespace

void SetNumber(double number, Value& value) {
  if (std::isinf(number)) {
    value.set_string_value(number > 0 ? "Infinity" : "-Infinity");
  } else {
    value.set_number_value(number);
  }
}

void SpellOutInfinities(v1::ExperimentSpec& spec) {
  SpellOut(*spec.mutable_parameters());
  SpellOut(*spec.mutable_sweep());
  SpellOut(*spec.mutable_over());
  if (spec.has_sample()) SpellOut(*spec.mutable_sample()->mutable_ranges());
  for (v1::Scenario& scenario : *spec.mutable_scenarios()) SpellOut(*scenario.mutable_parameters());
}

}  // namespace manyrun

// JSON has no infinite number, so a google.protobuf.Value that holds one cannot be printed. The
// protocol has the strings "Infinity" and "-Infinity" stand for them.

#ifndef MANYRUN_PROTO_INFINITIES_H_
#define MANYRUN_PROTO_INFINITIES_H_

#include <google/protobuf/struct.pb.h>

#include "manyrun/v1/spec.pb.h"

namespace manyrun {

// Sets `value` to the number, or to its string if it is infinite.
void SetNumber(double number, google::protobuf::Value& value);

// Replaces each infinite number among the spec's parameter values with its string.
void SpellOutInfinities(v1::ExperimentSpec& spec);

}  // namespace manyrun

#endif  // MANYRUN_PROTO_INFINITIES_H_

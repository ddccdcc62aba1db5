// JSON has no infinite number, so a google.protobuf.Value that holds one cannot be printed. The
// protocol has the strings "Infinity" and "-Infinity" stand for them.

#ifndef MANYRUN_PROTO_INFINITIES_H_
#define MANYRUN_PROTO_INFINITIES_H_

#include <google/protobuf/struct.pb.h>

#include "manyrun/v1/spec.pb.h"

namespace manyrun {

void SetNumber(double number, google::protobuf::Value& value);

// Puts those strings in place of the infinite numbers among the parameters' values.
void SpellOutInfinities(v1::ExperimentSpec& spec);

}  // namespace manyrun

#endif  // MANYRUN_PROTO_INFINITIES_H_

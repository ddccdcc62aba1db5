// Protobuf's Struct has no order, but a model's dict has.

#ifndef MANYRUN_PROTO_MAPPINGS_H_
#define MANYRUN_PROTO_MAPPINGS_H_

namespace manyrun {

// In a parameter's mapping, the key of a list of its other keys, in order.
inline constexpr char kOrderKey[] = "$order";

}  // namespace manyrun

#endif  // MANYRUN_PROTO_MAPPINGS_H_

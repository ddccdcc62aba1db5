// Lossless compression of a block of outcomes for the store. A constant column is kept as one
// value, and a column of counts as varints.

#ifndef MANYRUN_SERVER_STORE_PACKING_H_
#define MANYRUN_SERVER_STORE_PACKING_H_

#include "manyrun/internal/records.pb.h"

namespace manyrun::server {

void Pack(internal::Block& block);
// Reverses Pack. Returns false if the block is malformed.
bool Unpack(internal::Block& block);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORE_PACKING_H_

// Makes a block of outcomes take less room in the store. No bit of it is lost.

#ifndef MANYRUN_SERVER_STORE_PACKING_H_
#define MANYRUN_SERVER_STORE_PACKING_H_

#include "manyrun/internal/records.pb.h"

namespace manyrun::server {

void Pack(internal::Block& block);
// Returns false if the block is not what Pack made.
bool Unpack(internal::Block& block);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORE_PACKING_H_

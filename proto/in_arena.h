#ifndef MANYRUN_PROTO_IN_ARENA_H_
#define MANYRUN_PROTO_IN_ARENA_H_

#include <google/protobuf/arena.h>

#include <cstddef>
#include <memory>

namespace manyrun {

// An empty message in an arena of its own. On the heap, most of the cost of a large one would be
// that of allocating and freeing its pieces. Moving to or from it is a copy.
template <typename Message>
std::shared_ptr<Message> NewInArena() {
  google::protobuf::ArenaOptions options;
  options.max_block_size = size_t{64} << 10;
  const auto arena = std::make_shared<google::protobuf::Arena>(options);
  return {arena, google::protobuf::Arena::CreateMessage<Message>(arena.get())};
}

}  // namespace manyrun

#endif  // MANYRUN_PROTO_IN_ARENA_H_

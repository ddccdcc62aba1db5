#ifndef MANYRUN_PROTO_IN_ARENA_H_
#define MANYRUN_PROTO_IN_ARENA_H_

#include <google/protobuf/arena.h>

#include <cstddef>
#include <memory>

namespace manyrun {

// Protobuf 3's Arena::Create leaves a message's parts on the heap, and later versions have no
// Arena::CreateMessage.
template <typename Message>
Message* NewIn(google::protobuf::Arena& arena) {
  return Message::default_instance().New(&arena);
}

// An empty message in an arena of its own. On the heap, most of the cost of a large one would be
// that of allocating and freeing its pieces. Moving to or from it is a copy.
template <typename Message>
std::shared_ptr<Message> NewInArena() {
  google::protobuf::ArenaOptions options;
  options.max_block_size = size_t{64} << 10;
  const auto arena = std::make_shared<google::protobuf::Arena>(options);
  return {arena, NewIn<Message>(*arena)};
}

}  // namespace manyrun

#endif  // MANYRUN_PROTO_IN_ARENA_H_

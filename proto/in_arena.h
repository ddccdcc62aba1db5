// Allocates Protobuf messages in arenas.

#ifndef MANYRUN_PROTO_IN_ARENA_H_
#define MANYRUN_PROTO_IN_ARENA_H_

#include <google/protobuf/arena.h>

#include <cstddef>
#include <memory>

namespace manyrun {

// Works with any version of Protobuf. In version 3, Arena::Create leaves a message's fields on the
// heap, and later versions have no Arena::CreateMessage.
template <typename Message>
Message* NewIn(google::protobuf::Arena& arena) {
  return Message::default_instance().New(&arena);
}

// Returns an empty message that owns its arena. On the heap, most of the cost of a large message is
// in allocating and freeing its submessages. Moving into or out of an arena copies.
template <typename Message>
std::shared_ptr<Message> NewInArena() {
  google::protobuf::ArenaOptions options;
  options.max_block_size = size_t{64} << 10;
  const auto arena = std::make_shared<google::protobuf::Arena>(options);
  return {arena, NewIn<Message>(*arena)};
}

}  // namespace manyrun

#endif  // MANYRUN_PROTO_IN_ARENA_H_

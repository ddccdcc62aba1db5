// What a replay is made of. page/recording.js reads it, and lists the kinds in the same order.
//
// A replay's state is a set of cells: where each entity is, who has each unit of a resource, and
// the figures of each place. A change overwrites one cell, and depends on no other. So the state at
// any time is the last change of each cell, and the page needs no rules of the simulation.

#ifndef MANYRUN_CLIENT_REPLAY_CHANGE_H_
#define MANYRUN_CLIENT_REPLAY_CHANGE_H_

#include <cstdint>
#include <string>

namespace manyrun::client {

enum class ChangeKind : uint8_t {
  // These put `entity` at `place`.
  kArrive,  // `text` is its function.
  kQueue,
  kEvict,  // It is back in the queue.
  kHold,   // It got `value` units.
  kWork,   // For the time `value`.
  kWait,   // For `text`, which is no place.
  kLeave,

  // These only add to the story of `entity`.
  kRelease,
  kReceive,  // Another entity handed `value` units over to it.
  kGiveUp,
  kInterrupt,
  kPut,
  kGet,
  kPrint,

  kUnit,  // The unit numbered `value` of `place` is now held by `entity`, or by none if that is 0.

  // A figure of `place` is now `value`.
  kCapacity,
  kBusy,
  kQueueLength,
  kDown,    // How many calls of `down` have not been undone.
  kLevel,   // For a Counter, a source or an exit, it is the total since time 0.
  kGaveUp,  // How many have left its queue unserved since time 0.
  kState,   // It is `text`.
};

constexpr bool MovesEntity(ChangeKind kind) { return kind <= ChangeKind::kLeave; }
constexpr bool IsOfEntity(ChangeKind kind) { return kind < ChangeKind::kUnit; }

constexpr int kNoPlace = -1;

// A line of the model. Lines start at 1, and file 0 is the model itself.
struct SourceLine {
  int file = 0;
  int line = 0;
};

struct Change {
  double time = 0;
  ChangeKind kind = ChangeKind::kArrive;
  int place = kNoPlace;
  uint64_t entity = 0;  // The number of its process.
  double value = 0;
  SourceLine where;
  std::string text;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_REPLAY_CHANGE_H_

#ifndef MANYRUN_ENGINE_PROCESS_HOLDER_RANKING_H_
#define MANYRUN_ENGINE_PROCESS_HOLDER_RANKING_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "engine/process/process.h"

namespace manyrun {

// The holders of a resource, in the order in which they would be evicted. It is a tournament: each
// holder keeps its leaf, and a change replays the matches above it. That takes O(log n) steps, none
// of which is a branch to mispredict.
class HolderRanking {
 public:
  using Place = uint32_t;
  static constexpr Place kNoPlace = std::numeric_limits<Place>::max();

  struct Holder {
    Process* process = nullptr;
    double priority = -std::numeric_limits<double>::infinity();  // Of its most urgent claim.
    uint64_t granted = 0;                                        // Its latest grant, from 1.
  };

  // The least urgent, and among those the latest granted. Its process is null if there is none.
  const Holder& first() const { return holders_[winners_[1]]; }

  Place Add(const Holder& holder) {
    if (free_.empty()) [[unlikely]] {
      Grow();
    }
    const Place place = free_.back();
    free_.pop_back();
    Set(place, holder);
    return place;
  }

  void Remove(Place place) {
    free_.push_back(place);
    Set(place, {});
  }

  // Makes room. It must have some before first() is called.
  void Grow();

 private:
  void Set(Place place, const Holder& holder) {
    holders_[place] = holder;
    Place winner = place;
    for (size_t node = holders_.size() + place; node > 1; node /= 2) {
      winner = Match(winner, winners_[node ^ 1]);
      winners_[node / 2] = winner;
    }
  }

  Place Match(Place left, Place right) const {
    const Holder& a = holders_[left];
    const Holder& b = holders_[right];
    const bool left_wins =
        (a.priority > b.priority) | ((a.priority >= b.priority) & (a.granted > b.granted));
    return right ^ ((left ^ right) & -static_cast<Place>(left_wins));
  }

  std::vector<Holder> holders_;  // By place. Their number is a power of two.
  std::vector<Place> winners_;   // Node n is above 2n and 2n + 1, and the last half are the leaves.
  std::vector<Place> free_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_HOLDER_RANKING_H_

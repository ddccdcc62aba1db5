#ifndef MANYRUN_ENGINE_VM_RUNTIME_DRAWS_H_
#define MANYRUN_ENGINE_VM_RUNTIME_DRAWS_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/program.h"
#include "engine/process/pool.h"
#include "engine/process/work_counter.h"
#include "engine/random/distributions.h"
#include "engine/random/draws_ahead.h"
#include "engine/random/stream.h"
#include "engine/vm/runtime/distribution_cache.h"
#include "engine/vm/runtime/keyed_streams.h"
#include "engine/vm/values/cell.h"

namespace manyrun {
struct FieldsForMachineCode;
}  // namespace manyrun

namespace manyrun::vm {

// The random streams of a model's call sites.
//
// Most sites are given the same arguments each time, so their draws are made ahead, in batches. If
// such a site is then given other arguments, it rewinds its stream past the unused draws, and draws
// one at a time from then on. A site that drew little in the last replication also draws one at a
// time. The numbers drawn are the same either way.
class Draws {
 public:
  Draws(const Program& program, MemoryBudget& budget);

  void Reset(const StreamAddress& replication, uint64_t number);

  // Reading the replication's number counts as a draw.
  double ReplicationNumber() {
    has_read_number_ = true;
    return static_cast<double>(number_);
  }

  // Fails the model if D does not accept the arguments.
  template <typename D, typename... Numbers>
  [[gnu::always_inline]] double Draw(int32_t site_index, Numbers... arguments) {
    Site& site = sites_[site_index];
    if constexpr (DrawsAhead::kSuits<D>) {
      if (site.HasReady(arguments...)) return site.ahead.Take();
      if (site.draws_ahead) [[unlikely]] {
        return DrawAhead<D>(site, arguments...);
      }
    }
    return site.DrawOne(SetUp<D>(arguments...));
  }

  // `weights` may be None.
  [[gnu::always_inline]] Value Choose(int32_t site_index, const Cell& values, Value weights,
                                      WorkCounter& work) {
    Site& site = sites_[site_index];
    const size_t index = site.HasReady(weights, uint64_t{values.size})
                             ? static_cast<int64_t>(site.ahead.Take())
                             : ChooseIndex(site, values.size, weights, work);
    return values.items[index];
  }

  // Interpolates between the sorted values.
  double DrawEmpirical(int32_t site_index, const Cell& values, WorkCounter& work);

  // Sets the stream of a keyed site, for its next draw. `key` comes from StreamKeyOf.
  void SelectStream(int32_t site_index, uint64_t key);

  // Whether anything has been drawn since Reset, arrivals aside.
  bool HasDrawn() const;

  // A stream that no other `arrivals` call has.
  StreamAddress NewArrivalStream(int32_t site_index);

  void* sites() { return sites_.data(); }  // For machine code, which takes the ready draws.

 private:
  friend struct manyrun::FieldsForMachineCode;

  // With fewer draws in a replication, most of a batch would be wasted.
  static constexpr int64_t kMinDrawsToBatch = 6;

  struct Site {
    template <typename... Arguments>
    [[gnu::always_inline]] bool HasReady(Arguments... given) const {
      [[maybe_unused]] size_t i = 0;
      return !ahead.empty() && ((arguments[i++] == std::bit_cast<uint64_t>(given)) && ...);
    }

    template <typename D>
    [[gnu::always_inline]] double DrawOne(const D& distribution) {
      ++drawn_singly;
      return static_cast<double>(distribution(*stream));
    }

    // For when no draw is ready for these arguments.
    template <typename D, typename... Arguments>
    double DrawSlowPath(const D& distribution, Arguments... given) {
      if (!ahead.empty()) StopDrawingAhead();
      if (!draws_ahead) return DrawOne(distribution);
      arguments = {std::bit_cast<uint64_t>(given)...};
      ahead.Refill(distribution, *stream);
      return ahead.Take();
    }

    void StopDrawingAhead() {
      if (!ahead.empty()) ahead.GiveBack(*stream);
      is_steady = draws_ahead = false;
    }

    bool is_steady;            // It has its stream to itself, and has never had to rewind it.
    bool draws_ahead = false;  // Whether it draws in batches in this replication.
    Stream* stream;
    uint64_t key;           // That of `stream`.
    uint64_t distribution;  // For a keyed site: a hash of its distribution's name.
    int64_t drawn_singly = kMinDrawsToBatch;
    // The bits of the arguments that `ahead` was filled with.
    std::array<uint64_t, 4> arguments = {};
    DrawsAhead ahead;
    dist::Categorical categorical;
    std::vector<double>
        weights;  // The weights in `categorical`, if many; or the values of `empirical`.
    std::vector<double> sorted;            // Those values in order.
    const Cell* frozen_weights = nullptr;  // The list that they came from, if it is frozen.
  };

  template <typename D, typename... Numbers>
  [[gnu::always_inline]] decltype(auto) SetUp(Numbers... arguments) {
    if constexpr (D::kCostlySetup) {
      return distributions_.Of<D>(arguments...);
    } else {
      return Checked<D>(arguments...);
    }
  }

  template <typename D, typename... Numbers>
  [[gnu::noinline]] double DrawAhead(Site& site, Numbers... arguments) {
    return site.DrawSlowPath(SetUp<D>(arguments...), arguments...);
  }

  Stream* ShareFixedStream(uint64_t key);
  static size_t ChooseIndex(Site& site, uint64_t count, Value weights, WorkCounter& work);
  static void SetUpWeights(Site& site, const Cell& weights);

  const Program& program_;
  StreamAddress replication_;
  uint64_t number_ = 0;
  bool has_read_number_ = false;
  std::vector<Stream> streams_;
  std::vector<Site> sites_;
  DistributionCache distributions_;
  KeyedStreams keyed_streams_;
  // By key, a site of each stream that the program fixes. Empty unless some site is keyed.
  absl::flat_hash_map<uint64_t, Site*> fixed_sites_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_DRAWS_H_

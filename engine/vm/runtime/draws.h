#ifndef MANYRUN_ENGINE_VM_RUNTIME_DRAWS_H_
#define MANYRUN_ENGINE_VM_RUNTIME_DRAWS_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/program.h"
#include "engine/objects/control_recorder.h"
#include "engine/process/pool.h"
#include "engine/process/work_counter.h"
#include "engine/random/distributions.h"
#include "engine/random/draw_moments.h"
#include "engine/random/draw_sum.h"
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
//
// For controls, a batch's draws are summed once they have been taken, so taking one costs no more.
class Draws {
 public:
  Draws(const Program& program, Heap& heap, MemoryBudget& budget);

  void Reset(const StreamAddress& replication, uint64_t number);
  // Sums the draws of this replication for `controls`. Call it just after Reset.
  void StartSums(ControlRecorder& controls);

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
    }
    if (site.has_slow_path) [[unlikely]] {
      return DrawSlowPath<D>(site, arguments...);
    }
    return site.DrawOne(SetUp<D>(arguments...));
  }

  // `weights` may be None.
  [[gnu::always_inline]] Value Choose(int32_t site_index, const Cell& values, Value weights,
                                      WorkCounter& work) {
    Site& site = sites_[site_index];
    const size_t index = site.HasReady(weights, uint64_t{values.size})
                             ? static_cast<int64_t>(site.ahead.Take())
                             : ChooseIndex(site, values, weights, work);
    return values.items[index];
  }

  // Interpolates between the sorted values.
  double DrawEmpirical(int32_t site_index, Cell& values, WorkCounter& work);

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

  // A site's part in the controls.
  struct Sum : DrawSum {
    using DrawSum::DrawSum;

    // Whether these differ from the last arguments that it was given.
    template <typename... Arguments>
    bool AreNew(Arguments... given) {
      const std::array<uint64_t, 4> bits = {std::bit_cast<uint64_t>(given)...};
      return std::exchange(arguments, bits) != bits;
    }

    std::optional<std::array<uint64_t, 4>> arguments;
  };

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
      if constexpr (DrawsAhead::kSuits<D>) {
        if (draws_ahead) {
          if (sum != nullptr) sum->AddTaken();
          arguments = {std::bit_cast<uint64_t>(given)...};
          ahead.Refill(distribution, *stream);
          return ahead.Take();
        }
      }
      const double draw = DrawOne(distribution);
      if (sum != nullptr) sum->Add(draw);
      return draw;
    }

    void StopDrawingAhead() {
      if (sum != nullptr) sum->AddTaken();
      if (!ahead.empty()) ahead.GiveBack(*stream);
      is_steady = draws_ahead = false;
      has_slow_path = sum != nullptr;
    }

    bool is_steady;              // It has its stream to itself, and has never had to rewind it.
    bool draws_ahead = false;    // Whether it draws in batches in this replication.
    bool has_slow_path = false;  // It draws ahead or has a sum.
    Sum* sum = nullptr;          // Null without controls.
    Stream* stream;
    uint64_t key;           // That of `stream`.
    uint64_t distribution;  // For a keyed site: a hash of its distribution's name.
    int64_t drawn_singly = kMinDrawsToBatch;
    // The bits of the arguments that `ahead` was filled with.
    std::array<uint64_t, 4> arguments = {};
    DrawsAhead ahead;
    WeightTable weights;
    EmpiricalTable observations;
    std::vector<double> scores;  // For controls: the numbers that a `choice` was first given.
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
  [[gnu::noinline]] double DrawSlowPath(Site& site, Numbers... arguments) {
    const D& distribution = SetUp<D>(arguments...);
    if (site.sum != nullptr && site.sum->AreNew(arguments...)) {
      site.sum->Expect(dist::MomentsOf(dist::Tag<D>(), arguments...));
    }
    return site.DrawSlowPath(distribution, arguments...);
  }

  Stream* ShareFixedStream(uint64_t key);
  size_t ChooseIndex(Site& site, const Cell& values, Value weights, WorkCounter& work);
  static void ExpectChoice(Site& site, const Cell& values, Value weights, WeightTable* table);

  const Program& program_;
  StreamAddress replication_;
  uint64_t number_ = 0;
  bool has_read_number_ = false;
  std::vector<Stream> streams_;
  std::vector<Site> sites_;
  std::vector<Sum> sums_;
  DistributionCache distributions_;
  TableCache<WeightTable> weight_tables_;
  TableCache<EmpiricalTable> empirical_tables_;
  KeyedStreams keyed_streams_;
  // By key, a site of each stream that the program fixes. Empty unless some site is keyed.
  absl::flat_hash_map<uint64_t, Site*> fixed_sites_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_DRAWS_H_

#ifndef MANYRUN_ENGINE_VM_DRAWS_H_
#define MANYRUN_ENGINE_VM_DRAWS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/language/program.h"
#include "engine/process/work_meter.h"
#include "engine/random/distributions.h"
#include "engine/random/draws_ahead.h"
#include "engine/random/stream.h"
#include "engine/vm/cell.h"
#include "engine/vm/executable.h"
#include "engine/vm/setups.h"

namespace manyrun {
struct FieldsForMachineCode;
}  // namespace manyrun

namespace manyrun::vm {

// The random streams of a model's call sites.
class Draws {
 public:
  explicit Draws(const Executable& executable);

  void Reset(const StreamAddress& replication);

  // Gives a draw that was made ahead of time, if there is one. Else call Draw.
  [[gnu::always_inline]] const double* TakeReady(int32_t site_index) {
    DrawsAhead& ahead = sites_[site_index].ahead;
    return ahead.empty() ? nullptr : &ahead.Take();
  }

  // Fails the model if D does not accept the arguments.
  template <typename D, typename... Numbers>
  [[gnu::always_inline]] double Draw(int32_t site_index, Numbers... arguments) {
    Site& site = sites_[site_index];
    if constexpr (D::kCostlySetup) {
      return DrawFrom(site, setups_.Of<D>(arguments...));
    } else {
      return DrawFrom(site, Checked<D>(arguments...));
    }
  }

  // `weights` may be null.
  [[gnu::always_inline]] Value Choose(int32_t site_index, const Cell& values, const Cell* weights,
                                      WorkMeter& work) {
    Site& site = sites_[site_index];
    if (weights == nullptr && values.size > 0) {
      return values.items[dist::UniformIndex(*site.stream, values.size)];
    }
    if (weights == nullptr || weights != site.frozen_weights || weights->size != values.size) {
      SetUpWeights(site, values, weights, work);
    }
    return values.items[site.categorical(*site.stream)];
  }

  // A stream that no other `arrivals` call has.
  StreamAddress NewArrivalStream(int32_t site_index);

  void* sites() { return sites_.data(); }  // For machine code, which does as TakeReady does.

 private:
  friend struct manyrun::FieldsForMachineCode;

  struct Site {
    DrawsAhead ahead;
    bool is_steady;
    Stream* stream;
    dist::Categorical categorical;
    std::vector<double> weights;           // Those of `categorical`.
    const Cell* frozen_weights = nullptr;  // Where they came from, if that cannot change.
  };

  template <typename D>
  [[gnu::always_inline]] static double DrawFrom(Site& site, const D& distribution) {
    if constexpr (DrawsAhead::kSuits<D>) {
      if (site.is_steady) return DrawAhead(site, distribution);
    }
    return distribution(*site.stream);
  }

  template <typename D>
  [[gnu::noinline]] static double DrawAhead(Site& site, const D distribution) {
    site.ahead.Refill(distribution, *site.stream);
    return site.ahead.Take();
  }

  static void SetUpWeights(Site& site, const Cell& values, const Cell* given, WorkMeter& work);

  const Program& program_;
  StreamAddress replication_;
  std::vector<Stream> streams_;
  std::vector<uint64_t> arrivals_made_;  // By stream.
  std::vector<Site> sites_;
  Setups setups_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_DRAWS_H_

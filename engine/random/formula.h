// The code that closed-form distributions share.

#ifndef MANYRUN_ENGINE_RANDOM_FORMULA_H_
#define MANYRUN_ENGINE_RANDOM_FORMULA_H_

#include <span>

#include "engine/random/blocks.h"
#include "engine/random/stream.h"

namespace manyrun::dist {

// The base class (CRTP) of a distribution D whose draw is D::Of(x) for one standard variate x.
template <typename D, Variate kVariate>
class Formula {
 public:
  double operator()(Stream& stream) const { return self().Of(stream.Draw(kVariate)); }

  void Fill(Stream& stream, std::span<double> draws) const {
    stream.Fill(kVariate, draws);
    // A local copy, so that the compiler knows that it does not alias `draws`.
    const D distribution = self();
    for (double& draw : draws) draw = distribution.Of(draw);
  }

 private:
  friend D;
  Formula() = default;

  const D& self() const { return static_cast<const D&>(*this); }
};

}  // namespace manyrun::dist

#endif  // MANYRUN_ENGINE_RANDOM_FORMULA_H_

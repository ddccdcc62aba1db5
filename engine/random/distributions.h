// Every distribution of the model language. Each is a small immutable value with:
//
//   D(arguments...)            The arguments must be ones that it accepts; Make checks them.
//   D::Accepts(arguments...)   False for NaN, and if a draw could be infinite or wrong.
//   d(stream)                  A draw.
//   d.Fill(stream, draws)      Optional: many draws, as Stream::Fill makes them. See DrawsAhead.
//   kArity, kName, kArguments  How the language calls it.
//   kRule                      What Accepts demands, in words that follow "needs ".
//   kCostlySetup               Whether it is worth keeping from one draw to the next.
//
// A draw takes a number of uniforms that does not depend on the arguments, so scenarios that share
// a stream stay in step (common random numbers). It is an inversion of those uniforms, or starts
// from one, so mirrored streams give negatively correlated draws (antithetic variates).

#ifndef MANYRUN_ENGINE_RANDOM_DISTRIBUTIONS_H_
#define MANYRUN_ENGINE_RANDOM_DISTRIBUTIONS_H_

#include <array>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/random/choice.h"      // IWYU pragma: export
#include "engine/random/continuous.h"  // IWYU pragma: export
#include "engine/random/discrete.h"    // IWYU pragma: export
#include "engine/random/gamma.h"       // IWYU pragma: export
#include "engine/random/normal.h"      // IWYU pragma: export

namespace manyrun::dist {
namespace internal {

std::string DescribeRefusal(const char* name, std::span<const char* const> argument_names,
                            std::span<const double> arguments, const char* rule);

}  // namespace internal

// Why D does not accept `arguments`: "bernoulli(p=1.5) needs a probability p from 0 to 1".
template <typename D>
[[gnu::cold, gnu::noinline]] std::string Refusal(std::span<const double> arguments) {
  return internal::DescribeRefusal(D::kName, D::kArguments, arguments, D::kRule);
}

template <typename D, typename... Numbers>
absl::StatusOr<D> Make(Numbers... arguments) {
  static_assert(sizeof...(arguments) == D::kArity);
  if (D::Accepts(static_cast<double>(arguments)...)) return D(static_cast<double>(arguments)...);
  const std::array<double, D::kArity> values = {static_cast<double>(arguments)...};
  return absl::InvalidArgumentError(Refusal<D>(values));
}

}  // namespace manyrun::dist

#endif  // MANYRUN_ENGINE_RANDOM_DISTRIBUTIONS_H_

// The true mean and variance of each distribution, on which control variates rest.

#ifndef MANYRUN_ENGINE_RANDOM_DRAW_MOMENTS_H_
#define MANYRUN_ENGINE_RANDOM_DRAW_MOMENTS_H_

#include <span>
#include <type_traits>

#include "engine/random/distributions.h"

namespace manyrun::dist {

// A variance of 0, or one that is not finite, says that the draws are of no use as a control. That
// includes those with no fourth moment, as the square of their sum has no variance.
struct DrawMoments {
  double mean = 0;
  double variance = 0;

  bool operator==(const DrawMoments&) const = default;
};

template <typename D>
using Tag = std::type_identity<D>;

// The arguments are those of the distribution, which must accept them.
DrawMoments MomentsOf(Tag<Random>);
DrawMoments MomentsOf(Tag<Uniform>, double low, double high);
DrawMoments MomentsOf(Tag<RandInt>, double low, double high);
DrawMoments MomentsOf(Tag<Bernoulli>, double p);
DrawMoments MomentsOf(Tag<Exponential>, double mean);
DrawMoments MomentsOf(Tag<ExponentialByRate>, double rate);
DrawMoments MomentsOf(Tag<Normal>, double mean, double sd);
DrawMoments MomentsOf(Tag<TruncatedNormal>, double mean, double sd, double low, double high);
DrawMoments MomentsOf(Tag<Lognormal>, double mu, double sigma);
DrawMoments MomentsOf(Tag<LognormalByMoments>, double mean, double sd);
DrawMoments MomentsOf(Tag<Triangular>, double low, double mode, double high);
DrawMoments MomentsOf(Tag<Pert>, double low, double mode, double high);
DrawMoments MomentsOf(Tag<Beta>, double a, double b);
DrawMoments MomentsOf(Tag<Gamma>, double shape, double scale);
DrawMoments MomentsOf(Tag<Erlang>, double k, double mean);
DrawMoments MomentsOf(Tag<Weibull>, double shape, double scale);
DrawMoments MomentsOf(Tag<Pareto>, double shape, double scale);
DrawMoments MomentsOf(Tag<LogLogistic>, double shape, double scale);
DrawMoments MomentsOf(Tag<Poisson>, double mean);
DrawMoments MomentsOf(Tag<Binomial>, double n, double p);
DrawMoments MomentsOf(Tag<Geometric>, double p);

// Of scores[i], where i is picked by these cumulative weights. With no scores, of i itself. With no
// weights, each score is as likely as another.
DrawMoments MomentsOfChoice(std::span<const double> scores, std::span<const double> cumulative);

// Of a draw that is interpolated between sorted values, of which there is at least one.
DrawMoments MomentsOfEmpirical(std::span<const double> sorted);

}  // namespace manyrun::dist

#endif  // MANYRUN_ENGINE_RANDOM_DRAW_MOMENTS_H_

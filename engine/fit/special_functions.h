// Incomplete gamma and beta functions that give the same bits on every processor. Boost.Math's own
// call the C library's exp and log, which do not.

#ifndef MANYRUN_ENGINE_FIT_SPECIAL_FUNCTIONS_H_
#define MANYRUN_ENGINE_FIT_SPECIAL_FUNCTIONS_H_

namespace manyrun::fit {

// The cumulative distribution of a gamma with this shape and a scale of 1. Above a shape of 500
// it may be out by 1e-5.
double GammaCdf(double shape, double x);
double BetaCdf(double a, double b, double x);
double LogBeta(double a, double b);
// The chance that a chi-squared variable is above `x`.
double ChiSquaredTail(double degrees_of_freedom, double x);

}  // namespace manyrun::fit

#endif  // MANYRUN_ENGINE_FIT_SPECIAL_FUNCTIONS_H_

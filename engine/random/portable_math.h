// Mathematical functions that give the same bits on every processor. Those of the C library do not,
// because it picks among variants at run time. Special values are treated as in C. Each result is
// within one unit in the last place, unless noted, and is exact where the true result is a double.
// All are thread-safe.

#ifndef MANYRUN_ENGINE_RANDOM_PORTABLE_MATH_H_
#define MANYRUN_ENGINE_RANDOM_PORTABLE_MATH_H_

namespace manyrun::portable {

double Exp(double x);
double Expm1(double x);
double Log(double x);
double Log1p(double x);
double Log2(double x);
double Log10(double x);
double Pow(double base, double exponent);  // The nearest double, for a whole exponent up to 2^32.
double Sin(double x);
double Cos(double x);
double Tan(double x);
double Asin(double x);
double Acos(double x);
double Atan(double x);
double Atan2(double y, double x);
double Hypot(double x, double y);
double Sinh(double x);
double Cosh(double x);
double Tanh(double x);
double Erf(double x);
double GammaFunction(double x);
double LogGamma(double x);  // Its error is absolute, not relative, near its zeros.

// The standard normal distribution, with a relative error below 1e-12 far into the lower tail.
double NormalCdf(double z);
double NormalQuantile(double p);  // For p from 1e-300 to below 1.

}  // namespace manyrun::portable

#endif  // MANYRUN_ENGINE_RANDOM_PORTABLE_MATH_H_

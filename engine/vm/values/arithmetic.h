// Python's arithmetic, where it differs from the processor's. These fail the model where Python
// would raise.

#ifndef MANYRUN_ENGINE_VM_VALUES_ARITHMETIC_H_
#define MANYRUN_ENGINE_VM_VALUES_ARITHMETIC_H_

#include <array>
#include <cmath>
#include <cstdint>

namespace manyrun::vm {

[[noreturn, gnu::cold]] void FailDivisionByZero();

// Fails the model because `what` is NaN, or is a number that breaks `rule`.
[[noreturn, gnu::cold]] void FailBadNumber(const char* what, const char* rule, double number);

inline double Divide(double a, double b) {
  if (b == 0) [[unlikely]] {
    FailDivisionByZero();
  }
  return a / b;
}

inline double Min(double a, double b) { return std::isunordered(a, b) ? a + b : b < a ? b : a; }
inline double Max(double a, double b) { return std::isunordered(a, b) ? a + b : b > a ? b : a; }

double FloorDivide(double a, double b);
double Modulo(double a, double b);
double Power(double base, double exponent);
double RoundToDigits(double number, double digits);
double Sqrt(double x);
double Exp(double x);
double Log(double x);
double Sin(double x);
double Cos(double x);
double Tan(double x);
double Asin(double x);
double Acos(double x);
double Atan(double x);
double Sinh(double x);
double Cosh(double x);
double Tanh(double x);
double Log10(double x);
double Log2(double x);
double Log1p(double x);
double Expm1(double x);
double Erf(double x);
double GammaFunction(double x);
double LogGamma(double x);
double Atan2(double y, double x);
double Hypot(double a, double b);
double BitAnd(double a, double b);
double BitOr(double a, double b);
double BitXor(double a, double b);

// Whole numbers below 2 to this power are exact, and so are their neighbours.
inline constexpr int kExactBits = 53;

// The start, stop and step of a range, all of whose numbers are exact.
std::array<int64_t, 3> WholeRange(double start, double stop, double step);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_ARITHMETIC_H_

#include "engine/vm/values/arithmetic.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <string>
#include <utility>

#include "tests/engine/vm/values/values_fixture.h"

namespace manyrun::vm {
namespace {

using testing::HasSubstr;

TEST(MathFunctions, AgreeWithTheCLibrary) {
  using Function = double (*)(double);
  const std::pair<Function, Function> functions[] = {
      {Tan, std::tan},     {Asin, std::asin},      {Acos, std::acos}, {Atan, std::atan},
      {Sinh, std::sinh},   {Cosh, std::cosh},      {Tanh, std::tanh}, {Log10, std::log10},
      {Log2, std::log2},   {Log1p, std::log1p},    {Erf, std::erf},   {GammaFunction, std::tgamma},
      {Expm1, std::expm1}, {LogGamma, std::lgamma}};
  for (const auto& [ours, theirs] : functions) {
    for (const double x : {1e-9, 0.3, 0.9}) EXPECT_DOUBLE_EQ(ours(x), theirs(x)) << x;
  }
  EXPECT_DOUBLE_EQ(Sinh(-710), std::sinh(-710));
  EXPECT_DOUBLE_EQ(Atan2(-1, -2), std::atan2(-1, -2));
}

TEST(MathFunctions, GiveWholeResultsExactly) {
  for (int power = 0; power <= 22; ++power) EXPECT_EQ(Log10(std::pow(10, power)), power);
  for (int power = -60; power <= 60; ++power) EXPECT_EQ(Log2(std::ldexp(1, power)), power);
  double factorial = 1;
  for (int n = 1; n <= 22; ++n) EXPECT_EQ(GammaFunction(n + 1), factorial *= n) << n;
  EXPECT_EQ(Hypot(5, -12), 13);
  EXPECT_EQ(BitAnd(-2, 7), 6);
  EXPECT_EQ(BitOr(4, 1), 5);
  EXPECT_EQ(BitXor(-1, 5), -6);
}

TEST(MathFunctions, RoundAsDecimalTextDoesAndTakeExactRemainders) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    // Many are halves in decimal, and so lie just beside a half in binary.
    const double x =
        (static_cast<double>(random() >> (random() % 60)) * 5 - 1000) / std::pow(10, random() % 8);
    const int digits = static_cast<int>(random() % 11);
    ASSERT_EQ(RoundToDigits(x, digits), std::stod(fmt::format("{:.{}f}", x, digits))) << x;
    const auto divisor = static_cast<double>(1 + random() % 1440);
    const double remainder = std::fmod(x, divisor);
    ASSERT_EQ(Modulo(x, divisor), remainder < 0 ? remainder + divisor : remainder) << x;
  }
}

TEST(MathFunctions, FailWherePythonRaises) {
  EXPECT_THAT(ErrorOf([] { Acos(1.5); }), HasSubstr("from -1 to 1"));
  EXPECT_THAT(ErrorOf([] { Log2(0); }), HasSubstr("above 0"));
  EXPECT_THAT(ErrorOf([] { GammaFunction(-2); }), HasSubstr("or else not whole"));
  EXPECT_THAT(ErrorOf([] { Cosh(711); }), HasSubstr("too large"));
  EXPECT_THAT(ErrorOf([] { BitAnd(0.5, 1); }), HasSubstr("a whole number"));
}

}  // namespace
}  // namespace manyrun::vm

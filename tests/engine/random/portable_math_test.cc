#include "engine/random/portable_math.h"

#include <gtest/gtest.h>
#include <sleef.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "tests/infinity.h"

// The C library's long double functions, with at least 11 more bits, stand for the truth.

namespace manyrun::portable {
namespace {

using Limits = std::numeric_limits<double>;

struct Function {
  const char* name;
  double (*portable)(double);
  long double (*truth)(long double);
};
constexpr Function kFunctions[] = {{"Exp", Exp, expl}, {"Expm1", Expm1, expm1l},
                                   {"Log", Log, logl}, {"Log1p", Log1p, log1pl},
                                   {"Sin", Sin, sinl}, {"Cos", Cos, cosl}};

testing::AssertionResult WithinAnUlp(double value, long double truth) {
  bool good = false;
  if (std::isnan(truth)) {
    good = std::isnan(value);
  } else if (std::abs(truth) > Limits::max()) {
    good = std::abs(value) >= Limits::max() && (value < 0) == (truth < 0);
  } else if (const auto nearest = static_cast<double>(truth); nearest == truth) {
    good = value == nearest && std::signbit(value) == std::signbit(nearest);
    // Or the truth is too close to a double for even a long double to tell them apart.
    good = good || (nearest != std::round(nearest) && std::nextafter(nearest, value) == value);
  } else {
    good = std::nextafter(value, -kInf) <= truth && truth <= std::nextafter(value, kInf);
  }
  if (good) return testing::AssertionSuccess();
  return testing::AssertionFailure() << testing::PrintToString(value) << " is not " << truth;
}

std::vector<double> SpecialValues() {
  std::vector<double> values = {Limits::quiet_NaN()};
  for (const double x :
       {0.0, Limits::denorm_min(), Limits::min(), 0.5, 1.0, 2.0, 3.0, 2.5, std::numbers::pi, 700.0,
        709.7827128, 709.79, 745.0, 746.0, 1075.0, 0x1p53, 1e22, Limits::max(), kInf}) {
    values.insert(values.end(), {x, -x});
  }
  return values;
}

double Between(std::mt19937_64& random, double low, double high) {
  return low + (high - low) * static_cast<double>(random() >> 11) * 0x1p-53;
}

TEST(PortableMath, IsWithinAnUlp) {
  std::mt19937_64 random(1);
  std::vector<double> inputs = SpecialValues();
  for (int i = 0; i < 20'000; ++i) {
    inputs.insert(inputs.end(), {Between(random, -2, 2), Between(random, -750, 750),
                                 1 + std::exp2(Between(random, -52, 0)),
                                 std::exp2(Between(random, -1074, 1024))});
  }
  for (const auto& [name, portable, truth] : kFunctions) {
    for (const double x : inputs) {
      ASSERT_TRUE(WithinAnUlp(portable(x), truth(x))) << name << " of " << x;
    }
  }
}

TEST(PortableMath, PowIsWithinAnUlp) {
  for (const double x : SpecialValues()) {
    for (const double y : SpecialValues()) {
      EXPECT_TRUE(WithinAnUlp(Pow(x, y), powl(x, y))) << x << " ** " << y;
    }
  }
  std::mt19937_64 random(2);
  for (int i = 0; i < 50'000; ++i) {
    const double x = i % 2 == 0 ? Between(random, -20, 20) : std::exp2(Between(random, -50, 50));
    const double y = i % 3 == 0 ? std::round(Between(random, -30, 30)) : Between(random, -30, 30);
    ASSERT_TRUE(WithinAnUlp(Pow(x, y), powl(x, y))) << x << " ** " << y;
  }
}

// Stored experiments were run with SLEEF's bits, which are not always those of the nearest double.
TEST(PortableMath, PowHasTheBitsOfSleefForAFractionalExponent) {
  std::mt19937_64 random(5);
  for (int i = 0; i < 500'000; ++i) {
    const double x = i % 2 == 0 ? Between(random, 0, 4) : std::exp2(Between(random, -110, 110));
    const double y = i % 5 == 0 ? 1.5 : Between(random, -9, 9);
    ASSERT_EQ(Pow(x, y), Sleef_cinz_powd1_u10purec(x, y)) << x << " ** " << y;
  }
}

TEST(PortableMath, PowIsExactWhereItCanBe) {
  for (int64_t base = 2; base < 2000; ++base) {
    const auto x = static_cast<double>(base);
    double power = 1;
    for (int n = 0; power < 0x1p53; ++n, power *= x) {
      ASSERT_EQ(Pow(x, n), power);
      ASSERT_EQ(Pow(-x, n), n % 2 == 0 ? power : -power);
      ASSERT_EQ(Pow(x / 8, n), std::ldexp(power, -3 * n));
      ASSERT_EQ(Pow(x * x * x * x, n / 4.0), power);
    }
  }
  for (int n = -1074; n <= 1023; ++n) ASSERT_EQ(Pow(2, n), std::ldexp(1, n));
  EXPECT_EQ(Pow(10, 22), 1e22);
  EXPECT_EQ(Pow(16, -0.75), 0.125);
}

TEST(PortableMath, PowIsTheNearestDoubleForAWholeExponent) {
  for (int n = -330; n <= 310; ++n) {
    ASSERT_EQ(Pow(10, n), std::strtod(("1e" + std::to_string(n)).c_str(), nullptr)) << n;
  }
  for (uint64_t base = 3; base < 1000; ++base) {
    __uint128_t power = base;
    for (int n = 1; power >> 117 == 0; ++n, power *= base) {
      ASSERT_EQ(Pow(static_cast<double>(base), n), static_cast<double>(power)) << base << " " << n;
    }
  }
  std::mt19937_64 random(3);
  for (int i = 0; i < 50'000; ++i) {
    const double x = Between(random, -20, 20);
    ASSERT_EQ(Pow(x, -1), 1 / x);
    const double y = std::round(Between(random, -200, 200));
    const double found = Pow(x, y);
    const long double truth = powl(x, y);
    if (!std::isnormal(found)) continue;
    const double last_place = std::ldexp(1, std::max(std::ilogb(found) - 52, -1074));
    ASSERT_LE(std::abs(found - truth), 0.502L * last_place) << x << " ** " << y;
  }
}

TEST(PortableMath, NormalCdfAndQuantileHoldFarIntoTheTail) {
  const auto true_cdf = [](double z) { return erfcl(-z / std::numbers::sqrt2_v<long double>) / 2; };
  for (int i = -3700; i < 0; ++i) {
    const double z = i / 100.0;
    const auto p = static_cast<double>(true_cdf(z));
    ASSERT_NEAR(NormalCdf(z), p, 1e-12 * p);
    ASSERT_NEAR(NormalCdf(-z), 1 - p, 1e-15);
    ASSERT_NEAR(NormalQuantile(p), z, 2e-15 * (1 - z));
  }
  EXPECT_NEAR(NormalQuantile(0.975), 1.959963984540054, 1e-15);
  EXPECT_EQ(NormalQuantile(0.5), 0);
  EXPECT_EQ(NormalCdf(-kInf), 0);
  EXPECT_EQ(NormalCdf(kInf), 1);
}

}  // namespace
}  // namespace manyrun::portable

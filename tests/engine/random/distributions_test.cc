#include "engine/random/distributions.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>
#include <tuple>
#include <vector>

#include "engine/random/draws_ahead.h"
#include "engine/random/site_key.h"
#include "tests/infinity.h"

namespace manyrun::dist {
namespace {

using Limits = std::numeric_limits<double>;
constexpr double kNan = Limits::quiet_NaN();

using All = std::tuple<Random, Uniform, RandInt, Bernoulli, Exponential, ExponentialByRate, Normal,
                       TruncatedNormal, Lognormal, LognormalByMoments, Triangular, Pert, Beta,
                       Gamma, Erlang, Weibull, Pareto, Poisson, Binomial, Geometric>;

// Calls visit(distribution, arguments) for each way to take accepted arguments from `values`.
template <typename D, typename Visit>
void ForEachAccepted(const std::vector<double>& values, Visit visit) {
  const auto ways = static_cast<size_t>(std::pow(values.size(), D::kArity));
  for (size_t way = 0; way < ways; ++way) {
    std::array<double, D::kArity> arguments;
    size_t digits = way;
    for (double& argument : arguments) {
      argument = values[digits % values.size()];
      digits /= values.size();
    }
    if (std::apply(D::Accepts, arguments)) visit(std::make_from_tuple<D>(arguments), arguments);
  }
}

template <typename Visit, typename... D>
void ForEachOf(std::tuple<D...>* /*types*/, const std::vector<double>& values, Visit visit) {
  (ForEachAccepted<D>(values, visit), ...);
}

template <typename Visit>
void ForEachDistribution(const std::vector<double>& values, Visit visit) {
  ForEachOf(static_cast<All*>(nullptr), values, visit);
}

TEST(DrawsAhead, GivesTheDrawsThatWouldBeMadeOneByOne) {
  DrawsAhead ahead;
  uint64_t runs = 0;
  ForEachDistribution({-3, 0.25, 2, 1e12}, [&]<typename D>(const D& distribution, const auto&) {
    if constexpr (DrawsAhead::kSuits<D>) {
      const StreamAddress address = {.seed = ++runs, .mirrored = runs % 2 == 0};
      Stream stream(address);
      Stream twin(address);
      ahead.Reset();  // The length of each run sets the blocks of the next.
      for (uint64_t i = 0; i < runs * 137 % 500; ++i) {
        if (ahead.empty()) ahead.Refill(distribution, stream);
        ASSERT_EQ(ahead.Take(), distribution(twin)) << D::kName << ", draw " << i;
      }
      if (!ahead.empty()) ahead.GiveBack(stream);
      for (int i = 0; i < 100; ++i) ASSERT_EQ(distribution(stream), distribution(twin)) << D::kName;
    }
  });
  EXPECT_GT(runs, 50);
}

TEST(Distributions, WhateverIsAcceptedGivesFiniteDraws) {
  Stream stream;
  const std::vector<double> extremes = {kNan,   -kInf,  -Limits::max(), -1e300, -1, 0,  5e-324,
                                        1e-300, 1e-150, 0.01,           0.06,   1,  80, 1e15,
                                        1e150,  1e300,  Limits::max(),  kInf};
  ForEachDistribution(extremes, [&]<typename D>(const D& distribution, const auto& arguments) {
    for (const double argument : arguments) ASSERT_FALSE(std::isnan(argument)) << D::kName;
    for (int i = 0; i < 20; ++i) {
      ASSERT_TRUE(std::isfinite(distribution(stream)))
          << D::kName << testing::PrintToString(arguments);
    }
  });
}

TEST(Distributions, MoveTheStreamAlikeWhateverTheArguments) {
  const char* name = nullptr;
  double next = 0;
  ForEachDistribution({0, 0.3, 1, 1000}, [&]<typename D>(const D& distribution, const auto&) {
    Stream stream;
    for (int i = 0; i < 100; ++i) distribution(stream);
    const double u = stream.Uniform();
    if (name != nullptr && std::string_view(name) == D::kName) {
      EXPECT_EQ(u, next) << name;
    }
    name = D::kName;
    next = u;
  });
}

// Not a check of correctness: the digest is what the code gave when fit_test.cc first passed. It
// fails if a compiler, a processor or an edit changes any bit, and so the outcomes of users'
// models.
TEST(Distributions, ArePinned) {
  uint64_t digest = 0;
  Stream stream;
  ForEachDistribution({0, 0.3, 1, 2, 1000}, [&](const auto& distribution, const auto&) {
    stream.Reset({.seed = digest});
    for (int i = 0; i < 100; ++i) {
      digest = MixBits(digest ^ std::bit_cast<uint64_t>(distribution(stream)));
    }
  });
  EXPECT_EQ(digest, 14269006138470823203U);
}

template <typename D, typename... Numbers>
void ExpectAlways(double value, Numbers... arguments) {
  const absl::StatusOr<D> distribution = Make<D>(arguments...);
  ASSERT_TRUE(distribution.ok()) << distribution.status();
  Stream stream;
  for (int i = 0; i < 200; ++i) ASSERT_EQ((*distribution)(stream), value) << D::kName;
}

TEST(Distributions, DegenerateCasesAreExact) {
  ExpectAlways<Uniform>(0.1, 0.1, 0.1);
  ExpectAlways<RandInt>(-3, -3, -3);
  ExpectAlways<Bernoulli>(0, 0);
  ExpectAlways<Bernoulli>(1, 1);
  ExpectAlways<Exponential>(0, 0);
  ExpectAlways<Normal>(0.1, 0.1, 0);
  ExpectAlways<TruncatedNormal>(0.1, 0.1, 0, 0, kInf);
  ExpectAlways<TruncatedNormal>(7, 0, 1, 7, 7);
  ExpectAlways<Lognormal>(1, 0, 0);
  ExpectAlways<LognormalByMoments>(22, 22, 0);
  ExpectAlways<LognormalByMoments>(0, 0, 0);
  ExpectAlways<Triangular>(0.1, 0.1, 0.1, 0.1);
  ExpectAlways<Pert>(0.1, 0.1, 0.1, 0.1);
  ExpectAlways<Gamma>(0, 2, 0);
  ExpectAlways<Erlang>(0, 3, 0);
  ExpectAlways<Weibull>(0, 2, 0);
  ExpectAlways<Poisson>(0, 0);
  ExpectAlways<Binomial>(0, 0, 0.5);
  ExpectAlways<Binomial>(0, 1000, 0);
  ExpectAlways<Binomial>(1000, 1000, 1);
  ExpectAlways<Geometric>(1, 1);
}

TEST(Distributions, RefuseWhatIsOutOfRange) {
  EXPECT_FALSE(Uniform::Accepts(2, 1));
  EXPECT_FALSE(RandInt::Accepts(2, 1));
  EXPECT_FALSE(RandInt::Accepts(1, 2.5));
  EXPECT_FALSE(Bernoulli::Accepts(-0.1));
  EXPECT_FALSE(Exponential::Accepts(-1));
  EXPECT_FALSE(ExponentialByRate::Accepts(0));
  EXPECT_FALSE(Normal::Accepts(0, -1));
  EXPECT_FALSE(TruncatedNormal::Accepts(0, 1, 2, 1));
  EXPECT_FALSE(TruncatedNormal::Accepts(0, 0, 1, 2));
  EXPECT_FALSE(Lognormal::Accepts(0, -1));
  EXPECT_FALSE(Lognormal::Accepts(0, 90));
  EXPECT_FALSE(LognormalByMoments::Accepts(0, 1));
  EXPECT_FALSE(Triangular::Accepts(1, 3, 2));
  EXPECT_FALSE(Pert::Accepts(1, 0, 2));
  EXPECT_FALSE(Beta::Accepts(0, 1));
  EXPECT_FALSE(Gamma::Accepts(0, 1));
  EXPECT_FALSE(Gamma::Accepts(1, -1));
  EXPECT_FALSE(Erlang::Accepts(1.5, 1));
  EXPECT_FALSE(Weibull::Accepts(0.005, 1));
  EXPECT_FALSE(Pareto::Accepts(0.05, 1));
  EXPECT_FALSE(Poisson::Accepts(-1));
  EXPECT_FALSE(Binomial::Accepts(2.5, 0.5));
  EXPECT_FALSE(Binomial::Accepts(2, 1.5));
  EXPECT_FALSE(Geometric::Accepts(0));
}

TEST(Distributions, ARefusalNamesTheValuesAndTheRule) {
  EXPECT_EQ(Make<Bernoulli>(1.0000001).status(),
            absl::InvalidArgumentError("bernoulli(p=1.0000001) needs a probability p from 0 to 1"));
  EXPECT_EQ(Make<Uniform>(-kNan, kInf).status().message(),
            "uniform(low=nan, high=inf) needs low <= high, both between -1e300 and 1e300");
}

TEST(Choice, AWideRangeReachesEveryLastDigit) {
  Stream stream;
  std::array<int, 8> counts = {};
  for (int i = 0; i < 8000; ++i) ++counts[UniformIndex(stream, size_t{1} << 60) % 8];
  for (const int count : counts) EXPECT_NEAR(count, 1000, 130);
}

TEST(Choice, RefusesBadWeights) {
  Categorical choice;
  for (const std::vector<double>& weights :
       {std::vector<double>{}, {0, 0}, {1, -1}, {1, kNan}, {kInf, 1}}) {
    EXPECT_FALSE(choice.Assign(weights)) << testing::PrintToString(weights);
  }
}

TEST(Choice, NeverPicksAZeroWeightAtAnyScale) {
  Categorical choice;
  Stream stream;
  for (const size_t count : {1000, 5, 17, 16, 64}) {
    for (const double weight : {5e-324, 1.0, Limits::max()}) {
      std::vector<double> weights(count);
      weights[1] = weights[count - 2] = weight;
      ASSERT_TRUE(choice.Assign(weights));
      for (int i = 0; i < 200; ++i) {
        const size_t expected = Stream(stream).Uniform() < 0.5 ? 1 : count - 2;
        ASSERT_EQ(choice(stream), expected);
      }
    }
  }
}

}  // namespace
}  // namespace manyrun::dist

// Each structure beside a sorted container that should behave as it does.

#include <gtest/gtest.h>

#include <cstdint>
#include <deque>
#include <iterator>
#include <map>
#include <random>
#include <utility>

#include "engine/process/pool.h"
#include "engine/process/ranked_claims.h"
#include "engine/process/store_items.h"
#include "tests/infinity.h"

namespace manyrun {
namespace {

double AnyPriority(std::mt19937_64& random, size_t kinds) {
  constexpr double kPriorities[] = {0,      1,   -2.5, kInf, -kInf, -0.0, 7,
                                    -1e-20, 0.5, 0.7,  -3,   11,    100};
  return kPriorities[random() % kinds];
}

TEST(StoreItems, AgreesWithAMultimap) {
  for (size_t kinds = 1; kinds <= 7; ++kinds) {
    std::mt19937_64 random(kinds);
    MemoryBudget budget;
    budget.Reset(1 << 20);
    Pool pool(sizeof(StoreItems::Item), budget);
    StoreItems items(pool);
    std::multimap<double, StoreItems::Item*> naive;
    for (int step = 0; step < 3000; ++step) {
      if (random() % 12 >= naive.size() || random() % 3 == 0) {
        const double priority = AnyPriority(random, kinds);
        naive.emplace(priority, &items.Insert(priority, Value(1.0 * step)));
      } else {
        const auto chosen = std::next(naive.begin(), random() % naive.size());
        items.Erase(*chosen->second);
        naive.erase(chosen);
      }
      const StoreItems::Item* item = items.begin();
      for (const auto& [priority, expected] : naive) {
        ASSERT_EQ(item, expected) << kinds << " priorities, step " << step;
        item = item->next;
      }
      ASSERT_EQ(item, items.end());
      ASSERT_EQ(items.empty(), naive.empty());
    }
  }
}

template <Ranking kRanking>
void CompareWithAMap(size_t kinds) {
  std::mt19937_64 random(kinds);
  RankedClaims<kRanking> ranked;
  std::deque<FullClaim> claims;
  std::map<std::pair<double, uint64_t>, Claim*> naive;
  for (uint64_t turn = 0; kRanking == Ranking::kWaiting && turn < 3; ++turn) {
    Claim& plain = *(naive[{0, turn}] = &claims.emplace_back());
    plain.is_full = false;
    ranked.AppendPlain(plain);
  }
  for (uint64_t step = 1; step < 3000; ++step) {
    const size_t most = step / 500 % 2 == 0 ? 6 : 70;
    if (random() % most >= naive.size()) {
      const bool is_latest = random() % 3 != 0;
      const uint64_t turn = (is_latest ? step : random() % step + 1) << 12 | step;
      FullClaim& claim = claims.emplace_back();
      claim.is_full = true;
      claim.priority = AnyPriority(random, kinds);
      (kRanking == Ranking::kWaiting ? claim.serial : claim.holding.latest_grant) = turn;
      naive[{claim.priority, turn}] = &claim;
      is_latest ? ranked.InsertLatest(claim) : ranked.Insert(claim);
    } else {
      const auto chosen = std::next(naive.begin(), random() % naive.size());
      ranked.Remove(*chosen->second);
      naive.erase(chosen);
    }
    ASSERT_EQ(ranked.size(), naive.size());
    if (naive.empty()) continue;
    const auto first = kRanking == Ranking::kWaiting ? naive.begin() : std::prev(naive.end());
    ASSERT_EQ(&ranked.first(), first->second) << kinds << " priorities, step " << step;
  }
}

TEST(RankedClaims, AgreeWithAMap) {
  for (size_t kinds = 1; kinds <= 13; ++kinds) {
    CompareWithAMap<Ranking::kWaiting>(kinds);
    CompareWithAMap<Ranking::kHolding>(kinds);
  }
}

}  // namespace
}  // namespace manyrun

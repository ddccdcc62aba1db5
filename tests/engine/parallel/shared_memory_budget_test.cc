#include "engine/parallel/shared_memory_budget.h"

#include <gtest/gtest.h>

#include <cstdint>

#include "engine/replication/model_error.h"

namespace manyrun {
namespace {

constexpr int64_t kMb = int64_t{1} << 20;

TEST(MemoryLease, WaitsWithNothingInHandUntilItsReservationFits) {
  SharedMemoryBudget memory({.capacity = 100 * kMb});
  MemoryLease first(&memory);
  MemoryLease second(&memory);
  EXPECT_GE(first.Request(60 * kMb, 0), 60 * kMb);
  second.Request(20 * kMb, 0);
  EXPECT_THROW(second.Request(48 * kMb, 0), MemoryShortage);
  EXPECT_EQ(second.wanted(), 60 * kMb);
  second.Release();

  int resumed = 0;
  EXPECT_FALSE(first.BlocksOthers());
  EXPECT_FALSE(second.Reserve(second.wanted(), [&] { ++resumed; }));
  EXPECT_TRUE(first.BlocksOthers());
  EXPECT_EQ(resumed, 0);
  first.Release();
  EXPECT_EQ(resumed, 1);
  EXPECT_EQ(second.bytes(), 60 * kMb);
  EXPECT_THROW(first.Request(41 * kMb, 0), MemoryShortage);
}

TEST(MemoryLease, FailsOnlyIfWaitingCouldNotHelp) {
  int64_t room = 100 * kMb;
  SharedMemoryBudget memory(
      {.capacity = 100 * kMb, .has_room = [&](int64_t bytes) { return bytes <= room; }});
  MemoryLease lease(&memory);
  MemoryLease other(&memory);
  other.Request(10 * kMb, 0);
  EXPECT_THROW(lease.Request(101 * kMb, 0), ModelError);
  room = 30 * kMb;
  EXPECT_THROW(lease.Request(50 * kMb, 0), MemoryShortage);
  other.Release();
  EXPECT_THROW(lease.Request(20 * kMb, /*kept=*/30 * kMb), MemoryShortage);
  EXPECT_THROW(lease.Request(50 * kMb, 0), ModelError);
}

}  // namespace
}  // namespace manyrun

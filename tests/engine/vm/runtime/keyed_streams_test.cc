#include "engine/vm/runtime/keyed_streams.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "engine/replication/model_error.h"

namespace manyrun::vm {
namespace {

StreamAddress AddressOf(uint64_t id) { return {.seed = 7, .replication = 3, .site = MixBits(id)}; }

Stream& SelectById(KeyedStreams& streams, uint64_t id) {
  return *streams.Select(id, [id] { return KeyedStreams::Source{AddressOf(id), nullptr}; }).stream;
}

TEST(KeyedStreams, DrawAsSeparateStreamsDoHoweverManyThereAre) {
  constexpr uint64_t kKeys = 5'000;  // Some of these have to share the spare stream.
  MemoryBudget budget;
  KeyedStreams streams(budget);
  for (int replication = 0; replication < 2; ++replication) {
    budget.Reset(int64_t{1} << 30);
    streams.Reset();
    std::vector<Stream> separate;
    separate.reserve(kKeys);
    for (uint64_t id = 0; id < kKeys; ++id) separate.emplace_back(AddressOf(id));
    for (int round = 0; round < 40; ++round) {
      for (uint64_t id = 0; id < kKeys; ++id) {
        const auto variate = static_cast<Variate>(id % 3);
        for (uint64_t draw = 0; draw <= id % 2; ++draw) {
          ASSERT_EQ(SelectById(streams, id).Draw(variate), separate[id].Draw(variate)) << id;
        }
      }
    }
  }
}

TEST(KeyedStreams, CountTheirMemory) {
  MemoryBudget budget;
  budget.Reset(int64_t{200} << 20);
  KeyedStreams streams(budget);
  const auto select_up_to = [&](uint64_t keys) {
    for (uint64_t id = 0; id < keys; ++id) SelectById(streams, id);
  };
  EXPECT_NO_THROW(select_up_to(1'000'000));
  EXPECT_THROW(select_up_to(2'000'000), ModelError);
}

}  // namespace
}  // namespace manyrun::vm

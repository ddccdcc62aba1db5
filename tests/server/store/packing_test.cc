#include "server/store/packing.h"

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "tests/server/harness.h"

namespace manyrun::server {
namespace {

using testing::ElementsAre;

internal::Block ThreeRows() {
  internal::Block block;
  ParseJson(R"({"stop_reasons": "AgIC", "end_times": [480, 480, 480],
                "metrics": [0.5, 0.5, 0.5,  0, 7, 4294967295,  1, 2, 2.5]})",
            block);
  return block;
}

// Stores hold these numbers, so they can never change.
TEST(PackingTest, KeepsAConstantOnceAndCountsAsIntegers) {
  internal::Block block = ThreeRows();
  Pack(block);
  EXPECT_THAT(block.end_times(), ElementsAre(480));
  EXPECT_THAT(block.metrics(), ElementsAre(0.5, 1, 2, 2.5));
  EXPECT_THAT(block.metrics_packing().forms(), ElementsAre(1, 2, 0));
  EXPECT_THAT(block.metrics_packing().counts(), ElementsAre(0, 7, 4294967295));
}

TEST(PackingTest, LosesNoBit) {
  const std::vector<double> awkward = {0, -0.0, 1, -1, 0.5, 0x1p32 - 1, 0x1p32, 1e300, NAN};
  std::mt19937 chance(1);
  for (int trial = 0; trial < 2000; ++trial) {
    internal::Block block;
    const int rows = 1 + chance() % 3;
    block.set_stop_reasons(std::string(rows, 1));
    for (auto* values :
         {block.mutable_end_times(), block.mutable_metrics(), block.mutable_series()}) {
      for (int i = rows * (chance() % 5); i > 0; --i)
        values->Add(awkward[chance() % awkward.size()]);
    }
    const std::string before = block.SerializeAsString();
    Pack(block);
    ASSERT_TRUE(Unpack(block));
    block.clear_end_times_packing();
    block.clear_metrics_packing();
    block.clear_series_packing();
    ASSERT_EQ(block.SerializeAsString(), before);
  }
}

TEST(PackingTest, RefusesFormsThatDoNotFitTheNumbers) {
  using namespace std::string_literals;
  for (const std::string& forms : {"\1\2\3"s, "\1\2\2"s, "\1\0"s, "\0\2\0"s, "\1\2\0\1"s}) {
    internal::Block block = ThreeRows();
    Pack(block);
    block.mutable_metrics_packing()->set_forms(forms);
    EXPECT_FALSE(Unpack(block)) << testing::PrintToString(forms);
  }
}

}  // namespace
}  // namespace manyrun::server

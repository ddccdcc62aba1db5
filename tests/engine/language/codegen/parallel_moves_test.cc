#include "engine/language/codegen/parallel_moves.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <span>
#include <vector>

namespace manyrun::codegen {
namespace {

TEST(ParallelMoves, DoWhatMovingAllAtOnceWould) {
  constexpr Operand kRegisters = 6;
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<int> registers(kRegisters + 1);
    std::iota(registers.begin(), registers.end(), 0);
    std::vector<int> expected(kRegisters);
    std::vector<Move> moves;
    for (Operand to = 0; to < kRegisters; ++to) {
      const auto from = static_cast<Operand>(random() % kRegisters);
      if (from != to) moves.push_back({to, from});
      expected[to] = from;
    }
    for (const auto [to, from] : Sequentialize(moves, kRegisters)) registers[to] = registers[from];
    registers.pop_back();
    ASSERT_EQ(registers, expected);
  }
}

TEST(ParallelMoves, UseTheScratchRegisterOnlyForACycle) {
  EXPECT_EQ(Sequentialize(std::vector<Move>{{1, 0}, {2, 1}, {3, 2}}, 9).size(), 3);
  EXPECT_EQ(Sequentialize(std::vector<Move>{{1, 0}, {2, 1}, {0, 2}}, 9).size(), 4);
}

}  // namespace
}  // namespace manyrun::codegen

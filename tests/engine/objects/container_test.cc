// Puts into a container, and gets from it.

#include <gtest/gtest.h>

#include <string>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

ModelRun RunTank(const std::string& model) {
  return RunModel(R"(
def move(n, at, amount, patience=inf):
    delay(at)
    try:
        if amount > 0:
            c.put(amount, timeout=patience)
        else:
            c.get(-amount, timeout=patience)
        print(n, round(c.level, 3))
    except Timeout:
        print(n, "left")
)" + model);
}

TEST(Container, ServesWholeAmountsInOrder) {
  RunTank(R"(
c = Container(capacity=10, initial=2)
spawn(move, 1, 1, -5)
spawn(move, 2, 2, -1)
spawn(move, 3, 3, 2)
spawn(move, 4, 5, 3)
spawn(move, 5, 10, 4)
)")
      .ExpectLog("3 3 4 | 5 4 1 | 5 1 1 | 5 2 1 | 10 5 5")
      .ExpectMetrics({{"c.mean", (2 * 3 + 4 * 2 + 1 * 5) / 10.0},
                      {"c.min", 1},
                      {"c.max", 4},
                      {"c.final", 5},
                      {"c.wait.mean", 3.5},
                      {"c.wait.max", 4}});
}

TEST(Container, PutsAndGetsFreeEachOtherInTurn) {
  RunTank(R"(
c = Container(capacity=10, initial=6)
spawn(move, 1, 1, 7)
spawn(move, 2, 1, 1)
spawn(move, 3, 2, -3)
)")
      .ExpectLog("2 3 10 | 2 1 10");
  RunTank(R"(
c = Container(capacity=10, initial=6)
spawn(move, 1, 0, -8, 3)
spawn(move, 2, 1, -4)
spawn(move, 3, 1, -9)
spawn(move, 4, 2, 7)
)")
      .ExpectLog("3 1 left | 3 2 0 | 3 4 0 | 3 3 0")
      .ExpectMetrics({{"c.wait.mean", 2}});
}

TEST(Container, ForgivesRoundingButNoMore) {
  RunModel(R"(
c = Container(capacity=0.3)
def main():
    for _ in range(3):
        c.put(0.1)
    print(int(c.level <= 0.3))
    c.get(0.1)
    c.get(0.2)
    print(int(c.level >= 0))
    c.put(0.2)
    try:
        c.get(0.2 + 1e-9, timeout=1)
    except Timeout:
        print("short")
spawn(main)
)")
      .ExpectLog("0 1 | 0 1 | 1 short");
}

}  // namespace
}  // namespace manyrun

// Deadlocks on stores and containers.

#include <gtest/gtest.h>

#include <string>

#include "tests/engine/vm/deadlock/deadlock_of.h"

namespace manyrun {
namespace {

const std::string kAssembly = R"(
a = Store(2)
b = Store(2)
def feeder():
    while True:
        delay(1)
        (a if now() < 50 else b).put(1)
def assembler():
    while True:
        a.get()
        b.get()
spawn(feeder)
spawn(assembler)
)";

TEST(Deadlock, OnAFullStoreAndAnEmptyOne) {
  ExpectDeadlock(kAssembly,
                 "4: `assembler` (line 10) waits for an item from `b`; "
                 "`feeder` (line 6) waits for room in `a`");
  EXPECT_EQ(WhenOf(kAssembly + "def part():\n    a.put(1)\narrivals(part, rate=0.001)"), "4");
  ExpectNoDeadlock(kAssembly + "def spare():\n    b.put(1)\narrivals(spare, rate=0.001)");
  ExpectNoDeadlock(kAssembly + "def spare():\n    delay(500)\n    b.put(1)\nspawn(spare)");
}

TEST(Deadlock, CountsAllOfALongQueue) {
  ExpectDeadlock(R"(
parts = Store()
orders = Store()
def customer():
    parts.get()
    orders.put(1)
def supplier():
    delay(1)
    orders.get()
    parts.put(1)
for i in range(10000):
    spawn(customer)
spawn(supplier))",
                 "1: each of 10000 `customer` (line 4) waits for an item from `parts`; "
                 "`supplier` (line 8) waits for an item from `orders`");
}

TEST(Deadlock, WhenReworkFindsItsOwnBufferFull) {
  ExpectDeadlock(R"(
buffer = [Store(1), Store(1)]
def source():
    while True:
        buffer[0].put(1)
def station(i):
    while True:
        part = buffer[i].get()
        delay(1 + i)
        buffer[1 - i].put(part)
spawn(source)
spawn(station, 0)
spawn(station, 1))",
                 "3: `station` (line 9) waits for room in `buffer[1]`; "
                 "`station` (line 9) waits for room in `buffer[0]`");
}

TEST(Deadlock, OnContainersWhileMoreArriveAndQueue) {
  ExpectDeadlock(R"(
tool = [Container(1, initial=1), Container(1, initial=1)]
def job(i):
    tool[i].get(1)
    delay(1 + i)
    tool[1 - i].get(1)
    tool[0].put(1)
    tool[1].put(1)
for i in range(2):
    spawn(job, i)
    arrivals(job, i, rate=1))",
                 "2: `job` (line 5) waits for 1 from `tool[1]`; "
                 "`job` (line 5) waits for 1 from `tool[0]`");
}

TEST(Deadlock, OnATankTooSmallForBothBatches) {
  ExpectDeadlock(R"(
tank = Container(10)
def fill():
    while True:
        delay(1)
        tank.put(7)
def drain():
    while True:
        tank.get(8)
spawn(fill)
spawn(drain))",
                 "2: `drain` (line 8) waits for 8 from `tank`; "
                 "`fill` (line 5) waits for room for 7 in `tank`");
}

TEST(Deadlock, WithTooFewCardsForABatch) {
  EXPECT_EQ(WhenOf(R"(
cards = Container(initial=3)
shelf = Store()
def maker():
    while True:
        cards.get(1)
        delay(1)
        shelf.put(1)
def packer():
    while True:
        for i in range(4):
            shelf.get()
        cards.put(4)
spawn(maker)
spawn(packer))"),
            "3");
}

TEST(Deadlock, WhenEachHasPartOfAPool) {
  ExpectDeadlock(R"(
pallets = Container(initial=2)
def job(i):
    pallets.get(1)
    delay(i)
    pallets.get(1)
    pallets.put(2)
spawn(job, 1)
spawn(job, 2))",
                 "2: each of 2 `job` (line 5) waits for 1 from `pallets`");
}

TEST(Deadlock, BetweenAResourceAndAStore) {
  ExpectDeadlock(R"(
forklift = Resource(1)
rack = Store(1)
def deliver():
    while True:
        with forklift.seize():
            delay(1)
            rack.put(1)
def collect():
    delay(5)
    with forklift.seize():
        rack.get()
spawn(deliver)
spawn(collect))",
                 "5: `deliver` (line 7) holds `forklift` and waits for room in `rack`; "
                 "`collect` (line 10) waits for `forklift`");
}

TEST(Deadlock, OnStoresThatNeverHadAToken) {
  EXPECT_EQ(WhenOf(R"(
box = [Store(), Store()]
def player(i):
    while True:
        box[i].get()
        box[1 - i].put(1)
spawn(player, 0)
spawn(player, 1))"),
            "0");
}

}  // namespace
}  // namespace manyrun

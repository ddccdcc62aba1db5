// Models in which processes wait for ever, or for a long time, without being deadlocked.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "tests/engine/vm/deadlock/deadlock_of.h"

namespace manyrun {
namespace {

// Three stations with small buffers, the last of which may send a part back to the first.
std::string Line(std::string_view supply, double rework) {
  return fmt::format(R"(
buffer = [Store(), Store(2), Store(2)]
def station(i):
    while True:
        part = buffer[i].get()
        delay(0.5)
        if i < 2:
            buffer[i + 1].put(part)
        elif bernoulli({}):
            buffer[0].put(part)
def order():
    buffer[0].put(1)
for i in range(3):
    spawn(station, i)
    spawn(station, i)
{})",
                     rework, supply);
}

TEST(NoDeadlock, InALineThatHasDrained) {
  for (const std::string_view supply : {
           "arrivals(order, rate=1, until=20)",
           "arrivals(order, rate=0)",
           "arrivals(order, rate=5)",
           "for i in range(10):\n    buffer[0].put(1)",
           "for i in range(0):\n    order()",
           "for i in range(10):\n    spawn(order)",
           "def source():\n    while now() < 20:\n        delay(1)\n        order()\nspawn(source)",
           R"(shift = Schedule([(0, 1), (20, 0)])
def source():
    while True:
        wait_until(lambda: shift.value)
        order()
        delay(1)
spawn(source))",
       }) {
    SCOPED_TRACE(supply);
    ExpectNoDeadlock(Line(supply, 0));
    ExpectNoDeadlock(Line(supply, 0.2));
  }
}

TEST(NoDeadlock, WhenAProcessLoadedTheJobs) {
  ExpectNoDeadlock(Line("def load():\n    for i in range(10):\n        order()\nspawn(load)", 0.2));
}

TEST(NoDeadlock, AmongWorkersWhoWaitForWork) {
  for (const std::string_view supply :
       {"", "arrivals(order, rate=1, until=20)", "for i in range(10):\n    order()"}) {
    SCOPED_TRACE(supply);
    ExpectNoDeadlock(fmt::format(R"(
raw = []
cut = []
idle = 0
def order():
    raw.append(1)
def cutter():
    global idle
    while True:
        idle += 1
        wait_until(lambda: len(cut) < 3 and len(raw) > 0)
        idle -= 1
        part = raw.pop(0)
        delay(1)
        cut.append(part)
def checker():
    while True:
        wait_until(lambda: len(cut) > 0 and idle >= 0)
        part = cut.pop(0)
        delay(1)
        if bernoulli(0.2):
            raw.append(part)
for i in range(2):
    spawn(cutter)
    spawn(checker)
{})",
                                 supply));
  }
}

TEST(NoDeadlock, WhenADispatcherAndItsWorkersAreDone) {
  ExpectNoDeadlock(R"(
jobs = Store()
ready = Store()
inbox = [Store(1) for i in range(3)]
def worker(i):
    while True:
        ready.put(i)
        job = inbox[i].get()
        delay(1)
        if bernoulli(0.2):
            jobs.put(job)
def dispatcher():
    while True:
        job = jobs.get()
        inbox[ready.get()].put(job)
for i in range(3):
    spawn(worker, i)
    jobs.put(i)
spawn(dispatcher))");
}

TEST(NoDeadlock, WhenAProducerIsBlockedAfterDemandCloses) {
  ExpectNoDeadlock(R"(
cards = Container(initial=4)
shelf = Store(2)
orders = Store()
def producer():
    while True:
        cards.get(1)
        delay(1)
        shelf.put(1)
def picker():
    while True:
        orders.get()
        shelf.get()
        cards.put(1)
def customer():
    orders.put(1)
spawn(producer)
spawn(picker)
arrivals(customer, rate=0.5, until=20))");
}

TEST(NoDeadlock, WhenStockHasRunOut) {
  ExpectNoDeadlock(R"(
stock = 3
line = []
counter = Resource(2)
no_cars = Container()
def buyer(i):
    global stock
    line.append(i)
    with counter.seize():
        wait_until(lambda: line[0] == i and stock > 0)
        line.pop(0)
        stock -= 1
def driver():
    no_cars.get(1)
    delay(1)
    no_cars.put(1)
for i in range(10):
    spawn(buyer, i)
    spawn(driver))");
}

TEST(NoDeadlock, WhenTooFewAreLeftToFillABatch) {
  ExpectNoDeadlock(R"(
waiting = 0
trips = 0
def rider(time):
    global waiting, trips
    delay(time)
    waiting += 1
    trip = trips
    wait_until(lambda: waiting >= 4 or trips > trip)
    if trips == trip:
        trips += 1
        waiting = 0
for i in range(10):
    spawn(rider, i))");
}

TEST(NoDeadlock, InALongQueueOrAtADeskOffShift) {
  for (const std::string_view doctors :
       {"1", "Schedule([(0, 1), (20, 0)])", "Schedule([(0, 1), (20, 0)], period=500)"}) {
    ExpectNoDeadlock(fmt::format(R"(
bed = Resource(3)
doctor = Resource({})
def patient():
    with bed.seize():
        doctor.use(2)
arrivals(patient, rate=5))",
                                 doctors));
  }
}

TEST(NoDeadlock, WhileAProcessThatCanHelpStillWorks) {
  ExpectNoDeadlock(R"(
pallets = Container(initial=3)
def job(work):
    pallets.get(1)
    delay(work)
    pallets.get(1)
    pallets.put(2)
def slow():
    pallets.get(1)
    delay(1000)
    pallets.put(1)
spawn(slow)
spawn(job, 1)
spawn(job, 1))");
}

}  // namespace
}  // namespace manyrun

#include "bench/calibrate/cases.h"

#include <algorithm>
#include <cmath>

namespace manyrun::calibration {
namespace {

constexpr char kRareEvent[] = R"(
@output
def value():
    return bernoulli(0.001)
)";

constexpr char kLongTail[] = R"(
@output
def value():
    return lognormal(mu=0, sigma=1.5)
)";

// Common random numbers leave a difference of -0.4 nearly always, and 24.6 after a fire.
constexpr char kInsurance[] = R"(
insured = param(1)

@output
def value():
    running = normal(100, 10)
    fire = bernoulli(0.02)
    return running + (0.4 if insured else 25 * fire)
)";

constexpr char kNoisyInsurance[] = R"(
insured = param(1)

@output
def value():
    return normal(100, 10) + (0.4 if insured else normal(0, 0.5) + 50 * bernoulli(0.02))
)";

// By the Pollaczek-Khinchine formula, the mean wait is 0.5 * (1 + 4) / (2 * 0.5).
constexpr char kLongJobs[] = R"(
desk = Resource(1)

def job():
    desk.use(lognormal(mean=1, sd=2))

arrivals(job, rate=0.5)
)";

constexpr char kBusyQueue[] = R"(
desk = Resource(1)

def job():
    desk.use(exponential(1))

arrivals(job, rate=0.9)
)";

// A day brings 248 customers, who need 0.1 of its 3 * 24 desk hours each.
constexpr char kScheduledRush[] = R"(
desk = Resource(3)

def customer():
    desk.use(exponential(0.1))

arrivals(customer, rate=Schedule([(0, 2), (8, 27), (16, 2)], period=24))
)";

// The same day, with no schedule to give its period away.
constexpr char kCodedRush[] = R"(
desk = Resource(3)

def customer():
    desk.use(exponential(0.1))

def source():
    while True:
        delay(exponential(rate=27))
        if 8 <= now() % 24 < 16 or bernoulli(2 / 27):
            spawn(customer)

spawn(source)
)";

// About 40 observations a day.
constexpr char kServiceLevel[] = R"(
scale = param(1)
took = Tally(quantiles=[0.5, 0.99])

def order():
    took.observe(exponential(scale))

arrivals(order, rate=0.4)
)";

// A busy day has nine times the orders of a quiet one, and they take five times as long. A fifth of
// days are busy, so 9 / 13 of orders come on those.
constexpr char kBusyDays[] = R"(
took = Tally(quantiles=[0.9])
busy = bernoulli(0.2)
for i in range(450 if busy else 50):
    took.observe(uniform(0, 10 if busy else 2))
)";

}  // namespace

std::vector<Case> HardCases() {
  const std::vector<SweepAxis> uninsured = {{"insured", SweepRange{1, 0, -1}}};
  const std::vector<SweepAxis> slower = {{"scale", SweepRange{1, 1.5, 0.5}}};
  const double ln_100 = std::log(100.0);
  return {
      {"rare event", kRareEvent, {}, "value", 0.001},
      {"long tail", kLongTail, {}, "value", std::exp(1.5 * 1.5 / 2)},
      {"rare jump in a difference", kInsurance, {.sweep = uninsured}, "value", 0.1},
      {"queue with long jobs",
       kLongJobs,
       {.until = 2000, .auto_warmup = true},
       "desk.wait.pooled.mean",
       2.5},
      {"busy queue", kBusyQueue, {.until = 5000, .auto_warmup = true}, "job.population.mean", 9},
      {"scheduled rush",
       kScheduledRush,
       {.until = 72, .auto_warmup = true},
       "desk.utilization",
       24.8 / 72},
      {"coded rush",
       kCodedRush,
       {.until = 250, .auto_warmup = true},
       "desk.utilization",
       24.8 / 72},
      {"pooled quantile", kServiceLevel, {.until = 100}, "took.pooled.p99", ln_100},
      {"difference of pooled quantiles",
       kServiceLevel,
       {.until = 100, .sweep = slower},
       "took.pooled.p99",
       ln_100 / 2},
      {"pooled mean of unequal days", kBusyDays, {}, "took.pooled.mean", (9 * 5 + 4 * 1) / 13.0},
      {"pooled quantile of unequal days", kBusyDays, {}, "took.pooled.p90", 10 - 13 / 9.0},
  };
}

Case HardCase(const std::string& name) {
  const std::vector<Case> cases = HardCases();
  return cases.at(std::ranges::find(cases, name, &Case::name) - cases.begin());
}

Case RareJumpUnderNoise() {
  return {.source = kNoisyInsurance,
          .spec = {.sweep = {{"insured", SweepRange{1, 0, -1}}}},
          .figure = "value",
          .truth = 0.6};
}

}  // namespace manyrun::calibration

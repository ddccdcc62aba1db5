// What an experiment does, and says, when its spec leaves things to it.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "bench/calibrate/cases.h"
#include "bench/calibrate/studies.h"
#include "engine/experiment/experiment.h"
#include "tests/engine/experiment/fake_model.h"

namespace manyrun {
namespace {

using testing::HasSubstr;

// A finished experiment, whose figures go by name. They are the last scenario's.
class Finished {
 public:
  Finished(const ExperimentSpec& spec, const std::shared_ptr<const Model>& model, int threads = 2)
      : done_(RunExperiment(spec, model, *NewThreadPool(threads)).value()) {}
  Finished(const ExperimentSpec& spec, const FakeModel::Advance& advance)
      : Finished(spec, std::make_shared<FakeModel>(advance)) {}
  Finished(const ExperimentSpec& spec, std::string_view source)
      : Finished(spec, calibration::CompileModel(source)) {}

  const ExperimentResult& result() const { return done_.result; }
  const ScenarioResult& last() const { return result().scenarios.back(); }
  int64_t count() const { return last().replications; }

  const MetricInfo& Info(std::string_view name) const { return figures()[IndexOf(name)]; }
  const Estimate& Get(std::string_view name) const { return last().estimate(IndexOf(name)); }
  const Appraisal& Of(std::string_view name) const { return last().appraisals[IndexOf(name)]; }
  const Difference& Change(std::string_view name) const {
    return last().differences[IndexOf(name)];
  }

  // Empty if there is none.
  std::string NoteOf(NoteKind kind) const {
    const auto note = std::ranges::find(result().notes, kind, &Note::kind);
    return note == result().notes.end() ? "" : note->message;
  }

 private:
  const Figures& figures() const { return *done_.plan->scenarios.back().figures; }
  size_t IndexOf(std::string_view name) const {
    for (size_t i = 0; i < figures().size(); ++i) {
      if (figures()[i].name == name) return i;
    }
    throw std::out_of_range(std::string(name));
  }

  CompletedExperiment done_;
};

std::vector<SweepAxis> Over(const std::string& parameter, double first, double second) {
  return {{parameter, std::vector<ParameterValue>{first, second}}};
}

// A replication that counts this many steps, and whose outputs are as `x` gives and uniform.
FakeModel::Advance Costing(uint64_t steps, const std::function<double(FakeRun&)>& x) {
  return [=](FakeRun& run) {
    run.outcome.steps = steps;
    return run.Report(x(run), 10 + run.Uniform(run.a + 1));
  };
}

double Steady(FakeRun& run) { return 10 + run.Uniform(run.a + 7); }

TEST(DefaultCount, IsWhatTheBudgetBuysWithinItsBounds) {
  // The budget is 1.5e8 steps, and rounds are of 10 up to 320.
  EXPECT_EQ(Finished({}, Costing(1'500'000, Steady)).count(), 100);
  EXPECT_EQ(Finished({.sweep = Over("a", 0, 1)}, Costing(750'000, Steady)).count(), 100);
  EXPECT_EQ(Finished({}, Costing(1'000'000'000, Steady)).count(), 30);
  EXPECT_EQ(Finished({}, Costing(0, Steady)).count(), 10'000);
}

TEST(DefaultCount, GoesOnWithinTheLargerBudgetWhileAFigureIsInDoubt) {
  const auto never = [](FakeRun&) { return 0; };
  EXPECT_EQ(Finished({}, Costing(6'000'000, never)).count(), 200);
  EXPECT_EQ(Finished({}, Costing(0, never)).count(), 100'000);
  // One in 1,000 has a squared skewness of 1,000, and so needs 25,000. It looks at each doubling.
  const auto rare = [](FakeRun& run) { return run.replication % 1000 == 0; };
  EXPECT_NEAR(Finished({}, Costing(0, rare)).count(), 40'000, 500);
  const auto offset = [](FakeRun& run) { return run.a + run.Uniform(); };
  EXPECT_EQ(Finished({.sweep = Over("a", 0, 1)}, Costing(3'000'000, offset)).count(), 200);
}

TEST(DefaultCount, DoublesOnlyOnceForAnObjectsZeroBesideTheModelsOwnFigures) {
  const std::string no_wait =
      "desk = Resource(2)\ndef job():\n    desk.use(uniform(1, 2))\nspawn(job)\n";
  EXPECT_EQ(Finished({}, no_wait).count(), 100'000);
  EXPECT_NEAR(Finished({}, no_wait + "@output\ndef x():\n    return random()\n").count(), 20'000,
              250);
}

TEST(DefaultCount, CountsTheWorkOfLoopsAndGivesTheFiguresOfThatFixedCount) {
  const auto model = calibration::CompileModel(R"(
@output
def total():
    x = random()
    for i in range(300000):
        x = x + 1
    return x
)");
  const Finished chosen({}, model, 3);
  EXPECT_GE(chosen.count(), 50);
  EXPECT_LE(chosen.count(), 500);
  EXPECT_EQ(calibration::Transcribe(chosen.result()),
            calibration::Transcribe(Finished({.replications = chosen.count()}, model, 1).result()));
}

constexpr char kTwoDesks[] = R"(
clerks = param(5)
patient = Resource(clerks)
hasty = Resource(50, preempt="resume")
hall = Resource(inf)
unused = Counter()
fires = Counter()

def customer():
    hall.use(1)
    patient.use(exponential(1))
    hasty.use(1, timeout=5)
    if bernoulli(1e-12):
        fires.add()

def passer_by():
    pass

arrivals(customer, rate=1)
arrivals(passer_by, rate=1)

@output
def wages():
    return 20 * clerks

@output
def damage():
    return 100 * metric("fires")
)";

TEST(NeverSeen, GetsABoundUnlessItCannotHappen) {
  const Finished done({.until = 20, .sweep = Over("clerks", 5, 6), .replications = 100}, kTwoDesks);
  for (const char* name :
       {"fires", "damage", "hasty.timed_out", "hasty.preempted", "hasty.wait.mean"}) {
    EXPECT_NEAR(done.Of(name).chance_bound, 1 - std::pow(0.05, 0.01), 1e-12) << name;
  }
  for (const char* name : {"unused", "patient.timed_out", "patient.preempted", "hall.wait.mean",
                           "passer_by.time.mean"}) {
    EXPECT_EQ(done.Get(name).max, 0) << name;
    EXPECT_TRUE(std::isnan(done.Of(name).chance_bound)) << name;
    EXPECT_EQ(done.Of(name).doubt, Doubt::kNone) << name;
  }
  EXPECT_THAT(done.NoteOf(NoteKind::kNeverSeen), HasSubstr("under 3% a replication"));
  EXPECT_TRUE(done.Change("wages").is_real());
  EXPECT_TRUE(done.Change("patient.capacity.mean").is_real());
}

TEST(NeverSeen, AllowsForAVariableThatIsGivenAnotherResource) {
  const Finished done({.until = 5, .replications = 2}, R"(
a = Resource(9)
b = Resource(9)
chosen = a
def job():
    global chosen
    chosen.use(0.1, timeout=1)
    chosen = b
arrivals(job, rate=1)
)");
  EXPECT_FALSE(done.Info("b.timed_out").is_fixed);
}

TEST(Differences, AreNotRealWhileARareJumpCouldReverseThem) {
  const auto with_fires = [](int64_t count, int64_t fires) {
    return Finished({.sweep = Over("a", 0, 1), .replications = count}, [=](FakeRun& run) {
      return run.Report(100 * run.Uniform() + (run.a == 0                ? 0.4
                                               : run.replication < fires ? 25
                                                                         : 0));
    });
  };
  const Finished none = with_fires(30, 0);
  EXPECT_NEAR(none.Change("x").mean, -0.4, 1e-9);
  EXPECT_EQ(none.Change("x").doubt, Doubt::kUnvaried);
  EXPECT_FALSE(none.Change("x").is_real());
  EXPECT_THAT(none.NoteOf(NoteKind::kDoubtfulDifference), HasSubstr("rare jump"));
  // -0.35 ± 0.10, on the strength of one fire.
  EXPECT_EQ(with_fires(500, 1).Change("x").doubt, Doubt::kSkewed);
  EXPECT_FALSE(with_fires(500, 1).Change("x").is_real());
  EXPECT_TRUE(with_fires(5000, 30).Change("x").is_real());
}

TEST(Differences, ThatHardlyVaryAreInDoubtLikeConstants) {
  const Finished done({.sweep = Over("a", 0, 1), .replications = 30}, [](FakeRun& run) {
    return run.Report(100 * run.Uniform() + run.a * (0.4 + 0.1 * run.Uniform(1)));
  });
  EXPECT_EQ(done.Change("x").doubt, Doubt::kUnvaried);
  EXPECT_EQ(done.Of("y").doubt, Doubt::kUnvaried);
}

TEST(Differences, OfMereRoundingAreZero) {
  const Finished done({.sweep = Over("a", 0, 1), .replications = 2000}, [](FakeRun& run) {
    const double x = 1 + run.Uniform();
    return run.Report(run.a == 0 ? x : std::nextafter(x, 9));
  });
  EXPECT_EQ(done.Change("x").mean, 0);
  EXPECT_FALSE(done.Change("x").is_real());
}

TEST(Pooled, FiguresMatchTheoryAndLeadWhereTheyMatter) {
  const calibration::Case days = calibration::HardCase("pooled mean of unequal days");
  const Finished done({.replications = 2000}, days.source);
  EXPECT_NEAR(done.Get("took.mean").mean, 0.8 * 1 + 0.2 * 5, 2 * done.Get("took.mean").half_width);
  for (const char* name : {"pooled mean of unequal days", "pooled quantile of unequal days"}) {
    const calibration::Case test = calibration::HardCase(name);
    EXPECT_NEAR(done.Get(test.figure).mean, test.truth, 2 * done.Get(test.figure).half_width);
    EXPECT_LT(done.Get(test.figure).half_width, test.truth / 20);
    EXPECT_EQ(done.Of(test.figure).prominence, Prominence::kLeading);
  }
  EXPECT_EQ(done.Of("took.p90").prominence, Prominence::kRedundant);

  const Finished even({.until = 100, .replications = 200},
                      calibration::HardCase("pooled quantile").source);
  EXPECT_EQ(even.Of("took.pooled.mean").prominence, Prominence::kRedundant);
}

TEST(Pooled, MeansOfWaitsAndTimesWeighEachCustomer) {
  // A day has one customer, who does not wait, or three, who wait 0, 1 and 2.
  const Finished done({.replications = 50}, R"(
desk = Resource(1)
def customer():
    desk.use(1)
for i in range(choice([1, 3])):
    spawn(customer)
)");
  const double busy_share = done.Get("desk.wait.mean").mean;
  const double wait = 3 * busy_share / (1 + 2 * busy_share);
  EXPECT_NEAR(done.Get("desk.wait.pooled.mean").mean, wait, 1e-12);
  EXPECT_NEAR(done.Get("customer.time.pooled.mean").mean, wait + 1, 1e-12);
}

TEST(Pooled, QuantilesOfAModelWithoutChanceAreExact) {
  const Finished done({.replications = 50},
                      "t = Tally(quantiles=[0.99])\nfor i in range(1000):\n    t.observe(i + 1)\n");
  EXPECT_EQ(done.Get("t.pooled.p99").mean, 990);
  EXPECT_EQ(done.Get("t.pooled.p99").half_width, 0);
}

TEST(Pooled, QuantilesCoverValuesThatDriftWithinOneBucket) {
  const Finished done({.until = 1000, .replications = 100}, R"(
size = Tally(quantiles=[0.5])
def part():
    size.observe(100 + 0.0002 * now() + normal(0, 0.01))
arrivals(part, rate=2)
)");
  EXPECT_NEAR(done.Get("size.pooled.p50").mean, 100.1, 2 * done.Get("size.pooled.p50").half_width);
  EXPECT_LT(done.Get("size.pooled.p50").half_width, 0.04);
}

TEST(Pooled, FiguresCanBeNamedByPrecisionAndSelect) {
  const calibration::Case test = calibration::HardCase("difference of pooled quantiles");
  ExperimentSpec spec = test.spec;
  spec.precision = {.metrics = {test.figure}, .relative = 0.03};
  const Finished done(spec, test.source);
  EXPECT_LE(done.Get(test.figure).half_width, 0.03 * done.Get(test.figure).mean);
  EXPECT_LT(done.count(), 5000);
  EXPECT_NEAR(done.Change(test.figure).mean, test.truth, 2 * done.Change(test.figure).half_width);

  spec.precision.reset();
  spec.select = {.maximize = test.figure, .tolerance = 1};
  const auto selected =
      RunExperiment(spec, calibration::CompileModel(test.source), *NewThreadPool(1));
  ASSERT_TRUE(selected.ok());
  EXPECT_EQ(selected->result.selection.value_or(Selection()).winner, 1);  // It is the slower.
}

TEST(AutoWarmup, LeavesWholePeriods) {
  for (const char* name : {"scheduled rush", "coded rush"}) {
    for (const double until : {72, 100, 300}) {
      const Finished done({.until = until, .auto_warmup = true, .replications = 2},
                          calibration::HardCase(name).source);
      EXPECT_EQ(std::fmod(until - done.result().warmup, 24), 0) << name << " " << until;
      EXPECT_GE(done.result().warmup, 24) << name << " " << until;
      EXPECT_EQ(done.NoteOf(NoteKind::kNoSteadyState), "") << name << " " << until;
    }
  }
  const Finished unrepeated({.until = 38, .auto_warmup = true, .replications = 2},
                            calibration::HardCase("coded rush").source);
  EXPECT_NE(unrepeated.NoteOf(NoteKind::kNoSteadyState), "");
  const Finished one_day({.until = 24, .auto_warmup = true, .replications = 2},
                         calibration::HardCase("scheduled rush").source);
  EXPECT_EQ(one_day.result().warmup, 0);
  EXPECT_THAT(one_day.NoteOf(NoteKind::kPartialPeriod), HasSubstr("repeats every 24"));
}

constexpr char kImpatientCallers[] = R"(
agents = param(1)
line = Resource(agents)
def caller():
    try:
        line.use(exponential(5), timeout=0.5)
    except Timeout:
        pass
arrivals(caller, rate=2)
)";

TEST(Unserved, LeadAndAreNotedWhereTheyBearOnADifferenceOrAVerdict) {
  const Finished compared({.until = 100, .sweep = Over("agents", 14, 1), .replications = 30},
                          kImpatientCallers);
  EXPECT_EQ(compared.Of("line.timed_out").prominence, Prominence::kLeading);
  EXPECT_EQ(compared.Of("line.preempted").prominence, Prominence::kOrdinary);
  EXPECT_THAT(compared.NoteOf(NoteKind::kUnserved), HasSubstr("see 'line.timed_out'"));

  ExperimentSpec spec{.until = 100, .sweep = Over("agents", 14, 1)};
  spec.select = {.minimize = "caller.time.mean", .tolerance = 0.5};
  EXPECT_THAT(Finished(spec, kImpatientCallers).NoteOf(NoteKind::kUnserved),
              HasSubstr("'agents=1', which won"));
  spec.select = {.minimize = "line.timed_out", .tolerance = 5};
  EXPECT_THAT(Finished(spec, kImpatientCallers).NoteOf(NoteKind::kUnserved),
              testing::Not(HasSubstr("timed out")));
}

TEST(Unserved, AreNotedBetweenScenariosWithDifferentResources) {
  const Finished done({.until = 100, .sweep = Over("small", 0, 1), .replications = 30}, R"(
small = param(0)
if small:
    kiosk = Resource(1)
    line = kiosk
else:
    hall = Resource(20)
    line = hall
def caller():
    try:
        line.use(exponential(5), timeout=0.5)
    except Timeout:
        pass
arrivals(caller, rate=2)
)");
  EXPECT_THAT(done.NoteOf(NoteKind::kUnserved), HasSubstr("see 'kiosk.timed_out'"));
}

TEST(Growth, TellsAStoreThatIsEmptiedDailyFromOneThatIsNot) {
  const auto grows = [](double load) {
    return !Finished({.until = 239.9, .parameters = {{"load", load}}, .replications = 200}, R"(
load = param(0)
dock = Store()
def parcel():
    dock.put(1)
def van():
    while True:
        delay(24)
        for i in range(min(load, dock.size)):
            dock.get()
arrivals(parcel, rate=2)
spawn(van)
)")
                .NoteOf(NoteKind::kGrowingQueue)
                .empty();
  };
  EXPECT_FALSE(grows(1000));
  EXPECT_TRUE(grows(35));
}

TEST(Growth, IsNotedWhereLargeRequestsLeaveUnitsIdle) {
  // Only one request fits at a time, so the load is 1.05 at a utilisation of two thirds.
  const Finished done({.until = 4800, .replications = 100}, R"(
crew = Resource(3)
def job():
    crew.use(exponential(1), amount=2)
arrivals(job, rate=Schedule([(0, 1.3), (12, 0.8)], period=24))
)");
  EXPECT_THAT(done.NoteOf(NoteKind::kGrowingQueue), HasSubstr("'crew' was still growing"));
}

TEST(Growth, IsNotedAtASlightOverloadButNotAtTheEndOfANight) {
  const auto grows = [](double until, uint64_t seed, const std::string& capacity,
                        const std::string& rate) {
    return !Finished({.until = until, .seed = seed, .replications = 30},
                     "desk = Resource(" + capacity +
                         ")\ndef job():\n    desk.use(exponential(1))\n" +
                         "arrivals(job, rate=" + rate + ")\n")
                .NoteOf(NoteKind::kGrowingQueue)
                .empty();
  };
  int noted = 0;
  for (uint64_t seed = 1; seed <= 10; ++seed) noted += grows(1000, seed, "1", "1.02");
  EXPECT_GE(noted, 8);
  const std::string by_day = "Schedule([(0, 10), (16, 0)], period=24)";
  for (const double until : {24, 72, 480}) EXPECT_FALSE(grows(until, 1, by_day, "4")) << until;
  EXPECT_TRUE(grows(480, 1, by_day, "7.5"));
  EXPECT_FALSE(grows(88, 1, "10", "Schedule([(0, 2), (12, 20), (16, 2)], period=24)"));
}

TEST(Select, DropsAPlainLoserWhateverTheTolerance) {
  const Finished done(
      {.sweep = Over("a", 0, 1), .select = SelectSpec{"x", "", 1e-4}},
      [](FakeRun& run) { return run.Report(run.a * 10 + 30 * run.a * (run.Uniform() - 0.5)); });
  EXPECT_EQ(done.result().selection->winner, 0);
  EXPECT_LE(done.count(), 300);
}

}  // namespace
}  // namespace manyrun

// A stored experiment is carried on by adding replications to those that it has. These tests pin
// what it would add. Statistics, notes and stopping rules are worked out again from the stored
// rows, so they are free to change.

#include <gtest/gtest.h>

#include <atomic>
#include <bit>
#include <cmath>
#include <map>
#include <regex>
#include <span>
#include <string>
#include <vector>

#include "engine/experiment/executor.h"
#include "engine/experiment/plan/experiment_plan.h"
#include "engine/language/compiler.h"
#include "engine/model/script/script_model.h"
#include "engine/random/site_key.h"
#include "tests/engine/fingerprint/references.h"

namespace manyrun {
namespace {

// A model may gain other metrics and series without stranding what is stored.
bool IsPinned(const MetricInfo& info) {
  static const std::regex kSuffixes(
      R"(|\.(count|mean|sd|min|max|final|p[0-9.e-]+|(wait|queue|time)\.(mean|max)|queue\.final|)"
      R"((busy|capacity|population)\.mean|utilization|overtime|granted|timed_out|preempted|)"
      R"(started|finished|unfinished|queue|population))");
  const std::string suffix = info.name.substr(info.owner.size());
  const bool is_stock =
      info.source == MetricSource::kStore || info.source == MetricSource::kContainer;
  return std::regex_match(suffix, kSuffixes) && !(is_stock && suffix.starts_with(".queue"));
}

class OutcomeHash {
 public:
  // Of the first replications of each scenario.
  void AddExperiment(const std::shared_ptr<const Program>& program, const ExperimentSpec& spec) {
    const std::atomic<bool> cancelled = false;
    const auto plan = MakePlan(spec, NewScriptModel(program), *NewThreadPool(1), cancelled);
    ASSERT_TRUE(plan.ok()) << plan.status();
    const std::unique_ptr<Replicator> replicator = (*plan)->model->NewReplicator();
    for (const Scenario& scenario : (*plan)->scenarios) {
      for (uint64_t replication = 0; replication < 4; ++replication) {
        replicator->Start(*scenario.model, (*plan)->settings, replication, nullptr);
        Progress progress = Progress::kPaused;
        while (progress == Progress::kPaused) progress = replicator->Advance(cancelled);
        ASSERT_EQ(progress, Progress::kFinished) << replicator->error().message;
        AddOutcome(*scenario.model, replicator->outcome());
      }
    }
  }

  uint64_t value() const { return hash_; }

 private:
  void AddBits(uint64_t bits) { hash_ = MixBits(hash_ + bits); }
  void AddNumber(double number) {
    AddBits(std::isnan(number) ? 1 : std::bit_cast<uint64_t>(number));
  }

  void AddOutcome(const BoundModel& model, const Outcome& outcome) {
    AddBits(static_cast<uint64_t>(outcome.stop_reason));
    AddNumber(outcome.end_time);
    AddBits(outcome.events);
    AddByName(*model.metrics, outcome.metrics);
    const size_t series = model.series->size();
    for (size_t first = 0; first < outcome.series.size(); first += series) {
      AddByName(*model.series, std::span(outcome.series).subspan(first, series));
    }
  }

  void AddByName(std::span<const MetricInfo> infos, std::span<const double> values) {
    std::map<std::string, double> by_name;
    for (size_t i = 0; i < infos.size(); ++i) {
      if (IsPinned(infos[i])) by_name.emplace(infos[i].name, values[i]);
    }
    for (const auto& [name, value] : by_name) {
      for (const char letter : name) AddBits(static_cast<unsigned char>(letter));
      AddNumber(value);
    }
  }

  uint64_t hash_ = 0;
};

constexpr const char* kAdvice =
    "Outcomes have changed, so a stored experiment could mix two behaviours. If that is meant, "
    "see engine/model/fingerprint.h. The hash is now ";

TEST(Outcomes, OfTheReferenceModelsArePinned) {
  for (const Reference& reference : LoadReferences()) {
    SCOPED_TRACE(reference.path);
    const double until = reference.until;
    OutcomeHash hash;
    hash.AddExperiment(reference.program, {.until = until});
    hash.AddExperiment(reference.program, {.until = until, .max_events = 50, .seed = 2});
    hash.AddExperiment(reference.program, {.until = until,
                                           .warmup = until / 4,
                                           .seed = 3,
                                           .antithetic = true,
                                           .series_every = until / 3.5});
    EXPECT_EQ(hash.value(), reference.outcomes) << kAdvice << std::hex << hash.value();
  }
}

// Stored rows know their scenario only by its number.
TEST(Outcomes, OfEachKindOfDesignArePinned) {
  const Compilation compiled = Compile(R"(
a = param(1)
b = param(2)
c = param(3)
d = param(4)
e = param(5)
levels = [Level(x) for x in [a, b, c, d, e]]
)");
  OutcomeHash hash;
  hash.AddExperiment(compiled.program, {.until = 1,
                                        .scenarios = {{"first", {}}, {"second", {{"a", 7.0}}}},
                                        .sweep = {{"b", SweepRange{0.1, 0.7, 0.2}},
                                                  {"c", std::vector<ParameterValue>{9.0, 8.0}}},
                                        .sample = SampleSpec{5, {{"d", 1, 5}, {"e", -1, 0.3}}}});
  EXPECT_EQ(hash.value(), 0xbe81daf4ddde67d8) << kAdvice << std::hex << hash.value();
}

}  // namespace
}  // namespace manyrun

// Prints the figures of docs/statistics.md, and exits 1 if one misses its target.
//
//   calibrate [EXPERIMENTS [default|fixed|precision|controls|joint|select|common|threads]]

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/numbers.h"
#include "bench/calibrate/control_cases.h"
#include "bench/calibrate/studies.h"

namespace manyrun::calibration {
namespace {

constexpr double kLeastCoverage = 93.5;

constexpr std::pair<std::string_view, Output> kOutputs[] = {
    {"normal", kNormal}, {"narrow normal", kNarrowNormal}, {"skewed", kSkewed}, {"rare", kRare}};

class Sheet {
 public:
  void Show(const std::string& what, double figure) { Print(what, figure, ""); }
  void AtLeast(const std::string& what, double figure, double target) {
    Judge(what, figure, figure >= target, fmt::format("at least {}", target));
  }
  void AtMost(const std::string& what, double figure, double target) {
    Judge(what, figure, figure <= target, fmt::format("at most {}", target));
  }

  bool empty() const { return lines_ == 0; }
  bool all_met() const { return all_met_; }

 private:
  void Judge(const std::string& what, double figure, bool met, const std::string& target) {
    all_met_ = all_met_ && met;
    Print(what, figure, met ? target : target + ": MISSED");
  }
  void Print(const std::string& what, double figure, const std::string& target) {
    ++lines_;
    fmt::print("{:<70}{:>8.2f}  {}\n", what, figure, target);
    std::fflush(stdout);
  }

  int lines_ = 0;
  bool all_met_ = true;
};

void DefaultCounts(const Studies& studies, Sheet& sheet) {
  constexpr double kLeastOfFewer = 90;  // There are a tenth as many experiments.
  for (const Case& test : HardCases()) {
    const Coverage coverage = studies.Cover(test);
    sheet.AtLeast("default count, " + test.name + ": % covered", 100 * coverage.covered,
                  kLeastOfFewer);
    sheet.Show("default count, " + test.name + ": replications", coverage.mean_replications);
  }
}

void FixedCounts(const Studies& studies, Sheet& sheet) {
  const auto enough = [&](const std::string& what, const Coverage& coverage) {
    sheet.AtLeast(what + ": % covered", 100 * coverage.covered, kLeastCoverage);
    sheet.Show(what + ": % with a note", 100 * coverage.noted);
  };
  enough("normal, 30 replications", studies.FixedCount(kNormal, 30));
  enough("skewed, 400 replications", studies.FixedCount(kSkewed, 400));
  enough("rare, 5000 replications", studies.FixedCount(kRare, 5000));
  enough("skewed, 400 antithetic", studies.FixedCount(kSkewed, 400, true));
  // So few events make coverage jump about with the count. The binomial gives 93.8% for this one.
  sheet.Show("rare, 5000 antithetic: % covered",
             100 * studies.FixedCount(kRare, 5000, true).covered);

  const auto too_few = [&](const std::string& what, const Coverage& coverage) {
    sheet.Show(what + ": % covered", 100 * coverage.covered);
    sheet.Show(what + ": % with a note", 100 * coverage.noted);
    sheet.AtLeast(what + ": % covered or with a note", 100 * coverage.covered_or_noted,
                  kLeastCoverage);
  };
  too_few("skewed, 30 replications", studies.FixedCount(kSkewed, 30));
  too_few("rare, 30 replications", studies.FixedCount(kRare, 30));
  too_few("rare, 300 replications", studies.FixedCount(kRare, 300));

  const auto with_count = [&](const std::string& name, int64_t replications) {
    Case test = HardCase(name);
    test.spec.replications = replications;
    return studies.Cover(test);
  };
  for (const int count : {30, 300}) {
    sheet.AtMost(fmt::format("rare jump in a difference, {} replications: % wrong sign", count),
                 100 * with_count("rare jump in a difference", count).wrong_sign, 2.5);
  }
  for (const std::string name : {"pooled quantile", "pooled mean of unequal days"}) {
    too_few(name + ", 30 replications", with_count(name, 30));
  }
}

void Precision(const Studies& studies, Sheet& sheet) {
  for (const auto& [name, output] : kOutputs) {
    const Coverage coverage = studies.Precision(output, 0.1);
    sheet.AtLeast(fmt::format("precision 10%, {}: % covered", name), 100 * coverage.covered,
                  kLeastCoverage);
    sheet.AtMost(fmt::format("precision 10%, {}: replications over theory's", name),
                 coverage.mean_replications / TheoreticalCount(output, 0.1), 2);
  }
  // A loose target tempts it to stop before it has seen the tail.
  for (const auto& [name, relative] : {std::pair<std::string, double>{"long tail", 0.2},
                                       {"pooled quantile", 0.02},
                                       {"pooled mean of unequal days", 0.05}}) {
    Case test = HardCase(name);
    test.spec.precision = {.metrics = {test.figure}, .relative = relative};
    const Coverage coverage = studies.Cover(test);
    const std::string what = fmt::format("precision {}%, {}", 100 * relative, name);
    sheet.AtLeast(what + ": % covered", 100 * coverage.covered, kLeastCoverage - 1);
    sheet.Show(what + ": replications", coverage.mean_replications);
  }
}

void Joint(const Studies& studies, Sheet& sheet) {
  sheet.AtLeast("ten scenarios: % with all differences covered", 100 * studies.JointCoverage(),
                kLeastCoverage);
}

void Select(const Studies& studies, Sheet& sheet) {
  const auto right = [&](std::string_view name, const Output& output, int scenarios,
                         double tolerance) {
    sheet.AtLeast(
        fmt::format("select, {}, {} scenarios, tolerance {}: % right", name, scenarios, tolerance),
        100 * studies.Select(output, scenarios, tolerance, 0).correct, 95);
  };
  for (const int scenarios : {2, 10}) {
    for (const double tolerance : {1.0, 0.5, 0.25}) right("skewed", kSkewed, scenarios, tolerance);
  }
  for (const int scenarios : {2, 10, 40}) right("normal", kNormal, scenarios, 0.5);
  for (const int scenarios : {2, 5}) right("rare", kRare, scenarios, 0.01);
  // The best leads by far more than the tolerance, so the sequential t test decides.
  const SelectionRate plain = studies.Select(kNormal, 10, 1e-4, 0.3, /*lead=*/0.3);
  sheet.AtLeast("select, 10 scenarios, tiny tolerance: % right", 100 * plain.correct, 95);
  sheet.Show("select, 10 scenarios, tiny tolerance: replications", plain.mean_replications);
  sheet.AtLeast("select, rare jump under noise: % right",
                100 * studies.SelectFirst(RareJumpUnderNoise(), 0.5).correct, 95);

  constexpr double kTolerance = 0.25;
  const SelectionRate spread = studies.Select(kNormal, 100, kTolerance, kTolerance);
  sheet.AtLeast("select, 100 spread out: % right", 100 * spread.correct, 95);
  sheet.AtMost("select, 100 spread out: replications over equal allocation's",
               spread.mean_replications / EqualAllocationCount(kNormal, 100, kTolerance), 0.2);
}

// Where the plain interval itself falls short, the controls must not make it materially worse.
void Controls(const Studies& studies, Sheet& sheet) {
  const auto compare = [&](const std::string& what, Case test) {
    const Coverage plain = studies.Cover(test);
    test.spec.controls = true;
    const Coverage controlled = studies.Cover(test);
    const std::string label = fmt::format("{}, {}: ", test.name, what);
    sheet.Show(label + "% covered without controls", 100 * plain.covered);
    sheet.AtLeast(label + "% covered", 100 * controlled.covered,
                  std::min(kLeastCoverage, std::floor(100 * plain.covered - 1)));
    if (test.spec.precision) {
      sheet.AtLeast(label + "replications cut by",
                    plain.mean_replications / controlled.mean_replications, 0.95);
    } else {
      sheet.AtLeast(label + "squared error cut by",
                    plain.mean_squared_error / controlled.mean_squared_error, 0.9);
    }
    return plain.mean_half_width;
  };
  for (Case test : ControlCases()) {
    double half_width = 0;
    for (const int count : {30, 100, 400, 2000}) {
      test.spec.replications = count;
      half_width = compare(std::to_string(count), test);
    }
    test.spec.replications.reset();
    test.spec.precision = {.metrics = {test.figure}, .absolute = half_width};
    if (test.spec.scenarios.empty()) compare("precision", test);
  }
}

void CommonNumbers(const Studies& studies, Sheet& sheet) {
  sheet.AtLeast("common random numbers: variance cut by", studies.VarianceReduction(), 5);
}

void Threads(const Studies& studies, Sheet& sheet) {
  sheet.AtLeast("1, 2 and 8 threads: % identical", 100 * studies.Reproducibility(), 100);
}

int Main(int argc, char** argv) {
  int experiments = 2000;
  Sheet sheet;
  if (argc == 1 || (argc <= 3 && absl::SimpleAtoi(argv[1], &experiments) && experiments > 1)) {
    const std::unique_ptr<Executor> pool = NewThreadPool();
    for (const auto& [name, study] :
         {std::pair<std::string_view, void (*)(const Studies&, Sheet&)>{"default", DefaultCounts},
          {"fixed", FixedCounts},
          {"precision", Precision},
          {"controls", Controls},
          {"joint", Joint},
          {"select", Select},
          {"common", CommonNumbers},
          {"threads", Threads}}) {
      // An experiment with the default count takes a quarter of a second or more.
      const int share = name == "default" ? std::max(experiments / 10, 2) : experiments;
      if (argc < 3 || name == argv[2]) study(Studies(*pool, share), sheet);
    }
  }
  if (!sheet.empty()) return sheet.all_met() ? 0 : 1;
  fmt::print(stderr,
             "usage: calibrate [EXPERIMENTS "
             "[default|fixed|precision|controls|joint|select|common|threads]]\n");
  return 2;
}

}  // namespace
}  // namespace manyrun::calibration

int main(int argc, char** argv) { return manyrun::calibration::Main(argc, argv); }

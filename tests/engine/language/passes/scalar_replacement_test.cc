#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/language/compiler.h"
#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

constexpr char kJobType[] = "@record\nclass Job:\n    x: float\n    y: float = 7\n";

bool BuildsRecords(const std::string& model) {
  const Compilation compiled = Compile(model);
  EXPECT_TRUE(compiled.errors.empty()) << model;
  return compiled.program != nullptr &&
         std::ranges::any_of(compiled.program->code, [](const Instruction& instruction) {
           return instruction.opcode == Opcode::kNewCell && instruction.c >= kFirstRecordShape;
         });
}

void ExpectRecords(bool are_built, const std::string& functions, const char* log) {
  const std::string model = absl::StrCat(kJobType, functions, "\nspawn(main)");
  SCOPED_TRACE(model);
  EXPECT_EQ(BuildsRecords(model), are_built);
  RunModel(model).ExpectLog(log);
}

TEST(ScalarReplacement, SparesRecordsThatNothingShares) {
  ExpectRecords(false, R"(
def main():
    job = Job(1)
    job = Job(job.y, job.x)
    job.x, job.y = job.y, job.x + 1
    job.y += 2
    print(job.x, job.y))",
                "0 1 10");
  ExpectRecords(false, R"(
def make(x):
    if x > 1:
        return Job(x, y=x)
    return Job(-x)
def total(first, job, last=100):
    return first + job.x + job.y + last
def serve(job):
    job.x += 1
    print(total(job=job, first=10))
def main():
    job = make(2)
    spawn(serve, job)
    spawn(serve, Job(y=uniform(1, 1), x=5))
    spawn(serve, make(1)))",
                "0 115 | 0 117 | 0 117");
}

TEST(ScalarReplacement, KeepsTheOrderOfArguments) {
  RunModel(absl::StrCat(kJobType, R"(
n = 0
def tick():
    global n
    n += 1
    return n
def make():
    return Job(y=tick(), x=tick())
def show(before, job, after):
    print(before, job.x, job.y, after)
def main():
    show(n, make(), n)
    show(job=make(), after=n, before=n)
spawn(main))"))
      .ExpectLog("0 0 2 1 2 | 0 4 4 3 4");
}

TEST(ScalarReplacement, LeavesThoseWhoseCopiesWouldDiffer) {
  ExpectRecords(true, R"(
def bump(job):
    job.x += 1
def main():
    job = other = Job(1)
    if now() == 0: other = job
    else: other = Job(5)
    bump(other)
    print(job.x))",
                "0 2");
  ExpectRecords(true, R"(
def show(job):
    print(job.x)
def main():
    job = Job(1)
    spawn(show, job)
    job.x = 2)",
                "0 2");
  ExpectRecords(true, R"(
def bump(job):
    job.x += 1
    print(job.x)
def main():
    job = Job(1)
    for i in range(2):
        spawn(bump, job))",
                "0 2 | 0 3");
}

TEST(ScalarReplacement, DoesNotFillTheStack) {
  std::string model = absl::StrCat(kJobType, "def main():\n");
  for (int i = 0; i < 20'000; ++i) absl::StrAppend(&model, " job", i, " = Job(now(), now())\n");
  for (int i = 0; i < 20'000; ++i) absl::StrAppend(&model, " delay(job", i, ".x + job", i, ".y)\n");
  EXPECT_EQ(Compile(model).errors.size(), 0);
}

// In a statement, F is a later function. KEEP uses the records whole, or does nothing.
std::string ModelThatPassesRecords(std::mt19937& random) {
  const std::vector<std::string> all = {
      "a = Job(tick(), p.x)",
      "a = Job(y=tick(), x=tick())",
      "a = make(a.y)",
      "p = Job(a.x)",
      "a = p",
      "p.x = tick()",
      "a.y += p.x",
      "a.x, a.y = a.y, tick()",
      "F(a)",
      "F(p)",
      "F(Job(tick(), tick()))",
      "F(make(1))",
      "total = add(a, tick(), p)\n    print(total)",
      "spawn(F, a)",
      "spawn(F, p)",
      "spawn(F, make(a.x))",
      "if a.x % 2: show(ticks, make(0), ticks)",
      "show(3, n=ticks, job=make(0))",
      "spawn(F, Job(a.y))",
      "b = Job(tick())\n    spawn(F, b)",
      "b = make(2)\n    for i in range(2): spawn(F, b)",
      "arrivals(F, Job(3), rate=1, until=now() + 2)",
      "delay(1)",
  };
  std::vector<std::string> chosen;
  std::ranges::sample(all, std::back_inserter(chosen), 5, random);
  std::string model = absl::StrCat(kJobType, R"(
ticks = 0
def tick():
    global ticks
    ticks += 1
    return ticks
def make(x):
    return Job(x + tick())
def add(one, n, other):
    return one.x + n * other.y
def show(m, job, n):
    print(m, job.x, n)
def f3(p: Job):
    print(p.x, p.y)
    KEEP(p)
)");
  for (int f = 2; f >= 0; --f) {
    absl::StrAppend(&model, "def f", f, "(p: Job):\n    a = Job(tick())\n");
    for (int i = 0; i < 4; ++i) {
      const std::string later = absl::StrCat("f", f + 1 + random() % (3 - f));
      absl::StrAppend(&model, "    ",
                      absl::StrReplaceAll(chosen[random() % chosen.size()], {{"F", later}}), "\n");
    }
    absl::StrAppend(&model, "    print(a.x, a.y, p.x, p.y)\n    KEEP(a)\n    KEEP(p)\n");
  }
  return model + "spawn(f0, Job(1))\n";
}

TEST(ScalarReplacement, ChangesNoResult) {
  constexpr int kModels = 300;
  std::mt19937 random(1);
  int wholly_split = 0;
  for (int i = 0; i < kModels; ++i) {
    const std::string model = ModelThatPassesRecords(random);
    const std::string free = absl::StrReplaceAll(model, {{"KEEP(a)", "pass"}, {"KEEP(p)", "pass"}});
    const std::string kept =
        absl::StrReplaceAll(model, {{"KEEP(a)", "assert a == a"}, {"KEEP(p)", "assert p == p"}});
    ASSERT_TRUE(BuildsRecords(kept));
    wholly_split += BuildsRecords(free) ? 0 : 1;
    const std::vector<std::string> log = RunModel(kept).Log();
    ASSERT_FALSE(log.empty()) << kept;
    ASSERT_EQ(RunModel(free).Log(), log) << free;
  }
  EXPECT_GT(wholly_split, kModels / 10);
}

}  // namespace
}  // namespace manyrun

// What the language shares with Python means what it means there. Results are worked out by hand.

#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

using Printed = std::vector<std::pair<std::string, std::string>>;

// Each pair is the arguments of a `print`, and what it writes.
void ExpectPrinted(const Printed& cases, const std::string& set_up = "") {
  for (const auto& [arguments, text] : cases) {
    SCOPED_TRACE(arguments);
    RunModel(set_up + "\nprint(" + arguments + ")").ExpectLog("0 " + text);
  }
}

TEST(Python, Numbers) {
  ExpectPrinted({
      {"1_000, 0x1F, 0o17, 0b11, 1e3, .5, 5., 2E-1, 00, True + True",
       "1000 31 15 3 1000 0.5 5 0.2 0 2"},
      {"2 + 3 * 4 - 6 / 4, -2 ** 2, 2 ** -1, 2 ** 3 ** 2, 10 - 3 - 2", "12.5 -4 0.5 512 5"},
      {"7 // 2, -7 // 2, 7 % -2, -7 % 2, 7.5 % 2", "3 -4 -1 1 1.5"},
      {"round(0.5), round(1.5), round(2.5), round(2.675, 2), round(1250, -2)", "0 2 2 2.67 1200"},
      {"floor(-1.5), ceil(-1.5), int(-1.5), abs(-3), sqrt(16)", "-2 -1 -1 3 4"},
      {"exp(0), log(1), round(log(81, 3), 9), sin(0), cos(pi), inf > 1e308", "1 0 4 0 -1 1"},
  });
}

TEST(Python, TheLeastAndGreatestOfAListMayStandAnywhere) {
  RunModel(R"(
for size in range(1, 7):
    for place in range(size):
        items = [5] * size
        items[place] = 4
        assert min(items) == 4
        items[place] = 6
        assert max(items) == 6
        items[place] = inf - inf
        assert min(items) != min(items) and max(items) != max(items)
print(max(items + [1]) < 2, min([3, 2, 7]), max([x for x in range(0)], default=-1)))")
      .ExpectLog("0 0 2 -1");
  RunModel("items = [1]\nitems.pop()\nx = min(items)").ExpectError(3, "has no items");
}

TEST(Python, NamedConstantsAreAsTheirNumbers) {
  const std::string constants = "LOW, HIGH = 1, 3\nSPAN = HIGH - LOW\nSPAN: float\nn = 1\nn += 1\n";
  ExpectPrinted({{"[LOW, HIGH][SPAN - 1], -SPAN / 4, (LOW, n)[LOW], n * HIGH", "3 -0.5 2 6"}},
                constants);
  RunModel(constants + "for i in range(2):\n items = [LOW, HIGH]\n items[0] += 1\n print(items)")
      .ExpectLog("0 [2, 3] | 0 [2, 3]");
  RunModel(constants + "x = HIGH / (SPAN - 2)").ExpectError(6, "division by zero");
  RunModel("def f():\n return LATE\nx = f()\nLATE = 1").ExpectError(2, "before it has been given");
  RunModel("if random() > 1:\n NEVER = 1\nx = NEVER").ExpectError(3, "before it has been given");
}

TEST(Python, RangesAreExactOrRefused) {
  ExpectPrinted({
      {"any(i > 2 for i in range(10 ** 30)), 5 in range(10 ** 30)", "1 1"},
      {"[i - 2 ** 53 for i in range(2 ** 53 - 2, 2 ** 53)]", "[-2, -1]"},
  });
  RunModel("for i in range(2 ** 53, 2 ** 53 + 4): pass").ExpectError(1, "within 2 ** 53");
}

TEST(Python, OnlyWholeNumbersAreInARange) {
  ExpectPrinted({
      {"0.1 * 3 * 10 in range(-10, 10), 1e-300 in range(-5, 5), -5e-324 in range(0, 9, 2)",
       "0 0 0"},
      {"-1 - 2 ** -52 in range(-11, 99, 10), -1 in range(-11, 99, 10), 3.5 not in range(9)",
       "0 1 1"},
      {"[2 ** 53 - i in range(-2 ** 53, 2 ** 53, 2) for i in range(4)]", "[0, 0, 1, 0]"},
  });
}

TEST(Python, WholePowersAreTheNearestNumber) {
  ExpectPrinted({
      {"10 ** -5 == 1e-5, 10 ** 23 == 1e23, (-10) ** -7 == -1e-7, 100 ** -2.5 == 1e-5", "1 1 1 1"},
      {"1.1 ** 3, 0.9 ** 20, 7 ** -1 == 1 / 7", "1.3310000000000004 0.12157665459056935 1"},
  });
}

TEST(Python, BuiltinsTakeTheirArgumentsInOrderAndThenRunGenerators) {
  const std::string next = "n = 0\ndef next():\n global n\n n += 1\n return n\nx = ";
  for (const auto& [call, result] : Printed{
           {"list(enumerate(start=n, iterable=[next()]))", "[(0, 1)]"},
           {"list(enumerate([next()], start=n))", "[(1, 1)]"},
           {"sum(start=n, iterable=[next(), next()])", "3"},
           {"sum((next() for i in range(2)), n)", "3"},
           {"sorted((next() for i in range(2)), reverse=n)", "[1, 2]"},
           {"sorted((n + i for i in range(2)), reverse=next())", "[2, 1]"},
           {"sorted((i for i in range(next(), 3)), reverse=n)", "[2, 1]"},
           {"max((next() for i in range(2)), default=next())", "3"},
           {"choice((n + i for i in range(2)), weights=[0, next()])", "2"},
           {"choice((next() for i in range(2)), (n * i for i in range(2)))", "2"},
       }) {
    SCOPED_TRACE(call);
    RunModel(next + call + "\nprint(x)").ExpectLog("0 " + result);
  }
}

TEST(Python, Formats) {
  ExpectPrinted({
      {"f'{1234:010,} {1234:08,} {-1234.5:012_.2f} {12:0=7,} {12:0>7,}'",
       "00,001,234 0,001,234 -0_001_234.50 000,012 0000012"},
      {"f'{inf:06,} {1e20:d} {1.5:012,.1e}'", "000inf 100000000000000000000 00,001.5e+00"},
      {"f'{123.456:.3} {99.96:.3} {9.996:.3} {0.5:.0} {12.5:.3}'", "1.23e+02 1e+02 10.0 0.5 12.5"},
  });
}

TEST(Python, DeadCodeMayHoldAnything) {
  constexpr const char* kWaysToBeDead[] = {
      "if OFF:", "while OFF:", "if OFF and r.busy:", "if not OFF: pass\n else:",
      "if not OFF: return print(1)\n if r.busy:"};
  constexpr const char* kLoops[] = {"for i in range(3):", "for i in [1, 2]:", "while r.busy:",
                                    "for i in zip(range(2), range(3)):"};
  constexpr const char* kHandlers[] = {"try: r.use(1, timeout=2)\n   except Timeout: pass",
                                       "try: r.use(1, timeout=2)\n   finally: pass",
                                       "with r.seize(): r.use(1, timeout=2)", "retry()"};
  for (const char* dead : kWaysToBeDead) {
    for (const char* loop : kLoops) {
      for (const char* handler : kHandlers) {
        const std::string job =
            std::string("def job():\n ") + dead + "\n  " + loop + "\n   " + handler;
        SCOPED_TRACE(job);
        RunModel(
            "OFF = False\nr = Resource(2)\n"
            "def retry():\n try: r.use(1, timeout=2)\n except Timeout: pass\n" +
            job + "\n  print(2)\n print(1)\nspawn(job)")
            .ExpectLog("0 1");
      }
    }
  }
}

TEST(Python, TuplesDecideByTheirFirstDifference) {
  ExpectPrinted(
      {
          {"min(range(4), key=lambda i: (x[i], -i)), max(range(4), key=lambda i: (x[i], 0))",
           "3 0"},
          {"min((v, [i]) for i, v in enumerate(x)), max(zip(x, range(4)))", "(1, [1]) (2, 2)"},
          {"min((nan, 1), (2, 3))[1], min((2, 3), (nan, 1))[1], min(1, nan, key=abs)", "1 3 1"},
      },
      "x = [2, 1, 2, 1]; nan = inf - inf");
}

TEST(Python, AnUndefinedKeyThatDecidesMakesAnOutputUndefined) {
  const auto output = [](const std::string& result) {
    return RunModel("t = Tally()\n@output\ndef o():\n u = metric('t.mean')\n return " +
                    result)["o"];
  };
  for (const char* result :
       {"max([1, 2, 3], key=lambda i: u if i == 2 else i)", "min(1, u, key=lambda x: x)",
        "min(u, 1, key=lambda x: [x])", "min((u, 1), (2, 3))[1]"}) {
    EXPECT_TRUE(std::isnan(output(result))) << result;
  }
  EXPECT_EQ(output("min((2, u), (1, u))[0]"), 1);
}

TEST(Python, ComparisonsAndTruth) {
  ExpectPrinted(
      {
          {"1 < 2 < 3, 1 < 3 < 2, 2 == 2 != 3, 3 >= 3 > 3", "1 0 1 0"},
          {"0 or 5, 3 or 5, 0 and 5, 3 and 5, [] or [2], not [], not (0,)", "5 3 0 5 [2] 1 0"},
          {"(1, 5) < (2, 0), (1, 5) <= (1, 4), [1] < [1, 0], [[2]] > [[1, 9]]", "1 0 1 1"},
          {"2 in [1, 2], 2 not in (1, 2), (1, 2) in [(1, 2)], 1 < 2 in [2] == [2]", "1 0 1 1"},
          {"[x for x in (-1, 0, 3, 4, 4.5, 6, 9) if x in range(0, 9, 3)]", "[0, 3, 6]"},
          {"5 in range(5, 0, -2), 0 in range(4, 0, -2), inf in range(3)", "1 0 0"},
          {"nan < 1, not nan >= 1, nan == nan, nan != nan, 1 if nan else 2", "0 1 0 1 1"},
      },
      "nan = inf - inf");
}

TEST(Python, ListsTuplesAndComprehensions) {
  ExpectPrinted(
      {
          {"x[0], x[-1], len(x), x + [0], [0] * 2, 2 * [1], x * -1",
           "3 2 3 [3, 1, 2, 0] [0, 0] [1, 1] []"},
          {"(1,) + (x, 2), (1, x)[-1], (4, 5)[x[1]], (), x.index(2)",
           "(1, [3, 1, 2], 2) [3, 1, 2] 5 () 2"},
          {"[(a, b) for a in range(3) if a for b in range(a)]", "[(1, 0), (2, 0), (2, 1)]"},
          {"[x for x in x], [[x for x in range(x)] for x in x if x < 3], x",
           "[3, 1, 2] [[0], [0, 1]] [3, 1, 2]"},
          {"list(range(5, 0, -2)), list(enumerate(x, 1)), list((1, 2))",
           "[5, 3, 1] [(1, 3), (2, 1), (3, 2)] [1, 2]"},
          {"list(zip(range(9), enumerate(x), (7, 8)))", "[(0, (0, 3), 7), (1, (1, 1), 8)]"},
          {"sum(x), sum(x, 10), sum(a * a for a in x), sum([])", "6 16 14 0"},
          {"min(x), max(4, 9, 2), max(x, key=lambda a: -a), min([], default=7)", "1 9 1 7"},
          {"min(-2, 2, key=abs), max(-2, 2, key=abs), max(zip(x, range(3)))", "-2 -2 (3, 0)"},
          {"sorted(x), sorted(x, key=lambda a: a % 2, reverse=True)", "[1, 2, 3] [3, 1, 2]"},
          {"any([0, 2]), any([]), all([]), all([[1], []]), any(1 / a for a in (1, 0))",
           "1 0 1 0 1"},
      },
      "x = [3, 1, 2]");
}

TEST(Python, Strings) {
  ExpectPrinted(
      {
          {R"("hi" if x > 9 else "mid" if x else "lo", f"<{'a' if x else 'b'}>")", "mid <a>"},
          {R"("a" 'b', 1, "c", sep="-")", "ab-1-c"},
          {R"(f"{x} {x * 2} {x:.2f} {x:>6}|{1234567:,} {0.256:.1%} {{x}}")",
           "2.5 5 2.50    2.5|1,234,567 25.6% {x}"},
          {R"(f"{x=} {x + 1 = :.0f} {x != 2} {[x][0]!r}")", "x=2.5 x + 1 = 4 1 2.5"},
          {R"("\x41\u00e9\101\"\\", r"\n", '''it's''')", R"(AéA"\ \n it's)"},
      },
      "x = 2.5");
}

TEST(Python, Records) {
  ExpectPrinted(
      {
          {"a, Job(due=1, size=2).due", "Job(size=1, due=6, by=None) 1"},
          {"a == Job(1), a is Job(1), a is b, a != Job(1, 0), a == None", "1 0 1 1 0"},
          {"a.by is None, not a.by, (a.by or me()) == me(), 1 if a else 2", "1 1 1 1"},
      },
      R"(
base = 3
@record
class Job:
    size: float
    due: int = 2 * base
    by: Process | None = None
base = 100
a = b = Job(1))");
}

TEST(Python, ListsAreSharedAndLiteralsAreNew) {
  RunModel(R"(
def fresh():
    items = [1, 2]
    items.append(3)
    return items
a = fresh()
b = a
b += [4]
b *= 2
a.remove(4); a.insert(-1, 9); a[0] = a.pop() + a.pop(1)
print(a, fresh())
rows = [[0]] * 2
rows[0][0] = 1
a.clear()
print(rows, b))")
      .ExpectLog("0 [6, 3, 1, 2, 3, 9] [1, 2, 3] | 0 [[1], [1]] []");
}

TEST(Python, Assignment) {
  RunModel(R"(
def f():
    a, b = 1, 2
    a, b = b, a + b
    (c, d), [e] = (a, b), [a * b]
    x = [0, 1]
    x[1], x[0] = x
    i = x[i] = 0
    print(a, b, c, d, e, x)
    a = 0 or a
    b = [b + k for k in range(2)][1]
    c **= 3; c //= 3; e %= 4; d /= 2
    print(a, b, c, d, e)
f())")
      .ExpectLog("0 2 3 2 3 6 [0, 0] | 0 2 4 2 1.5 2");
}

TEST(Python, Loops) {
  RunModel(R"(
def f():
    for i in range(3):
        if i == 5: break
        i += 10
    else: print(i)
    while i:
        i -= 1
        if i % 2: continue
        if i == 8: break
    else: print(-1)
    for a, b in zip([1, 2, 3], [4, 5]): pass
    x = [1]
    for item in x:
        if item < 3: x.append(item + 1)
    print(i, a, b, x)
f())")
      .ExpectLog("0 12 | 0 8 2 5 [1, 2, 3]");
}

TEST(Python, ArgumentsAndDefaults) {
  RunModel(R"(
n = 1
def f(a, b=n, seen=[]):
    seen.append(a - b)
    return seen
def process(a, b=7): print(a, b)
n = 5
f(3)
x = f(b=1, a=10)
print(x)
spawn(process, b=2, a=1)
spawn(process, 3))")
      .ExpectLog("0 [2, 9] | 0 1 2 | 0 3 7");
}

TEST(Python, GlobalsAreReadInTheOrderOfTheText) {
  RunModel(R"(
n = 0
def next():
    global n
    n += 1
    return n
def pair(a, b): return a, b
def pause():
    delay(2)
    return 0
def reader():
    x = n + next(), pair(b=n, a=next()), n < next(), max(n, -next())
    y = n + pause()
    print(x, y, n)
def writer():
    delay(1)
    next()
spawn(reader)
spawn(writer))")
      .ExpectLog("2 (1, (2, 1), 1, 3) 4 5");
}

TEST(Python, EveryWayOutPassesThroughFinallyAndWith) {
  RunModel(R"(
r = Resource(3)
never = Signal()
def leave(how):
    for i in range(2):
        try:
            with r.seize(), r.seize(how % 2 + 1):
                try:
                    if how == 0: break
                    if how == 1: continue
                    if how == 2: return i + 10
                    never.wait(timeout=1)
                finally:
                    i = r.busy
        finally:
            print(how, i, r.busy)
    return -1
def main():
    for how in range(4):
        try:
            result = leave(how)
        except Timeout:
            result = -2
        print(result)
spawn(main))")
      .ExpectLog("0 0 2 0 | 0 -1 | 0 1 3 0 | 0 1 3 0 | 0 -1 | 0 2 2 0 | 0 10 | 1 3 3 0 | 1 -2");
}

TEST(Python, HandlersChooseReraiseAndSwallow) {
  RunModel(R"(
never = Signal()
def swallow():
    try: never.wait(timeout=1)
    finally: return 7
def main():
    x = swallow()
    try:
        try: x = never.wait(timeout=1)
        except (Interrupt, Preempted): print(1)
        except: print(2); raise
        else: print(3)
    except Timeout: print(4, x)
    try: delay(10)
    except Timeout: print(5)
    except Interrupt as e: print(e.cause, e.remaining)
    try: delay(1)
    except Interrupt: print(6)
    else: print(7)
def interrupter(p):
    delay(5)
    p.interrupt(42)
spawn(interrupter, spawn(main)))")
      .ExpectLog("2 2 | 2 4 7 | 5 42 7 | 6 7");
}

TEST(Python, WithReleasesWhatItTookThoughTheVariablesChange) {
  RunModel(R"(
a = Resource(2)
b = Resource(2)
def f(r, n):
    with r.seize(n) as waited:
        r, n = b, 1
    with seize_any([b, a]) as r:
        r = a
    print(waited, a.busy, b.busy)
spawn(f, a, 2))")
      .ExpectLog("0 0 0 0");
}

TEST(Python, AStoreActsAsACollection) {
  RunModel(R"(
s = Store()
print(not s)
s.put(5); s.put(7, priority=-1)
print(not s, len(s), list(s), 5 in s, 6 in s, max(s), sorted(s)))")
      .ExpectLog("0 1 | 0 0 2 [7, 5] 1 0 7 [5, 7]");
}

TEST(Python, ErrorsAreNeverSilent) {
  RunModel("def f(c):\n  if c: x = 1\n  return x\nf(1)\nf(0)").ExpectError(3, "`x` is used before");
  RunModel("def f(): return x\nf()\nx = 1").ExpectError(1, "`x` is used before");
  RunModel("x = None\nx.release()").ExpectError(2, "None");
  RunModel("x = []\ny = min(x)").ExpectError(2, "no items");
  RunModel("x = 1 / 0").ExpectError(1, "zero");
  RunModel("a, b = [1, 2, 3]").ExpectError(1, "3");
  RunModel("x = 2\nassert x < 2, f'x is {x}'").ExpectError(2, "assertion failed: x is 2");
  RunModel(R"(
r = Resource(1)
def f(total): total[0] += r.use(1) + 1
total = [0]
spawn(f, total)
spawn(f, total))")
      .ExpectError(2, "would be lost");
}

}  // namespace
}  // namespace manyrun

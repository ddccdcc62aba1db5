// Each faulty model has a § where its one error should point.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/language/compiler.h"

namespace manyrun {
namespace {

struct Fault {
  std::string_view model;
  std::string_view message;  // A part of it.
  std::string_view hint;
};

void ExpectRefused(std::span<const Fault> faults) {
  for (const Fault& fault : faults) {
    SCOPED_TRACE(fault.model);
    const std::string_view mark = "§";
    const std::string_view before = fault.model.substr(0, fault.model.find(mark));
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    const Compilation compilation =
        Compile(std::string(fault.model).erase(before.size(), mark.size()));
    EXPECT_EQ(compilation.program, nullptr);
    if (compilation.errors.empty()) continue;
    const Diagnostic& error = compilation.errors[0];
    EXPECT_EQ(compilation.errors.size(), 1) << compilation.errors.back().message;
    EXPECT_EQ(error.span.line, 1 + std::ranges::count(before, '\n'));
    EXPECT_EQ(error.span.column,
              1 + std::ranges::count_if(line, [](char c) { return (c & 0xC0) != 0x80; }));
    EXPECT_NE(error.message.find(fault.message), std::string::npos) << error.message;
    EXPECT_NE(error.hint.find(fault.hint), std::string::npos) << error.hint;
  }
}

TEST(Diagnostics, Characters) {
  constexpr Fault kFaults[] = {
      {"print(§“hi”)", "no meaning", "straight quotes"},
      {"größe = 3 §− 1", "no meaning", "`-`"},
      {"x =§\u00A01", "U+00A0", "plain space"},
      {"x = 1\n# caf§\xE9\n", "not UTF-8", "UTF-8"},
      {"§\xFF\xFEx", "UTF-16", "UTF-8"},
      {"delay(§5min)", "not a number", "no unit"},
      {"x = §007", "not a number", "leading zero"},
      {"x = §1__0", "not a number"},
      {"print(§\"hi)\nx = 1", "never closed", "\""},
      {"x = max§(1, 2\ndef f():\n  pass", "never closed", "`)`"},
      {"x = [1, 2§)", "does not match"},
      {"x = 1§)", "closes nothing"},
      {"x = 1 + §\\ \n", "continues a line"},
      {"if 1:\n    x = 1\n  §y = 2", "matches no block", "line it up"},
      {"if 1:\n\tx = 1\n        §y = 2", "tabs and spaces", "spaces only"},
      {"x = 1\n  §y = 2", "indented", "line it up"},
      {"x = 1\nprint(f\"{x:§q}\")", "not a format", ".2f"},
      {"print(f\"a {1 +§} b\")", "expected a value"},
      {"print(f\"é {§zork}\")", "`zork` is not defined"},
      {"print(f\"{§1\")", "never closed", "{{"},
  };
  ExpectRefused(kFaults);
}

TEST(Diagnostics, Syntax) {
  constexpr Fault kFaults[] = {
      {"x = 1\nif x §= 1:\n  y = 2\nelse:\n  y = 3\nz = y", "expected `:`", "`==`"},
      {"def f()§\n  pass\nspawn(f)", "expected `:`"},
      {"def f()§:\nx = 1", "indented block", "pass"},
      {"x = 1\n§match x:\n  case 1:\n    pass", "no `match`", "`elif`"},
      {"§whlie True:\n  pass", "not a keyword", "`while`"},
      {"if 1:\n  pass\n§esle:\n  pass", "not a keyword", "`else`"},
      {"if 1:\n  pass\n§elseif 2:\n  pass", "not a keyword", "`elif`"},
      {"if 1:\n  pass\nelse §if 2:\n  pass", "else if", "`elif`"},
      {"try:\n  pass\n§catch Timeout:\n  pass", "not a keyword", "`except`"},
      {"§try:\n  pass\nx = 1", "no `except`"},
      {"x = 1 §adn 2", "not a keyword", "`and`"},
      {"x = 1 §&& 2", "no `&&`", "`and`"},
      {"x = 2\ny = §x ^ 3", "not a power", "`**`"},
      {"x = §!1", "no `!`", "`not`"},
      {"x = 1\nx+§+", "no `++`", "+= 1"},
      {"§// note", "expected a value", "`#`"},
      {"§lambda = 3", "keyword"},
      {"def f(§class): pass", "keyword", "class_"},
      {"print §\"hi\"", "end of the line", "print(...)"},
      {"§f(1) = 2", "cannot be assigned"},
      {"x = max(key=abs, §[1])", "cannot follow"},
      {"x = sum(§i for i in [1], 2)", "own parentheses"},
      {"def f(a=1, §b): pass", "without a default"},
      {"def f(a, §a): pass", "already a parameter"},
      {"§break", "not inside a loop"},
      {"§return 1", "not inside a function", "@output"},
      {"def f():\n  §raise", "`except` block"},
      {"§else:\n  pass", "no statement to belong to"},
      {"x = 1\n§x == 2", "not used", "`=`"},
      {"assert §(1, \"why\")", "always true", "parentheses"},
  };
  ExpectRefused(kFaults);
}

TEST(Diagnostics, HintsKeepTheMeaning) {
  constexpr Fault kFaults[] = {
      {"x = §np.random.randint(1, 3)", "no `np`", "`randint(low, high - 1)`"},
      {"x = §rng.integers(1, 3)", "no `rng`", "`randint(low, high - 1)`"},
      {"x = §random.randrange(1, 3)", "no `random`", "`randint(low, high - 1)`"},
      {"x = §random.randint(1, 3)", "no `random`", "for NumPy's, write `high - 1`"},
      {"def f(rng): return rng.§randint(1, 3)", "`randint`", "for NumPy's, write `high - 1`"},
      {"from §numpy.random import (seed, randint)", "no module", "`randint(low, high - 1)`"},
      {"from §random import triangular", "no module", "mode in the middle"},
      {"from §random import *", "no module", "mode in the middle"},
      {"x = §np.random.gamma(3)", "no `np`", "`gamma` alone"},
      {"x = §np.random.pareto(3)", "no `np`", "scale=1) - 1"},
      {"x = §np.random.lognormal(0, 1)", "no `np`", "`mean` is `mu`"},
      {"x = §np.random.sample()", "no `np`", "`random()`"},
      {"x = §random.weibullvariate(2, 3)", "no `random`", "scale=alpha, shape=beta"},
      {"x = lognormal(mean=0, §sigma=1)", "`sigma`", "NumPy's `mean`"},
      {"x = gamma(shape=2, §rate=3)", "`rate`", "1 / rate"},
      {"def f(): pass\narrivals(f, §mean=5)", "`mean`", "rate=1 / mean_gap"},
      {"r = §simpy.PreemptiveResource(1)", "no `simpy`", "preempt=\"drop\""},
      {"def f(): §env.exit()", "no `env`", "`return`"},
      {"def f(): §join_all([])", "not defined", "`p.join()` on each process"},
      {"def f(): §join_all([])", "not defined", "each process"},
      {"x = 7 §>> 1", "no `>>`", "x // 2 ** n"},
      {"v = Level()\ndef f():\n  §v = 1", "a new `v`", "v.set(...)"},
  };
  ExpectRefused(kFaults);
}

TEST(Diagnostics, NoNearSpellingIsOfferedForAWordThatMeansSomethingElse) {
  const auto expect_no_guess = [](const std::string& model) {
    const std::vector<Diagnostic> errors = Compile(model).errors;
    ASSERT_FALSE(errors.empty()) << model;
    EXPECT_FALSE(errors[0].hint.starts_with("did you mean")) << model << ": " << errors[0].hint;
  };
  for (const char* name :
       {"acos",       "asin",      "cosh",      "sinh",       "sign",     "exp2",     "expm1",
        "expon",      "log1p",     "isqrt",     "isinf",      "lgamma",   "invgamma", "loguniform",
        "halfnormal", "nbinomial", "genpareto", "zipf",       "triang",   "sort",     "step",
        "Source",     "Sink",      "Router",    "wait_while", "seize_one"}) {
    expect_no_guess(std::string(name) + "(1)");
  }
  for (const char* model :
       {"v = Level()\nv.get()", "v = Level()\nv.reset()", "s = Store()\ns.set(1)",
        "r = Resource(1)\nr.get_capacity()", "r = Resource(1)\nr.resize(2)",
        "r = Resource(1)\nr.unseize()", "def f(): me().interrupted", "x = 1 xor 0", "x = 1 nand 0",
        "x = lognormal(median=1, sd=1)", "rate_in = 1\nx = rate_out", "min_wait = 1\nx = max_wait",
        "stage1 = 1\nx = stage2"}) {
    expect_no_guess(model);
  }
}

TEST(Diagnostics, HabitsFromPythonAndSimPy) {
  constexpr Fault kFaults[] = {
      {"import §random", "no module", "built in"},
      {"def f(env):\n  §yield env.timeout(1)", "no `yield`", "delay(t)"},
      {"def f():\n  §env.timeout(1)", "no `env`", "delay(t)"},
      {"def f(env):\n  env.§timeout(1)", "`timeout`", "delay(t)"},
      {"def f(): pass\n§env.process(f())", "no `env`", "spawn"},
      {"x = §env.now", "no `env`", "now()"},
      {"x = §random.expovariate(2)", "no `random` module", "exponential(rate="},
      {"x = §math.sqrt(2)", "not been imported", "`import math`"},
      {"x = §np.random.normal(0, 1)", "no `np` module", "`normal(mean, sd)`"},
      {"def f():\n  return §self.x", "not defined", "first parameter"},
      {"def f():\n  nonlocal §x", "no function around", "global"},
      {"x = §true", "not defined", "`True`"},
      {"r = Resource(1)\ndef f():\n  with r.§request() as q: pass", "no `request`", "r.seize()"},
      {"r = Resource(1)\ndef f():\n  §r.seize", "is a method", "parentheses"},
      {"r = Resource(1)\ndef f():\n  with §r: pass", "`with` can only", "r.seize()"},
      {"r = Resource(1)\nx = §r.busy()", "not a method", "remove"},
      {"r = Resource(1)\n§r.capacity = 2", "cannot be assigned", "set_capacity"},
      {"def f(x): pass\nspawn(§f(1))", "not a call of it", "spawn(f, arguments"},
      {"x = §now + 1", "this is a function", "parentheses"},
      {"x = 1\ndef f():\n  wait_until(§x > 1)", "must be a function", "lambda:"},
      {"def f():\n  §raise Timeout()", "only pass on", "ValueError"},
      {"try: pass\nexcept §ValueError: pass", "can be caught"},
  };
  ExpectRefused(kFaults);
}

TEST(Diagnostics, NamesAndArguments) {
  constexpr Fault kFaults[] = {
      {"doctor = Resource(1)\ndef f():\n  §docter.use(1)\n  docter.use(2)", "not defined",
       "`doctor`"},
      {"x = §exponentail(1)", "not defined", "`exponential`"},
      {"r = Resource(1)\nr.§sieze()", "a Resource has no `sieze`", "`seize`"},
      {"r = [Resource(1)]\nr.§seize()", "a list of Resources has no", "items[i]"},
      {"r = Resource(1)\nr.seize(§priorty=1)", "no argument called", "`priority`"},
      {"@record\nclass J:\n  size: float\nx = J(1).§sise", "no `sise`", "`size`"},
      {"def unused(r):\n  r.§relaese()", "nothing in this model", "`release`"},
      {"try: pass\nexcept §Timout: pass", "can be caught", "`Timeout`"},
      {"try: pass\nexcept Timeout as e: x = e.§cause", "no `cause`"},
      {"r = Resource(1, preempt=§\"resum\")", "must be \"resume\"", "`resume`"},
      {"x: §flaot = 1", "name of a type", "`float`"},
      {"x = §gamma(2, 3)", "needs keywords", "gamma(shape=, scale=)"},
      {"x = lognormal(mean=1, §sigma=2)", "no argument called", "mu=, sigma="},
      {"x = §uniform(1)", "`high`", "uniform(low, high)"},
      {"x = sqrt(1, §2)", "at most 1 argument"},
      {"def f(a, b): pass\n§f(1)", "`b`", "f(a, b)"},
      {"def f(a): pass\nf(1, §a=2)", "twice"},
      {"def f(): pass\n§arrivals(f)", "`rate`"},
      {"def f(): pass\narrivals(f, §rat=1)", "no argument called", "`rate`"},
      {"def f(a): pass\n§spawn(f)", "`a`"},
      {"delay = 1\n§delay(delay)", "variable of line 1", "hides the built-in"},
      {"def f(): pass\ndef §f(): pass", "also defined on line 1"},
      {"def f(): pass\n§f = Counter()", "cannot be assigned"},
      {"x = §y\ny = 1", "before it is assigned"},
      {"def f():\n  §n += 1", "before it is assigned"},
      {"x = [1 for a in [1] if §b for b in [2]]", "before it is assigned"},
      {"§f()\ndef f(a=[1]): pass", "not worked out until line 2"},
  };
  ExpectRefused(kFaults);
}

TEST(Diagnostics, Types) {
  constexpr Fault kFaults[] = {
      {"x = 1\n§x = [1]", "must be a number, but this is a list of numbers", "one type"},
      {"x = [1, §(1, 2)]", "a tuple (a number, a number)", "one type"},
      {"def f(a):\n  if a: return 1\n  return §[1]", "the result of `f`", "one type"},
      {"def f(): pass\nx = §f() + 1", "`f` returns nothing"},
      {"x = [1]\nx = §x.append(2)", "`append` returns nothing"},
      {"x = []\nx.append(1)\nx.append(§[2])", "must be a number", "one type"},
      {"s = Store()\ndef f():\n  s.get().§size\ndef g(): s.put(1)", "a number has no `size`"},
      {"x = 1 + §[1]", "each side of this `+`"},
      {"x = §[1] * [2]", "cannot combine"},
      {"x = (1, 2)\n§x[0] = 3", "tuple cannot be changed"},
      {"x = (1, 2)[§2]", "no such index"},
      {"x = (1, [2])\nfor y in §x: pass", "must be a number", "mixed types"},
      {"§a, b = 1, 2, 3", "into 2 names"},
      {"for i in §3: pass", "no items", "range(n)"},
      {"x = 1\ny = §x[0]", "cannot be indexed"},
      {"x = §1 is 1", "`is` cannot compare", "=="},
      {"r = Resource(1)\nx = §min([r])", "cannot be put in order", "key="},
      {"x = [1]\ny = x and §1", "whose value is used", "is not None"},
      {"r = Resource(§[1])", "a number or a Schedule"},
      {"s = Schedule(§[1, 2])", "each step", "step="},
      {"_ = [1]\n§_ += 1", "each side of this `+`"},
      {"n = Counter()\nx = §n + 1", "but this is a Counter", "`.add()`"},
      {"v = Level()\nx = v > §3", "must be a Level", "`.value`"},
      {"x = len(§3)", "a list, a tuple, a string"},
      {"§x: list[float] = 1", "must be a list of numbers"},
      {"x = §param({1, 2})", "cannot be a set"},
      {"x = [y for y in zip(§(i for i in [1]), [2])]", "generator", "square brackets"},
      {"@record\nclass J:\n  seen: list = §[]", "would share", "default_factory"},
      {"@output\ndef §o():\n  pass", "returns nothing"},
      {"@output\ndef §o():\n  return [1]", "must be a number", "dict of numbers"},
  };
  ExpectRefused(kFaults);
}

TEST(Diagnostics, ClassesAndFunctionValues) {
  constexpr Fault kFaults[] = {
      {"class A:\n  def __init__(self): self.size = 1\nx = A().§sise", "has no `sise`", "`size`"},
      {"class A:\n  def run(self): pass\nA().§rnu()", "has no `rnu`", "`run`"},
      {"class A:\n  def run(self, n): pass\n§A().run()", "needs a value for `n`", "A.run(n)"},
      {"class A:\n  def idle(self): return 1\nif §A().idle: pass", "is a method", "parentheses"},
      {"class A:\n  def run(self): delay(1)\nspawn(§A().run())", "not a call of it", "x.run"},
      {"class A: pass\na = A()\na.x = 1\n§a.x = 'one'", "must be a number", "one type"},
      {"class A:\n  @property\n  def x(self): return 1\n§A().x = 2", "is a property", "setter"},
      {"class A: pass\nclass B: pass\nclass C(A, §B): pass", "only one base", "attribute"},
      {"class Late(§Exception): pass", "exceptions of its own"},
      {"class A:\n  def §__add__(self, other): pass", "no `__add__`", "plain name"},
      {"class A:\n  def __lt__(self, other): return §random()\na = A()", "any number of times"},
      {"@record\nclass J:\n  size: int\nj = J(1)\nj.§sise = 2", "has no `sise`", "`size`"},
      {"@dataclass(frozen=True)\nclass K:\n  n: int\n§K(1).n = 2", "cannot be changed", "frozen"},
      {"@record\nclass J:\n  n: int\nd = {§J(1): 2}", "cannot be a key", "frozen=True"},
      {"d = {§[1]: 2}", "cannot be a key", "tuple"},
      {"d = {'a': 1}\nx = d[§1]", "must be a string"},
      {"d = {'a': 1, 'b': §'two'}", "must be a number", "dataclass"},
      {"x = [2, 1]\nx = §x.sort()", "`sort` returns nothing"},
      {"x = §'a' + 1", "must be a number", "`str(x)`"},
      {"x = [1, 2]\ny = next(§x)", "cannot step through", "next(iter(x))"},
      {"g = §(i for i in [1])", "generator", "square brackets"},
      {"def f(a=1): pass\nf(*§[1])", "how many arguments", "unpack"},
      {"def f(n):\n  if n: §print(f(n - 1))", "stands in", "line of its own"},
      {"import heapq\nr = Resource(1)\n§heapq.heappush([r], r)", "cannot be put in order"},
      {"def f(§**options): pass", "**"},
      {"class A:\n  def __lt__(self, other): return now() > 3\ndef f(a): wait_until(lambda: §[a] < "
       "[a])\nspawn(f, A())",
       "reads the clock", "timeout="},
      {"x = §getattr(1, 'a')", "not defined", "no reflection"},
  };
  ExpectRefused(kFaults);
}

TEST(Diagnostics, AClashShowsWhereBothTypesCameFrom) {
  const std::vector<Diagnostic> errors = Compile(R"(class Job:
    def __init__(self, due):
        self.due = due
job = Job(5)
text = "soon"
late = text
job.due = late
)")
                                             .errors;
  ASSERT_EQ(errors.size(), 1);
  std::set<int> lines = {errors[0].span.line};
  for (const RelatedPlace& place : errors[0].related) lines.insert(place.span.line);
  EXPECT_EQ(lines, (std::set{3, 4, 5, 6, 7}));
}

TEST(Diagnostics, WhatWouldBeSilentlyWrong) {
  constexpr Fault kFaults[] = {
      {"n = 0\ndef f():\n  §n += 1", "would make a new `n`", "global n"},
      {"n = Counter()\ndef f():\n  §n += 1", "would make a new `n`", "n.add(...)"},
      {"n = 0\nr = Resource(1)\ndef f():\n  global n\n  n += §r.use(1)", "would be lost", "local"},
      {"n = [0]\ndef g():\n  delay(1)\n  return 1\ndef f():\n  n[0] += 2 * §g()", "`g` can block"},
      {"print(1, §random())", "draws a random number", "line of its own"},
      {"x = [1]\nprint(f\"{§x.pop()}\")", "changes a list"},
      {"x = min([1], key=lambda a: §random())", "draws", "beforehand"},
      {"def f():\n  x = [1]\n  wait_until(lambda: §x.pop())", "changes a list"},
      {"n = 0\ndef g():\n  global n\n  n = 1\n  return n\ndef f(): wait_until(§g)", "not its own"},
      {"def f(): wait_until(lambda: §now() > 5)", "changes with the clock", "timeout="},
      {"def g(): return age()\ns = Store()\ndef f(): s.get(where=lambda x: §g() > x)", "clock"},
      {"r = Resource(1)\ndef f(): wait_until(lambda: §r.busy_time > 5)", "clock"},
      {"@output\ndef o():\n  §delay(1)\n  return 1", "can block, but an output"},
      {"t = Tally()\n@output\ndef o():\n  §t.observe(1)\n  return 1", "acts on"},
      {"@output\ndef o(): return 1\nspawn(§o)", "cannot be a process"},
      {"def g(): return §metric(\"n\")\ndef f(): g()\nspawn(f)", "only be used by an `@output`"},
      {"x = §window()", "only be used by an `@output`"},
  };
  ExpectRefused(kFaults);
}

TEST(Diagnostics, ObjectsAndParameters) {
  constexpr Fault kFaults[] = {
      {"r = §[Resource(1)] * 3", "repeat one object", "for i in range(n)"},
      {"r = [Resource(1) for i in range(§randint(1, 3))]", "parameters and constants only"},
      {"n = randint(1, 3)\nm = n + 1\nr = [Tally() for i in range(§m)]", "constants only"},
      {"r = [Tally() for i in range(3) if §bernoulli(0.5)]", "constants only"},
      {"t = Tally(quantiles=[§random()])", "constants only"},
      {"r = Resource(1)\n§r = Resource(2)", "only once"},
      {"r = Resource(1)\nq = Resource(1)\ndef f():\n  global r\n  §r = q", "only once"},
      {"def f():\n  n = §param(1)", "only be declared at top level"},
      {"n = 2 * §param(1)", "assignment of its own"},
      {"n = param(§random())", "must be a constant"},
      {"n = param(1)\n§n += 1", "cannot be changed"},
      {"n = param([[1]])\ndef f(): §n[0].append(2)", "cannot be changed", "list(n)"},
  };
  ExpectRefused(kFaults);
}

TEST(Diagnostics, OnePassFindsErrorsOfEveryStageInTheOrderOfTheText) {
  const Compilation compilation = Compile(
      "def f():\n"
      "  print(random())\n"
      "  x = 1 + [2]\n"
      "  y = zork\n"
      "  z = 1 +\n"
      "  w = z + y + 3€\n");
  std::vector<int> lines;
  lines.reserve(compilation.errors.size());
  for (const Diagnostic& error : compilation.errors) lines.push_back(error.span.line);
  EXPECT_EQ(lines, std::vector({2, 3, 4, 5, 6}));
}

}  // namespace
}  // namespace manyrun

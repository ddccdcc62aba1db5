#include "engine/language/syntax/hints.h"

#include "engine/language/syntax/reporter.h"

namespace manyrun::language {
namespace {

struct HintEntry {
  std::string_view words;  // Separated by spaces.
  std::string_view hint;
};

constexpr HintEntry kCharacters[] = {
    {"“ ” ‘ ’ „ « » ` ´", "use straight quotes: \" or '"},
    {"− – —", "write a minus as `-`"},
    {"× · ∗", "multiply with `*`"},
    {"÷", "divide with `/`"},
    {"≤", "write `<=`"},
    {"≥", "write `>=`"},
    {"≠", "write `!=`"},
    {"∞", "write `inf`"},
    {"² ³", "write a power as `x ** 2`"},
    {"（ ） ， ： ；", "use the plain ASCII character"},
};

constexpr std::string_view kRemoveImport =
    "remove this line: distributions, `sqrt`, `Resource` and the rest are built in";

constexpr HintEntry kForeignSymbols[] = {
    {"yield await", "calls block by themselves: write `delay(t)` or `r.seize()` alone"},
    {"async", "any function may block: write plain `def`"},
    {"&&", "write `and`"},
    {"||", "write `or`"},
    {"!", "write `not`"},
    {"~", "before a condition, write `not`; to invert bits, `-x - 1`"},
    {"<< <<=", "write `x * 2 ** n`"},
    {">> >>=", "write `x // 2 ** n`"},
    {"<>", "write `!=`"},
    {"?", "write `a if condition else b`"},
    {":=", "assign with `=`, on a line of its own"},
};

constexpr std::string_view kExclusiveRandint =
    "write `randint(low, high - 1)`, or `randint(0, n - 1)`: here both ends are included";

constexpr HintEntry kNames[] = {
    {"env simpy Environment",
     "there is no environment to pass around: call `delay`, `spawn` and `now` directly"},
    {"self", "make `self` the first parameter of the method"},
    {"this", "write `self`, and make it the first parameter of the method"},
    {"__name__", "remove the test: the top level runs at the start of every replication"},
    {"true TRUE", "write `True`"},
    {"false FALSE", "write `False`"},
    {"null nil none NULL", "write `None`"},
    {"deque defaultdict OrderedDict", "import it: `from collections import ...`"},
    {"dataclass field", "import it: `from dataclasses import dataclass, field`"},
    {"Enum IntEnum auto", "import it: `from enum import ...`"},
    {"List Dict Set Tuple Optional Callable", "import it: `from typing import ...`"},
    {"heappush heappop heapify", "import it: `from heapq import ...`"},
    {"bisect_left bisect_right insort", "import it: `from bisect import ...`"},
    {"product accumulate chain combinations", "import it: `from itertools import ...`"},
    {"median stdev variance", "import it: `from statistics import ...`"},
    {"tan log10 log2 hypot fabs trunc factorial", "import it: `from math import ...`"},
    {"math heapq bisect itertools statistics collections dataclasses enum typing",
     "import the module first, with `import` and its name"},
    {"collections.Counter", "count in a `defaultdict(int)`"},
    {"itertools.cycle", "index with a count: `items[i % len(items)]`"},
    {"dataclasses.replace dataclasses.asdict dataclasses.astuple", "name the fields one by one"},
    {"enum.StrEnum", "write an `Enum` whose values are strings"},
    {"hash",
     "remove `__hash__`; for a key that is compared by value, write `@dataclass(frozen=True)`"},
    {"id", "compare objects with `is`, or use the object itself as a key"},
    {"NotImplemented", "write `return False`"},
    {"namedtuple NamedTuple collections.namedtuple",
     "write a class with `@dataclass(frozen=True)`"},
    {"frozenset", "as a key, use `tuple(sorted(items))`; elsewhere, a `set`"},
    {"Queue", "use a `Store`, or a `deque` if nothing waits for it"},
    {"getattr setattr hasattr delattr vars dir globals locals eval exec",
     "models have no reflection: name the attribute, or keep the values in a dict"},
    {"type", "test an object's class with `isinstance`"},
    {"bytes bytearray", "use a string, or a list of numbers"},
    {"rint around", "write `round(x)`"},
    {"xrange", "write `range`"},
    {"arange", "write `range` for whole numbers, and else `[start + i * step for i in range(n)]`"},
    {"minimum maximum", "write `min(a, b)` or `max(a, b)`"},
    {"mean average", "write `from statistics import mean`, or observe the values in a `Tally`"},
    {"open input", "a model cannot read files or input: declare its data with `param`"},
    {"exit quit", "end a process with `return`, or the whole replication with `stop()`"},
    {"timeout sleep hold", "let time pass with `delay(t)`"},
    {"wait", "wait for a time with `delay(t)`, or for a condition with `wait_until(lambda: ...)`"},
    {"time", "the clock is `now()`"},
    {"process", "start a process with `spawn(f, arguments...)`"},
    {"run", "remove it: the length of a run is the experiment's `until`"},
    {"seed default_rng", "remove it: the seed belongs to the experiment"},
    {"expovariate", "write `exponential(rate=...)`"},
    {"gauss normalvariate", "write `normal(mean, sd)`"},
    {"randn standard_normal", "write `normal(0, 1)`"},
    {"rand ranf random_sample", "write `random()`, for one number"},
    {"lognormvariate", "write `lognormal(mu=..., sigma=...)`"},
    {"gammavariate", "for `gammavariate(alpha, beta)`, write `gamma(shape=alpha, scale=beta)`"},
    {"weibullvariate",
     "for `weibullvariate(alpha, beta)`, write `weibull(scale=alpha, shape=beta)`"},
    {"paretovariate", "write `pareto(shape=..., scale=1)`"},
    {"betavariate", "write `beta(a, b)`"},
    {"randrange integers", kExclusiveRandint},
    {"choices", "write `choice(values, weights=...)`, which gives one value, not a list"},
    {"shuffle sample", "write `shuffle(items)` or `sample(items, k)`"},
    {"PriorityResource", "every `Resource` has priorities: `r.seize(priority=...)`"},
    {"PreemptiveResource",
     "write `Resource(capacity, preempt=\"drop\")` and catch `Preempted`; with \"resume\", evicted "
     "work carries on by itself"},
    {"FilterStore", "every `Store` can filter: `s.get(where=lambda item: ...)`"},
    {"PriorityStore", "every `Store` has priorities: `s.put(item, priority=...)`"},
    {"event", "write `Event()`"},
    {"any_of AnyOf wait_any", "use `timeout=`, `unless=`, `join_any`, `get_any` or `seize_any`"},
    {"all_of AllOf join_all wait_all", "call `p.join()` on each process in turn"},
};

constexpr HintEntry kModules[] = {
    {"copy", "copy a list, dict or set with `.copy()`, and an object by making a new one"},
    {"functools operator", "write a lambda, or a loop"},
    {"logging", "write `print(...)`, which shows in a trace, or add rows to a `Log()`"},
    {"sys os pathlib csv json argparse",
     "a model cannot reach files or arguments: declare its data with `param`"},
    {"pandas matplotlib", "observe values in a `Tally`, and work on the results after the run"},
    {"queue", "use a `Store`, or a `deque` if nothing waits for it"},
};

constexpr HintEntry kModuleMembers[] = {
    {"now", "write `now()`"},
    {"active_process", "write `me()`"},
};

// Names that mean one thing in a library and another here. `random` and `rng` may be Python's or
// NumPy's, so a hint that names no module must hold for both.
constexpr HintEntry kNamesakes[] = {
    {"numpy.randint scipy.randint", kExclusiveRandint},
    {"randint",
     "write `randint(low, high)`, which includes both ends, as Python's does; for NumPy's, write "
     "`high - 1`"},
    {"triangular", "write `triangular(low, mode, high)`, with the mode in the middle"},
    {"normal", "write `normal(mean, sd)`, with no size: a third argument is a lower bound"},
    {"lognormal",
     "write `lognormal(mu=..., sigma=...)`: NumPy's `mean` is `mu`, the mean of the logarithm"},
    {"scipy.pareto", "write `pareto(shape=b, scale=...)`"},
    {"pareto", "write `pareto(shape=a, scale=1) - 1`: NumPy's starts at 0"},
    {"weibull", "write `weibull(shape=a, scale=1)`"},
    {"scipy.uniform", "write `uniform(loc, loc + scale)`"},
    {"numpy.sample", "write `random()`, for one number"},
};

// For `function(keyword=...)`, as "function.keyword".
constexpr HintEntry kForeignKeywords[] = {
    {"lognormal.sigma",
     "write `lognormal(mu=, sigma=)` for those of the logarithm, as NumPy's `mean` and `sigma` "
     "are; or `lognormal(mean=, sd=)` for the distribution's own"},
    {"exponential.scale", "write `mean=`"},
    {"exponential.lam exponential.lambd", "write `rate=`"},
    {"normal.var normal.variance", "write `sd=sqrt(variance)`"},
    {"gamma.rate weibull.rate", "write `scale=1 / rate`"},
    {"erlang.rate", "write `mean=k / rate`"},
    {"erlang.scale", "write `mean=k * scale`"},
    {"uniform.loc uniform.scale", "write `uniform(loc, loc + scale)`"},
    {"choice.p", "write `weights=`"},
    {"choice.cum_weights", "write `weights=`, with each value's own weight, not a running total"},
    {"arrivals.mean arrivals.gap arrivals.interval arrivals.every",
     "for random gaps, write `rate=1 / mean_gap`; for even ones, loop over `delay` and `spawn`"},
};

constexpr HintEntry kMembers[] = {
    {"request acquire", "write `with r.seize():`, or `r.use(duration)`"},
    {"count", "a Resource has `.busy`, and a Counter `.value`"},
    {"users", "the processes are `.holders`, and the number of units in use is `.busy`"},
    {"queue", "the number waiting is `.queue_length`, and a Resource lists them in `.waiting`"},
    {"items", "loop over the store itself, or read its `.size`"},
    {"is_alive", "write `.alive`"},
    {"succeed trigger",
     "an Event has `.succeed(value)`; a Signal has `.fire(value)`, which wakes only those that are "
     "waiting now"},
    {"format", "write an f-string: `format` works only on a string that is written out"},
    {"encode decode", "models have no bytes: use the string itself"},
    {"__dict__ __class__", "models have no reflection: name the attribute, or use `isinstance`"},
    {"env", "there is no environment to pass around: call `delay`, `spawn` and `now` directly"},
    {"move_to_end", "write `d[key] = d.pop(key)`"},
    {"push", "write `.append(x)`"},
    {"has_key contains", "write `x in items`"},
    {"rvs", "a call such as `uniform(low, high)` draws by itself, and has no `loc` or `scale`"},
    {"length size", "write `len(x)`"},
    {"mean max min sd total utilization value",
     "statistics are read in an `@output`, with `metric(\"name\")`"},
};

bool HasWord(std::string_view words, std::string_view word) {
  while (true) {
    const size_t space = words.find(' ');
    if (words.substr(0, space) == word) return true;
    if (space == words.npos) return false;
    words.remove_prefix(space + 1);
  }
}

std::string_view Find(std::span<const HintEntry> habits, std::string_view word) {
  for (const HintEntry& habit : habits) {
    if (HasWord(habit.words, word)) return habit.hint;
  }
  return "";
}

std::string_view HintForNamesake(std::string_view module, std::string_view name) {
  const std::string_view hint =
      Find(kNamesakes, Text(module == "np" ? "numpy" : module, ".", name));
  return hint.empty() ? Find(kNamesakes, name) : hint;
}

}  // namespace

std::string_view HintForCharacter(std::string_view character) {
  return Find(kCharacters, character);
}
std::string_view HintForSymbol(std::string_view symbol) { return Find(kForeignSymbols, symbol); }
std::string_view HintForName(std::string_view name) { return Find(kNames, name); }
std::string_view HintForModule(std::string_view module) { return Find(kModules, module); }

std::string_view HintForMember(std::string_view name) { return Find(kMembers, name); }

bool IsFamiliarModule(std::string_view module) {
  return HasWord("env simpy random rng np numpy scipy time", module);
}

std::string HintForModuleMember(std::string_view module, std::string_view name,
                                bool is_builtin_function) {
  for (const std::string_view hint :
       {HintForNamesake(module, name), Find(kModuleMembers, name), HintForName(name)}) {
    if (!hint.empty()) return std::string(hint);
  }
  const bool is_built_in = is_builtin_function || HasWord("inf pi", name);
  return is_built_in ? Text("write ", Quote(name), " alone: it is built in") : "";
}

std::string HintForImport(std::string_view module, std::span<const std::string_view> names) {
  std::string hint(kRemoveImport);
  for (const std::string_view name : names) {
    if (name == "*" && HasWord("random numpy scipy", module)) {
      hint += "; but `randint` includes both ends, and `triangular` has its mode in the middle";
    } else if (const std::string_view own = HintForNamesake(module, name); !own.empty()) {
      hint += Text("; for ", Quote(name), ", ", own);
    }
  }
  return hint;
}

std::string_view HintForKeyword(std::string_view function, std::string_view keyword) {
  return Find(kForeignKeywords, Text(function, ".", keyword));
}

}  // namespace manyrun::language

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
    {"import from", kRemoveImport},
    {"del", "remove an item from a list with `items.pop(i)`"},
    {"nonlocal", "share a variable by assigning it at top level and declaring it `global`"},
    {"&&", "write `and`"},
    {"||", "write `or`"},
    {"!", "write `not`"},
    {"&",
     "between conditions, write `and`; for the lowest bit, `x % 2`; to wait for two processes, "
     "`join()` each"},
    {"|",
     "between conditions, write `or`; to wait for the first of several things, use `timeout=`, "
     "`join_any` or `seize_any`"},
    {"~", "before a condition, write `not`; to invert bits, `-x - 1`"},
    {"^", "write a power as `x ** y`; between conditions, `!=` is exclusive or"},
    {"<<", "write `x * 2 ** n`"},
    {">>", "write `x // 2 ** n`"},
    {"<>", "write `!=`"},
    {"?", "write `a if condition else b`"},
    {":=", "assign with `=`, on a line of its own"},
    {"...", "write `pass`"},
    {"{", "for a dict or set, use a list indexed by number, or a `@record` class"},
};

constexpr std::string_view kExclusiveRandint =
    "write `randint(low, high - 1)`, or `randint(0, n - 1)`: here both ends are included";

constexpr HintEntry kNames[] = {
    {"env simpy Environment",
     "there is no environment to pass around: call `delay`, `spawn` and `now` directly"},
    {"self", "there are no methods: write a function that takes the record as an argument"},
    {"__name__", "remove the test: the top level runs at the start of every replication"},
    {"true TRUE", "write `True`"},
    {"false FALSE", "write `False`"},
    {"null nil none NULL", "write `None`"},
    {"dict set defaultdict", "use a list indexed by number, or a `@record` class"},
    {"deque heapq Queue", "use a list, or a `Store`"},
    {"str repr format", "strings are not values: use an f-string in `print`"},
    {"float", "every number is a float already; for infinity, write `inf`"},
    {"bool", "write `1 if x else 0`"},
    {"fabs", "write `abs(x)`"},
    {"trunc", "write `int(x)`"},
    {"rint around", "write `round(x)`"},
    {"xrange", "write `range`"},
    {"arange", "write `range` for whole numbers, and else `[start + i * step for i in range(n)]`"},
    {"minimum maximum", "write `min(a, b)` or `max(a, b)`"},
    {"tuple", "write the items in parentheses: `(a, b)`"},
    {"pow", "write `x ** y`"},
    {"divmod", "write `x // y, x % y`"},
    {"log10", "write `log(x, 10)`, which can be just under a whole number: `round` it if need be"},
    {"log2", "write `log(x, 2)`, which can just miss a whole number: `round` it if need be"},
    {"tan", "write `sin(x) / cos(x)`"},
    {"mean average", "write `sum(x) / len(x)`, or observe the values in a `Tally`"},
    {"reversed", "count down with `range(len(x) - 1, -1, -1)`"},
    {"map filter", "write a list comprehension"},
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
    {"shuffle sample", "take items at random with `items.pop(randint(0, len(items) - 1))`"},
    {"PriorityResource", "every `Resource` has priorities: `r.seize(priority=...)`"},
    {"PreemptiveResource",
     "write `Resource(capacity, preempt=\"drop\")` and catch `Preempted`; with \"resume\", evicted "
     "work carries on by itself"},
    {"FilterStore", "every `Store` can filter: `s.get(where=lambda item: ...)`"},
    {"PriorityStore", "every `Store` has priorities: `s.put(item, priority=...)`"},
    {"Event event",
     "make a `Signal()`, then `wait()` for it and `fire()` it; if it may fire first, set a "
     "variable "
     "and `wait_until` that"},
    {"any_of AnyOf wait_any", "use `timeout=`, `join_any` or `seize_any`"},
    {"seize_all",
     "seize each in turn, in the same order everywhere: `with a.seize(), b.seize():`; to take none "
     "until all are free, first `wait_until(lambda: a.free and b.free)`"},
    {"all_of AllOf join_all wait_all", "call `p.join()` on each process in turn"},
};

constexpr HintEntry kModuleMembers[] = {
    {"now", "write `now()`"},
    {"active_process", "write `me()`"},
    {"e", "write `exp(1)`"},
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
    {"math.gamma", "there is no gamma function: `gamma` here draws a random number"},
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
    {"count",
     "a Resource has `.busy`; a metric is read in an `@output`; count items with `sum(x == y for x "
     "in items)`"},
    {"users", "the number of units in use is `.busy`"},
    {"queue", "the number waiting is `.queue_length`"},
    {"items", "loop over the store itself, or read its `.size`"},
    {"is_alive", "write `.alive`"},
    {"succeed trigger", "write `.fire(value)`, which wakes only those that are waiting now"},
    {"sort", "write `items = sorted(items)`; other names for the old list will not see the change"},
    {"reverse", "make a new list: `items = [items[-1 - i] for i in range(len(items))]`"},
    {"extend", "write `items += more`"},
    {"copy", "copy a list with `list(items)`"},
    {"rvs", "a call such as `uniform(low, high)` draws by itself, and has no `loc` or `scale`"},
    {"popleft", "write `.pop(0)`"},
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
std::string_view HintForMember(std::string_view name) { return Find(kMembers, name); }

bool IsFamiliarModule(std::string_view module) {
  return HasWord("env simpy random rng math np numpy scipy statistics time", module);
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

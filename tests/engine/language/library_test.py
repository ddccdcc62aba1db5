"""Runs the standard library's files as Python, and compares them with CPython's own modules."""

import bisect
import collections
import dataclasses
import heapq
import itertools
import math
import operator
import random
import statistics
import types
import unittest
from pathlib import Path

LIBRARY = Path(__file__).parents[3] / "engine/language/library"
INSTRUCTIONS = (
    "tan asin acos atan sinh cosh tanh log10 log2 log1p expm1 erf gamma lgamma atan2 hypot"
)


def load(name, names):
    names = dict(names)
    exec((LIBRARY / f"{name}.sim").read_text(), names)
    return types.SimpleNamespace(**names)


core = load(
    "builtins",
    {f"_{name}": getattr(math, name) for name in INSTRUCTIONS.split()}
    | {name: getattr(math, name) for name in ["inf", "nan", "sqrt", "floor"]}
    | {
        "_deque": lambda maxlen: collections.deque(maxlen=maxlen),
        "_as_list": list,
        "_as_set": set,
        "range": lambda *a: range(*map(int, a)),
    },
)
ours = {
    name: load(name, vars(core))
    for name in "bisect collections heapq itertools math statistics".split()
}


class Dict(collections.defaultdict):
    _pop = dict.pop

    def _get(self, key):
        return dict(self)[key]  # It never calls the factory.

    def _last_key(self):
        return next(reversed(self))

    def _factory(self):
        return self.default_factory


class List(list):
    def appendleft(self, item):
        self.insert(0, item)


@dataclasses.dataclass
class Tied:
    rank: int
    serial: int

    def __lt__(self, other):
        return self.rank < other.rank


def outcome(function, *arguments, **keywords):
    try:
        return function(*arguments, **keywords)
    except (ValueError, LookupError, OverflowError):
        return "an error"


class LibraryTest(unittest.TestCase):
    def setUp(self):
        self.random = random.Random(1)

    def digits(self):
        return [self.random.randrange(6) for _ in range(self.random.randrange(8))]

    def reals(self):
        scale, shift = 10.0 ** self.random.randint(-20, 20), self.random.choice([0, 0, 1, 1e9])
        count = self.random.randrange(9)
        if self.random.random() < 0.3:
            return [self.random.randint(-30, 30) / 10 for _ in range(count)]
        return [shift + self.random.gauss(0, scale) for _ in range(count)]

    def same(self, module, name, *arguments, **keywords):
        found = outcome(getattr(ours[module.__name__], name), *arguments, **keywords)
        expected = outcome(getattr(module, name), *arguments, **keywords)
        if module is itertools:
            expected = list(expected)
        self.assertEqual(found, expected, (name, arguments, keywords))

    def same_method(self, kind, name, mine, theirs, *arguments, **keywords):
        found = outcome(getattr(core, f"{kind}_{name}"), mine, *arguments, **keywords)
        expected = outcome(getattr(theirs, name), *arguments, **keywords)
        self.assertEqual((found, type(theirs)(mine)), (expected, theirs), (name, theirs, arguments))

    def test_strings(self):
        def text(most):
            return "".join(self.random.choices("aabB É1-\n\r\x85ß", k=self.random.randint(0, most)))

        for _ in range(3000):
            s, sub, n = text(7), text(2), self.random.randint(-2, 9)
            bounds = self.random.choices([None, *range(-8, 9)], k=self.random.randrange(3))
            for names, arguments in [
                ("title capitalize splitlines rsplit isalnum isupper islower", []),
                ("count index rfind", [sub, *bounds]),
                ("partition rpartition removeprefix removesuffix", [sub]),
                ("zfill ljust rjust center splitlines", [n]),
                ("ljust rjust center", [n, "*"]),
                ("rsplit", [sub or None, n]),
            ]:
                for name in names.split():
                    self.same_method("str", name, s, s, *arguments)

    def test_lists_dicts_and_sets(self):
        for _ in range(500):
            a, b, n = self.digits(), self.digits(), self.random.randint(-9, 9)
            self.same_method("list", "sort", list(a), list(a), key=lambda x: x % 2, reverse=n > 0)
            for name, *arguments in [("count", n), ("popleft",), ("extendleft", b), ("rotate", n)]:
                self.same_method("list", name, List(a), collections.deque(a), *arguments)
            d, e = dict(zip(a, b, strict=False)), dict(zip(b, a, strict=False))
            for name, *arguments in [
                ("pop", n),
                ("pop", n, 7),
                ("setdefault", n, 7),
                ("update", e),
                ("popitem",),
            ]:
                self.same_method("dict", name, Dict(None, d), dict(d), *arguments)
            self.assertEqual(list(core.dict_union(d, e).items()), list((d | e).items()))
            counts = Dict(int, d)
            self.assertEqual((core._peek_item(counts, n), counts), (d.get(n, 0), d))
            self.assertEqual((core._default_item(counts, n), counts), (d.get(n, 0), {n: 0} | d))
            self.assertEqual(core._dict_fromkeys(a, n), dict.fromkeys(a, n))
            self.assertEqual(ours["collections"].deque(a, 3), collections.deque(a, 3))
            self.same_method("set", "discard", set(a), set(a), n)
            self.same_method("set", "pop", set(a[:1]), set(a[:1]))
            for name in dir(set):
                if name.startswith("is") or name.endswith(
                    ("update", "union", "section", "difference")
                ):
                    self.same_method("set", name, set(a), set(a), b)

    def test_heaps_break_ties_alike(self):
        serials = itertools.count()
        for size in range(60):
            mine = [Tied(self.random.randrange(4), next(serials)) for _ in range(size)]
            theirs = list(mine)
            for name in [
                "heapify",
                *self.random.choices(["heappush", "heappop", "heappushpop", "heapreplace"], k=50),
            ]:
                item = (
                    []
                    if name in ("heapify", "heappop")
                    else [Tied(self.random.randrange(4), next(serials))]
                )
                found = outcome(getattr(ours["heapq"], name), mine, *item)
                self.assertEqual(
                    (found, mine), (outcome(getattr(heapq, name), theirs, *item), theirs)
                )
            for name in ["nsmallest", "nlargest"]:
                self.same(heapq, name, self.random.randint(-1, 9), mine, key=lambda x: x.rank)

    def test_bisect(self):
        for _ in range(500):
            a, x = sorted(self.digits()), self.random.randrange(6)
            bounds = sorted(self.random.choices(range(len(a) + 1), k=self.random.randrange(3)))
            for side, key in itertools.product(["", "_left", "_right"], [None, lambda x: x // 2]):
                self.same(bisect, f"bisect{side}", a, x, *bounds, key=key)
                mine, theirs = list(a), list(a)
                getattr(ours["bisect"], f"insort{side}")(mine, x, *bounds, key=key)
                getattr(bisect, f"insort{side}")(theirs, x, *bounds, key=key)
                self.assertEqual(mine, theirs)

    def test_itertools(self):
        tools = ours["itertools"]
        counter = tools.count(5, 2)
        self.assertEqual([next(counter), next(counter)], [5, 7])
        for _ in range(100):
            lists = [self.digits() for _ in range(4)]
            a = lists[0]
            self.same(itertools, "accumulate", a)
            self.same(itertools, "accumulate", a, operator.mul, initial=2)
            self.same(itertools, "chain", *lists)
            self.same(itertools, "repeat", a, len(a) - 1)
            self.same(itertools, "pairwise", a)
            for n in [2, 3, 4]:
                self.assertEqual(
                    getattr(tools, f"_product{n}")(*lists[:n]), list(itertools.product(*lists[:n]))
                )
            for name, n in [("combinations", 2), ("combinations", 3), ("permutations", 2)]:
                self.assertEqual(
                    getattr(tools, f"_{name}{n}")(a), list(getattr(itertools, name)(a, n))
                )

    def test_statistics_are_rounded_once(self):
        for _ in range(1000):
            values = self.reals()
            for name in "mean fmean median variance pvariance stdev pstdev".split():
                self.same(statistics, name, values)

    def test_real_functions(self):
        for _ in range(3000):
            values = self.reals()
            self.same(math, "fsum", values)
            near_ties = self.random.choices([1, -1, 2, 2.0**53, -(2.0**54), 2**-53, -(2**-54)], k=5)
            self.same(math, "fsum", near_ties)
            self.same(math, "prod", values)
            # Near a tie, CPython's own lengths can be rounded the wrong way.
            for name, arguments in [("hypot", values), ("dist", [values, values[::-1]])]:
                expected = getattr(math, name)(*arguments)
                found = getattr(ours["math"], name)(*arguments)
                self.assertLessEqual(abs(found - expected), math.ulp(expected), arguments)
        specials = [0.0, -0.0, 1.0, 1 + 1e-10, -7.5, 0.3, 1e300, math.inf, -math.inf]
        for x, y in itertools.product(specials, specials):
            for name in "degrees radians isnan isinf isfinite fabs trunc".split():
                self.same(math, name, x)
            for name in "copysign fmod isclose atan2".split():
                self.same(math, name, x, y)
            self.same(math, "hypot", x, y, x)

    def test_whole_functions(self):
        def check(name, *integers):
            expected = outcome(lambda: float(getattr(math, name)(*integers)))
            found = outcome(getattr(ours["math"], name), *map(float, integers))
            self.assertEqual(found, expected, (name, integers))

        for n in range(-1, 175):
            check("factorial", n)
            for k in range(-1, n + 2, 1 + abs(n) // 8):
                for name in "comb perm gcd lcm".split():
                    check(name, n, k)
        for _ in range(2000):
            root = self.random.randrange(1, 94_000_000)
            check("isqrt", root * root - self.random.randrange(2))
            base, power, modulus = (self.random.randrange(1, 2**52) for _ in range(3))
            modulus *= self.random.choice([-1, 1])
            self.assertEqual(
                core.pow(float(base), float(power), float(modulus)), pow(base, power, modulus)
            )


if __name__ == "__main__":
    unittest.main()

"""Runs generated programs through Python and through manyrun, and compares what they compute.

Usage: python_twin.py PATH_TO_MANYRUN [MODELS]

Every program reports a digest of the values that it passed to `note`, in order, so the order of
evaluation is compared too. Programs that fail in Python are left out.
"""

import dataclasses
import functools
import json
import math
import operator
import os
import random
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

PROGRAMS_PER_MODEL = 40

PRELUDE = """
@record
class Job:
    size: float
    span: tuple[float, float] = (1, 2)

OFF = False
digest = 0
g = 0
shared = [0]

def note(x):
    global digest
    digest = (digest * 31 + floor(x * 16)) % 1000003
    return x

def bump():
    global g, shared
    g += 1
    shared = [g, shared[0]]
    return g

def mix(p, q=2, r=-3):
    return p - 2 * q + r / 4

def same(p):
    return p

def flip(p, q):
    r = q
    return r, p

def late(p, q):
    p += bump()
    return p - q

def first_over(items, limit):
    for item in [x + limit for x in items]:
        try:
            if item > 2 * limit:
                return item
        finally:
            note(limit)
    return limit

def grow(items):
    items[0] += 1
    return len(items)

def start():
    global digest, g, shared
    digest, g, shared = 0, 1, [4, 5]

def finish(numbers):
    for x in numbers:
        note(x)
    return digest
"""

# In a template, <N> is a number, <L> a list of numbers, <P> a pair, <R> a record, <C> a condition,
# <I> an iterable of numbers and <Q> one of pairs. <V> is a comprehension's variable, <S> a block.
LEAVES = {
    "N": ["a", "b", "c", "g", "0", "1", "2", "7", "-3", "0.5", "2.5", "True", "job.size"],
    "L": ["xs", "ys", "shared", "[3, 1, 2]", "[a]"],
    "P": ["pair", "job.span", "(1, 2)", "(b, a)"],
    "R": ["job", "Job(1)"],
    "C": ["a", "xs", "a < b", "c >= g", "maybe", "maybe is None", "OFF", "not OFF"],
    "I": ["xs", "ys", "range(3)", "pair", "[]"],
    "Q": ["enumerate(xs)", "zip(xs, ys)"],
}
BRANCHES = {
    "N": """<N> + <N>; <N> - <N> + <N>; 1.0 * <N> * <N>; <N> / (abs(<N>) + 1); <N> // -1.5; <N> % 7
        <N> % -2.5; (int(<N>) % 5) ** 2; -<N>; +<N>; note(<N>); note(<N>); bump(); g + bump()
        <N> if <C> else <N>; <N> and <N>; <N> or <N> or <N>; not <C>; <N> < <N> <= <N>
        floor(<N>); ceil(<N>); round(<N>); sqrt(abs(<N>)); len(<L>); <L>[0]; <L>[-1]; <P>[1]
        <P>[int(<N>) % 2]; <R>.size; mix(<N>); mix(<N>, r=<N>, q=<N>); mix(q=<N>, p=<N>)
        same(<N>); late(<N>, <N>); first_over(<L>, <N>); max(<I>, key=same, default=0)
        min(<I>, key=lambda <V>: (<V> % 2, [same(b)], (1, <V>)), default=<N>)
        min(<N>, <N>); max(<N>, <N>, <N>); max(<I>, default=<N>); min(<N>, <N>, key=abs)
        min(<I>, key=lambda <V>: <V> % 3, default=<N>); sum(<I>); sum(<I>, <N>)
        sum(<N> + <V> for <V> in <I> if <C>); any(<C> and <V> for <V> in <I>); all(<I>)
        all(note(<V>) < <N> for <V> in <I>); (<L> + [a]).index(a)
        sum(<V> * 2 - <W> for <V>, <W> in <Q>); min(<L>); max(<L> + <L>); max(<P>)
        sum([<V> - <N> for <V> in <I>]); min([<V> * <N> for <V> in <L>])
        max([(<V> % 3, <N>) for <V> in <L>])[1]; sum(<I>, start=<N>); sum(start=<N>, iterable=<I>)
        round(<N>, int(<N>) % 3); 10 ** (int(<N>) % 9 - 6); grow(<L>)""",
    "L": """[<N>, <N>]; [<N>] * 2; 2 * [<N>]; <L> + <L>; list(<I>) + [1]
        sorted(<L>, reverse=<N> > 0); sorted(<I>, reverse=<N> > 1) + [1]
        sorted((note(<V>) + <N> for <V> in <I>), reverse=int(<N>), key=abs) + [1]
        sorted(<L>, key=lambda <V>: (<V> % 2, -<V>)); [<V> + <N> for <V> in <I>] or <L>
        [<V> - <W> for <V> in <I> if <C> for <W> in (<V>, <N>)] + [0]; <L> if <C> else <L>
        [<V>[0] + <V>[-1] for <V> in sorted(<Q>)] + [2]; [<N>, 1, 2, 3, 4, 5, 6, 7, <N>]""",
    "P": """flip(<N>, <N>); flip(a, b); flip(g, c); (flip(b, a)[0], bump())
        (<N>, <N>); (<N>,) + (<N>,); max(<P>, <P>); <R>.span; min(<Q>, default=<P>)
        <P> if <C> else <P>; max(<Q>, key=lambda <V>: <V>[1], default=(0, 0))""",
    "R": """Job(<N>); Job(span=<P>, size=<N>); maybe or <R>
        min([<R>, <R>], key=lambda <V>: <V>.size)""",
    "C": """<N>; <L>; not <C>; <C> and <C>; <C> or <C> and <C>; <C> if <C> else <C>; <N> == <N>
        <N> > <N> != <N>; <P> < <P>; <L> >= <L>; <L> == <L>; <R> != <R>; <R> is job; maybe == <R>
        <N> in <L>; <N> not in <P>; <N> in range(7, -4, -2); <N> not in range(int(<N>) % 5)
        <P> in [pair, (1, 2)]; <N> * 0.1 * 10 in range(-99, 99); <N> in range(int(<N>), 9, 3)""",
    "I": """<L>; <P>; range(int(<N>) % 4); range(5, int(<N>) % 4, -2)
        (<V> + <N> for <V> in <I> if <C>)""",
    "Q": """enumerate(<I>); enumerate(<I>, int(<N>)); zip(<L>, <L>); zip(range(9), <P>); [<P>, <P>]
        ((<V>, <N>) for <V> in <I>); enumerate(start=int(<N>), iterable=<I>)""",
}
SIMPLE = """a = <N>; b = <N>; c = a = <N>; g = <N>; a += <N>; b -= <N>; g += <N>; c //= 2; a %= 5
    a, b = b, <N>; a, g, c = <N>, a, g; (a, b), c = <P>, <N>; b, c = <P>; a, b = [<N>, <N>]
    if len(xs + ys) < 40: xs = <L>; if len(xs + ys) < 40: ys = <L>
    if len(xs + ys) < 40: xs, ys = ys, <L>; pair = <P>; job = <R>; maybe = <R>; maybe = None
    xs[0] = <N>; ys[int(<N>) % len(ys)] += <N>; shared[0] -= <N>; xs[0], xs[-1] = xs[-1], xs[0]
    job.size = <N>; job.size *= 1.5; job.span = <P>; note(<N>); note(<N>); a, shared[0] = <P>
    if len(xs) < 9: xs.append(<N>); if len(ys) < 9: ys += [<N>]; if len(xs) > 1: b = xs.pop(0)
    if len(ys) < 9: ys.insert(int(<N>), <N>); if <C>: return <N>"""
JUMPS = ["if <C>: break", "if <C>: continue"]
# <B> is the body of a loop.
COMPOUND = [
    "if <C>:<S>",
    "if <C>:<S>elif <C>:<S>else:<S>",
    "for a in <I>:<B>",
    "for c in <I>:<B>else:<S>",
    "for a, b in <Q>:<B>",
    "for pair in <Q>:<B>",
    "for c, (a, b) in enumerate(<Q>):<B>",
    "for a, b, c in zip(<L>, range(2), <L>):<B>",
    "while (fuel.pop() if fuel else 0) and <C>:<B>else:<S>",
    "try:<S>finally:<S>",
    # These hold dead code. The `raise` makes the outer `try` need its handler.
    "if OFF:<S>",
    "while OFF:<B>else:<S>",
    "try:<S>except Timeout:<S>",
    "try:\n    try: pass\n    except Timeout: raise<S>except Timeout:<S>else:<S>",
]
OPENING = """    global g
    a, b, c, xs, ys, pair = 3, -2, 0.5, [1, 4, 2], [6, 0], (2, 1)
    job, maybe, fuel = Job(5), None, [1] * 6
"""
CLOSING = "    return finish([a, b, c, g, job.size, pair[0], pair[1]] + xs + ys + shared)\n"


def choices(text: str) -> list[str]:
    return [choice.strip() for line in text.splitlines() for choice in line.split(";")]


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def fill(self, template: str, depth: int) -> str:
        first, second = self.random.sample(["u", "v", "w"], 2)
        head, *rest = template.replace("<V>", first).replace("<W>", second).split("<")
        for piece in rest:
            is_gap = piece[1:2] == ">"
            head += self.expression(piece[0], depth) + piece[2:] if is_gap else "<" + piece
        return head

    def expression(self, kind: str, depth: int) -> str:
        if depth == 0 or self.random.random() < 0.25:
            return "(" + self.random.choice(LEAVES[kind]) + ")"
        return "(" + self.fill(self.random.choice(choices(BRANCHES[kind])), depth - 1) + ")"

    def block(self, level: int, in_loop: bool, length: int) -> str:
        return "".join(self.statement(level, in_loop) for _ in range(length))

    def statement(self, level: int, in_loop: bool) -> str:
        indent = "    " * level
        if level == 4 or self.random.random() < 0.7:
            is_jump = in_loop and self.random.random() < 0.25
            template = self.random.choice(JUMPS if is_jump else choices(SIMPLE))
            return indent + self.fill(template, self.random.randint(1, 3)) + "\n"
        text = ""
        for clause in self.random.choice(COMPOUND).replace("<B>", "@<S>").split("<S>")[:-1]:
            text += textwrap.indent(self.fill(clause.rstrip("@"), 2), indent) + "\n"
            text += self.block(level + 1, in_loop or clause.endswith("@"), 2)
        return text

    def program(self, name: str) -> str:
        body = OPENING + self.block(1, False, 8) + CLOSING
        report = f"@output\ndef {name}():\n    start()\n    return finish([run_{name}()])\n"
        return f"def run_{name}():\n{body}{report}"


def exact(function: Callable[..., float]) -> Callable[..., float]:
    """Python's integers stay exact where a model's numbers would be rounded."""

    def checked(x: float, *digits: int) -> float:
        if abs(x) > 1e12:
            raise OverflowError
        return function(x, *digits)

    return checked


def in_python(name: str, program: str) -> float | None:
    whole: list[Callable[..., float]] = [int, round, math.floor, math.ceil]
    names: dict[str, Any] = {function.__name__: exact(function) for function in whole}
    names |= {"record": dataclasses.dataclass, "output": lambda f: f, "sqrt": math.sqrt}
    # Later versions of Python compensate for rounding in `sum`.
    names["sum"] = lambda iterable, start=0: functools.reduce(operator.add, iterable, start)
    exec(PRELUDE + program, names)
    try:
        return float(names[name]())
    except (ArithmeticError, IndexError):
        return None


def in_manyrun(manyrun: str, model: str, jit: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "twin.sim"
        path.write_text(model)
        command = [manyrun, "run", str(path), "-n", "1", "--format", "json"]
        environment = os.environ | {"MANYRUN_JIT": jit}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    if done.returncode != 0:
        sys.exit(f"{model}\nmanyrun exited with {done.returncode}:\n{done.stderr}")
    metrics = json.loads(done.stdout)["scenarios"][0]["metrics"]
    return {metric["name"]: metric.get("mean") for metric in metrics}


def main() -> None:
    compared = 0
    models = int(sys.argv[2]) if len(sys.argv) > 2 else 8
    for seed in range(models):
        generator = Generator(seed)
        programs = {f"p{i}": generator.program(f"p{i}") for i in range(PROGRAMS_PER_MODEL)}
        results = {name: in_python(name, program) for name, program in programs.items()}
        expected = {name: result for name, result in results.items() if result is not None}
        model = PRELUDE + "".join(programs[name] for name in expected)
        for jit in ["off", "on"]:
            found = in_manyrun(sys.argv[1], model, jit)
            for name, result in expected.items():
                if found[name] != result:
                    case = f"seed {seed}, MANYRUN_JIT={jit}"
                    sys.exit(f"{programs[name]}\n{case}: {found[name]}, but Python gives {result}")
        compared += len(expected)
    if compared < 0.8 * models * PROGRAMS_PER_MODEL:
        sys.exit(f"only {compared} programs ran in Python")
    print(f"{compared} programs agree")


if __name__ == "__main__":
    main()

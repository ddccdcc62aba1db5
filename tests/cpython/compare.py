"""Runs generated programs in CPython and in the engine, and compares what they print.

The programs use all the Python that models have. Each runs optimised and not, interpreted and as
machine code. One that fails in CPython with a missing key or the like must fail in the engine too.
"""

import argparse
import collections
import contextlib
import itertools
import re
import sys

from generator import Generator, Program
from reduction import reduce
from runners import WAYS, Engine, Result, in_python


def difference(expected: Result, found: list[Result]) -> str | None:
    """Its first line says what kind of difference it is."""
    for way, result in zip(WAYS, found, strict=True):
        if result.ending.partition(":")[0] != expected.ending.partition(":")[0]:
            return f"{result.ending}\n{way}; but CPython {expected.ending}"
        lines = itertools.zip_longest(
            result.transcript.split("\n"), expected.transcript.split("\n")
        )
        for ours, theirs in lines:
            if ours != theirs:
                return f"{way}: a line differs\n  printed: {ours!r}\n  CPython: {theirs!r}"
    return None


def kind_of(fault: str) -> str:
    return re.sub(r"\d+", "N", fault.partition("\n")[0])


def fault_in(program: Program, engine: Engine) -> str | None:
    expected = in_python(program)
    return expected and difference(expected, engine.run(program))


def show_reduced(program: Program, kind: str, engine: Engine) -> None:
    program = reduce(program, lambda smaller: kind_of(fault_in(smaller, engine) or "") == kind)
    for name, text in program.items():
        print(f"# {name}\n{text}")
    print(fault_in(program, engine), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcribe", help="the path of that program")
    parser.add_argument("--programs", type=int, default=300)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--reduce", action="store_true", help="show each kind of fault, made small")
    options = parser.parse_args()

    endings: collections.Counter[str] = collections.Counter()
    faults: collections.Counter[str] = collections.Counter()
    with contextlib.closing(Engine(options.transcribe)) as engine:
        for seed in itertools.count(options.first):
            if endings.total() == options.programs:
                break
            program = Generator(seed).program()
            expected = in_python(program)
            if expected is None:
                if seed - options.first > 2 * endings.total() + 20:
                    sys.exit("most of the programs are not valid Python")
                continue
            endings[expected.ending.partition(":")[0]] += 1
            if fault := difference(expected, engine.run(program)):
                print(f"seed {seed}: {fault}", flush=True)
                if options.reduce and kind_of(fault) not in faults:
                    show_reduced(program, kind_of(fault), engine)
                faults[kind_of(fault)] += 1
    print(f"{endings.total() - faults.total()} of {endings.total()} programs agree")
    print(f"{endings['failed']} of them are meant to fail")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()

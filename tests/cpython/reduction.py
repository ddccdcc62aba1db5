"""Makes a program smaller, for as long as it still shows a fault."""

import ast
from collections.abc import Callable, Iterator

from generator import Program


def simplifications(tree: ast.AST) -> Iterator[Callable[[], None]]:
    """Changes `tree` in one way after another, outer parts first. Yields how to undo each."""
    nodes = [tree]
    while nodes:
        node = nodes.pop(0)
        for name in ("body", "orelse", "finalbody"):
            block = getattr(node, name, None)
            if isinstance(block, list):
                yield from without_statements(block)
        for name, value in ast.iter_fields(node):
            if isinstance(value, ast.expr):
                yield from with_parts(vars(node), name)
            elif isinstance(value, list) and name in ("args", "elts", "values"):
                for place in range(len(value)):
                    yield from with_parts(value, place)
        nodes += ast.iter_child_nodes(node)


def without_statements(block: list[ast.stmt]) -> Iterator[Callable[[], None]]:
    for place in reversed(range(len(block))):
        for replacement in [[], getattr(block[place], "body", None)]:
            if replacement is None:
                break
            before = block[:]
            block[place : place + 1] = replacement
            yield lambda before=before: block.__setitem__(slice(None), before)
            if block != before:
                break


def with_parts(owner: dict | list, key: str | int) -> Iterator[Callable[[], None]]:
    """Puts each of an expression's own parts in its place."""
    whole = owner[key]
    if not isinstance(whole, ast.expr):
        return
    for part in ast.iter_child_nodes(whole):
        if isinstance(part, ast.expr) and not isinstance(whole, ast.JoinedStr):
            owner[key] = part
            yield lambda: owner.__setitem__(key, whole)
            if owner[key] is part:
                return


def reduce(program: Program, is_faulty: Callable[[Program], bool]) -> Program:
    while True:
        size = sum(map(len, program.values()))
        for name in program:
            tree = ast.parse(program[name])
            for undo in simplifications(tree):
                try:
                    text = ast.unparse(tree) + "\n"
                    ast.parse(text)
                except (SyntaxError, ValueError):
                    undo()
                    continue
                if is_faulty(program | {name: text}):
                    program = program | {name: text}
                else:
                    undo()
        if sum(map(len, program.values())) >= size:
            return program

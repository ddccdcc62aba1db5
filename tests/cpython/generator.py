"""Writes well-typed programs that are both Python and models."""

import random
import re
import textwrap
from pathlib import Path

import templates

Program = dict[str, str]  # The text of each module, starting with the model.

LEDGER = (Path(__file__).parent / "ledger.sim").read_text()
PARTS = (Path(__file__).parent / "parts.template").read_text()

# Where the statements go: the lines before them, their indentation, and the lines after.
SETTINGS = {
    "top level": ("", 0, ""),
    "function": ("def main():\n", 1, "main()\n"),
    "method": ("class Main:\n    def run(self):\n", 2, "Main().run()\n"),
    "process": ("def main():\n", 1, "spawn(main)\n"),
}


def choices(text: str) -> list[str]:
    return [choice.strip() for choice in re.split("[;\n]", text)]


LEAVES = {kind: choices(text) for kind, text in templates.LEAVES.items()}
BRANCHES = {kind: choices(text) for kind, text in templates.BRANCHES.items()}
STATEMENTS = choices(templates.STATEMENTS)
JUMPS = choices(templates.JUMPS)


def indent(text: str, levels: int = 1) -> str:
    return textwrap.indent(text, "    " * levels)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.setting = self.random.choice(list(SETTINGS))
        self.has_inner = self.random.random() < 0.5
        self.may_call_inner = False

    def pick(self, options: list[str]) -> str:
        while True:
            template = self.random.choice(options)
            if self.may_call_inner or "inner(" not in template:
                return template

    def fill(self, template: str, depth: int) -> str:
        first, second = self.random.sample(["u", "v", "w"], 2)
        template = template.replace("<v>", first).replace("<w>", second)
        return re.sub("<([A-Z])>", lambda gap: self.expression(gap[1], depth), template)

    def expression(self, kind: str, depth: int) -> str:
        is_leaf = depth <= 0 or self.random.random() < 0.25
        text = self.fill(self.pick((LEAVES if is_leaf else BRANCHES)[kind]), depth - 1)
        return text if text.isidentifier() else f"({text})"

    def block(self, length: int, level: int = 0, in_loop: bool = False) -> str:
        return "".join(self.statement(level, in_loop) for _ in range(length))

    def statement(self, level: int, in_loop: bool) -> str:
        if level == 2 or self.random.random() < 0.8:
            is_jump = in_loop and self.random.random() < 0.2
            template = self.pick(JUMPS if is_jump else STATEMENTS)
            return self.fill(template, self.random.randint(1, 3)) + "\n"
        text = ""
        for clause in self.random.choice(templates.COMPOUNDS):
            text += self.fill(clause.rstrip("@"), 2) + "\n"
            text += indent(self.block(2, level + 1, in_loop or clause.endswith("@")))
        return text

    def inner_function(self) -> str:
        """A closure that shares all the variables, and may call itself."""
        self.may_call_inner = self.random.random() < 0.5
        sharing = "global" if self.setting == "top level" else "nonlocal"
        body = f"{sharing} {', '.join(templates.VARIABLES)}\nif ledger.is_spent(): return x\n"
        body += self.block(3, level=1) + self.fill("return (x + <N>) % 89\n", 2)
        self.may_call_inner = True
        return "def inner(x):\n" + indent(body)

    def program(self) -> Program:
        body = templates.OPENING
        if self.has_inner:
            body += self.inner_function()
        body += self.block(14)
        if self.has_inner:
            body += "note(inner(1))\n"
        return self.assemble(body + templates.CLOSING)

    def assemble(self, body: str) -> Program:
        before, levels, after = SETTINGS[self.setting]
        pause = "delay(1)" if self.setting == "process" else "pass"
        model = f"def pause():\n    {pause}\n{before}{indent(body, levels)}{after}"
        parts = self.fill(PARTS, 2)
        if self.random.random() < 0.5:
            return {"model": parts + model, "ledger": LEDGER}
        return {"model": "from parts import *\n" + model, "parts": parts, "ledger": LEDGER}

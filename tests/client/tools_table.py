"""A model that prints its table, for the tests of the files that it can be read from."""

import re

from program import ProgramTest

TOOLS = """\
from dataclasses import dataclass
from enum import Enum, auto

clock("minutes", start="2027-01-04 08:00")

class Rule(Enum):
    FIFO = auto()
    SPT = auto()

@dataclass
class Tool:
    name: str
    count: int
    cost: float = 9
    repair_time: Duration | None = None
    due: Time | None = None
    rule: Rule = Rule.FIFO
    on: bool = True

tools = table(Tool, key="name")

def show():
    for t in tools.values():
        print(t.name, t.count, t.cost, t.repair_time, t.due, t.rule.name, t.on, sep="|")

spawn(show)

@output
def total():
    return sum(t.count for t in tools.values())
"""
FIELDS = ("name", "count", "cost", "repair_time", "due", "rule", "on")


class ToolsTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("tools.sim", TOOLS)

    def read(self, reference, *fields):
        """Each row as the model has it, with its fields joined by spaces."""
        trace, _ = self.call("trace", "tools.sim", "--set", f"tools={{{reference}}}")
        rows = [line.split("|") for line in re.findall("prints: (.*)", trace)]
        return [" ".join(row[FIELDS.index(name)] for name in fields or FIELDS) for row in rows]

    def refusal(self, reference):
        return self.call("run", "tools.sim", "--set", f"tools={{{reference}}}", status=2)[1]

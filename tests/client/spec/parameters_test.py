"""Parameters of every type, their limits and their parts, through the whole program."""

import json

from program import ProgramTest

DECLARATIONS = """\
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

clock("minutes", start="2027-01-04 08:00")

class Rule(Enum):
    FIFO = auto()
    LEAST_SLACK = auto()

class Level(IntEnum):
    LOW = 1
    HIGH = 5

@dataclass
class Pay:
    doctor: float = 80
    nurses: int = 4

@dataclass
class Grid:
    rows: int
    columns: int

@dataclass
class Tool:
    name: str
    count: int
    repair: Duration | None = None

rule = param(Rule.FIFO, help="Which job is next")
level = param(Level.LOW)
site = param("shop")
shift = param("day", choices=["day", "night"])
cap: float | None = param(None, low=1)
speed = param(0.1, low=0.1, high=2, step=0.1)
gap: Duration = param(5)
opens: Time = param(0)
pay = param(Pay())
grid = param(Grid(1, 2))
roster = param([1, 2, 3], low=0)
doubled = param(2 * roster[1])
codes = param(["a"])
rates = param({"a": 1, "x=y": 2})
miles = param({("Ash", "Bray"): 3})
tools = table(Tool, key="name", default=[Tool("Litho", 1), Tool("Etch.2", 2)])
"""


class ParametersTest(ProgramTest):
    def model(self, shown="0"):
        self.write("m.sim", f"{DECLARATIONS}\ndef show():\n    print({shown})\n\nspawn(show)\n")
        return "m.sim"

    def seen(self, shown, *settings):
        """What the model prints for an expression."""
        flags = [word for setting in settings for word in ("--set", setting)]
        trace, _ = self.call("trace", self.model(shown), *flags)
        return trace.split("prints: ")[1].splitlines()[0]

    def test_the_model_sees_what_was_set(self):
        for setting, shown, expected in [
            ("rule=LEAST_SLACK", "rule is Rule.LEAST_SLACK", "1"),
            ("rule=least slack", "rule.name", "LEAST_SLACK"),
            ("level=HIGH", "level + 1", "6"),
            ("level=5", "level == Level.HIGH", "1"),
            ("site=007", "site", "007"),
            ("site=12", "site + 'b'", "12b"),
            ("site='1.10'", "site", "1.10"),
            ("site=None", "len(site)", "4"),
            ("shift=night", "shift == 'ni' + 'ght'", "1"),
            ("cap=None", "cap is None", "1"),
            ("cap=3", "cap + 1", "4"),
            ("speed=0.3", "speed", "0.3"),
            ("gap=1:30", "gap", "90"),
            ("opens=2027-01-05", "opens", "960"),
            ("opens=7:30", "opens", "-30"),
            ("pay={nurses: 2}", "pay", "Pay(doctor=80, nurses=2)"),
            ("grid={rows: 3, columns: 4}", "grid", "Grid(rows=3, columns=4)"),
            ("codes=[01, no]", "codes", "['01', 'no']"),
            ("rates={z: 1, b: 2}", "rates", "{'z': 1, 'b': 2}"),
            ("rates={table: 3}", "rates", "{'table': 3}"),
            ("miles={'Ash,Cove': 7}", "miles['Ash', 'Cove']", "7"),
            ("tools=[{Name: A, count: 2, repair: 1h, notes: x}]", "tools['A'].repair", "60"),
            ("tools=[]", "len(tools)", "0"),
            ("pay.doctor=90", "pay", "Pay(doctor=90, nurses=4)"),
            ("roster[1]=4", "roster, doubled", "[1, 4, 3] 8"),
            ("roster[-1]=0", "roster", "[1, 2, 0]"),
            ("rates[x=y]=7", "rates", "{'a': 1, 'x=y': 7}"),
            ("miles[Ash,Bray]=9", "miles", "{('Ash', 'Bray'): 9}"),
            ("tools[Etch.2].repair=90s", "[t.repair for t in tools.values()]", "[None, 1.5]"),
        ]:
            with self.subTest(setting):
                self.assertEqual(self.seen(shown, setting), expected)

    def test_a_part_applies_after_the_whole_in_any_order(self):
        self.assertEqual(self.seen("roster", "roster[3]=9", "roster=[5, 6, 7, 8]"), "[5, 6, 7, 9]")

    def test_what_is_not_allowed_is_refused(self):
        for setting, message in [
            ("rule=LIFO", "must be one of FIFO, LEAST_SLACK, but it is 'LIFO'"),
            ("level=2", "must be one of LOW, HIGH"),
            ("site=1.10", "must be text, so put the number in quotes"),
            ("site=12345678901234567", "must be text, so put the number in quotes"),
            ("shift=dawn", "is dawn, but must be one of day, night"),
            ("cap=0", "the lowest is 1"),
            ("speed=2.1", "the highest is 2"),
            ("speed=0.25", "steps of 0.1 from 0.1"),
            ("speed=1,2", "but it is '1,2'; write numbers with no leading zero and no comma"),
            ("roster=[1,000]", "roster[1]: must be a number, but it is '000'"),
            ("speed=-010", "must be a number"),
            ("speed=.nan", "must be a number"),
            ("speed=None", "must be a number"),
            ("gap=soon", "'soon' is not a duration"),
            ("pay.nurses=2.5", "must be a whole number"),
            ("pay={porter: 1}", "unknown field 'porter'"),
            ("pay.docter=1", "did you mean 'doctor'?"),
            ("grid={rows: 1}", "'columns' is missing"),
            ("roster[0]=-1", "the lowest is 0"),
            ("roster[3]=1", "there are 3 items"),
            ("speed[0]=1", "has no parts"),
            ("rates[z]=1", "no key is z"),
            ("tools=tools.csv", "write {csv: FILE}"),
            ("tools=[{name: A, count: 1, repiar: 5}]", "did you mean 'repair'?"),
            ("tools=[{name: A, count: 1}, {name: A, count: 2}]", "the key 'A' twice"),
            ("tools[Litho].name=B", "a row's key cannot be changed"),
            ("tools[Litho]={name: B, count: 3}", "a row's key cannot be changed"),
        ]:
            with self.subTest(setting):
                _, error = self.call("run", self.model(), "--set", setting, status=2)
                self.assertIn(message, error)

    def test_a_sweep_of_a_part_leaves_the_other_scenarios_alone(self):
        total = "@output\ndef total():\n    return sum(t.count for t in tools.values())\n"
        self.write("m.sim", DECLARATIONS + total)
        sweeps = ["--sweep", "tools[Litho].count=10,11", "--sweep", "rule=FIFO,LEAST_SLACK"]
        scenarios = self.result("m.sim", "-n", 1, *sweeps)["scenarios"]
        self.assertEqual(
            {each["name"]: each["metrics"][0]["mean"] for each in scenarios},
            {
                f"rule={rule}, tools[Litho].count={count}": count + 2
                for rule in ("FIFO", "LEAST_SLACK")
                for count in (10, 11)
            },
        )

    def test_scenarios_from_a_file(self):
        self.write("s.yaml", f"model: {self.model()}\nscenarios: {{csv: design.csv}}\n")
        self.write(
            "design.csv",
            "Design\n\nName,site,pay.doctor,gap,cap\ntoday,,,,\n,1.10,90.50,1h,\nbig,007,1,2,None\n",
        )
        scenarios = self.result("s.yaml", "-n", 1)["scenarios"]
        self.assertEqual(
            [
                [s["name"], *map(s["parameters"].get, ("site", "pay.doctor", "gap"))]
                for s in scenarios
            ],
            [
                ["today", "shop", 80, 5],
                ["site=1.10, pay.doctor=90.50, gap=1h", "1.10", 90.5, 60],
                ["big", "007", 1, 2],
            ],
        )

    def test_a_bad_cell_among_the_scenarios_is_named(self):
        self.write("s.yaml", f"model: {self.model()}\nscenarios: {{csv: design.csv}}\n")
        self.write("design.csv", "name,pay.nurses\na,1\n\nb,2.5\n")
        _, error = self.call("run", "s.yaml", status=2)
        self.assertIn("design.csv: row 4, column 'pay.nurses': must be a whole number", error)

    def test_a_spec_that_stands_alone_keeps_order_and_text(self):
        flags = ["--set", "rates={z: 1, b: 2}", "--set", "site='1.10'", "--set", "roster[0]=7"]
        self.write("alone.json", self.call("spec", self.model("rates, site, roster"), *flags)[0])
        self.assertIn("{'z': 1, 'b': 2} 1.10 [7, 2, 3]", self.call("trace", "alone.json")[0])

    def test_check_gives_the_help(self):
        self.assertIn("rule: Which job is next (one of FIFO,", self.call("check", self.model())[0])
        listed = json.loads(self.call("check", "m.sim", "--format", "json")[0])["parameters"]
        self.assertEqual(listed[4]["type"], "a number, or None")

    def test_declarations_that_are_refused(self):
        for line, message in [
            ("x = param('a', low=1)", "`low` is only for numbers"),
            ("x = param(3, choices=[1, 2])", "must be one of 1, 2"),
            ("x = param({1, 2})", "a parameter cannot be"),
            ("x = table(Rule)", "needs the dataclass of its rows"),
            ("x = table(Tool, key='nme')", "has no field `nme`"),
            ("x = table(Tool)", "the table `x` has no rows"),
        ]:
            with self.subTest(line):
                self.write("m.sim", f"{DECLARATIONS}{line}\n")
                self.assertIn(message, self.call("run", "m.sim", status=2)[1])

    def test_a_model_cannot_change_a_parameter(self):
        for change in ("pay.doctor = 1", "rates['b'] = 1", "tools['Litho'].count += 1"):
            with self.subTest(change):
                self.write("m.sim", f"{DECLARATIONS}def f():\n    {change}\nspawn(f)\n")
                self.assertIn("cannot be changed", self.start("run", "m.sim").communicate()[1])

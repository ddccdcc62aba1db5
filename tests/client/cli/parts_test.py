"""manyrun.parts through the real program: its imports, streams and errors. tests/cases/parts has
its figures."""

from program import ProgramTest

HEADER = """\
from manyrun.parts import *
m = Resource(1)
belt = Conveyor(length=2, speed=1, spacing=1)
roads = Network([("a", "b", 1)])
fleet = Fleet(roads, {"a": 1}, speed=1)
"""

AT_TOP_LEVEL = {
    "Breakdowns(m, mtbf=1, mttr=1)": "has metrics but no name",
    "x = Breakdowns(m, mttr=1)": "give either `mtbf` or `time_to_failure`",
    "x = Breakdowns(m, mtbf=1, mttr=1, time_to_repair=lambda: 1)": "give either `mttr` or",
    "x = Breakdowns(m, mtbf=0, mttr=1)": "`mtbf` must be positive and finite, but it is 0",
    "x = Breakdowns(m, mtbf=1, mttr=nan)": "`mttr` must be finite and 0 or more",
    "x = Breakdowns(m, mtbf=1, mttr=1, basis='use')": '`basis` must be "calendar" or "busy"',
    "x = Breakdowns(m, mtbf=1, mttr=1, crew=m)": "the `crew` cannot be the resource",
    "x = Breakdowns(m, time_to_failure=exponential(9), mttr=1)": "but this is a number",
    "x = Maintenance(m, every=5)": "give either `duration` or `time_to_maintain`",
    "x = Maintenance(m, every=-5, duration=1)": "`every` must be positive",
    "x = Maintenance(m, every=5, duration=1, first=-1)": "`first` must be finite and 0 or more",
    "x = Conveyor(length=1, speed=0, spacing=1)": "`speed` must be positive",
    "x = Conveyor(length=1, speed=1, spacing=2)": "`spacing` of 2 exceeds the `length` of 1",
    "x = Network()": "it needs at least one link",
    "x = Network([('a', 'b', -1)])": 'the link from "a" to "b" cannot be -1 long',
    "x = Network(one_way=[('a', 'b', 1)])": 'no way from "b" to "a"',
    "x = Network([('a', 'b', 1)], one_way=[('c', 'a', 1)])": 'no way from "a" to "c"',
    "x = Fleet(roads, {'c': 1}, speed=1)": 'no place called "c"; it has a, b',
    "x = Fleet(roads, {'a': 1.5}, speed=1)": 'there cannot be 1.5 vehicles at "a"',
    "x = Fleet(roads, {'a': 0}, speed=1)": "it needs at least one vehicle",
}

IN_A_PROCESS = {
    "belt.ride()": "must `enter` before it can `ride`",
    "belt.convey(); belt.exit()": "must `enter` before it can `exit`",
    "belt.enter(); belt.enter()": "is already on it",
    "belt.enter()": "ends while it still holds 1 of `belt.space`",
    "fleet.transport('a', 'c')": 'no place called "c"',
    "fleet.transport('a', 'b', load=-1)": "`load` must be finite and 0 or more",
    "fleet.request('b')": "ends while it still holds 1 of `fleet.vehicles`",
    "v = fleet.request('b'); v.release(); v.move('a')": "only the process that has requested it",
    "import manyrun.parts": "`manyrun.parts` is imported at top level only",
    "from manyrun import parts": "`manyrun.parts` is imported at top level only",
}

PRESSES = """\
from manyrun.parts import Breakdowns
names = param(["a"])
by_key = {n: Breakdowns(Resource(1, report=False), mtbf=9, mttr=1, stream=n) for n in names}
for n in names:
    Breakdowns(Resource(1, report=False), mtbf=9, mttr=1, name=f"named_{n}")
in_order = [Breakdowns(Resource(1, report=False), mtbf=9, mttr=1) for _ in names]
"""


def means(result):
    return {metric["name"]: metric.get("mean") for metric in result["scenarios"][0]["metrics"]}


class PartsTest(ProgramTest):
    def error(self, text):
        self.write("m.sim", HEADER + text)
        process = self.start("run", "m.sim", "--until", 10, "-n", 1)
        _, err = process.communicate()
        self.assertNotEqual(process.returncode, 0)
        return err.splitlines()[0]

    def test_a_mistake_is_reported_at_the_models_line(self):
        bodies = {f"def f(): {body}\nspawn(f)\n": words for body, words in IN_A_PROCESS.items()}
        for text, words in (AT_TOP_LEVEL | bodies).items():
            with self.subTest(text):
                error = self.error(text)
                self.assertRegex(error, r"^m.sim:6:")
                self.assertIn(words, error)

    def test_a_mistake_in_a_parts_own_process_names_its_file(self):
        self.write("helper.sim", "def repair():\n    return -1\n")
        error = self.error(
            "import helper\nx = Breakdowns(m, mtbf=0.1, time_to_repair=helper.repair)"
        )
        self.assertRegex(error, r"^manyrun/parts/\w+.py:.*`time_to_repair` must be finite")

    def test_a_parts_processes_have_no_metrics(self):
        self.write("m.sim", HEADER + "def f():\n    fleet.transport('b', 'a')\nspawn(f)\n")
        started = [name for name in means(self.result("m.sim", "-n", 1)) if "started" in name]
        self.assertEqual(started, ["f.started"])

    def test_other_machines_do_not_change_when_one_fails(self):
        self.write("m.sim", PRESSES)
        run = ["m.sim", "--until", 500, "-n", 2]
        alone = means(self.result(*run))
        among_others = means(self.result(*run, "--set", "names=[b, a]"))
        self.assertEqual({name: among_others[name] for name in alone}, alone)
        downtimes = [mean for name, mean in among_others.items() if name.endswith("downtime.mean")]
        self.assertEqual(len(set(downtimes)), 6)

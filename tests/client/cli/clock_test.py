"""A model's clock in specs, flags and outputs, and the mistakes that the measures can meet."""

import csv
import io
import json

from program import ProgramTest

# The pump is up for the first 36 hours, and then down.
PUMP = """\
clock("hours", start="2027-03-29 06:00")
pump = State(["up", "down"])

def life():
    delay(days(1.5))
    pump.set("down")

spawn(life)
"""

START = 'clock("hours", start="2027-03-29")\n'
MISTAKES = [
    ("x = hours(2)", "has no clock"),
    ('x = Schedule.weekly({"Mon": 1})', "has no clock"),
    ('clock("hour")', "did you mean"),
    ('unit = "hours"\nclock(unit)', "written out"),
    ('clock("hours", start="03/04/2027")', "the day or the month first"),
    (START + START, "already has a clock"),
    ('def f():\n    clock("hours")', "top level"),
    ('clock("days")\nx = Schedule.weekly({"Mon": 1}, holidays=["2027-01-01"])', "with a start"),
    (START + 'x = Schedule.weekly({"Mon 8-17": 1})', "is not days and times"),
    (START + 'x = Schedule.weekly({"Sun 22:00-06:00": 1, "Mon 5am-9am": 2})', "overlaps"),
    (START + 'x = Schedule.weekly({"Mon": 1}, holidays=["2027-02-30"])', "not a day"),
    (START + 'x = Schedule.weekly({"Mon": 1}, holidays=[inf])', "too long after"),
    (START + 'x = Schedule.weekly({"Mon": None})', "None"),
    (START + "def f():\n    wait_until(lambda: weekday() == 2)", "changes with the clock"),
    ('s = State(["idle", "busy"])\ns.set("bussy")', "did you mean `busy`"),
    ('s = State(["a"])\ns.set(1)', "string"),
    ('s = State(["a", "a"])', "twice"),
    ("s = State([])", "from 1 to"),
    ("s = State([(1, 2)])", "a state must be"),
    ('s = State(["a"])\nfor x in s:\n    pass', "State"),
    ('s = State(["a"])\nx = "a" in s', "has no items"),
    ("s = State(range(1 + replication()))", "other states"),
    ("n = param(replication())", "must be a constant"),
    ("x = sample([1, 2], 3)", "cannot take 3 of 2"),
    ("x = empirical([])", "at least one"),
    ("x = empirical([1, nan])", "finite"),
    ("cards = param([1, 2])\nshuffle(cards)", "cannot be changed"),
]


class ClockTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("pump.sim", PUMP)

    def test_a_spec_takes_durations_and_flags_replace_them(self):
        self.write("p.yaml", "model: pump.sim\nuntil: 2w\nwarmup: 1:30\nseries: {every: 90 min}\n")
        for flags, until in [([], 336), (["--until", 10], 10), (["--until", "2d"], 48)]:
            spec = self.result("p.yaml", "-n", 1, *flags)["provenance"]["spec"]
            self.assertEqual((spec["until"], spec["warmup"]), (until, 1.5))
            self.assertEqual(spec["series"], {"every": 1.5})

    def test_a_bad_duration_names_its_flag(self):
        for model, words in [("queue.sim", "add a line such as"), ("pump.sim", "not a duration")]:
            text = "8h" if model == "queue.sim" else "8 moons"
            self.assertRegex(
                self.call("run", model, "--until", text, status=2)[1], f"--until.*{words}"
            )

    def test_the_table_shows_the_clock_and_stacks_a_state(self):
        flags = ["--until", "2d", "--series", "1d", "--metrics", "pump"]
        out = self.call("run", "pump.sim", "-n", 2, *flags)[0]
        self.assertIn("from Mon 2027-03-29 06:00, until 2 days, times in hours", out)
        self.assertRegex(out, "Mon 2027-03-29 06:00 +Wed 2027-03-31 06:00")
        rows = [line.partition("│")[2] for line in out.splitlines() if "│" in line]
        self.assertEqual([row[0] + row[-1] for row in rows], ["█░"] * 5 + ["██"] * 5)

    def test_series_as_csv(self):
        flags = ["--until", "2d", "--series", "1d", "--metrics", "pump", "--format", "series-csv"]
        rows = list(csv.reader(io.StringIO(self.call("run", "pump.sim", "-n", 2, *flags)[0])))
        self.assertEqual(
            [",".join(row) for row in rows],
            [
                "scenario,series,from,to,mean,half_width,from_date",
                "base,pump.share[up],0,24,1,0,2027-03-29 06:00:00",
                "base,pump.share[up],24,48,0.5,0,2027-03-30 06:00:00",
                "base,pump.share[down],0,24,0,0,2027-03-29 06:00:00",
                "base,pump.share[down],24,48,0.5,0,2027-03-30 06:00:00",
            ],
        )

    def test_a_trace_shows_days_and_times(self):
        out = self.call("trace", "pump.sim")[0]
        self.assertRegex(out, r"Tue 2027-03-30 18:00:00 +36\.0000 +life#1 +6 +pump\.set\(down\)")
        events = json.loads(self.call("trace", "pump.sim", "--format", "chrome")[0])["traceEvents"]
        self.assertEqual(max(event.get("ts", 0) for event in events), 36 * 3600e6)

    def test_a_module_has_the_clock_and_a_models_own_names_win(self):
        self.write("shift.sim", "length = hours(8)\n")
        self.write(
            "m.sim",
            'import shift\nclock("minutes")\ndays = 2\n'
            "@output\ndef total():\n    return days * shift.length\n",
        )
        self.assertEqual(self.result("m.sim", "-n", 1)["scenarios"][0]["metrics"][0]["mean"], 960)

    def test_mistakes_are_explained(self):
        for text, words in MISTAKES:
            with self.subTest(text):
                self.write("m.sim", text + "\n")
                process = self.start("run", "m.sim", "-n", 2, "--until", 1)
                self.assertIn(words, process.communicate()[1])
                self.assertIn(process.returncode, (1, 2, 3))

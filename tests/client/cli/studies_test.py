"""Ranges, constraints, optimize, sensitivity and bootstrap, on models whose answers are known."""

import json
import math
import shlex
import statistics

from program import ProgramTest, wait_until

# The least mean cost is 5, at a = 3, x = [1, 2] and rule = "SPT".
BOWL = """\
a = param(8)
x = param([0, 0], low=0, high=4, step=1)
rule = param("FIFO", choices=["FIFO", "SPT", "EDD"])
bias = param(0)
noise = normal(0, 1)

@output
def cost():
    least = 5 if rule == "SPT" else 7
    return least + (a - 3) ** 2 + (x[0] - 1) ** 2 + (x[1] - 2) ** 2 + noise

@output
def level():
    return a + bias + noise

@output
def price():
    return 10 * a
"""

FRAGILE = """\
a = param(1)
noise = normal(0, 0.1)
assert a <= 5, "too large"

@output
def gain():
    return a + noise

@output
def patchy():
    return a + noise if a <= 3 else None
"""

# A day has one wait of `a` and nine of `b`, or else only the first. So over all waits the mean is
# (2 a + 9 b) / 11, while the mean of the days' means is (11 a + 9 b) / 20.
DAYS = """\
b = param(0)
wait = Tally(quantiles=[0.5])
wait.observe(10 - b * 2)
if bernoulli(0.5):
    for i in range(9):
        wait.observe(b + uniform(-0.01, 0.01))
"""

# With u and v uniform on (-1, 1), the three terms have variances 4/3, 1/3 and 1: 8/3 in all.
PRODUCT = """\
u = param(0)
v = param(0)
idle = param(0)
noise = normal(0, 2)

@output
def y():
    return 2 * u + v + 3 * u * v + noise
"""

OBSERVED = """\
wide = param([float(i) for i in range(50)])
narrow = param([i / 100 for i in range(50)])
total = sum([choice(wide) + choice(narrow) for i in range(20)]) / 20

@output
def y():
    return total
"""

TOOLS = """\
from dataclasses import dataclass

@dataclass
class Tool:
    name: str
    count: int

tools = table(Tool, key="name")

@output
def gap():
    return abs(tools["saw"].count - 2) + abs(tools["big drill"].count - 5)
"""

EVERYTHING = "bowl.sim --minimize cost --over a=0:10 --over x[*] --over rule"


def means(scenario):
    return {metric["name"]: metric.get("mean") for metric in scenario["metrics"]}


def winner(result):
    return next(s for s in result["scenarios"] if s["name"] == result["selection"]["winner"])


def kinds(result):
    return [note["kind"] for note in result.get("notes", [])]


class StudyTest(ProgramTest):
    def setUp(self):
        super().setUp()
        models = {"bowl": BOWL, "fragile": FRAGILE, "days": DAYS, "product": PRODUCT}
        for name, text in {**models, "observed": OBSERVED, "tools": TOOLS}.items():
            self.write(f"{name}.sim", text)

    def study(self, flags):
        return self.result(*shlex.split(flags))

    def names(self, flags):
        return [scenario["name"] for scenario in self.study(f"{flags} -n 2")["scenarios"]]


class DesignTest(StudyTest):
    def test_constraints_remove_points_from_a_sweep(self):
        flags = "bowl.sim --sweep a=1:3 --sweep x[0]=0:2 --subject-to"
        self.assertEqual(
            self.names(f"{flags} '2 * (a - 1) + x[0] < 2'"), ["a=1, x[0]=0", "a=1, x[0]=1"]
        )
        self.assertEqual(
            self.names(f"{flags} 'sum(x) == a + bias' --set x[1]=2"), ["a=2, x[0]=0", "a=3, x[0]=1"]
        )

    def test_a_point_that_is_removed_never_reaches_the_model(self):
        self.assertEqual(
            self.names("bowl.sim --sweep x[0]=3:9 --subject-to 'x[0]<=4'"), ["x[0]=3", "x[0]=4"]
        )

    def test_a_sample_spreads_steps_and_choices_evenly(self):
        flags = (
            "bowl.sim --sample a=0:1 --sample x[*]=0:4:2 --sample rule=FIFO,SPT --points 12 -n 2"
        )
        points = [scenario["parameters"] for scenario in self.study(flags)["scenarios"]]
        for item in (0, 1):
            self.assertEqual(sorted(p["x"][item] for p in points), [0] * 4 + [2] * 4 + [4] * 4)
        self.assertEqual(sorted(p["rule"] for p in points), ["FIFO"] * 6 + ["SPT"] * 6)

    def test_a_sample_drops_repeated_points(self):
        self.assertEqual(sorted(self.names("bowl.sim --sample a=1:2:1 --points 9")), ["a=1", "a=2"])


class OptimizeTest(StudyTest):
    def test_mixed_variables(self):
        result = self.study(f"{EVERYTHING} --budget 5000")
        start, best = result["scenarios"][:2]
        self.assertEqual((start["name"], start["parameters"]["a"]), ("start", 8))
        self.assertEqual(best["name"], result["selection"]["winner"])
        self.assertEqual((best["parameters"]["x"], best["parameters"]["rule"]), ([1, 2], "SPT"))
        self.assertAlmostEqual(best["parameters"]["a"], 3, delta=0.3)
        search = result["search"]
        self.assertLessEqual(int(search["replications"]), 5000)
        self.assertEqual(
            sum(point["replications"] for point in search["points"]), int(search["replications"])
        )
        self.assertEqual(search["points"][0]["values"], [8, 0, 0, 0])
        self.assertNotIn("at_edge", kinds(result))

    def test_the_winners_figures_are_those_of_an_ordinary_run(self):
        best = winner(self.study("bowl.sim --minimize cost --over a=0:10 --budget 500"))
        flags = f"bowl.sim --set a={best['parameters']['a']} -n {best['replications']}"
        self.assertEqual(means(self.study(flags)["scenarios"][0]), means(best))

    def test_a_spec_says_what_the_flags_do(self):
        self.write(
            "bowl.yaml",
            "model: bowl.sim\nover:\n  a: {from: 0, to: 10}\n  x[*]:\n  rule: [FIFO, SPT, EDD]\n"
            "optimize: {minimize: cost, budget: 600}\n",
        )
        from_file, from_flags = self.study("bowl.yaml"), self.study(f"{EVERYTHING} --budget 600")
        self.assertEqual(from_file["search"], from_flags["search"])

    def test_every_row_of_a_table(self):
        self.write("tools.csv", "name,count\nsaw,1\nbig drill,1\n")
        flags = "tools.sim --set 'tools={csv: tools.csv}' --over tools[*].count=1:6 --minimize gap"
        self.assertEqual(
            self.study(f"{flags} --budget 1000")["selection"]["winner"],
            "tools[saw].count=2, tools[big drill].count=5",
        )

    def test_no_point_breaks_a_constraint_on_parameters(self):
        result = self.study(f"{EVERYTHING} --subject-to 'a + sum(x) <= 3' --budget 3000")
        for point in result["search"]["points"]:
            self.assertLessEqual(sum(point["values"][:3]), 3 + 1e-9)

    def test_a_constraint_on_a_mean(self):
        flags = "bowl.sim --minimize price --over a=0:9:1 --budget 5000 --subject-to"
        result = self.study(f"{flags} 'level >= 4.5'")
        self.assertEqual(result["selection"]["winner"], "a=5")
        self.assertEqual(winner(result)["feasibility"], "FEASIBILITY_FEASIBLE")

        result = self.study(f"{flags} 'level >= 5'")
        self.assertEqual(result["selection"]["winner"], "a=6")
        self.assertIn("too_close", kinds(result))

        result = self.study(f"{flags} 'level >= 12'")
        self.assertNotIn("winner", result["selection"])
        self.assertEqual(result["selection"]["nearest"], "a=9")
        self.assertIn("none_feasible", kinds(result))

    def test_a_pooled_figure(self):
        # The pooled mean is (20 + 5 b) / 11, and the mean of the days' means 5.5 - 0.65 b.
        flags = "days.sim --over b=0:4:1 --budget 3000 --minimize"
        self.assertEqual(self.study(f"{flags} wait.mean")["selection"]["winner"], "b=4")
        for figure in ("wait.pooled.mean", "wait.pooled.p50"):
            result = self.study(f"{flags} {figure}")
            self.assertEqual(result["selection"]["winner"], "b=0")
            self.assertIn("at_edge", kinds(result))

    def test_a_point_that_fails_is_infeasible_and_can_be_replayed(self):
        flags = shlex.split("fragile.sim --maximize gain --over a=0:9:1 --budget 1000")
        out, err = self.call("run", *flags)
        self.assertIn("Best: a=5,", out)
        replay = shlex.split(err.split("To replay points that failed:\n")[1].splitlines()[0])
        self.assertIn("too large", self.call(*replay[1:], status=1)[1])

    def test_so_is_one_whose_objective_is_undefined(self):
        result = self.study("fragile.sim --maximize patchy --over a=0:5:1 --budget 1000")
        self.assertEqual(result["selection"]["winner"], "a=3")
        self.assertIn(
            "'patchy' is undefined", result["search"]["failures"][0]["diagnostic"]["message"]
        )

    def test_a_failure_at_the_start_fails_the_study(self):
        for flags, cause in (("gain --set a=7", "too large"), ("patchy --set a=4", "undefined")):
            arguments = shlex.split(f"fragile.sim --over a=0:9 --maximize {flags}")
            self.assertIn(cause, self.call("run", *arguments, status=1)[1])


class SelectTest(StudyTest):
    FLAGS = "bowl.sim --sweep a=3:7 --minimize price --tolerance 1 --max-replications 3000"

    def test_the_cheapest_that_is_feasible_wins(self):
        result = self.study(f"{self.FLAGS} --subject-to 'level >= 4.5'")
        self.assertEqual(result["selection"]["winner"], "a=5")
        verdicts = [scenario["feasibility"].split("_")[1] for scenario in result["scenarios"]]
        self.assertEqual(verdicts, ["INFEASIBLE"] * 2 + ["FEASIBLE"] * 3)

    def test_one_on_the_bound_is_too_close_to_call(self):
        result = self.study(f"{self.FLAGS} --subject-to 'level >= 5'")
        self.assertEqual(result["selection"]["winner"], "a=6")
        note = next(note for note in result["notes"] if note["kind"] == "too_close")
        self.assertEqual(note["scenarios"], ["a=5"])

    def test_with_none_feasible_it_gives_the_nearest(self):
        result = self.study(f"{self.FLAGS} --subject-to 'level >= 9'")
        self.assertNotIn("winner", result["selection"])
        self.assertEqual(result["selection"]["nearest"], "a=7")

    def test_pooled_figures(self):
        flags = "days.sim --sweep b=0:4 --tolerance 0.1"
        for figure in ("wait.pooled.mean", "wait.pooled.p50"):
            self.assertEqual(
                self.study(f"{flags} --minimize {figure}")["selection"]["winner"], "b=0"
            )
        # (20 + 5 b) / 11 is 2.73 at b = 2, and 3.18 at b = 3.
        result = self.study(f"{flags} --minimize wait.mean --subject-to 'wait.pooled.mean <= 3'")
        self.assertEqual(result["selection"]["winner"], "b=2")


class SensitivityTest(StudyTest):
    RANGES = "product.sim --over u=-1:1 --over v=-1:1 --over idle=0:1"

    def test_indices_are_of_the_mean(self):
        rows = self.study(f"{self.RANGES} --sensitivity y --budget 20000")["sensitivity"]
        self.assertEqual([row["variable"] for row in rows], ["u", "v", "idle"])
        for row, first, total in zip(rows, (4 / 8, 1 / 8, 0), (7 / 8, 4 / 8, 0), strict=True):
            for name, exact in (("first", first), ("total", total)):
                self.assertLess(row[f"{name}_half_width"], 0.2)
                self.assertAlmostEqual(row[name], exact, delta=2 * row[f"{name}_half_width"] + 1e-9)

    def test_a_sample_says_which_variables_matter(self):
        flags = f"{self.RANGES.replace('--over', '--sample')} --points 200 -n 10"
        rows = self.study(flags)["sensitivity"]
        self.assertEqual([row["variable"] for row in rows], ["u", "v", "idle"])
        for row, exact in zip(rows, (4 / 8, 1 / 8, 0), strict=True):
            self.assertAlmostEqual(row["first"], exact, delta=2 * row["first_half_width"])
        self.assertIn("u matters most to y", self.call("run", *shlex.split(flags))[0])


class BootstrapTest(StudyTest):
    def test_the_interval_is_that_of_the_samples_mean(self):
        result = self.study("observed.sim -n 2000 --bootstrap narrow --bootstrap wide")
        (metric,) = result["scenarios"][0]["metrics"]
        half_width = 2.01 * statistics.stdev(range(50)) / math.sqrt(50)  # Student's t.
        self.assertAlmostEqual(metric["input_low"], 24.745 - half_width, delta=0.3 * half_width)
        self.assertAlmostEqual(metric["input_high"], 24.745 + half_width, delta=0.3 * half_width)
        self.assertGreater(metric["input_shares"][1], 0.9)
        self.assertNotIn("little_data", kinds(result))

    def test_a_short_list_suggests_it_and_it_changes_nothing_else(self):
        plain = self.study("observed.sim -n 100")
        (note,) = (note for note in plain["notes"] if note["kind"] == "little_data")
        self.assertEqual(note["subjects"], ["wide", "narrow"])
        resampled = self.study("observed.sim -n 100 --bootstrap wide")
        self.assertEqual(means(resampled["scenarios"][0]), means(plain["scenarios"][0]))


class OneAnswerTest(StudyTest):
    STUDIES = (
        f"{EVERYTHING} --subject-to 'level >= 4' --budget 2000",
        "fragile.sim --maximize gain --over a=0:9 --budget 500",
        f"{SensitivityTest.RANGES} --sensitivity y --budget 3000",
        "observed.sim -n 100 --bootstrap wide,narrow",
    )
    SLOW = "clinic.sim --until 2000 --over doctors=3:9:1 --over balk_at=4:20:1 --minimize stay.mean"

    def test_any_threads_and_a_server(self):
        with self.server("--threads", 2) as address:
            for flags in self.STUDIES:
                first = self.study(f"{flags} --threads 1")
                self.assertTrue(self.study(f"{flags} --threads 8") == first, flags)
                self.assertTrue(self.study(f"{flags} --server {address}") == first, flags)

    def watched(self, id):
        return json.loads(self.call("watch", id, "--format=json")[0])

    def test_across_a_kill(self):
        flags = f"{self.SLOW} --budget 3000"
        server, _ = self.serve("--threads=1")
        id = self.call("submit", *shlex.split(flags))[0].strip()

        def is_well_on():
            listed = self.listed()[id]
            return int(listed["progress"].get("done", 0)) > 1000 or listed["state"] == "DONE"

        wait_until(is_well_on)
        server.kill()
        server.wait()
        self.serve()
        self.assertTrue(self.watched(id) == self.study(flags))

    def test_extend_raises_the_budget_and_the_spec_reproduces_it(self):
        with self.server():
            id = self.call("submit", *shlex.split(f"{EVERYTHING} --budget 300"))[0].strip()
            first = self.watched(id)
            self.assertRegex(self.call("list")[0], r"done +– ")
            self.assertIn("more than 300", self.call("extend", id, "--budget=200", status=2)[1])
            self.assertIn("budget", self.call("extend", id, "-n200", status=2)[1])
            self.call("extend", id, "--budget=2000")
            extended = self.watched(id)
        tried = [[point["values"] for point in r["search"]["points"]] for r in (first, extended)]
        self.assertEqual(tried[1][: len(tried[0])], tried[0])
        self.assertGreater(int(extended["search"]["replications"]), 300)
        self.write("again.json", json.dumps(extended["provenance"]["spec"]))
        self.assertTrue(self.study("again.json")["search"] == extended["search"])


class RefusalTest(StudyTest):
    SEARCH = "--minimize cost --over a=0:9"
    CASES = (
        ("--minimize cost --over b=0:9", "unknown parameter 'b'"),
        ("--minimize cots --over a=0:9", "did you mean 'cost'?"),
        ("--minimize cost --over a=9:0", "from a lower to a higher"),
        ("--minimize cost --over a=0:9:0", "step must be above 0"),
        ("--minimize cost --over a=0:inf", "finite"),
        ("--minimize cost --over a", "needs from and to"),
        ("--minimize cost --over a=1,1", "has 1 twice"),
        ("--minimize cost --over x=0:4", "name x[*]"),
        ("--minimize cost --over x[2]=0:4", "no such part"),
        ("--minimize cost --over x[*]=0:5", "above the highest"),
        ("--minimize cost --over x[0]=0:4:0.5", "steps of 1"),
        ("--minimize cost --over a[*]=0:4", "'a' has no items"),
        ("--minimize cost --over rule=FIFO,LIFO", "not one of the model's choices"),
        ("--over a=0:9", "needs --minimize, --maximize or --sensitivity"),
        ("--budget 100", "needs --over"),
        (f"{SEARCH} --budget 1", "must be at least"),
        (f"{SEARCH} --sweep bias=1,2", "cannot go with sweep"),
        (f"{SEARCH} --tolerance 1", "takes none"),
        (f"{SEARCH} --runs runs.csv", "keeps no rows"),
        (f"{SEARCH} --subject-to 'levle >= 1'", "did you mean 'level'?"),
        (f"{SEARCH} --subject-to 'a * a <= 1'", "must be linear"),
        (f"{SEARCH} --subject-to 'a + 1'", "expected <=, >= or =="),
        (f"{SEARCH} --subject-to '1 <= a <= 2'", "two comparisons"),
        (f"{SEARCH} --subject-to 'a / 0 <= 2'", "not finite"),
        (f"{SEARCH} --subject-to '{'(' * 999}a'", "nested too deeply"),
        (f"{SEARCH} --subject-to 'x <= 2'", "sum(x)"),
        (f"{SEARCH} --subject-to 'level == 2'", "can never be shown"),
        (f"{SEARCH} --subject-to 'bias >= 2'", "is false"),
        (f"{SEARCH} --subject-to 'a <= 50' --subject-to 'a >= 10'", "over meets 'a >= 10'\n"),
        (f"{SEARCH} --subject-to 'level >= 2' --subject-to '2 * level <= 3'", "contradicts"),
        ("--sweep a=1,2 --subject-to 'a > 2'", "no scenario meets 'a > 2'"),
        ("--sweep a=1,2 --subject-to 'level > 2'", "needs select or optimize"),
        ("--sensitivity cost", "needs --over"),
        ("--sensitivity cost --over a=0:9 --subject-to 'a <= 2'", "independent"),
        ("--sample a=0:9:-1 --points 5", "step must be above 0"),
        ("--bootstrap a", "not a list or a table"),
        ("--bootstrap y", "unknown parameter 'y'"),
    )

    def test_bad_studies_are_refused_with_the_cause(self):
        for flags, cause in self.CASES:
            with self.subTest(flags[:80]):
                arguments = ["run", "bowl.sim", *shlex.split(flags)]
                self.assertIn(cause, self.call(*arguments, status=2, env={"COLUMNS": "999"})[1])

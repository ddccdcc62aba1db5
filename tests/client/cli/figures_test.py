"""What the command line shows by default, and what survives a restart."""

import json
import re
import signal

from program import ProgramTest, wait_until

ORDERS = """\
took = Tally(quantiles=[0.99])
lost = Counter()
desk = Resource(1)

def order():
    took.observe(exponential(1))
    desk.use(0.1)
    if bernoulli(1e-12):
        lost.add()

arrivals(order, rate=4)
"""

INSURANCE = """\
insured = param(1)

@output
def cost():
    return normal(100, 10) + (0.4 if insured else 25 * bernoulli(1e-12))
"""

CALLERS = """\
agents = param(1)
line = Resource(agents)

def caller():
    try:
        line.use(exponential(5), timeout=0.5)
    except Timeout:
        pass

arrivals(caller, rate=2)
"""

RANKS = """\
a = param(0)

@output
def cost():
    return [0, 30, 10, 20][a] + a * random()

@output
def other():
    return random()
"""


class FiguresTest(ProgramTest):
    def table(self, model, *flags):
        self.write("m.sim", model)
        return self.call("run", "m.sim", *flags, env={"COLUMNS": "200"})[0]

    def test_pooled_quantiles_replace_the_others_and_are_no_columns(self):
        table = self.table(ORDERS, "--until=100", "-n100", "--runs=runs.csv")
        self.assertRegex(table, r"\ntook\.pooled\.p99 +4\.\d+ ± ")
        self.assertNotIn("took.p99", table)
        self.assertNotIn("pooled.mean", table)
        self.assertIn("took.p99", self.table(ORDERS, "--until=100", "-n100", "--all"))
        self.assertEqual([name for name in self.rows("runs.csv")[0] if "pooled" in name], [])
        self.assertIn("desk.wait.pooled.mean", self.call("check", "m.sim")[0])

    def test_a_count_never_seen_has_a_bound_unless_it_cannot_happen(self):
        table = self.table(ORDERS, "--until=10", "-n300")
        self.assertRegex(table, r"\nlost +0 \(<0\.99%\)\n")  # 1 - 0.05 ** (1 / 300)
        self.assertRegex(table, r"\ndesk\.timed_out +0\n")

    def test_a_difference_that_could_hide_a_jump_has_no_mark(self):
        table = self.table(INSURANCE, "--sweep=insured=1,0", "-n30")
        self.assertRegex(table, r"\ncost [^▲▼\n]* -0\.4 \?\n")
        self.assertIn("rare jump", table)

    def test_the_unserved_are_shown_and_noted(self):
        flags = ["--until=100", "--sweep=agents=14,1", "--minimize=caller.time.mean"]
        table = self.table(CALLERS, *flags, "--tolerance=0.5")
        self.assertRegex(table, r"\nline\.timed_out .*▲")
        self.assertRegex(table, r"note: .*which won, 1[78]\d(\.\d)? requests timed out")
        self.assertNotIn("line.preempted", table)

    def test_runners_up_go_by_their_means_whatever_is_shown(self):
        flags = ["--sweep=a=0:3", "--minimize=cost", "--tolerance=1", "--metrics=other"]
        table = self.table(RANKS, *flags, "--report=r.html")
        self.assertEqual(re.findall(r"\na=(\d) .*(?:best|dropped)", table), ["0", "2", "3", "1"])
        placings = re.search(r'"placings":(\[.*?\])', (self.folder / "r.html").read_text())
        self.assertEqual([each["scenario"] for each in json.loads(placings[1])], [0, 2, 3, 1])
        shown = self.result("m.sim", *flags)["scenarios"][0]["metrics"]
        self.assertEqual([metric["name"] for metric in shown], ["other"])

    def test_the_default_count_ignores_threads_and_output_flags(self):
        flags = ["queue.sim", "--until=2000"]
        count = self.result(*flags)["scenarios"][0]["replications"]
        self.assertTrue(30 < count < 10_000, count)
        others = ["--threads=3", "--series=100", "--spread", "--metrics=desk", "--runs=r.csv"]
        out, _ = self.call("run", *flags, *others, "--format=json", env={"MANYRUN_JIT": "off"})
        self.assertEqual(json.loads(out)["scenarios"][0]["replications"], count)

    def test_a_stored_experiment_keeps_its_default_count_across_a_kill(self):
        flags = ["queue.sim", "--until=2000"]
        server, _ = self.serve("--threads=1")
        id = self.call("submit", *flags)[0].strip()
        wait_until(lambda: "outcomes" in self.call("list", "--format=json")[0])
        server.kill()
        server.wait()
        self.serve()
        resumed = json.loads(self.call("watch", id, "--format=json")[0])
        self.assertEqual(resumed["scenarios"], self.result(*flags)["scenarios"])

    def test_pooled_figures_survive_a_restart_and_an_extension(self):
        self.write("m.sim", ORDERS)
        with self.server(stop=signal.SIGTERM):
            id = self.call("submit", "m.sim", "--until=100", "-n45")[0].strip()
            self.call("watch", id)
        with self.server():
            self.call("extend", id, "-n150")
            extended = json.loads(self.call("watch", id, "--format=json")[0])
        self.assertEqual(
            extended["scenarios"], self.result("m.sim", "--until=100", "-n150")["scenarios"]
        )

"""`manyrun profile`. The expected counts are worked out by hand.

How many instructions a line takes is up to the optimiser, so `assert_cost` allows for a few.
"""

import json
import signal
import time

from program import FAILING, ProgramTest

EVENT = 16

SCANS = """\
size = param(1000)
items = [0] * size + [1]
found = 0

def look():
    global found
    found += items.index(1)
    found += items.count(1)

def worker():
    for _ in range(10):
        delay(1)
        look()
    look()

spawn(worker)
"""


class ProfileTest(ProgramTest):
    def profile(self, *arguments, **options):
        out, _ = self.call("profile", *arguments, "--format", "json", **options)
        profile = json.loads(out)
        steps = [int(line["steps"]) for line in profile["lines"]]
        self.assertEqual(steps, sorted(steps, reverse=True))
        self.assertEqual(sum(steps), int(profile["steps"]))
        return profile

    def lines(self, model, *arguments, **options):
        self.write("m.sim", model)
        lines = self.profile("m.sim", *arguments, **options)["lines"]
        return {line.get("text", "").strip(): line for line in lines}

    def assert_cost(self, line, times, each, spare=5):
        self.assertEqual(int(line["times"]), times, line)
        self.assertTrue(times * each <= int(line["steps"]) <= times * (each + spare), line)

    def test_scans_and_the_library_count_on_the_line_that_calls_them(self):
        lines = self.lines(SCANS)
        # `look` runs 11 times, from two places. `index` passes 1,000 items, at a step each.
        self.assert_cost(lines["found += items.index(1)"], 11, 1000)
        # `count` is a loop of the library, with a few instructions for each of 1,001 items.
        self.assert_cost(lines["found += items.count(1)"], 11, 1000, spare=7000)
        self.assert_cost(lines["delay(1)"], 10, EVENT + 1, spare=0)
        self.assertEqual(lines["for _ in range(10):"]["times"], "1")
        self.assertEqual(lines["found += items.index(1)"]["line"], 7)

    def test_a_branch_that_is_not_taken_costs_nothing(self):
        model = """
n = 0
i = 0
while i < 100:
    i += 1
    if i % 10 == 0:
        n += 2
    if i < 0:
        n += 3
"""
        lines = self.lines(model)
        self.assert_cost(lines["i += 1"], 100, 1)
        self.assert_cost(lines["n += 2"], 10, 1)
        self.assert_cost(lines["while i < 100:"], 101, 1)
        self.assertNotIn("n += 3", lines)

    def test_events_count_where_a_process_waits_or_starts(self):
        model = """
desk = Resource(1)
def job():
    with desk.seize():
        delay(2)
for _ in range(7):
    spawn(job)
"""
        lines = self.lines(model)
        self.assert_cost(lines["def job():"], 7, EVENT)
        self.assert_cost(lines["delay(2)"], 7, EVENT + 1, spare=0)
        # All but the first have to wait, and so are woken by an event.
        seize = lines["with desk.seize():"]
        self.assertEqual(seize["times"], "7")
        self.assertIn(int(seize["steps"]) - 6 * EVENT, range(7, 7 * 3 + 1))

    def test_a_condition_counts_on_its_own_line(self):
        model = """
items = [0] * 500
wanted = 1
def waiter():
    wait_until(lambda: wanted in items)
def changer():
    global wanted
    for i in range(20):
        delay(1)
        wanted = i + 2
spawn(waiter)
spawn(changer)
"""
        lines = self.lines(model)
        condition = lines["wait_until(lambda: wanted in items)"]
        # It waits once, and the list is scanned then and after each change.
        self.assertEqual(condition["times"], "1")
        self.assertGreaterEqual(int(condition["steps"]), 21 * 500)
        self.assert_cost(lines["wanted = i + 2"], 20, 1)

    def test_modules_have_their_own_lines_and_parts_do_not(self):
        self.write("tools.sim", "def last(items):\n    return items.index(1)\n")
        model = """
from manyrun.parts import Network
from tools import last
found = last([0] * 300 + [1])
roads = Network([(str(i), str(i + 1), 1) for i in range(20)])
far = roads.distance("0", "20")
"""
        lines = self.lines(model)
        line = lines["return items.index(1)"]
        self.assertEqual((line["file"], line["line"]), ("tools.sim", 2))
        self.assert_cost(line, 1, 300)
        self.assertEqual({each.get("file", "") for each in lines.values()}, {"", "tools.sim"})
        # The search of the network visits each of its 21 places.
        self.assert_cost(lines['far = roads.distance("0", "20")'], 1, 21, spare=100_000)
        self.assertRegex(self.call("profile", "m.sim")[0], r" tools\.sim:2  return items")

    def test_flags_choose_the_scenario_and_the_replications(self):
        flags = ["--sweep", "size=10,200", "--scenario", "size=200", "--replication", "2:4"]
        self.assert_cost(self.lines(SCANS, *flags)["found += items.index(1)"], 3 * 11, 200)
        self.assertIn("size=200, replications 2 to 4", self.call("profile", "m.sim", *flags)[0])

    def test_table_has_the_costliest_lines(self):
        lines = [f"x{i} = {100 * i} in items" for i in range(1, 21)]
        self.write("m.sim", "\n".join(["items = list(range(1, 10_000))", *lines]))
        rows = self.call("profile", "m.sim")[0].splitlines()[3:]
        # The last lookup passes 1,999 items. Making the list costs more than them all.
        self.assertRegex(rows[0], r"^\d\d\.\d% +1 +[\d,]+ +1  items = list")
        self.assertRegex(rows[1], r"^ ?\d\.\d% +1 +2,00\d +21  x20 = 2000 in items$")
        self.assertEqual(len(rows), 13)
        self.assertRegex(rows[-1], r"\d+ other lines, which --all shows")
        self.assertIn("x1 = 100 in items", self.call("profile", "m.sim", "--all")[0])

    def test_a_failure_ends_the_profile(self):
        self.write("m.sim", FAILING)
        flags = ["--until", 10, "--set", "limit=0.99", "--replication", "0:1000"]
        profile = self.profile("m.sim", *flags, status=1)
        failed = int(profile["failure"].get("replication", 0))
        self.assertEqual(profile.get("last_replication", 0), failed)
        self.assertIn("m.sim:", self.call("profile", "m.sim", *flags, status=1)[1])

    def test_a_server_gives_the_same_for_a_file_and_for_an_id(self):
        self.write("m.sim", SCANS)
        embedded = self.profile("m.sim")
        with self.server() as address:
            self.assertEqual(self.profile("m.sim", "--server", address), embedded)
            id = self.call("submit", "m.sim", "-n", 2, "--server", address)[0].strip()
            self.assertEqual(self.profile("--id", id, "--server", address), embedded)

    def test_ctrl_c_shows_the_work_so_far(self):
        # Nothing shows when the first snapshot has come, so a slow machine gets longer.
        for seconds in (0.6, 3, 20):
            process = self.start("profile", "queue.sim", "--until", 1e15)
            time.sleep(seconds)
            process.send_signal(signal.SIGINT)
            out, err = self.finish(process, 130)
            if out:
                break
        self.assertIn("def customer():", out)
        self.assertIn("interrupted", err)

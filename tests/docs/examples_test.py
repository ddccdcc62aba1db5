"""Each example runs without a note, and agrees with theory, a textbook or a law of conservation."""

import csv
import math
import random
import re
import statistics
import unittest
from collections import Counter

from pages import ROOT
from results import ResultTest, erlang_loss, mean, run


def final_sizes(susceptible, pupils, r0):
    """The chance of each number of cases in the Markov SIR epidemic that starts from one."""
    sizes, ill = {}, Counter({1: 1.0})
    for caught in range(susceptible + 1):
        pressure = r0 * (susceptible - caught) / pupils
        next_ill = Counter()
        for count in range(caught + 1, 0, -1):
            next_ill[count + 1] = ill[count] * pressure / (1 + pressure)
            ill[count - 1] += ill[count] / (1 + pressure)
        sizes[1 + caught], ill = ill[0], next_ill
    return sizes


# The rosters lose different shares of callers, and few of the clinic's patients balk.
NOTES = {"callcentre": ["unserved"], "clinic": ["skewed"]}
FLAGS = {"fab": ["--replications", 4]}  # To keep the test quick.


class ExamplesTest(ResultTest):
    def setUp(self):
        name = self.id().rpartition("test_")[2]
        self.result = run(ROOT / f"examples/{name}.yaml", *FLAGS.get(name, []))
        self.scenarios = self.result["scenarios"]
        kinds = [note["kind"] for note in self.result.get("notes", [])]
        self.assertEqual(kinds, NOTES.get(name, []))

    def test_callcentre(self):
        calls = 45 + 70 + 115 + 125 + 130 + 125 + 120 + 125 + 85 + 70 + 40 + 30
        for roster in self.scenarios:
            self.assert_mean(roster, "caller.started", calls)
            self.assert_mean(roster, "agents.capacity.mean", 12 * 480 / 780)
            answered = mean(roster, "caller.started") - mean(roster, "hung_up")
            self.assertAlmostEqual(mean(roster, "agents.granted"), answered)
            self.assert_mean(roster, "agents.busy.mean", answered * 4 / 780)
        self.assertGreater(*(mean(roster, "hung_up") for roster in self.scenarios))

    def test_charging(self):
        for station in self.scenarios:
            chargers = int(station["parameters"]["chargers"])
            lost = erlang_loss(chargers, 9 * 0.6)
            self.assert_mean(station, "share_lost", lost)
            self.assert_mean(station, "profit", 7 * 9 * (1 - lost) - 3 * chargers)

    def test_clinic(self):
        today = self.scenarios[0]
        case = (ROOT / "tests/cases/published/clinic.sim").read_text()
        published = re.findall(r"# expect: (\S+) ~ (\S+) se (\S+)", case)
        shared = [row for row in published if row[0] in today["metrics"]]
        self.assertEqual(len(shared), 8)
        for name, value, error in shared:
            self.assert_mean(today, name, float(value), float(error))

    def test_epidemic(self):
        self.assertEqual(len(self.scenarios), 12)
        for school in self.scenarios:
            r0, vaccinated = (school["parameters"][name] for name in ("r0", "vaccinated"))
            sizes = final_sizes(199 - math.floor(200 * vaccinated), 200, r0).items()
            self.assert_mean(school, "case.started", sum(size * p for size, p in sizes))
            large = sum(p for size, p in sizes if size > 20)
            self.assertAlmostEqual(mean(school, "outbreak"), large, delta=4.5 * 0.5 / 2000**0.5)

    def test_fab(self):
        lots_a_day = {"Logic": 8, "Sensor": 6, "Power": 5, "Logic_hot": 0.5}
        for fab in self.scenarios:
            in_fab = 0  # By Little's law.
            for kind, rate in lots_a_day.items():
                self.assert_mean(fab, f"lots[{kind}].cycle_days.count", 70 * rate, 1)
                in_fab += rate * mean(fab, f"lots[{kind}].cycle_days.mean")
            self.assertAlmostEqual(mean(fab, "in_fab.mean"), in_fab, delta=0.01 * in_fab)
        today, scanner, ratio = (mean(fab, "share_on_time") for fab in self.scenarios)
        self.assertLess(today, scanner)
        self.assertLess(scanner, ratio)

    def test_factory(self):
        for line in self.scenarios:
            rate = mean(line, "parts_per_hour")
            self.assertLess(rate, 60 * 60 / (60 + 8))  # The slowest machine, when it is up.
            for machine, cycle in ("saw", 0.9), ("lathe", 1.0), ("polisher", 0.8):
                busy = mean(line, f"{machine}.station.busy.mean")
                self.assertAlmostEqual(busy, rate / 60 * cycle, delta=0.01)
        # The slowest machine is in the middle, so it needs a buffer on each side.
        self.assertIn(self.result["selection"]["winner"], ("first_buffer=15", "first_buffer=21"))

    def test_harbour(self):
        for terminal in self.scenarios:
            refined = 1.55 * (8761 - mean(terminal, "hours_idle"))
            stored = mean(terminal, "tank.final") - terminal["parameters"]["tank_size"] / 2
            cargoes = mean(terminal, "tanker.finished")
            self.assertAlmostEqual((refined + stored) / 72, cargoes, delta=1)
        stays = [mean(terminal, "hours_in_port.mean") for terminal in self.scenarios]
        self.assertEqual(stays, sorted(stays, reverse=True))
        self.assertGreater(stays[-1], 72 / 6)

    def test_hospital(self):
        with open(ROOT / "examples/hospital/patients.csv") as file:
            records = list(csv.DictReader(file))
        emergencies = [row for row in records if row["Acuity"] != "Booked"]
        admitted = [row for row in emergencies if row["Ward"]]
        resuscitations = [row["Treatment"] for row in records if row["Acuity"] == "Resuscitation"]
        resus_hours = sum(int(time[:-3]) + int(time[-2:]) / 60 for time in resuscitations)
        # The records cover four weeks. The window has eight, with two holidays in 40 weekdays.
        for plan, at_weekends in zip(self.scenarios, [1, 1, 2, 1], strict=True):
            self.assert_mean(plan, "emergency.started", 2 * len(emergencies))
            self.assert_mean(plan, "trolley_hours.count", 2 * len(admitted))
            self.assert_mean(plan, "booked.started", 7 * 38)
            self.assert_mean(plan, "resus_bays.busy.mean", resus_hours / (4 * 168))
            on_rounds = (38 * 7 * 4 + 16 * 3 * at_weekends) / (8 * 168)
            self.assert_mean(plan, "consultants.capacity.mean", on_rounds)
            self.assertAlmostEqual(mean(plan, "left_unseen"), mean(plan, "doctors.timed_out"))
        today, *changes = (mean(plan, "trolley_hours.mean") for plan in self.scenarios)
        self.assertLess(max(changes), today)

    def test_inventory(self):
        policies = {policy["name"]: policy for policy in self.scenarios}
        # From tests/cases/published/inventory.sim. Each is a single replication.
        for low, high, cost in (20, 40, 126.61), (20, 60, 122.74), (40, 100, 132.34):
            policy = policies[f"reorder_below={low}, top_up={high - low}"]
            self.assert_mean(policy, "cost", cost, policy["metrics"]["cost"]["sd"])
        best = policies[self.result["selection"]["winner"]]
        self.assertLess(mean(best, "cost"), min(mean(p, "cost") for p in self.scenarios) + 1)

    def test_mine(self):
        for fleet in self.scenarios:
            # With a finite source, the server is idle with the chance that Erlang's formula gives.
            idle = erlang_loss(int(fleet["parameters"]["trucks"]), 20 / 4)
            self.assert_mean(fleet, "tonnes_per_hour", 220 * 60 / 4 * (1 - idle))
            tonnes = fleet["metrics"]["tonnes_per_hour"]
            self.assertLessEqual(tonnes["half_width"], 0.002 * tonnes["mean"])

    def test_project(self):
        beta = random.Random(1).betavariate

        def pert(low, mode, high):
            share = (mode - low) / (high - low)
            return low + (high - low) * beta(1 + 4 * share, 5 - 4 * share)

        def longest_path():
            roof = pert(6, 8, 16)
            inside = max(roof, pert(8, 12, 24), pert(8, 11, 20)) + pert(18, 22, 40)
            return pert(8, 10, 20) + pert(12, 15, 25) + max(inside, roof + pert(10, 14, 22))

        two_crews, three_crews = self.scenarios  # With three, no task waits for one.
        days = [longest_path() for _ in range(10_000)]
        self.assert_mean(three_crews, "days", statistics.mean(days), statistics.stdev(days) / 100)
        # The mean of a PERT time is (low + 4 * mode + high) / 6.
        self.assert_mean(two_crews, "done_by[frame]", (8 + 40 + 20) / 6 + (12 + 60 + 25) / 6)
        self.assertGreater(mean(two_crews, "late"), mean(three_crews, "late"))

    def test_webservice(self):
        one, two, three = self.scenarios
        # With one probe each server is an M/M/1 queue, whose latency is exponential.
        latency = 10 / (1 - 0.85)
        self.assert_mean(one, "latency.mean", latency)
        self.assert_mean(one, "latency.pooled.p99", latency * math.log(100))
        self.assertLess(mean(two, "latency.p99"), mean(one, "latency.p99") / 2)
        self.assertLess(mean(three, "latency.p99"), mean(two, "latency.p99"))


class CoverageTest(unittest.TestCase):
    def test_every_spec_has_a_test(self):
        models = {f"test_{path.stem}" for path in ROOT.glob("examples/*.yaml")}
        self.assertEqual(models, set(unittest.TestLoader().getTestCaseNames(ExamplesTest)))


if __name__ == "__main__":
    unittest.main()

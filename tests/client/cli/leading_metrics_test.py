"""A spec's `leading_metrics`, which order what is shown and change nothing else."""

import json
import re

from program import ProgramTest

# Against the usual order: an object's extreme, then a pooled figure, then a counter.
LEADING = ["doctor.wait.max", "stay.pooled.mean", "reneged"]


def first_column(table):
    return re.findall(r"^([a-z][\w.]*)  ", table.split("─\n", 1)[1], re.MULTILINE)


class LeadingMetricsTest(ProgramTest):
    def spec(self, leading=LEADING, **fields):
        spec = {"model": "clinic.sim", "until": 100, "leading_metrics": leading, **fields}
        self.write("s.json", json.dumps(spec))
        return "s.json"

    def test_they_lead_the_table_in_their_order(self):
        self.write("s.yaml", f"model: clinic.sim\nuntil: 100\nleading_metrics: {LEADING}\n")
        for arguments in (
            ["s.yaml"],
            [self.spec(), "--sweep", "doctors=4,5"],
            [self.spec(), "--precision", "stay.mean=10%"],
        ):
            rows = first_column(self.call("run", *arguments)[0])
            self.assertEqual(rows[:3], LEADING)
            self.assertIn("stay.mean", rows)

    def test_they_change_no_outcome_nor_the_default_count(self):
        plain = self.result(self.spec([]))
        self.assertNotIn("leading_metrics", plain["provenance"]["spec"])
        led = self.result(self.spec())
        self.assertEqual((led["scenarios"], led["notes"]), (plain["scenarios"], plain["notes"]))

    def test_a_sample_ranks_its_variables_for_them_first(self):
        sample = {"points": 40, "ranges": {"patients_per_hour": [5, 15], "balk_at": [2, 9]}}
        result = self.result(self.spec(["nurse.granted"], sample=sample, replications=10))
        self.assertEqual(result["sensitivity"][0]["metric"], "nurse.granted")

    def test_a_search_takes_them(self):
        study = {"over": {"doctors": [4, 5]}, "optimize": {"minimize": "stay.mean", "budget": 200}}
        out, _ = self.call("run", self.spec(**study))
        self.assertRegex(out, r"(?s)doctor\.wait\.max.*stay\.pooled\.mean.*reneged")

    def test_a_metric_of_only_some_scenarios_will_do(self):
        self.write("m.sim", "n = param(1)\nc = [Counter() for i in range(n)]\n")
        self.write("s.yaml", "model: m.sim\nsweep: {n: [1, 2]}\nleading_metrics: ['c[1]']\n")
        self.assertRegex(self.call("run", "s.yaml")[0], r"(?s)c\[1\].*c\[0\]")

    def test_bad_names_are_refused_before_running(self):
        for names, message in (
            (["stay.maen"], "unknown metric 'stay.maen'; did you mean 'stay.mean'"),
            (["reneged", "reneged"], "leading_metrics: names 'reneged' twice"),
            ([f"m{i}" for i in range(21)], "leading_metrics: may name at most 20, not 21"),
        ):
            for command in ("check", "run"):
                self.assertIn(message, self.call(command, self.spec(names), status=2)[1])

    def test_they_are_stored_and_extended(self):
        with self.server() as address:
            self.call("run", self.spec(replications=5), "--server", address)
            [id] = self.listed()
            self.call("extend", id, "-n", 10, "--server", address)
            extended, _ = self.call("watch", id, "--server", address)
        with self.server() as address:
            stored, _ = self.call("results", id, "--server", address)
        for table in (extended, stored):
            self.assertIn("10 replications", table)
            self.assertEqual(first_column(table)[:3], LEADING)

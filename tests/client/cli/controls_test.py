"""Control variates, from the flags to the store."""

import csv
import json
import statistics

from program import ProgramTest

QUEUE = ["queue.sim", "--until", 100]
PRECISION = ["--precision", "desk.wait.mean=4%"]


def metric(result, name, scenario=0):
    return next(m for m in result["scenarios"][scenario]["metrics"] if m["name"] == name)


class ControlsTest(ProgramTest):
    def test_only_means_and_intervals_change(self):
        flags = [*QUEUE, "-n", 1200, "--sweep", "servers=2,3"]
        plain = self.result(*flags, "--runs", "plain.csv")
        controlled = self.result(*flags, "--runs", "controlled.csv", "--controls")
        self.assertEqual(self.rows("plain.csv"), self.rows("controlled.csv"))
        before, after = (metric(each, "desk.wait.mean", 1) for each in (plain, controlled))
        self.assertNotIn("raw_mean", before)
        waits = [float(r["desk.wait.mean"]) for r in self.rows("plain.csv") if r["servers"] == "3"]
        self.assertAlmostEqual(after["raw_mean"], statistics.fmean(waits), places=12)
        self.assertAlmostEqual(after["raw_half_width"], before["half_width"], places=12)
        for field in ("n", "sd", "min", "max", "spread"):
            self.assertEqual(after[field], before[field])
        self.assertLess(after["half_width"], before["half_width"])
        self.assertEqual(after["difference"]["raw_mean"], before["difference"]["mean"])
        self.assertLess(after["difference"]["half_width"], before["difference"]["half_width"])
        # Arrivals at 0.5 for 100 have a mean count of 50.
        self.assertAlmostEqual(metric(controlled, "customer.started")["mean"], 50, places=5)

    def test_precision_uses_them_unless_told_not_to(self):
        controlled = self.result(*QUEUE, *PRECISION)["scenarios"][0]
        plain = self.result(*QUEUE, *PRECISION, "--no-controls")["scenarios"][0]
        self.assertLess(controlled["replications"], 0.7 * plain["replications"])
        self.assertEqual(controlled["control_savings"]["metric"], "desk.wait.mean")
        self.assertNotIn("control_savings", plain)
        self.write("off.yaml", "model: queue.sim\nuntil: 100\ncontrols: false\n")
        self.assertEqual(self.result("off.yaml", *PRECISION)["scenarios"][0], plain)
        _, err = self.call("run", *QUEUE, "--controls", "--no-controls", status=2)
        self.assertIn("--no-controls contradicts --controls", err)

    def test_every_format_shows_them(self):
        table, _ = self.call("run", *QUEUE, *PRECISION, "--report", "report.html")
        for text in (table, (self.folder / "report.html").read_text()):
            self.assertRegex(text, r"Control variates saved about [\d,]+ replications")
        row = next(csv.DictReader(self.call("run", *QUEUE, *PRECISION, "--format=csv")[0].split()))
        expected = metric(self.result(*QUEUE, *PRECISION), row["metric"])
        self.assertEqual(float(row["raw_mean"]), expected["raw_mean"])

    def test_a_stored_experiment_keeps_its_choice(self):
        for first, extension, whole in (
            (["-n", 75, "--controls"], ["-n", 1100], ["-n", 1100, "--controls"]),
            (PRECISION, ["-n", 3000], ["-n", 3000, "--controls"]),
            (["-n", 75], PRECISION, [*PRECISION, "--no-controls"]),
        ):
            with self.server() as address:
                id = self.call("submit", *QUEUE, *first, "--server", address)[0].strip()
                self.call("watch", id, "--server", address)
            with self.server() as address:
                self.call("extend", id, *extension, "--server", address)
                out, _ = self.call("watch", id, "--server", address, "--format=json")
            self.assertEqual(json.loads(out)["scenarios"], self.result(*QUEUE, *whole)["scenarios"])

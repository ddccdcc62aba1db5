"""A data folder that a release wrote opens whole. fixtures/make_store.py says what is in it."""

import csv
import json
import tarfile
from pathlib import Path

from program import ProgramTest

ARCHIVE = Path(__file__).parent / "fixtures" / "store_v1.tar.xz"
RELEASED_DEFAULT = "-n 30"  # What the release ran when it was given no count.


def parse_csv(text):
    return list(csv.DictReader(text.splitlines()))


def by_replication(rows):
    return {(row["scenario"], row["replication"]): row for row in rows}


def by_metric(rows):
    return {(row["scenario"], row["metric"]): row for row in rows}


def figures_of(result):
    """Keyed by name, so that a later version may add figures among them."""
    return {
        scenario["name"]: scenario | {"metrics": {m["name"]: m for m in scenario["metrics"]}}
        for scenario in result["scenarios"]
    }


class ReleasedStoreTest(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "data").mkdir()
        with tarfile.open(ARCHIVE) as archive:
            for member in archive:
                (self.folder / member.name).write_bytes(archive.extractfile(member).read())
        self.experiments = json.loads((self.folder / "experiments.json").read_text())

    def stored_as(self, *states):
        found = {n: e for n, e in self.experiments.items() if e["listed"]["state"] in states}
        self.assertTrue(found)
        return found.items()

    def assert_includes(self, now, released, place=()):
        """A later version may add fields, but changes and drops none."""
        if not isinstance(released, dict):
            return self.assertEqual(now, released, place)
        for key, value in released.items():
            self.assertIn(key, now, place)
            self.assert_includes(now[key], value, (*place, key))

    def outputs(self, *command):
        out, _ = self.call(*command, "--format=json", "--runs=runs.csv")
        return json.loads(out), by_replication(self.rows("runs.csv"))

    def assert_is_as_released(self, result, experiment):
        released = json.loads(experiment["json"])
        self.assert_includes(figures_of(result), figures_of(released))
        for note in released.pop("notes", []):
            self.assertIn(note["text"], [each["text"] for each in result["notes"]])
        del released["scenarios"]
        self.assert_includes(result, released)

    def assert_equals_fresh_run(self, result, rows, experiment, goal):
        # A later version may choose another warm-up, but a stored experiment keeps its own.
        flags = experiment["run"].replace("auto", str(json.loads(experiment["json"])["warmup"]))
        fresh, fresh_rows = self.outputs("run", *flags.split(), *goal.split())
        self.assertEqual(result["state"], "DONE")
        self.assertEqual(rows, fresh_rows)
        # A fresh run has pooled quantiles, which stored outcomes cannot give, and leads with them.
        for scenario in result["scenarios"]:
            for metric in scenario["metrics"]:
                metric.pop("prominence", None)
        self.assert_includes(figures_of(fresh), figures_of(result))

    def test_it_can_be_backed_up_as_it_is_and_restored(self):
        self.call("backup", "b.db")
        schema_version = (self.folder / "b.db").read_bytes()[60:64]
        self.assertEqual(int.from_bytes(schema_version, "big"), 1)
        self.call("restore", "b.db")
        self.test_the_list_is_whole()

    def test_the_list_is_whole(self):
        self.serve("--no-local-work")
        listed = json.loads(self.call("list", "--format=json")[0])["experiments"]
        self.assertEqual(len(listed), len(self.experiments))
        for info, experiment in zip(reversed(listed), self.experiments.values(), strict=True):
            del experiment["listed"]["progress"]  # It changes while outcomes are read back.
            self.assert_includes(info, experiment["listed"])

    def test_named_tokens_read_it_and_only_an_admin_changes_it(self):
        analyst = {"MANYRUN_TOKEN": self.call("token", "add", "ann", "--role=run")[0]}
        admin = {"MANYRUN_TOKEN": self.call("token", "add", "boss", "--role=admin")[0]}
        self.serve("--no-local-work")
        experiment = self.experiments["fixed"]
        result = self.call("results", experiment["id"], "--format=json", env=analyst)[0]
        self.assert_is_as_released(json.loads(result), experiment)
        self.assertIn("'admin'", self.call("delete", experiment["id"], env=analyst, status=3)[1])
        self.call("delete", experiment["id"], env=admin)

    def test_what_had_ended_reads_in_every_format(self):
        self.serve("--no-local-work")
        for name, experiment in self.stored_as("DONE", "CANCELLED"):
            with self.subTest(name):
                results = ["results", experiment["id"]]
                result, rows = self.outputs(*results)
                self.assert_is_as_released(result, experiment)
                released_rows = by_replication(parse_csv(experiment["runs"]))
                self.assertEqual(list(rows), list(released_rows))
                self.assert_includes(rows, released_rows)

                summary = by_metric(parse_csv(self.call(*results, "--format=csv")[0]))
                self.assert_includes(summary, by_metric(parse_csv(experiment["csv"])))

                table, _ = self.call(*results, "--report=report.html")
                self.assertRegex(table, r"stay\.mean[\s\S]* ± ")
                mean = figures_of(result).popitem()[1]["metrics"]["stay.mean"]["mean"]
                self.assertIn(str(mean)[:5], (self.folder / "report.html").read_text())

    def test_it_gains_pooled_means_and_says_that_it_lacks_pooled_quantiles(self):
        self.serve()
        id = self.experiments["fixed"]["id"]
        for extension in ([], ["-n", 120]):
            self.call("extend", id, *extension)
            result, rows = self.outputs("watch", id)
            metrics = figures_of(result)["base"]["metrics"]
            days = [(float(r["stay.mean"]), float(r["stay.count"])) for r in rows.values()]
            pooled = sum(mean * count for mean, count in days) / sum(count for _, count in days)
            self.assertAlmostEqual(metrics["stay.pooled.mean"]["mean"], pooled, places=12)
            self.assertNotIn("stay.pooled.p50", metrics)
            self.assertEqual(metrics["stay.p50"]["prominence"], "LEADING")
            self.assertIn("'stay.pooled.p50' cannot be given", self.call("results", id)[0])

    def test_precision_on_a_quantile_that_cannot_be_pooled_is_refused(self):
        self.serve()
        id = self.experiments["fixed"]["id"]
        process = self.start("extend", id, "--precision=stay.pooled.p50=5%")
        self.assertIn("submit --id", process.communicate()[1])
        self.assertNotEqual(process.returncode, 0)

    def test_what_had_failed_keeps_its_figures_and_its_error(self):
        self.serve("--no-local-work")
        for name, experiment in self.stored_as("FAILED"):
            with self.subTest(name):
                out, err = self.call("results", experiment["id"], "--format=json", status=1)
                self.assert_is_as_released(json.loads(out), experiment)
                self.assertIn("desk.sim:9:12: error: assertion failed: an accident", err)

                results = ["results", experiment["id"], "--runs=runs.csv"]
                self.assertIn("(failed)\n10 replications", self.call(*results, status=1)[0])
                _, fresh_rows = self.outputs("run", *experiment["run"].split(), "-n", 10)
                self.call(*results, "--format=csv", status=1)
                self.assertEqual(by_replication(self.rows("runs.csv")), fresh_rows)

    def test_what_is_unfinished_has_statistics_of_all_its_outcomes(self):
        self.serve("--no-local-work", "--max-running=1")
        for name, experiment in self.stored_as("RUNNING"):
            with self.subTest(name):
                result = json.loads(self.call("results", experiment["id"], "--format=json")[0])
                self.assertEqual(
                    sum(scenario["replications"] for scenario in result["scenarios"]),
                    int(experiment["listed"].get("outcomes", 0)),
                )

    def test_what_was_unfinished_resumes(self):
        self.serve()
        for name, experiment in self.stored_as("RUNNING"):
            with self.subTest(name):
                result, rows = self.outputs("watch", experiment["id"])
                counts = [scenario["replications"] for scenario in result["scenarios"]]
                self.assertEqual(sum(counts), len(rows))
                goal = experiment["goal"] or RELEASED_DEFAULT
                if goal.startswith("-n"):
                    self.assert_includes(rows, by_replication(parse_csv(experiment["runs"])))
                    self.assert_equals_fresh_run(result, rows, experiment, goal)
                    continue
                # A later version may stop elsewhere, but has the same outcomes up to there.
                self.assertEqual(result["state"], "DONE")
                self.assertGreater(len(rows), int(experiment["listed"]["outcomes"]))
                _, fresh_rows = self.outputs("run", *experiment["run"].split(), "-n", max(counts))
                self.assert_includes(fresh_rows, rows)

    def test_what_had_ended_extends(self):
        self.serve()
        for name, experiment in self.stored_as("DONE"):
            with self.subTest(name):
                self.call("extend", experiment["id"], "-n", 120)
                result, rows = self.outputs("watch", experiment["id"])
                self.assert_includes(rows, by_replication(parse_csv(experiment["runs"])))
                self.assert_equals_fresh_run(result, rows, experiment, "-n 120")
                before, rows = self.outputs("results", experiment["id"], "--revision=1")
                self.assert_is_as_released(before, experiment)
                self.assertEqual(len(rows), int(experiment["listed"]["outcomes"]))

    def test_with_no_new_goal_the_count_stays_as_it_began(self):
        self.serve()
        for name, outcomes in (("default", 60), ("cancelled", 30)):
            self.call("extend", self.experiments[name]["id"])
            self.assertEqual(len(self.outputs("watch", self.experiments[name]["id"])[1]), outcomes)

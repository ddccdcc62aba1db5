"""What each command does when all is well, when the model fails, and when it is interrupted."""

import csv
import functools
import json
import os
import pty
import resource
import shutil
import signal
import statistics
import subprocess
from pathlib import Path

from program import EXAMPLES, FAILING, MANYRUN, PATIENCE, QUEUE, ProgramTest, has_address_sanitizer


def metrics_of(scenario):
    return {metric["name"]: metric for metric in scenario["metrics"]}


class RunTest(ProgramTest):
    def test_help_and_version(self):
        self.assertIn("manyrun run clinic.sim", self.call("--help")[0])
        self.assertIn("--precision", self.call("run", "--help")[0])
        self.assertRegex(self.call("--version")[0], r"^manyrun \d+\.\d+\.\d+\n$")

    def test_clinic_example(self):
        out, err = self.call("run", EXAMPLES / "clinic.yaml", "-n", 100)
        self.assertEqual(err, "")
        self.assertNotIn("\x1b", out)
        self.assertRegex(out, r"\nstay\.mean .*▲.*▼")  # Four doctors are slower, six quicker.

    def test_check(self):
        out, _ = self.call("check", "clinic.sim", "--sweep", "doctors=4,5")
        for text in ("balk_at=10", "doctors=4; doctors=5", "doctor.utilization"):
            self.assertIn(text, out)

    def test_check_dumps_the_ir(self):
        dump = ["check", "queue.sim", "--dump", "ir"]
        listing, _ = self.call(*dump)
        self.assertRegex(listing, r"(?m)^.*customer.*:\n  b0")
        self.assertEqual(json.loads(self.call(*dump, "--format", "json")[0])["ir"], listing)
        self.assertNotIn("ir", json.loads(self.call("check", "queue.sim", "--format", "json")[0]))
        with self.server() as address:
            self.assertEqual(self.call(*dump, "--server", address)[0], listing)

    def test_a_dump_has_no_control_characters(self):
        self.write("loud.sim", 'print("red \\x1b[31m")\n')
        listing, _ = self.call("check", "loud.sim", "--dump", "ir")
        self.assertIn("[31m", listing)
        self.assertNotIn("\x1b", listing)

    def test_a_dump_needs_a_script_without_errors(self):
        self.write("wrong.sim", "delay(\n")
        self.write("native.yaml", "native: bank\nuntil: 1\n")
        for file, text in [("wrong.sim", "wrong.sim:1"), ("native.yaml", "has no IR")]:
            out, err = self.call("check", file, "--dump", "ir", status=2)
            self.assertEqual(out, "")
            self.assertIn(text, err)

    def test_formats_agree_with_the_runs(self):
        self.write(
            "s.yaml", "model: queue.sim\nuntil: 50\nreplications: 30\nscenarios: [{name: '=1+1'}]"
        )
        wait = metrics_of(self.result("s.yaml", "--runs", "r.csv")["scenarios"][0])[
            "desk.wait.mean"
        ]
        rows = self.rows("r.csv")
        self.assertEqual([row["replication"] for row in rows], [str(i) for i in range(30)])
        self.assertEqual({row["scenario"] for row in rows}, {"'=1+1"})
        waits = [float(row["desk.wait.mean"]) for row in rows]
        self.assertAlmostEqual(wait["mean"], statistics.mean(waits), places=10)
        self.assertEqual(wait["max"], max(waits))
        out, _ = self.call("run", "s.yaml", "--format", "csv", "--metrics", "*.wait.mean")
        (row,) = csv.DictReader(out.splitlines())
        self.assertEqual(float(row["half_width"]), wait["half_width"])

    def test_notes_are_in_every_format(self):
        flags = ["queue.sim", "--until", 200, "--set", "servers=1"]
        opening = self.result(*flags)["notes"][0]["text"][:30]
        self.assertIn(f"note: {opening}", self.call("run", *flags)[0])
        self.assertIn(f"note: {opening}", self.call("run", *flags, "--format", "csv")[1])

    def test_large_result_comes_in_parts(self):
        flags = ["--until", 5, "-n", 2, "--sweep", "servers=1:3000"]
        scenarios = self.result("queue.sim", *flags)["scenarios"]
        self.assertEqual([s["parameters"]["servers"] for s in scenarios], list(range(1, 3001)))

    def test_json_of_a_large_design_has_spreads_on_request(self):
        def result(scenarios, *more):
            flags = ["--until", 5, "-n", 3, "--metrics", "desk.capacity.mean", *more]
            return self.result("queue.sim", "--sweep", f"servers=1:{scenarios}", *flags)

        for whole in [result(1000), result(1001, "--spread")]:
            (metric,) = whole["scenarios"][1]["metrics"]
            self.assertEqual(metric["spread"]["histogram"], {"low": 2, "width": 0, "counts": [3]})
        brief = result(1001)
        self.assertNotIn("spread", brief["scenarios"][1]["metrics"][0])
        self.write("saved.json", json.dumps(brief))
        self.assertIn("without --spread", self.call("report", "saved.json")[1])

    def test_a_large_sweep_that_fails_prints_no_csv(self):
        self.write("failing.sim", FAILING)
        flags = ["--until", 50, "--sweep", "limit=0.001:0.9:0.001", "--format", "csv"]
        self.assertEqual(self.call("run", "failing.sim", *flags, status=1)[0], "")

    def test_a_limit_on_memory_is_met_or_named(self):
        if has_address_sanitizer():
            self.skipTest("the sanitizer reserves terabytes")

        def run(megabytes, threads, replications, status):
            def limit():
                resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))

            flags = ["--until", 100, "-n", replications, "--threads", threads]
            return self.call("run", "queue.sim", *flags, status=status, preexec_fn=limit)[1]

        self.assertIn("at least 200", run(150, 1, 10, status=2))
        self.assertIn("lower --threads", run(400, 1000, 10**9, status=2))
        run(1000, 32, 20_000, status=0)

    def test_a_limit_on_threads_is_met_or_named(self):
        if os.getuid() != 0:
            self.skipTest("only an unused user's count of threads is known")
        self.folder.chmod(0o755)
        program = shutil.copy(MANYRUN, self.folder)
        statuses = set()
        for most in [*range(1, 20), 200]:
            done = subprocess.run(
                [program, "run", "queue.sim", "--until", "100", "-n", "9999", "--threads", "4"],
                cwd=self.folder,
                user=60_000 + os.getpid() % 5000,
                preexec_fn=functools.partial(
                    resource.setrlimit, resource.RLIMIT_NPROC, (most, most)
                ),
                capture_output=True,
                text=True,
            )
            statuses.add(done.returncode)
            if done.returncode != 0:
                self.assertIn("thread", done.stderr.lower(), f"with at most {most}")
        self.assertEqual(statuses, {0, 2})

    def test_runs_to_standard_output(self):
        with open(self.folder / "out", "w") as file:
            self.call("run", "queue.sim", "--until=5", "-n30", "--runs=/dev/stdout", stdout=file)
        lines = (self.folder / "out").read_text(encoding="utf-8").splitlines()
        self.assertRegex(lines[0], "^scenario,replication,stop_reason,end_time,events,")
        self.assertEqual(lines[31], "queue.sim")

    def test_failure_keeps_the_old_runs_and_can_be_replayed(self):
        self.write("it's.sim", FAILING)
        self.write("r.csv", "old")
        before = sorted(self.folder.iterdir())
        flags = ["--until", 20, "-n", 200, "--seed", 7, "--sweep", "limit=1, 0.998"]
        out, err = self.call("run", "it's.sim", *flags, "--runs", "r.csv", status=1)
        self.assertEqual(out, "")
        self.assertEqual(sorted(self.folder.iterdir()), before)
        self.assertEqual((self.folder / "r.csv").read_text(), "old")
        report, command = err.split("To replay it:\n")
        self.assertRegex(report, r"(?s)^it's.sim:4:.*too large.*worker\(\) at it's.sim:9:.*0\.998")
        replay = subprocess.run(
            ["bash", "-c", command],
            cwd=self.folder,
            env=os.environ | {"PATH": f"{Path(MANYRUN).parent}:{os.environ['PATH']}"},
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        self.assertEqual((replay.returncode, replay.stderr), (1, report))

    def test_interrupt_prints_what_was_finished(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        flags = ["--until", 2000, "-n", 10**8, "--format", "json", "--runs", "r.csv"]
        process = self.start("run", "queue.sim", *flags, stderr=terminal, env={"TERM": "xterm"})
        os.close(terminal)
        drawn = b""
        while drawn.count(b" left") < 2:
            drawn += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        result = json.loads(self.finish(process, 130)[0])
        self.assertEqual(result["state"], "CANCELLED")
        self.assertGreater(result["scenarios"][0]["replications"], 0)
        self.assertFalse((self.folder / "r.csv").exists())
        self.assertEqual(self.rows("r.csv.partial")[0]["replication"], "0")

    def test_init_writes_what_runs(self):
        self.assertIn("manyrun run 'a: b.yaml'", self.call("init", "a: b")[0])
        result = self.result("a: b.yaml")
        self.assertEqual([s["parameters"]["clerks"] for s in result["scenarios"]], [2, 3, 4])
        # Two clerks lose some customers, and four lose none.
        self.assertEqual({note["kind"] for note in result["notes"]}, {"unserved", "never_seen"})

    def test_spec_has_the_model_and_the_flags(self):
        spec = json.loads(self.call("spec", "queue.sim", "--set", "servers=3")[0])
        self.assertEqual((spec["model"], spec["parameters"]), (QUEUE, {"servers": 3}))

    def test_report_of_a_saved_result_is_that_of_the_run(self):
        flags = ["--until", 50, "--series", 10, "--sweep", "servers=2,3", "--report", "run.html"]
        self.write("saved.json", json.dumps(self.result("queue.sim", *flags)))
        page = (self.folder / "run.html").read_text(encoding="utf-8")
        self.assertIn("desk.wait.mean", page)
        self.assertEqual(self.call("report", "saved.json")[0], page)

    def test_server_that_stops_midway(self):
        with self.server(stop=signal.SIGINT) as address:
            process = self.start("trace", "queue.sim", "--until", 1e15, "--server", address)
            process.stdout.readline()
        self.assertIn("server", self.finish(process, 3)[1])

    def test_plugin(self):
        plugin = ["--plugin", os.environ["EXAMPLE_PLUGIN"]]
        self.write("s.yaml", "native: bank\nuntil: 2000\nreplications: 20")
        embedded = self.result("s.yaml", *plugin)
        # Customers come every 4 minutes and keep one of two tellers for 6.
        utilization = metrics_of(embedded["scenarios"][0])["utilization"]
        self.assertAlmostEqual(utilization["mean"], 0.75, delta=0.05)
        with self.server(*plugin) as address:
            self.assertEqual(self.result("s.yaml", "--server", address), embedded)
        self.assertIn("tellers=2", self.call("check", "s.yaml", *plugin)[0])
        self.assertIn("a customer arrives", self.call("trace", "s.yaml", "--to", 50, *plugin)[0])
        self.assertIn("C++", self.call("profile", "s.yaml", *plugin, status=2)[1])
        self.assertIn("--plugin", self.call("run", "s.yaml", status=2)[1])


class TraceTest(ProgramTest):
    def trace(self, *arguments):
        out, _ = self.call("trace", *arguments, "--format", "json")
        *events, end = map(json.loads, out.splitlines())
        return events, end

    def test_has_the_outcome_of_its_row(self):
        flags = ["clinic.sim", "--until", 200, "--warmup", 20, "--sweep", "doctors=3,4"]
        self.call("run", *flags, "--runs", "r.csv")
        (row,) = (r for r in self.rows("r.csv") if (r["doctors"], r["replication"]) == ("4", "7"))
        _, end = self.trace(*flags, "--scenario", row["scenario"], "--replication", 7)
        self.assertEqual(end["events"], row["events"])
        self.assertEqual(end["metric_names"], list(row)[6:])
        self.assertEqual(end["values"], [float(v) if v else "NaN" for v in list(row.values())[6:]])

    def test_filters(self):
        flags = ["clinic.sim", "--until", 100]
        events, _ = self.trace(*flags)
        within = [e for e in events if 20 <= e.get("time", 0) <= 40]
        self.assertEqual(self.trace(*flags, "--from", 20, "--to", 40)[0], within)
        own = [e for e in events if e.get("process") == "3"]
        self.assertTrue(within and own)
        self.assertEqual(self.trace(*flags, "--process", "patient#3")[0], own)
        patients = [e for e in events if e.get("function") == "patient"]
        self.assertEqual(self.trace(*flags, "--process", "patient")[0], patients)

    def test_chrome_format(self):
        out, _ = self.call("trace", "queue.sim", "--until", 50, "--format", "chrome")
        events = json.loads(out)["traceEvents"]
        self.assertIn("desk busy", {e["name"] for e in events if e["ph"] == "C"})
        begun, ended = (sorted(e["tid"] for e in events if e["ph"] == phase) for phase in "BE")
        self.assertTrue(begun)
        self.assertEqual(begun, ended)

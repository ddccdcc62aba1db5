"""The commands for a server's stored experiments, and what becomes of a run when something dies."""

import json
import os
import re
import signal
import subprocess

from program import FAILING, PATIENCE, ProgramTest

SMALL = ["queue.sim", "--until", 50, "--sweep", "servers=2,3"]
ENDLESS = ["queue.sim", "--until", 2000, "-n", 10**7]


class StoredExperimentTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.process, self.address = self.serve()

    def submit(self, *arguments):
        out, err = self.call("submit", *arguments)
        self.assertRegex(out, r"^[0-9a-f]{16}\n\Z")
        self.assertEqual(err, "")
        return out.strip()

    def states(self):
        return {id: each["state"] for id, each in self.listed().items()}

    def outputs(self, *arguments):
        out, _ = self.call(*arguments, "--format", "json", "--runs", "r.csv", "--report", "r.html")
        return out, (self.folder / "r.csv").read_bytes(), (self.folder / "r.html").read_bytes()

    def start_streaming(self, *arguments):
        """Returns a command once it has printed a row."""
        process = self.start(*arguments, "--runs", "/dev/stdout")
        if not os.read(process.stdout.fileno(), 1 << 20):
            self.fail(process.stderr.read())
        return process

    def test_every_way_gives_the_same_files_even_after_a_restart(self):
        embedded = self.outputs("run", *SMALL)
        self.assertEqual(self.outputs("run", *SMALL, "--server", self.address), embedded)
        id = self.submit(*SMALL)
        self.assertEqual(self.outputs("watch", id[:8]), embedded)
        self.process.terminate()
        self.finish(self.process, 0)
        self.serve()
        self.assertEqual(self.outputs("results", id), embedded)

    def test_extend_equals_one_longer_run(self):
        id = self.submit(*SMALL, "-n", 10)
        for goal in (["-n", 25], ["--precision", "desk.utilization=2%"]):
            self.call("watch", id)
            self.assertIn(id, self.call("extend", id[:8], *goal)[0])
            extended = json.loads(self.call("watch", id, "--format", "json")[0])
            fresh = self.result(*SMALL, *goal, "--no-controls")  # It began without them.
            self.assertEqual(extended["scenarios"], fresh["scenarios"])
        self.assertIn("-n 3: ", self.call("extend", id, "-n", 3, status=2)[1])

    def test_cancel_keeps_what_is_finished_and_delete_does_not(self):
        id = self.submit(*ENDLESS)
        watcher = self.start_streaming("watch", id)
        self.assertIn("partial", self.call("results", id)[1])
        self.assertIn("manyrun watch", self.call("results", id, "--runs", "r.csv", status=2)[1])
        self.assertIn(f"{id} is cancelled", self.call("cancel", id)[0])
        self.assertIn("was cancelled", self.finish(watcher, 130)[1])

        out, err = self.call("results", id, "--format", "json", "--runs", "r.csv")
        self.assertIn("partial", err)
        self.assertEqual(json.loads(out)["scenarios"][0]["replications"], len(self.rows("r.csv")))
        self.assertEqual(self.call("delete", id[:8])[0], f"{id} is deleted\n")
        self.assertIn(id, self.call("results", id, status=2)[1])

    def test_list_is_newest_first_and_keeps_names_as_text(self):
        self.write(
            "s.yaml", 'name: "red\\e[31m\\nline"\nmodel: queue.sim\nuntil: 5\nreplications: 30'
        )
        first = self.submit("s.yaml", "--request-id", "once")
        self.assertEqual(self.submit("s.yaml", "--request-id", "once"), first)
        self.call("submit", *SMALL, "--request-id", "once", status=2)
        second = self.submit(*SMALL)
        self.call("watch", first)
        _, _, newer, older = self.call("list", env={"COLUMNS": "100"})[0].splitlines()
        self.assertRegex(newer, f"^{second} .*queue.sim$")
        self.assertRegex(older, rf"^{first} +done +30 +[-\d]+ [:\d]+ +red\\x1b\[31m\\.*line$")
        self.assertIn(second, self.call("list", env={"COLUMNS": "20"})[0])
        (only,) = json.loads(self.call("list", "--limit", 1, "--format", "json")[0])["experiments"]
        self.assertRegex(only["submit_time"], r"^\d{4}-\d\d-\d\dT[:.\d]+Z$")

    def test_bad_input_leaves_nothing_stored(self):
        self.write("bad.sim", "x = nothing\ny = nowhere\n")
        _, err = self.call("submit", "bad.sim", "--until", 5, status=2)
        self.assertRegex(err, r"(?s)bad.sim:1:5: error.*\^.*bad.sim:2:5: error")
        self.assertIn("--set x=1: ", self.call("submit", *SMALL, "--set", "x=1", status=2)[1])
        self.call("run", *ENDLESS, "--metrics", "dsk", "--server", self.address, status=2)
        self.assertEqual(self.states(), {})

    def test_limit_is_named(self):
        _, address = self.serve("--data", "small", "--max-request-mb", 1, "--max-scenarios", 1)
        self.write("long.sim", "# " + "x" * 1_500_000)
        for file, flag in ((SMALL, "--max-scenarios"), (["long.sim"], "--max-request-mb")):
            _, err = self.call("run", *file, "--server", address, "--data", "small", status=3)
            self.assertIn(flag, err)

    def test_a_wait_in_the_queue_is_explained(self):
        self.serve("--data", "small", "--max-running", 1)
        env = {"MANYRUN_DATA": "small"}
        first = self.call("submit", *ENDLESS, env=env)[0].strip()
        second, err = self.call("submit", *SMALL, env=env)
        self.assertIn("is queued, at place 1", err)
        watcher = self.start("watch", second.strip(), env=env)
        self.assertIn("is queued, at place 1", watcher.stderr.readline())
        self.call("cancel", first, env=env)
        self.assertNotIn("queued", self.finish(watcher, 0)[1])

    def test_run_waits_for_a_busy_server(self):
        _, address = self.serve("--data", "small", "--max-streams", 1)
        flags = ["--server", address, "--data", "small"]
        other = self.start_streaming("run", *ENDLESS, *flags)
        run = self.start("run", *SMALL, *flags)
        self.assertIn("--max-streams", run.stderr.readline())
        other.kill()
        self.assertEqual(self.finish(run, 0)[0], self.call("run", *SMALL)[0])

    def test_failure_is_replayed_by_id(self):
        self.write("f.sim", FAILING)
        id = self.submit("f.sim", "--until", 1000, "--set", "limit=0.9")
        report, command = self.call("watch", id, status=1)[1].split("To replay it:\n")
        self.assertIn("f.sim:4:", report)
        self.assertEqual(self.call(*command.split()[1:], status=1)[1], report)
        self.assertIn(report, self.call("results", id, status=1)[1])

    def test_a_failed_extension_hides_nothing(self):
        self.write("f.sim", FAILING)
        flags = ["f.sim", "--until", 20, "--set", "limit=0.9995"]
        id = self.submit(*flags, "-n", 3)
        done = self.outputs("watch", id)
        self.call("extend", id, "-n", 10_000)
        table, err = self.call("watch", id, "--runs", "all.csv", status=1)
        count = int(re.search(r"in replication (\d+)", err)[1])
        self.assertRegex(table, rf"^f.sim \(failed\)\n{count} replications")
        self.assertIn(f"'manyrun results {id} --revision 1'", " ".join(table.split()))
        self.assertEqual(len(self.rows("all.csv.partial")), count)

        files = ["--format", "csv", "--runs", "r.csv", "--report", "r.html"]
        expected, _ = self.call("run", *flags, "-n", count, *files[:2], "--runs", "fresh.csv")
        summary, err = self.call("results", id, *files, status=1)
        self.assertEqual(summary, expected)
        self.assertIn("The experiment failed", err)
        self.assertEqual(self.rows("r.csv"), self.rows("fresh.csv"))
        self.assertIn(f"{count} replications", (self.folder / "r.html").read_text())

        self.assertEqual(self.outputs("results", id, "--revision", 1), done)
        self.assertIn("no revision 2", self.call("results", id, "--revision", 2, status=2)[1])

    def test_delete_takes_several_long_ids(self):
        first, second, kept = (self.submit(*SMALL) for _ in range(3))
        self.assertIn("first 8 digits", self.call("delete", first, second[:7], status=2)[1])
        self.assertIn("not an experiment's id", self.call("delete", first, "all", status=2)[1])
        self.assertIn("expected an ID", self.call("delete", status=2)[1])
        out, _ = self.call("delete", first[:8], second)
        self.assertEqual(out, f"{first} is deleted\n{second} is deleted\n")
        self.assertEqual(list(self.states()), [kept])

    def test_only_the_keyboard_cancels_and_only_a_run(self):
        run = ["run", *ENDLESS, "--server", self.address]
        process = self.start_streaming(*run)
        process.send_signal(signal.SIGINT)
        self.assertIn("partial", self.finish(process, 130)[1])
        self.assertEqual(list(self.states().values()), ["CANCELLED"])

        process = self.start_streaming(*run)
        process.terminate()
        _, err = self.finish(process, 130)
        id = next(iter(self.states()))
        self.assertIn(f"manyrun watch {id} --server {self.address}", err)
        process = self.start_streaming("watch", id)
        process.send_signal(signal.SIGINT)
        self.finish(process, 130)
        self.assertEqual(self.states()[id], "RUNNING")

    def test_run_outlasts_its_server(self):
        process = self.start_streaming("run", *ENDLESS, "--server", self.address)
        self.process.kill()
        self.process.wait()
        self.serve("--listen", self.address)
        self.call("cancel", *self.states())
        _, err = self.finish(process, 130)
        self.assertRegex(err, "(?s)lost the server.*reconnecting.*was cancelled")

    def test_run_gives_up_when_its_patience_ends(self):
        process = self.start_streaming("run", *ENDLESS, "--server", self.address, "--patience", 0.1)
        self.process.terminate()
        self.finish(self.process, 0)
        self.assertIn("manyrun watch", self.finish(process, 3)[1])
        self.assertIn("no server is running", self.call("list", status=3)[1])


class PrivateServerTest(ProgramTest):
    def test_stores_nothing_and_ends_with_its_input(self):
        token = {"MANYRUN_TOKEN": "a-token-for-one-test-alone"}
        server = self.start("serve", "--private", stdin=subprocess.PIPE, env=token)
        flags = ["--server", server.stdout.readline().split()[-1]]
        self.assertEqual(self.call("run", *SMALL, *flags, env=token), self.call("run", *SMALL))
        self.call("submit", *SMALL, *flags, env=token, status=3)
        self.assertEqual(server.communicate("", timeout=PATIENCE), ("", ""))
        self.assertEqual(server.returncode, 0)
        self.assertFalse((self.folder / "data").exists())

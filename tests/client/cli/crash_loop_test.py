"""A server that keeps being killed. The test plays the kernel's out-of-memory killer."""

import os
import time
from pathlib import Path

from program import PATIENCE, ProgramTest

MEMORY_LIMIT = 200 << 20  # Beyond what the server holds when it starts.
MOST_STARTS = 12

# Each replication grows to about 400 MB, and never ends.
GLUTTON = """\
def eat():
    hoard = [[0.5]]
    for i in range(500):
        hoard.append([0.5] * 100_000)
        for j in range(100_000):
            hoard[-1][j] = j
    while len(hoard) > 0:
        delay(1)

spawn(eat)
"""

NO_OUTCOME = ["queue.sim", "--until", 1e15]


def resident_bytes(process):
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf(
        "SC_PAGESIZE"
    )


class CrashLoopTest(ProgramTest):
    def submit_without_running(self, *experiments):
        server, _ = self.serve("--no-local-work")
        ids = [self.call("submit", *flags)[0].strip() for flags in experiments]
        self.usual_memory = resident_bytes(server)
        server.terminate()
        self.finish(server, 0)
        return ids

    def await_large_or_failed(self, server, id):
        """Returns whether the server reached the limit before the experiment was set aside."""
        if self.listed()[id]["state"] == "FAILED":
            return False
        # Another suspect may first run alone, for twice as long as the last server lived.
        deadline = time.monotonic() + 3 * PATIENCE
        while resident_bytes(server) < self.usual_memory + MEMORY_LIMIT:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)
        return True

    def test_only_the_experiment_that_takes_the_memory_is_set_aside(self):
        self.write("glutton.sim", GLUTTON)
        slow, glutton, ordinary = self.submit_without_running(
            NO_OUTCOME,
            ["glutton.sim", "--until", 1e15],
            ["queue.sim", "--until", 2000, "-n", 10**7],
        )
        for _ in range(MOST_STARTS):
            server, _ = self.serve("--threads=1")
            if not self.await_large_or_failed(server, glutton):
                break
            server.kill()
            server.wait()
        states = {id: each["state"] for id, each in self.listed().items()}
        self.assertEqual(states, {slow: "RUNNING", glutton: "FAILED", ordinary: "RUNNING"})
        _, err = self.call("results", glutton, status=1)
        self.assertRegex(err, f"(?s)killed 5 times.*memory.*manyrun extend {glutton}")

    def test_orderly_stops_blame_nothing_whatever_the_memory(self):
        self.write("glutton.sim", GLUTTON)
        (glutton,) = self.submit_without_running(["glutton.sim", "--until", 1e15])
        for _ in range(7):
            server, _ = self.serve("--threads=1")
            self.assertTrue(self.await_large_or_failed(server, glutton))
            server.terminate()
            self.finish(server, 0)

    def test_kills_blame_nothing_that_holds_little_memory(self):
        ids = self.submit_without_running(NO_OUTCOME, NO_OUTCOME)
        for _ in range(MOST_STARTS):
            server, _ = self.serve()
            self.assertEqual([self.listed()[id]["state"] for id in ids], ["RUNNING", "RUNNING"])
            server.kill()
            server.wait()

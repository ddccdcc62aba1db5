"""The limit on memory, as the system measures it."""

import json
import os
import resource

from program import ProgramTest, has_address_sanitizer

# Each replication holds 100 MB for a while.
HOARDER = """\
total = Counter()

def hoard():
    held = [random()] * (100 * 131072)
    for i in range(1000000):
        delay(1)
    total.add(held[-1])

spawn(hoard)
"""

OVERLOADED = """\
desk = Resource(1)

def customer():
    desk.use(1)

arrivals(customer, rate=1000)
"""


class MemoryTest(ProgramTest):
    def setUp(self):
        if has_address_sanitizer():
            self.skipTest("the sanitizer holds on to freed memory")
        super().setUp()
        self.write("hoarder.sim", HOARDER)
        self.write("overloaded.sim", OVERLOADED)

    def run_measured(self, *arguments, **options):
        """Returns the exit status, both outputs and the most megabytes that were resident."""
        process = self.start("run", *arguments, "--format", "json", **options)
        out, err = process.stdout.read(), process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        return os.waitstatus_to_exitcode(status), out, err, usage.ru_maxrss / 1024

    def test_fewer_run_at_once_and_the_result_is_the_same(self):
        flags = ["hoarder.sim", "-n", 6, "--threads", 4]
        status, out, err, peak = self.run_measured(*flags, "--max-memory-mb", 300)
        self.assertEqual(status, 0, err)
        self.assertLess(peak, 300)
        self.assertEqual(json.loads(out)["scenarios"], self.result(*flags)["scenarios"])

    def test_the_limit_of_ulimit_is_shared_too(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))

        self.call("run", "hoarder.sim", "-n", 8, "--threads", 8, preexec_fn=limit)

    def test_a_queue_that_grows_without_end_fails_within_the_limit(self):
        flags = ["--until", 1e9, "--threads", 4, "--max-memory-mb", 200]
        status, _, err, peak = self.run_measured("overloaded.sim", *flags)
        self.assertEqual(status, 1, err)
        self.assertIn("within --max-memory-mb 200", err)
        self.assertLess(peak, 200)

"""A spec gives the same bytes however it is run."""

import json

from program import ProgramTest


class OneAnswerTest(ProgramTest):
    def output(self, flags, *how, env=None):
        arguments = [*flags.split(), *how, "--format", "json", "--runs", "runs.csv"]
        out, _ = self.call("run", *arguments, env=env)
        return out, (self.folder / "runs.csv").read_bytes()

    def same_on_any_threads(self, flags):
        first = self.output(flags, "--threads", 1)
        for threads in (2, 8):
            self.assertTrue(self.output(flags, "--threads", threads) == first, threads)
        return first

    def test_fixed_count(self):
        flags = "clinic.sim --until 300 -n 150 --sweep doctors=4,5 --series 100 --spread"
        first = self.same_on_any_threads(flags)
        self.assertEqual(len(self.rows("runs.csv")), 300)
        self.assertTrue(self.output(flags, env={"MANYRUN_SIMD": "off"}) == first)
        with self.server("--threads", 2) as address:
            self.assertTrue(self.output(flags, "--server", address) == first)
            # The proxy, were it used, would be a server that speaks no HTTP/1.
            settings = {"MANYRUN_SERVER": address, "http_proxy": f"http://{address}"}
            self.assertTrue(self.output(flags, env=settings) == first)

    def test_json_that_is_printed_as_it_comes(self):
        for metrics in ("*", "desk.wait"):
            flags = f"queue.sim --until 20 -n 3 --sweep servers=1:400 --metrics {metrics}"
            out, _ = self.call("run", *flags.split(), "--format", "json")
            self.assertEqual(len(json.loads(out)["scenarios"]), 400)
            self.assertTrue(out == self.output(flags)[0])

    def test_csv_that_is_printed_as_it_comes(self):
        flags = (
            "queue.sim --until 20 -n 3 --sweep servers=1:400 --metrics desk --format csv".split()
        )
        out, _ = self.call("run", *flags)
        self.assertIn("servers=400,400,desk.granted,3,", out)
        self.assertTrue(out == self.call("run", *flags, "--runs", "runs.csv")[0])

    def test_precision(self):
        flags = "queue.sim --until 100 --sweep servers=2,3 --precision customer.time.mean=4%"
        scenarios = json.loads(self.same_on_any_threads(flags)[0])["scenarios"]
        self.assertGreater(scenarios[0]["replications"], scenarios[1]["replications"])
        for scenario in scenarios:
            (time,) = (m for m in scenario["metrics"] if m["name"] == "customer.time.mean")
            self.assertLessEqual(time["half_width"], 0.04 * time["mean"])

    def test_select(self):
        flags = "queue.sim --until 100 --sweep servers=1:3 --minimize desk.wait.mean"
        out, _ = self.same_on_any_threads(flags + " --tolerance 0.2")
        self.assertEqual(json.loads(out)["selection"]["winner"], "servers=3")

    def test_automatic_warmup_and_antithetic_pairs(self):
        self.same_on_any_threads("queue.sim --until 500 --warmup auto --antithetic")

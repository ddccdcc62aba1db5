"""A spec that the program prints or stores can be run again."""

import json

from program import ProgramTest

MODEL = """\
# "Quotes", a \\, a tab\t, \x7f, \x85, \xa0, \u2028 and 😀 must all come back.
rates = param([0])
log = param([[0, 0]])
gap = param(1)
cap = param(1)

@output
def total():
    return min(cap, gap * sum(rates) + log[len(log) - 1][0] + random())
"""

SPEC = """\
name: "null"
model: m.sim
until: 1e21
warmup: 0
seed: 18446744073709551615
max_events: 9007199254740993
parameters:
  cap: inf
  log: {csv: a.csv, columns: [i, x]}
scenarios:
  - {name: "1", parameters: {rates: {csv: a.csv, column: x}, gap: 3}}
  - {name: "2", parameters: {rates: [5e-324, -1.5]}}
replications: 4
"""


class RoundTripTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("m.sim", MODEL)
        self.write("s.yaml", SPEC)
        self.write("a.csv", "i,x\n" + "".join(f"{i},{i / 7}\n" for i in range(10_001)))

    def remove_files(self):
        for name in ("m.sim", "s.yaml", "a.csv"):
            (self.folder / name).unlink()

    def test_a_printed_spec_gives_the_same_result_with_no_other_file(self):
        flags = ["--sweep", "gap=1:2"]
        result = self.result("s.yaml", *flags)
        self.assertEqual(len(result["provenance"]["spec"]["tables"]), 2)
        self.write("printed.json", self.call("spec", "s.yaml", *flags)[0])
        self.write("provenance.json", json.dumps(result["provenance"]["spec"], indent=1))
        self.remove_files()
        self.assertEqual(self.result("printed.json"), result)
        self.assertEqual(self.result("provenance.json"), result)

    def test_a_csv_file_can_be_added_to_packed_tables(self):
        self.write("b.csv", "x\n" + "2\n" * 20_000)
        spec = json.loads(self.call("spec", "s.yaml")[0])
        spec["scenarios"][1]["parameters"]["rates"] = {"csv": "b.csv", "column": "x"}
        self.write("edited.json", json.dumps(spec))
        means = [s["metrics"][0]["mean"] for s in self.result("edited.json")["scenarios"]]
        self.assertAlmostEqual(means[0], 3 * 10_000 * 10_001 / 14 + 10_000.5, delta=0.5)
        self.assertAlmostEqual(means[1], 40_000 + 10_000.5, delta=0.5)

    def test_a_stored_experiment_is_submitted_again(self):
        def outcome(*arguments):
            id = self.call("submit", *arguments)[0].strip()
            return id, json.loads(self.call("watch", id, "--format", "json")[0])

        reseeded = self.result("s.yaml", "--seed", "2")
        with self.server():
            first, result = outcome("s.yaml")
            self.remove_files()
            second, again = outcome("--id", first[:8])
            self.assertNotEqual(second, first)
            self.assertEqual(again, result)
            self.assertEqual(outcome("--id", first, "--seed", "2")[1], reseeded)
            _, err = self.call("submit", "--id", first, "--set", "gapp=1", status=2)
            self.assertIn("--set gapp=1: ", err)
            _, err = self.call("submit", "queue.sim", "--id", first, status=2)
            self.assertIn("give one of them", err)

"""Models that end in .py, and models that import files, through the real program."""

import json
import shutil

from program import QUEUE, ProgramTest

MODEL = """\
from wards import Ward

stay = param(4)
north = Ward()
spawn(north.patient, stay)
"""

WARDS = """\
from tariffs import scaled

class Ward:
    def __init__(self):
        self.beds = Resource(1)

    def patient(self, stay):
        self.beds.use(scaled(stay))
"""

TARIFFS = """\
def scaled(x):
    assert x > 0, "no stay"
    return 2 * x
"""

RUN = ["lib/m.py", "--until", 10, "-n", 2]


def utilization(result):
    means = {metric["name"]: metric.get("mean") for metric in result["scenarios"][0]["metrics"]}
    return means["north.beds.utilization"]


class PythonEndingTest(ProgramTest):
    def test_the_ending_changes_no_figure(self):
        self.write("queue.py", QUEUE)
        self.write("s.yaml", "model: queue.py")
        results = [self.result(name, "--until", 50) for name in ("queue.sim", "queue.py", "s.yaml")]
        for result in results[1:]:
            self.assertEqual(result["scenarios"], results[0]["scenarios"])

    def test_init_writes_a_model_that_imports_the_stub(self):
        self.call("init", "shop.py")
        self.assertRegex((self.folder / "shop.py").read_text(), r"^from manyrun.model import \*")
        self.assertEqual(len(self.result("shop.yaml")["scenarios"]), 3)


class ModulesTest(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "lib").mkdir()
        self.write("lib/m.py", MODEL)
        self.write("lib/wards.sim", WARDS)
        self.write("lib/tariffs.py", TARIFFS)
        self.write("lib/unused.py", "password = 1")

    def test_the_spec_has_only_the_files_that_are_imported(self):
        printed = self.call("spec", *RUN)[0]
        modules = [
            {"name": "wards", "file_name": "lib/wards.sim", "text": WARDS},
            {"name": "tariffs", "file_name": "lib/tariffs.py", "text": TARIFFS},
        ]
        self.assertEqual(json.loads(printed)["modules"], modules)
        self.write("printed.json", printed)
        shutil.rmtree(self.folder / "lib")
        self.assertEqual(self.call("spec", "printed.json")[0], printed)

    def test_no_output_replaces_a_module(self):
        _, err = self.call("run", *RUN, "--runs", "lib/tariffs.py", status=2)
        self.assertIn("would replace 'lib/tariffs.py'", err)

    def test_a_stored_experiment_needs_no_file(self):
        with self.server():
            first = self.call("submit", *RUN)[0].strip()
        shutil.rmtree(self.folder / "lib")
        with self.server():
            second = self.call("submit", "--id", first, "--set", "stay=1")[0].strip()
            results = [self.call("watch", id, "--format", "json")[0] for id in (first, second)]
        self.assertEqual([utilization(json.loads(result)) for result in results], [0.8, 0.2])

    def test_the_server_opens_no_file(self):
        self.write("tariffs.py", TARIFFS)
        self.write("s.json", json.dumps({"model": "import tariffs\n"}))
        _, err = self.call("check", "s.json", status=2)
        self.assertRegex(err, r":1:\d+: error: .*tariffs")

    def test_a_compile_error_names_its_file(self):
        self.write("lib/tariffs.py", TARIFFS.replace("2 * x", "2 * y"))
        _, err = self.call("check", "lib/m.py", status=2)
        self.assertRegex(err, r"lib/tariffs.py:3:16: error: .*\n +3 \|     return 2 \* y\n")

    def test_a_failure_names_the_file_of_each_call(self):
        _, err = self.call("run", *RUN, "--set", "stay=0", status=1)
        self.assertRegex(err, r"lib/tariffs.py:2:\d+: error: .*no stay")
        self.assertRegex(err, r"called from wards.Ward.patient\(\) at lib/wards.sim:8:")

    def test_a_trace_names_the_file_of_each_line(self):
        out, _ = self.call("trace", "lib/m.py", "--process", "wards.Ward.patient")
        self.assertRegex(out, r"wards.Ward.patient#1 +wards.sim:8 +gets 1 of north.beds")

    def test_a_deadlock_names_the_file(self):
        self.write("lib/stuck.py", "def take(a, b):\n    a.seize()\n    delay(1)\n    b.seize()\n")
        self.write(
            "lib/m.py",
            "from stuck import take\na = Resource(1)\nb = Resource(1)\n"
            "spawn(take, a, b)\nspawn(take, b, a)\n",
        )
        notes = " ".join(note["text"] for note in self.result(*RUN)["notes"])
        self.assertIn("`stuck.take` (line 4 of stuck.py) holds `a`", notes)

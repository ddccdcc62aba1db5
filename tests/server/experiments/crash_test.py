"""Usage: crash_test.py PROGRAM PLUGIN. A model that ends the server does not end every restart."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM, PLUGIN = sys.argv[1:3]
ENVIRONMENT = os.environ | {"MANYRUN_TOKEN": "secret"}
PATIENCE = 120
BYSTANDER = "def work():\n    delay(exponential(1))\nspawn(work)\n"


class CrashTest(unittest.TestCase):
    def serve(self, *flags):
        command = [PROGRAM, "serve", "--listen=127.0.0.1:0", "--quiet", "--plugin", PLUGIN]
        server = subprocess.Popen(
            [*command, "--data", self.folder / "data", *flags],
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.addCleanup(server.__exit__, None, None, None)
        self.addCleanup(server.kill)
        return server

    def call(self, address, *arguments):
        return subprocess.run(
            [PROGRAM, *arguments, "--server", address],
            env=ENVIRONMENT,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def check(self, model, crashes):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "fatal.yaml").write_text(f"native: {model}\n")
        (self.folder / "bystander.sim").write_text(BYSTANDER)
        server = self.serve("--no-local-work")
        address = server.stdout.readline().split()[-1]
        fatal, bystander = (
            self.call(address, "submit", self.folder / name).stdout.strip()
            for name in ("fatal.yaml", "bystander.sim")
        )
        server.terminate()
        self.assertEqual(server.wait(PATIENCE), 0)
        for _ in range(crashes):
            self.assertNotEqual(self.serve().wait(PATIENCE), 0)

        address = self.serve().stdout.readline().split()[-1]
        self.assertIn("the server crashed", self.call(address, "watch", fatal).stderr)
        result = json.loads(self.call(address, "watch", bystander, "--format=json").stdout)
        self.assertEqual(result["scenarios"][0]["replications"], 10_000)

    def test_one_crash_with_a_witness_is_enough(self):
        for model in ("abort", "exit", "overflow"):
            with self.subTest(model):
                self.check(model, crashes=1)

    def test_without_a_witness_it_takes_five(self):
        self.check("kill", crashes=5)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

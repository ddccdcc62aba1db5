"""Made-up models must print the same, at the same times, under manyrun and under the naive twin.

Printing needs a trace, which turns the fast paths off. So each model is also run with no trace,
folding what it would have printed into an output.

MANYRUN names the program, and MODELS says how many to try.
"""

import json
import os
import re
import subprocess
import tempfile
import unittest

import naive
from models import Writer

UNTIL = 40
CODES = {"timeout": 101, "interrupt": 102, "preempted": 103}
MODULUS = 1_000_000_007
FOLDING = f"""
digest = 0
def note(numbers):
    global digest
    for x in [now()] + numbers:
        digest = (digest * 131 + x) % {MODULUS}
@output
def order():
    return digest
"""


def manyrun(verb, source, *flags):
    with tempfile.NamedTemporaryFile("w", suffix=".sim") as file:
        file.write(source)
        file.flush()
        command = [os.environ["MANYRUN"], verb, file.name, f"--until={UNTIL}", "--format=json"]
        return subprocess.check_output([*command, *flags], timeout=120)


def digest_without_trace(source):
    """Runs the model with a call of `note` in place of each `print`."""
    source = re.sub(r"print\((.*)\)$", r"note([\1])", source, flags=re.MULTILINE)
    for word, code in CODES.items():
        source = source.replace(f"'{word}'", str(code))
    result = json.loads(manyrun("run", FOLDING + source, "-n", "1", "--metrics=order"))
    return result["scenarios"][0]["metrics"][0]["mean"]


def digest_of(printed):
    digest = 0
    for time, text in printed:
        for word in [time, *text.split()]:
            digest = (digest * 131 + float(CODES.get(word, word))) % MODULUS
    return digest


def trace(source):
    """Returns what `naive.run` does, but with every metric."""
    lines = manyrun("trace", source).splitlines()
    *events, end = map(json.loads, lines)
    printed = [(e.get("time", 0), e["text"]) for e in events if e.get("kind") == "PRINT"]
    return printed, dict(zip(end["metric_names"], end["values"], strict=True))


class TwinTest(unittest.TestCase):
    def test_made_up_models(self):
        first_words = set()
        for seed in range(int(os.environ.get("MODELS", 200))):
            source = Writer(seed).model()
            with self.subTest(seed=seed):
                printed, metrics = trace(source)
                wanted, wanted_metrics = naive.run(source, UNTIL)
                self.assertEqual(printed, wanted, source)
                self.assertEqual(digest_without_trace(source), digest_of(wanted), source)
                for name, value in wanted_metrics.items():
                    self.assertAlmostEqual(metrics[name], value, msg=f"{name} of\n{source}")
                first_words.update(text.split()[0] for _, text in printed)
        self.assertLessEqual(set(CODES), first_words)


if __name__ == "__main__":
    unittest.main()

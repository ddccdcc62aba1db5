"""Runs an experiment, and compares its means with what they should be."""

import json
import math
import os
import subprocess
import unittest

SIGMAS = 4.5


def run(*arguments):
    """Returns the result, with each scenario's metrics by name."""
    command = [os.environ["MANYRUN"], "run", *map(str, arguments), "--format", "json"]
    result = json.loads(subprocess.check_output(command, timeout=600))
    for scenario in result["scenarios"]:
        scenario["metrics"] = {metric["name"]: metric for metric in scenario["metrics"]}
    return result


def mean(scenario, name):
    return scenario["metrics"][name]["mean"]


def erlang_loss(servers, load):
    terms = [load**k / math.factorial(k) for k in range(servers + 1)]
    return terms[-1] / sum(terms)


class ResultTest(unittest.TestCase):
    def assert_mean(self, scenario, name, wanted, their_error=0):
        """`their_error` is the standard error of `wanted`, if that is an estimate too."""
        metric = scenario["metrics"][name]
        error = metric.get("sd", 0) / math.sqrt(int(metric["n"]))
        self.assertLess(error, 0.06 * wanted, f"{name} is too noisy to judge")
        allowed = SIGMAS * math.hypot(error, their_error) + 1e-9
        self.assertAlmostEqual(metric["mean"], wanted, delta=allowed, msg=scenario["name"])

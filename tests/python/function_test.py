"""Python functions as models. Those defined in a test reach the workers as a notebook's would."""

import json
import os
import pickle
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from queue import SimpleQueue

import numpy as np
import pandas as pd
import pytest
from function_models import clinic
from support import (
    PATIENCE,
    PROGRAM,
    ROOT,
    assert_identical,
    has_ended,
    output_of,
    script,
    wait_until,
)

import manyrun
from manyrun._rpc.calls import Call
from manyrun.v1.cluster_pb2 import BorrowRequest, BorrowResponse, Demand
from manyrun.v1.service_pb2 import RunRequest, RunResponse
from manyrun.v1.spec_pb2 import ExperimentSpec, ExternalModel

CHOICE = {"sweep": {"doctors": [2, 4, 6]}, "select": {"minimize": "cost", "tolerance": 0.5}}


def kinds(result):
    return [note.kind for note in result.proto.notes]


def log_of(name):
    return Path(name).read_text().split()


def test_simpy_select_is_the_same_on_one_and_two_workers():
    one, two = (manyrun.run(model=clinic, workers=n, **CHOICE) for n in (1, 2))
    assert_identical(one, two)
    assert one.best == {"doctors": 4}
    assert not {"ignores_seed", "unrepeatable"} & set(kinds(one))


def test_simpy_optimize_is_the_same_on_one_and_two_workers():
    search = {
        "over": {"doctors": {"from": 2, "to": 9}},
        "optimize": {"minimize": "cost", "budget": 120},
        "parameters": {"patients": 60},
    }
    one, two = (manyrun.run(model=clinic, workers=n, **search) for n in (1, 2))
    assert one.proto == two.proto
    assert one.best["doctors"] in (3, 4)
    assert set(one.search.points["doctors"]) <= set(range(2, 10))


def test_seeds_are_shared_by_scenarios_and_differ_between_replications():
    def echo(seed, x=0):
        return {"seed": seed, "gap": None if seed % 2 else 1}

    runs = manyrun.run(model=echo, sweep={"x": [1, 2]}, replications=2000, workers=1).runs
    seeds = runs[runs.x == 1].seed.to_numpy().astype(np.int64)
    assert list(seeds) == list(runs[runs.x == 2].seed)
    assert len(set(seeds)) == 2000 and 0 <= seeds.min() and seeds.max() < 2**32
    for bit in range(32):  # Five standard errors.
        assert abs((seeds >> bit & 1).mean() - 0.5) < 0.056
    assert list(runs.gap.isna()) == list(runs.seed % 2 == 1)
    other = manyrun.run(model=echo, seed=2, workers=1).runs
    assert not set(other.seed) & set(seeds)
    assert 100 <= len(other) <= 850  # The default count ends with a round.


def test_arguments_arrive_as_they_were_given():
    class Policy:
        def __init__(self, worth):
            self.worth = worth

    def check(seed, policy, flag=False, rate=1.0, shifts=(1, 2), frame=None, mode=None):
        assert flag is True and type(rate) is float and type(shifts) is tuple
        assert all(type(shift) is int for shift in shifts)
        return {"y": policy.worth + rate + shifts[1] + frame.a.sum() + len(mode or "")}

    result = manyrun.run(
        model=check,
        parameters={"flag": True, "frame": pd.DataFrame({"a": [1000, 2000]})},
        scenarios=[{"name": "plain"}, {"name": "long", "parameters": {"mode": "x" * 10_000}}],
        sweep={
            "policy": [Policy(100), Policy(200)],
            "rate": {"from": 2, "to": 2},
            "shifts[1]": [30],
        },
        replications=2,
        workers=1,
    )
    assert list(result["y"]["mean"]) == [3132, 3232, 13_132, 13_232]
    assert list(result["y"]["policy"]) == ["Policy", "Policy #2"] * 2
    assert kinds(result)[0] == "ignores_seed"


def test_precision_stops_without_controls_and_wastes_few_calls(folder):
    def slow(seed):
        time.sleep(0.01)
        with open(folder / "calls", "a") as log:
            print(seed, file=log)
        return {"y": random.Random(seed).gauss(0, 1)}

    result = manyrun.run(model=slow, precision={"metrics": ["y"], "absolute": 0.25}, workers=1)
    assert result["y"].half_width.item() <= 0.25 and not result.spec.controls
    # A loan has at most 20 such calls, and two are out at a time.
    assert len(log_of("calls")) < len(result.runs) + 100


def test_sensitivity_has_seeds_of_its_own(folder):
    def linear(seed, x=(0.5, 0.5)):
        with open(folder / f"seeds{x == (0.5, 0.5)}", "a") as log:
            print(seed, file=log)
        return {"y": 2 * x[0] + x[1]}

    result = manyrun.run(
        model=linear, over={"x[*]": {"from": 0, "to": 1}}, sensitivity={"metrics": ["y"]}, workers=1
    )
    assert list(result.sensitivity["total"]) == pytest.approx([0.8, 0.2], abs=0.1)
    assert not set(log_of("seedsTrue")) & set(log_of("seedsFalse"))


def test_bootstrap_resamples_the_rows_of_a_frame():
    days = pd.DataFrame({"name": list("abcdefghij") * 4, "x": [0, 1] * 20})
    result = manyrun.run(
        model=lambda seed, days: {"y": days.x.mean()},
        parameters={"days": days},
        bootstrap=["days"],
        replications=2,
        workers=1,
    )
    # The mean of 40 tosses of a coin has a standard error of 0.079.
    interval = result.proto.scenarios[0].metrics[0]
    assert (interval.input_high - interval.input_low) / 2 == pytest.approx(1.96 * 0.079, rel=0.25)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"until": 5}, "until: .* own clock"),
        ({"warmup": "auto"}, "warmup: .* own statistics"),
        ({"series": {"every": 1}}, "series: .* only the numbers"),
        ({"controls": True}, "controls: .* its draws"),
        ({"antithetic": True}, "antithetic: .* its draws"),
        ({"max_events": 5}, "max_events: .* its events"),
        ({"sweep": {"doctor": [1, 2]}}, "did you mean 'doctors'"),
        ({"model": lambda doctors: {}}, "named seed"),
        ({"model": lambda seed, x: {}}, "no default for 'x'"),
        ({"parameters": {"doctors": [1, "a"], "doctors[0]": 2}}, "a parameter of its own"),
        ({"parameters": {"doctors": (x for x in "ab")}}, "cannot be sent"),
    ],
)
def test_a_bad_spec_is_refused_with_the_reason(fields, message):
    with pytest.raises(manyrun.SpecError, match=message):
        manyrun.run(**{"model": clinic, **fields})


def test_an_exception_comes_with_the_call_that_repeats_it():
    def fragile(seed, x=0):
        return {"y": 1 / (x != 2 or seed % 5)}

    with pytest.raises(manyrun.FunctionError) as caught:
        manyrun.run(model=fragile, sweep={"x": [1, 2]}, workers=2)
    error = caught.value
    assert (error.scenario, error.seed % 5) == ("x=2", 0)
    assert error.arguments == {"seed": error.seed, "x": 2}
    for part in ("in fragile", "ZeroDivisionError", f"fragile(seed={error.seed}, x=2)"):
        assert part in str(error)
    assert "_manyrun_worker" not in str(error)
    assert (error.result.runs.x == 2).sum() == error.replication

    with pytest.raises(manyrun.FunctionError, match=r"(?s)ZeroDivisionError.*x=2\)"):
        manyrun.run(model=fragile, over={"x": [1, 2, 3]}, optimize={"minimize": "y"}, workers=1)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda seed: 3, "returned 3; it must return a dict"),
        (lambda seed: {"y": "3"}, "'y' is '3', which is not a number"),
        (lambda seed: {"yz"[seed % 2]: 1}, "keys changed: this result lacks '.', adds '.'"),
    ],
)
def test_a_bad_result_is_explained(function, message):
    with pytest.raises(manyrun.FunctionError, match=message):
        manyrun.run(model=function, workers=1)


def test_a_dead_worker_is_explained_and_the_others_end(folder):
    def crash(seed, x=1):
        (folder / f"{os.getpid()}.pid").touch()
        if x == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return {"y": 1}

    with pytest.raises(manyrun.FunctionError, match=r"(?s)crash died with SIGKILL.*x=2"):
        manyrun.run(model=crash, sweep={"x": [1, 2]}, workers=2)
    pids = [int(path.stem) for path in folder.glob("*.pid")]
    assert pids and all(map(has_ended, pids))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_an_interrupted_or_killed_script(folder, number):
    process = script(
        """
        import os, pathlib, time

        def stuck(seed, x=1):
            if x == 2:
                pathlib.Path(f"{os.getpid()}.pid").touch()
                time.sleep(1000)
            return {"y": seed}

        try:
            manyrun.run(model=stuck, sweep={"x": [1, 2]}, workers=1)
        except KeyboardInterrupt as error:
            print(hasattr(error, "result"))
        """,
        stderr=subprocess.DEVNULL,
    )
    wait_until(lambda: any(folder.glob("*.pid")))
    process.send_signal(number)
    if number == signal.SIGINT:
        assert output_of(process) == "True\n"
    process.communicate(timeout=PATIENCE)
    wait_until(lambda: all(has_ended(int(path.stem)) for path in folder.glob("*.pid")))


def test_two_answers_for_one_seed_get_a_note():
    result = manyrun.run(model=lambda seed: {"a": seed, "b": random.random()}, workers=1)
    assert result.proto.notes[0].kind == "unrepeatable"
    assert "for one seed, in 'b'" in result.notes[0]


def test_a_shared_server_stores_and_replays_nothing(serve):
    client = manyrun.Client(serve().address)
    result = client.run(model=lambda seed: {"y": seed}, replications=5, workers=1)
    assert len(result.runs) == 5 and result.id == "" and client.list().empty
    for refused in (client.submit, client.trace):
        with pytest.raises(manyrun.SpecError, match="only run and validate"):
            refused(model=clinic)
    with pytest.raises(manyrun.SpecError, match="no trace or log"):
        result.log()


def test_only_a_borrower_that_names_the_experiment_gets_its_loans(serve):
    endpoint = manyrun.Client(serve().address)._endpoint
    spec = ExperimentSpec(external=ExternalModel(metrics=["y"]), replications=1)

    def borrow(**demand):
        requests = SimpleQueue()
        requests.put(BorrowRequest(demand=Demand(loans=1, **demand)))
        call = Call(endpoint, "ClusterService/Borrow", iter(requests.get, None), BorrowResponse)
        return call, requests

    with Call(endpoint, "ExperimentService/Run", RunRequest(spec=spec), RunResponse) as run:
        replies = iter(run)
        id = next(replies).header.id
        # There is one replication, so if any of these took it, the last would get nothing.
        others = [borrow(), borrow(experiment=id), borrow(external=True)]
        next(reply for reply in replies if reply.HasField("progress"))
        call, requests = borrow(experiment=id, external=True)
        loans = (reply.loan for reply in call if reply.HasField("loan"))
        for values in ([1, 2], [float("inf")], [7]):  # A bad repayment is lent again.
            request = BorrowRequest()
            request.repayment.loan = next(loans).id
            request.repayment.external.values.extend(values)
            requests.put(request)
        result = next(reply.result for reply in replies if reply.HasField("result"))
    for each, queue in [*others, (call, requests)]:
        queue.put(None)
        each.cancel()
    assert result.scenarios[0].metrics[0].mean == 7


STUDY = """
import random
print("loading")

def day(seed, doctors=5, fast=False):
    assert type(doctors) is int and fast is True
    return {"y": 12 / doctors + random.Random(seed).random() / 1000}
"""


def shell(*arguments, study=STUDY):
    Path("study.py").write_text(study)
    code = "import _manyrun_command; _manyrun_command.main()"
    command = [sys.executable, "-c", code, "run", "--threads=1", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


def test_the_shell_runs_a_function():
    done = shell(
        "study.py:day",
        "--sweep=doctors=2:3",
        "--set=fast=true",
        "--format=json",
        "--report=day.html",
    )
    assert done.returncode == 0, done.stderr
    means = [scenario["metrics"][0]["mean"] for scenario in json.loads(done.stdout)["scenarios"]]
    assert means == pytest.approx([6, 4], abs=0.001)
    assert "study.py:day" in Path("day.html").read_text()


def test_the_shell_shows_a_traceback():
    done = shell("study.py:day", "--sweep=doctors=1,0", "--set=fast=true")
    assert done.returncode == 1
    assert "ZeroDivisionError" in done.stderr and "doctors=0, fast=True)" in done.stderr
    assert "manyrun trace" not in done.stderr


def test_the_manuals_command_works():
    page = (ROOT / "docs" / "functions.md").read_text()
    study = re.search(r"(?s)# study.py\n.*?(?=```)", page)[0]
    done = shell(*re.search(r"(?m)^manyrun run (.*)", page)[1].split(), study=study)
    assert done.returncode == 0, done.stderr
    assert "doctors=6" in done.stdout


def test_the_command_runs_no_bare_file_as_python():
    assert shell("study.py", "--report=study.py:day", study="open('ran', 'w')").returncode != 0
    assert not Path("ran").exists()


def test_the_program_itself_never_runs_python():
    Path("study.py").write_text("open('ran', 'w')")
    Path("spec.yaml").write_text("external: {metrics: [y]}")
    for file, message in [("study.py:day", "Python package"), ("spec.yaml", "cannot run a Python")]:
        done = subprocess.run([PROGRAM, "run", file], capture_output=True, text=True)
        assert done.returncode == 2 and message in done.stderr
    assert not Path("ran").exists()


def test_the_best_is_the_users_own_object():
    def worst(times):
        return max(times)

    def day(seed, rule=worst):
        return {"cost": rule([1, 9]) + seed / 2**32}

    select = {"minimize": "cost", "tolerance": 1}
    result = manyrun.run(model=day, sweep={"rule": [worst, min]}, select=select, workers=1)
    assert result.best == {"rule": min}
    assert pickle.loads(pickle.dumps(result)).best == {"rule": "min"}
